package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"sensed/internal/cli/config"
	"sensed/internal/daemon"
	"sensed/internal/notify"
	"sensed/internal/station/workers"
	"sensed/radio"
	"sensed/radio/band"
)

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
	notifyFlags
	clipFlags
	historyFlags
	spectrogramFlags
	webFlags
	logFlags
	Audio   *bool  `negatable:"" help:"Serve live audio. It is on, unless --public lets anyone in."`
	Speed   speed  `default:"1" placeholder:"N" help:"Pace of a recording or scene: 1 is real time (the default), max is as fast as possible."`
	Listen  string `default:"127.0.0.1:11837" placeholder:"ADDR" help:"Address to serve on (default: ${default})."`
	DataDir string `type:"path" placeholder:"DIR" help:"Where to keep history and state (default: ~/.local/state/sensed)."`

	ListeningBudget listeningBudget `default:"300" placeholder:"S" help:"Seconds, summed over channels, for which advice chooses how many to sense and probe (default: ${default})."`
}

// historyFlags bound the daemon's history.
type historyFlags struct {
	HistoryDays float64 `default:"90" placeholder:"N" help:"Days of running for which history is kept (default: ${default})."`
	HistoryMB   float64 `name:"history-mb" default:"1000" placeholder:"N" help:"Megabytes beyond which the oldest history is deleted (default: ${default})."`
	NoHistory   bool    `help:"Keep no history on disk."`
}

// logFlags say how much is logged.
type logFlags struct {
	LogLevel logLevel `default:"info" placeholder:"LEVEL" help:"The least that is logged: debug, info (the default), warn or error. Debug shows all that the radio's driver says."`
}

type logLevel slog.Level

func (l *logLevel) UnmarshalText(text []byte) error {
	if (*slog.Level)(l).UnmarshalText([]byte(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(string(text))), "ing"))) != nil {
		return fmt.Errorf("%.40q is not a level: give debug, info, warn or error", text)
	}
	return nil
}

// webFlags say who may use the API of a station or a hub, and whether its network can be trusted.
type webFlags struct {
	WebConfig string `type:"path" placeholder:"FILE" help:"Passwords, TLS and client certificates, in Prometheus's web configuration format. Listening off loopback needs this or --public."`
	Public    bool   `help:"Let other machines read everything, with no password, and let nobody change anything."`

	PrivateNetwork bool `help:"Let passwords pass to and from other machines without TLS, because nobody else can listen on the path, as in a VPN."`
}

func (c *runCmd) Run(ctx context.Context, command *kong.Context) error {
	blank := func() alerting { return &runCmd{} }
	return c.withFile(c.Config, command, blank, func() error { return c.serve(ctx, &c.radioFlags, &c.scanFlags, &c.uplinkFlags) })
}

// config converts the flags that a hub has too.
func (f *daemonFlags) config(listed []band.Channel, hangups <-chan os.Signal) daemon.Config {
	return daemon.Config{
		Web: daemon.Web{Listen: f.Listen, WebConfig: f.WebConfig, Public: f.Public, PrivateNetwork: f.PrivateNetwork}, Retention: daemon.Retention(f.historyFlags),
		Version: version, DataDir: f.DataDir, LogLevel: slog.Level(f.LogLevel), BudgetS: float64(f.ListeningBudget), Alerts: f.settings(), RereadAlerts: f.reread,
		Lists: daemon.Lists{Channels: listed, Notes: f.notes}, Hangups: hangups,
		ReadReceivers: func() (notify.Config, error) { return f.receivers(f.PrivateNetwork) },
		RereadLists: func() (daemon.Lists, error) {
			listed, err := f.load()
			return daemon.Lists{Channels: listed, Notes: f.notes}, err
		},
	}
}

// serve runs a station until ctx is done.
func (f *daemonFlags) serve(ctx context.Context, radioFlags *radioFlags, scanFlags *scanFlags, uplinkFlags *uplinkFlags) error {
	hangups := daemon.CatchHangups()
	opts, err := f.options()
	if err != nil {
		return err
	}
	// The pool lasts as long as the process, since a hung radio may outlive the station.
	opts.Pool = workers.ForCores()
	specs, err := radioFlags.specs(radioFlags.Center == 0 || scanFlags.Range.HighHz > 0)
	if err != nil {
		return err
	}
	cfg, err := scanFlags.config(radioFlags, specs)
	if err != nil {
		return err
	}
	if specs[0].live() && f.Speed != 1 {
		return config.Bad("speed", errors.New("a radio keeps its own pace: leave it out, or use a file: or sim: radio"))
	}
	opts.Store.SetPPM = radioFlags.ppm()
	cfg.Options, cfg.FixedGain, cfg.Speed = opts, radioFlags.Gain.db != nil, float64(f.Speed)
	own := daemon.StationConfig{Config: cfg, Kind: specs[0].kind, ClipQuotaBytes: int64(f.ClipQuota * 1e6)}
	own.SpectrogramBytes, own.Audio = int64(f.SpectrogramMB*1e6), f.Audio
	for _, spec := range specs {
		own.Recordings = append(own.Recordings, daemon.Recording{Path: spec.rest, Settings: radio.Settings{
			CenterHz: float64(spec.center), RateHz: float64(radioFlags.Rate), SampleFormat: string(radioFlags.SampleFormat),
		}})
	}
	if own.Clips, err = f.clips(specs[0].live(), len(opts.Channels) > 0); err != nil {
		return err
	}
	if own.Site, err = uplinkFlags.site(); err != nil {
		return err
	}
	if own.Uplink, err = uplinkFlags.config(f.Speed, f.PrivateNetwork); err != nil {
		return err
	}
	return daemon.Station(ctx, f.config(opts.Channels, hangups), own)
}
