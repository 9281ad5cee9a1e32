package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"sensed/api"
	"sensed/fusion"
	"sensed/internal/config"
	"sensed/internal/history"
	"sensed/internal/hub"
	"sensed/internal/link"
	"sensed/internal/report"
	"sensed/internal/scan"
	"sensed/radio/band"
)

func init() {
	commands = append(commands, kong.DynamicCommand("hub", "Fuse what many stations hear, and serve the one picture.", "", &hubCmd{}))
}

type hubCmd struct {
	Config string `placeholder:"FILE" help:"TOML file of these settings. Flags beat it."`

	NATSListen string `name:"nats-listen" placeholder:"ADDR" help:"Address on which stations reach the embedded NATS server (default: 127.0.0.1:4222)."`
	Passwords  string `type:"path" placeholder:"FILE" help:"Lines of NAME=PASSWORD, one for each station. Needed to listen off loopback."`
	TLSCert    string `name:"tls-cert" type:"path" placeholder:"FILE" help:"The embedded server's certificate, in PEM form. Stations must then use TLS."`
	TLSKey     string `name:"tls-key" type:"path" placeholder:"FILE" help:"That certificate's key."`

	NATS string `name:"nats" placeholder:"URL" help:"Join these NATS servers, with commas between, as the user hub, and embed none."`
	accessFlags
	Replicas int     `placeholder:"N" help:"Copies of a new stream (default: 3 in a cluster, otherwise 1)."`
	StreamMB float64 `name:"stream-mb" default:"1000" placeholder:"N" help:"Megabytes of messages that a new stream keeps, for up to a day (default: ${default})."`

	Range       hzRange  `placeholder:"LOW-HIGH" help:"This hub's share of the spectrum, such as 118M-125M (default: 118M-137M)."`
	Spacing     band.Hz  `placeholder:"F" help:"Channel grid outside 118-137 MHz (default: 25k)."`
	Rule        string   `placeholder:"NAME" help:"One of ${fuse_rules} (default: soft)."`
	K           int      `name:"k" placeholder:"N" help:"Stations that must agree under k-of-n (default: most of those listening)."`
	FalseAlarms *float64 `placeholder:"N" help:"False transmissions allowed an hour in each 2.4 MHz (default: 0.1)."`
	Transmitter []string `sep:"none" placeholder:"CHANNEL,LAT,LON,M[,KM]" help:"A known transmitter. Stations outside its coverage have no vote on its channel. May be repeated."`
	listFlags
	alertFlags
	historyFlags
	webFlags

	Listen          string          `default:"127.0.0.1:11838" placeholder:"ADDR" help:"Address to serve on (default: ${default})."`
	DataDir         string          `type:"path" placeholder:"DIR" help:"Where to keep history and the stream (default: ~/.local/state/sensed/hub)."`
	ListeningBudget listeningBudget `default:"300" placeholder:"S" help:"Seconds, summed over channels, for which advice chooses how many to sense and probe (default: ${default})."`

	// simulate, if set, runs simulated stations against the embedded server until ctx is done.
	simulate func(ctx context.Context, url string, log *slog.Logger) error
}

func (c *hubCmd) Run(ctx context.Context, command *kong.Context) error {
	if c.Config == "" {
		return c.serve(ctx)
	}
	file, err := config.Load(c.Config, command)
	if err != nil {
		return err
	}
	c.rereadFrom(c.Config, command, func() alerting { return &hubCmd{} })
	return file.Locate(c.serve(ctx))
}

// config checks the settings of fusion, and makes the board.
func (c *hubCmd) config() (cfg hub.Config, listed []band.Channel, err error) {
	detecting := detectFlags{FalseAlarms: c.FalseAlarms, Spacing: c.Spacing, listFlags: c.listFlags}
	opts, err := detecting.options()
	if c.notes = detecting.notes; err != nil {
		return cfg, nil, err
	}
	covered := cmp.Or(scan.Range(c.Range), scan.Airband)
	switch {
	case covered.HighHz-covered.LowHz > 200e6:
		return cfg, nil, badSetting("range", errors.New("it is wider than 200 MHz: share it among several hubs"))
	case c.Replicas < 0 || c.Replicas > 5 || c.Replicas > 1 && c.NATS == "":
		return cfg, nil, badSetting("replicas", fmt.Errorf("%d will not do: give 1, or up to 5 with a cluster in --nats", c.Replicas))
	case !(c.StreamMB >= 10 && c.StreamMB <= 1e7):
		return cfg, nil, badSetting("stream-mb", fmt.Errorf("%g is out of range: give 10 to 10000000", c.StreamMB))
	}
	plan, err := band.NewPlan(covered.LowHz, covered.HighHz-1, opts.SpacingHz, opts.Channels)
	if err != nil {
		return cfg, nil, err
	}
	if c.Range.HighHz > 0 {
		for part := link.PartOf(covered.LowHz); part <= link.PartOf(covered.HighHz-1); part++ {
			cfg.Parts = append(cfg.Parts, part)
		}
	}
	plan.Channels = slices.DeleteFunc(plan.Channels, func(ch band.Channel) bool { return !covered.Contains(ch.FrequencyHz) })
	cfg.Fusion = fusion.Config{Plan: plan, Rule: strings.ToLower(strings.TrimSpace(c.Rule)), K: c.K, FalseAlarmsPerHour: opts.FalseAlarmsPerHour}
	for _, text := range c.Transmitter {
		var t fusion.Transmitter
		if err := t.UnmarshalText([]byte(text)); err != nil {
			return cfg, nil, badSetting("transmitter", err)
		}
		cfg.Fusion.Transmitters = append(cfg.Fusion.Transmitters, t)
	}
	settings := opts.Settings()
	settings.Detector = "fusion:" + cmp.Or(cfg.Fusion.Rule, fusion.Rules()[0])
	cfg.Replicas, cfg.MaxBytes, cfg.Board = c.Replicas, int64(c.StreamMB*1e6), api.NewBoard(settings, c.simulate != nil)
	return cfg, opts.Channels, nil
}

// remember opens the history, and has the hub go on from where that ends.
func (c *hubCmd) remember(ctx context.Context, h *hub.Hub, board *api.Board, dir string, log *slog.Logger) (*history.Store, error) {
	cfg := c.storeConfig(dir, board, log)
	cfg.Origin, cfg.Settings = time.Now(), func() any { return board.Status().Settings }
	store, err := history.Open(cfg)
	if err != nil {
		return nil, badSetting("data-dir", err)
	}
	var mark hub.Mark
	if err := store.Mark(ctx, &mark); err != nil {
		log.Warn("the hub's place cannot be read, so it starts from the beginning of the stream", "error", err)
		mark = hub.Mark{}
	}
	h.Remember(report.NewService(store), mark)
	return store, nil
}

// serve runs the hub until ctx is done.
func (c *hubCmd) serve(ctx context.Context) error {
	reloads := newReloader()
	cfg, listed, err := c.config()
	if err != nil {
		return err
	}
	log, closeLog := newLog(c.simulate != nil)
	defer closeLog()
	cfg.Log = log
	h, err := hub.New(cfg)
	if err != nil {
		return err
	}
	listener, err := c.listen(c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	dir := cmp.Or(c.DataDir, filepath.Join(dataDir(""), "hub"))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return badDataDir(err)
	}
	// The stream needs the directory to itself, with or without history.
	claiming := c.historyFlags
	claiming.NoHistory = false
	_, release, err := claiming.claim(dir, false)
	if err != nil {
		return err
	}
	defer release()
	conn, url, disconnect, err := c.connect(dir, log)
	if err != nil {
		return err
	}
	defer disconnect()
	var store *history.Store
	record := func(api.Alert) {}
	if !c.NoHistory {
		if store, err = c.remember(ctx, h, cfg.Board, dir, log); err != nil {
			return err
		}
		record = store.AddAlert
		// The store logs any failure.
		defer store.Close(true)
	}
	cfg.Board.SetListeningBudget(float64(c.ListeningBudget))
	log.Info("listening", "url", listener.url(), "nats", url)
	c.listFlags.follow(listed, h, reloads, log)
	if c.Passwords+c.TLSCert+c.PasswordFile+c.CA != "" {
		reloads.note("the passwords and certificates of NATS are not reloaded: restart the hub after changing them")
	}
	defer c.startAlerts(cfg.Board, nil, record, reloads, log).Close()
	if store != nil {
		store.Start()
	}

	defer reloads.start(log)()
	defer tellSystemd(ctx, h.Responds, log)()
	return runAndServe(ctx, func(ctx context.Context) error {
		if c.simulate == nil {
			h.Run(ctx, conn)
			return nil
		}
		ctx, cancel := context.WithCancel(ctx)
		simulated := make(chan error, 1)
		go func() {
			defer cancel()
			simulated <- c.simulate(ctx, url, log)
		}()
		h.Run(ctx, conn)
		return <-simulated
	}, cfg.Board, listener)
}
