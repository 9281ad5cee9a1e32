package daemon

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"

	"sensed/api"
	"sensed/detect/event"
	"sensed/fusion/advice"
	"sensed/internal/alert"
	"sensed/internal/board"
	"sensed/internal/notify"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
	"sensed/radio/band"
)

// Config is what a station and a hub have in common.
type Config struct {
	Web
	Retention
	// Version is that of sensed.
	Version string
	// DataDir is empty for the default.
	DataDir  string
	LogLevel slog.Level
	// BudgetS is advice's listening budget.
	BudgetS float64
	Lists   Lists
	Alerts  alert.Settings
	// Each signal on Hangups calls the two functions. RereadAlerts is nil without a settings file.
	Hangups      <-chan os.Signal
	RereadLists  func() (Lists, error)
	RereadAlerts func() (fresh alert.Settings, needRestart []string, err error)
	// ReadReceivers, if set, says where notifications go. It is called at the start, and at each SIGHUP if there are any.
	ReadReceivers func() (notify.Config, error)
}

// Lists holds the channels that the user has listed, and notes on the rows that were not used.
type Lists struct {
	Channels []band.Channel
	Notes    []string
}

// role is a station or a hub.
type role interface {
	Run(context.Context) error
	Responds(context.Context) bool
	Relist([]band.Channel) error
	Unwatched([]band.Channel) []band.Channel
}

// process is a daemon that is starting or running.
type process struct {
	Config
	log      *slog.Logger
	reloads  *reloader
	endpoint *endpoint
	sources  api.Sources
	alerts   *alert.Engine
	// name is what it is called at its receivers.
	name      string
	receivers notify.Config
	// stops are run in reverse order at exit.
	stops []func()
}

func (p *process) atExit(stop func()) { p.stops = append(p.stops, stop) }

// serve runs a daemon until ctx is done. open must call subscribeAll, and log nothing before
// it is sure to succeed, so that a bad setting gives exactly one line of output.
func serve(ctx context.Context, cfg Config, simulated bool, open func(*process) (role, error)) (err error) {
	p := &process{Config: cfg, sources: api.Sources{Version: cfg.Version}, reloads: &reloader{hangups: cfg.Hangups}}
	defer func() {
		for _, stop := range slices.Backward(p.stops) {
			stop()
		}
	}()
	if cfg.ReadReceivers != nil {
		if p.receivers, err = cfg.ReadReceivers(); err != nil {
			return err
		}
	}
	if p.endpoint, err = cfg.listen(); err != nil {
		return err
	}
	p.atExit(func() { p.endpoint.Close() })
	log, closeLog := newLog(simulated, cfg.LogLevel)
	p.log = log
	p.atExit(closeLog)
	r, err := open(p)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	p.reloadLists(r)
	p.reloadAlerts()
	if p.sources.History != nil {
		// Writing starts only now, so that the alert engine is there to hear of a failure.
		p.sources.History.Start()
	}
	p.atExit(p.reloads.start(log))
	p.atExit(tellSystemd(ctx, r.Responds, log))
	return p.run(ctx, r)
}

// subscribeAll connects history, notifications, alerts and advice to a board. store may be nil. live says that the source cannot wait.
func (p *process) subscribeAll(b *board.Board, store *history.Store, live bool) {
	p.sources.Board = b
	if store != nil {
		p.sources.History = report.NewService(store)
		b.Subscribe(store)
		// The store logs its own failure, which is no reason for the daemon to exit with an error.
		p.atExit(func() { _ = store.Close(true) })
	}
	stopping := p.startNotifier(b, live)
	p.sources.Advice = advice.Start(b, p.BudgetS, live)
	p.alerts = alert.New(b, p.Alerts, b.Status().Simulated)
	if store != nil && !store.Origin().IsZero() {
		p.alerts.SetOrigin(store.Origin())
	}
	b.Subscribe(event.ObserverFunc(p.logAlerts))
	b.Subscribe(p.alerts)
	b.Subscribe(p.sources.Advice)
	p.atExit(p.alerts.Close)
	if p.atExit(stopping); store != nil {
		p.recallCalls(store, live)
	}
}

// run stops the server after the role has returned, so that clients see the last calls end.
func (p *process) run(ctx context.Context, r role) error {
	running, stopRunning := context.WithCancel(ctx)
	defer stopRunning()
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error)
	go func() {
		err := api.Serve(serving, p.endpoint.Listener, p.sources, p.endpoint.access)
		stopRunning()
		served <- err
	}()
	err := r.Run(running)
	p.sources.Advice.Close()
	stopServing()
	return cmp.Or(err, <-served)
}

func (p *process) logAlerts(e event.Event) {
	if a, ok := e.(event.Alert); ok && a.Active {
		p.log.Warn("alert", "kind", a.Kind, "severity", a.Severity, "message", a.Message)
	} else if ok {
		p.log.Info("alert cleared", "kind", a.Kind, "on", cmp.Or(a.Channel, a.Radio))
	}
}
