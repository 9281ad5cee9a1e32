// Package daemon is the one lifecycle of sensed run, hub and demo: start, reload and stop.
//
// In goes a Config, which the command makes from its flags. Station, Hub and
// Network each open what is particular to them, and join it to a board. All else
// is shared: history, alerts, advice, the server, the log, SIGHUP and systemd.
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
	"sensed/internal/store/history"
	"sensed/internal/store/report"
	"sensed/radio/band"
)

// Config is what a station and a hub have in common.
type Config struct {
	Web
	Retention
	// DataDir is empty for the default.
	DataDir string
	// BudgetS is advice's listening budget.
	BudgetS float64
	Lists   Lists
	Alerts  alert.Settings
	// Each signal on Hangups calls the two functions. RereadAlerts is nil without a settings file.
	Hangups      <-chan os.Signal
	RereadLists  func() (Lists, error)
	RereadAlerts func() (fresh alert.Settings, needRestart []string, err error)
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
	// stops run last first.
	stops []func()
}

func (p *process) atExit(stop func()) { p.stops = append(p.stops, stop) }

// serve runs a daemon until ctx is done. open must call watch. Nothing is
// logged until it has opened, so that a bad setting gets its one line.
func serve(ctx context.Context, cfg Config, simulated bool, open func(*process) (role, error)) (err error) {
	p := &process{Config: cfg, reloads: &reloader{hangups: cfg.Hangups}}
	defer func() {
		for _, stop := range slices.Backward(p.stops) {
			stop()
		}
	}()
	if p.endpoint, err = cfg.listen(); err != nil {
		return err
	}
	p.atExit(func() { p.endpoint.Close() })
	log, closeLog := newLog(simulated)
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
		// Writing has waited, so that a fault finds the alerts watching.
		p.sources.History.Start()
	}
	p.atExit(p.reloads.start(log))
	p.atExit(tellSystemd(ctx, r.Responds, log))
	return p.run(ctx, r)
}

// subscribeAll subscribes to a board all that every daemon has. store may be nil. live says that the source cannot wait.
func (p *process) subscribeAll(b *board.Board, store *history.Store, live bool) {
	p.sources.Board = b
	if store != nil {
		p.sources.History = report.NewService(store)
		b.Subscribe(store)
		// The store has logged any failure, and sensing did not fail.
		p.atExit(func() { _ = store.Close(true) })
	}
	p.sources.Advice = advice.Start(b, p.BudgetS, live)
	p.alerts = alert.New(b, p.Alerts, b.Status().Simulated)
	b.Subscribe(event.ObserverFunc(p.logAlerts))
	b.Subscribe(p.alerts)
	b.Subscribe(p.sources.Advice)
	p.atExit(p.alerts.Close)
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
