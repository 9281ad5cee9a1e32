package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"sensed/api"
	"sensed/internal/config"
	"sensed/internal/state"
	"sensed/internal/station"
	"sensed/radio/band"
)

func init() {
	commands = append(commands, kong.DynamicCommand("run", "Watch the band, and serve what is on the air.", "", &runCmd{}))
}

// gcPercent is low because the heap is mostly sensors, which last and hold no
// pointers. By default, as much garbage again would be let pile up.
const gcPercent = 10

type runCmd struct {
	Config string `placeholder:"FILE" help:"TOML file of these settings. Flags beat it."`
	radioFlags
	scanFlags
	uplinkFlags
	daemonFlags
}

// daemonFlags are common to run and demo.
type daemonFlags struct {
	detectFlags
	alertFlags
	clipFlags
	historyFlags
	webFlags
	Speed   speed  `default:"1" placeholder:"N" help:"Pace of a recording or scene: 1 is real time (the default), max is as fast as possible."`
	Listen  string `default:"127.0.0.1:11837" placeholder:"ADDR" help:"Address to serve on (default: ${default})."`
	DataDir string `type:"path" placeholder:"DIR" help:"Where to keep history and state (default: ~/.local/state/sensed)."`

	ListeningBudget listeningBudget `default:"300" placeholder:"S" help:"Seconds, summed over channels, for which advice chooses how many to sense and probe (default: ${default})."`

	// uplink is nil where there can be no hub.
	uplink *uplinkFlags
}

func (c *runCmd) Run(ctx context.Context, command *kong.Context) error {
	c.uplink = &c.uplinkFlags
	if c.Config == "" {
		return c.serve(ctx, &c.radioFlags, &c.scanFlags)
	}
	file, err := config.Load(c.Config, command)
	if err != nil {
		return err
	}
	c.rereadFrom(c.Config, command, func() alerting { return &runCmd{} })
	return file.Locate(c.serve(ctx, &c.radioFlags, &c.scanFlags))
}

// serve runs the daemon until ctx is done. It logs nothing until it has started,
// so that a bad setting gets its one line.
func (f *daemonFlags) serve(ctx context.Context, radioFlags *radioFlags, scanFlags *scanFlags) error {
	reloads := newReloader()
	opts, err := f.options()
	if err != nil {
		return err
	}
	// The crew lasts as long as the process, since a hung radio may outlive the station.
	opts.Crew = newCrew()
	specs, err := radioFlags.specs(radioFlags.Center == 0 || scanFlags.Range.HighHz > 0)
	if err != nil {
		return err
	}
	cfg, err := scanFlags.config(radioFlags, specs)
	if err != nil {
		return err
	}
	if specs[0].live() && f.Speed != 1 {
		return badSetting("speed", errors.New("a radio keeps its own pace: leave it out, or use a file: or sim: radio"))
	}
	listener, err := f.listen(f.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	log, closeLog := newLog(specs[0].kind == "sim")
	defer closeLog()
	dir, stateErr := useDataDir(f.DataDir)
	if stateErr != nil && f.DataDir != "" {
		return badDataDir(stateErr)
	}
	historyDir, release, err := f.claim(dir, f.DataDir == "" && !specs[0].live())
	if err != nil {
		return err
	}
	defer release()
	defer keepWisdom(dir)()
	clips, err := f.openClips(historyDir, specs[0].live())
	if err != nil {
		return err
	}
	startUplink, err := f.uplink.open(&opts, dir, f.Speed, log)
	if err != nil {
		return err
	}
	opts.Store = state.Store{Dir: dir, SetPPM: radioFlags.PPM}
	cfg.Options, cfg.FixedGain, cfg.Speed, cfg.Log = opts, radioFlags.Gain.db != nil, float64(f.Speed), log
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	st, err := station.New(ctx, cfg)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}

	record, startWriting, err := f.keep(ctx, historyDir, st, specs, float64(radioFlags.Rate), log)
	if err != nil {
		return err
	}
	st.Board().SetListeningBudget(float64(f.ListeningBudget))
	radios := st.Board().Status().Radios
	log.Info("listening", "url", listener.url(), "radios", len(radios))
	for _, r := range radios {
		logRadio(log, r)
	}
	if historyDir != dir {
		log.Info("history and clips are deleted at exit, as another daemon uses the default directory: set --data-dir to keep them", "dir", historyDir)
	}
	if stateErr != nil {
		log.Warn("keeping no state: set --data-dir to a directory that this user can write to", "error", stateErr)
	}
	f.listFlags.follow(opts.Channels, st, reloads, log)
	stopWatching := f.watch(st, clips, record, reloads, log)
	defer startWriting()()
	defer stopWatching()
	defer startUplink(st.Board())()
	defer reloads.start(log)()
	defer tellSystemd(ctx, st.Responds, log)()
	return runAndServe(ctx, st.Run, st.Board(), listener)
}

func logRadio(log *slog.Logger, r api.Radio) {
	log = log.With("radio", r.Name)
	switch h := r.Hopping; {
	case r.State == api.RadioDown:
		log.Warn("radio down", "reason", r.Reason)
	case h.Hops > 0:
		log.Info("hopping", "low", band.Hz(h.Spans[0].LowHz).String(), "high", band.Hz(h.Spans[len(h.Spans)-1].HighHz).String(),
			"rate", band.Hz(r.RateHz).String(), "hops", h.Hops, "revisit_s", r.RevisitS)
	default:
		log.Info("parked", "center", band.Hz(r.CenterHz).String(), "rate", band.Hz(r.RateHz).String())
	}
	if r.SurveyedLines > 0 {
		log.Info("ignoring the lines of the antenna-off survey", "lines", r.SurveyedLines)
	}
}

// runAndServe stops the server after run has returned, so that clients see the last calls end.
func runAndServe(ctx context.Context, run func(context.Context) error, board *api.Board, listener *endpoint) error {
	running, stopRunning := context.WithCancel(ctx)
	defer stopRunning()
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error)
	go func() {
		err := listener.serve(serving, board)
		stopRunning()
		served <- err
	}()
	err := run(running)
	stopServing()
	if serveErr := <-served; err == nil {
		return serveErr
	}
	return err
}
