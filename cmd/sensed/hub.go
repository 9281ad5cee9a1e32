package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"sensed/fusion"
	"sensed/internal/cli/config"
	"sensed/internal/daemon"
	"sensed/internal/fleet/link"
	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/model"
	"sensed/radio/band"
)

type hubCmd struct {
	Config string `placeholder:"FILE" help:"TOML file of these settings. Flags beat it."`

	NATSListen string `name:"nats-listen" placeholder:"ADDR" help:"Address on which stations reach the embedded NATS server (default: 127.0.0.1:4222)."`
	Passwords  string `type:"path" placeholder:"FILE" help:"Lines of NAME=PASSWORD, one for each station. Needed to listen off loopback."`
	TLSCert    string `name:"tls-cert" type:"path" placeholder:"FILE" help:"The embedded server's certificate, in PEM form. Stations must then use TLS."`
	TLSKey     string `name:"tls-key" type:"path" placeholder:"FILE" help:"That certificate's key."`

	NATS string `name:"nats" placeholder:"URL" help:"Join these NATS servers, with commas between, as the user hub, and embed none."`
	accessFlags
	Replicas int     `placeholder:"N" help:"Copies of a new stream (default: 3 in a cluster, otherwise 1)."`
	StreamMB float64 `name:"stream-mb" default:"1000" placeholder:"N" help:"Megabytes of messages to keep, for up to a day: fewer on a small disk, and with --nats only for a new stream (default: ${default})."`

	Range       hzRange  `placeholder:"LOW-HIGH" help:"This hub's share of the spectrum, such as 118M-125M (default: 118M-137M)."`
	Rule        string   `placeholder:"NAME" help:"One of ${fuse_rules} (default: soft)."`
	K           int      `name:"k" placeholder:"N" help:"Stations that must agree under k-of-n (default: most of those listening)."`
	FalseAlarms *float64 `placeholder:"N" help:"False transmissions allowed an hour in each 2.4 MHz (default: 0.1)."`
	Transmitter []string `sep:"none" placeholder:"CHANNEL,LAT,LON,M[,KM]" help:"A known transmitter. Stations outside its coverage have no vote on its channel. May be repeated."`
	Rehearsal   bool     `help:"Take simulated stations too, and mark all that is served and stored as simulated."`
	gridFlags
	listFlags
	alertFlags
	notifyFlags
	historyFlags
	webFlags
	logFlags

	Listen          string          `default:"127.0.0.1:11838" placeholder:"ADDR" help:"Address to serve on (default: ${default})."`
	DataDir         string          `type:"path" placeholder:"DIR" help:"Where to keep history and the stream (default: ~/.local/state/sensed/hub)."`
	ListeningBudget listeningBudget `default:"300" placeholder:"S" help:"Seconds, summed over channels, for which advice chooses how many to sense and probe (default: ${default})."`
}

func (c *hubCmd) Run(ctx context.Context, command *kong.Context) error {
	return c.withFile(c.Config, command, func() alerting { return &hubCmd{} }, func() error {
		shared := daemonFlags{
			detectFlags: detectFlags{FalseAlarms: c.FalseAlarms, gridFlags: c.gridFlags, listFlags: c.listFlags}, alertFlags: c.alertFlags, notifyFlags: c.notifyFlags,
			historyFlags: c.historyFlags, webFlags: c.webFlags, logFlags: c.logFlags, Listen: c.Listen, DataDir: c.DataDir, ListeningBudget: c.ListeningBudget,
		}
		hangups := daemon.CatchHangups()
		opts, err := shared.options()
		if err != nil {
			return err
		}
		own, err := c.config(opts)
		if err != nil {
			return err
		}
		return daemon.Hub(ctx, shared.config(opts.Channels, hangups), own)
	})
}

// config checks the settings of fusion and of NATS.
func (c *hubCmd) config(opts station.Options) (cfg daemon.HubConfig, err error) {
	covered := cmp.Or(scan.Range(c.Range), scan.Airband)
	switch {
	case covered.HighHz-covered.LowHz > 200e6:
		return cfg, config.Bad("range", errors.New("it is wider than 200 MHz: share it among several hubs"))
	case c.Replicas < 0 || c.Replicas > 5 || c.Replicas > 1 && c.NATS == "":
		return cfg, config.Bad("replicas", fmt.Errorf("%d will not do: give 1, or up to 5 with a cluster in --nats", c.Replicas))
	case !(c.StreamMB >= 10 && c.StreamMB <= 1e7):
		return cfg, config.Bad("stream-mb", fmt.Errorf("%g is out of range: give 10 to 10000000", c.StreamMB))
	}
	cfg.PlanFor = func(listed []band.Channel) (*band.Plan, error) {
		plan, err := opts.Grid().Plan(covered.LowHz, covered.HighHz-1, listed)
		if err == nil {
			plan.Channels = slices.DeleteFunc(plan.Channels, func(ch band.Channel) bool { return !covered.Contains(ch.FrequencyHz) })
		}
		return plan, err
	}
	plan, err := cfg.PlanFor(opts.Channels)
	if err != nil {
		return cfg, err
	}
	if c.Range.HighHz > 0 {
		for part := link.PartOf(covered.LowHz); part <= link.PartOf(covered.HighHz-1); part++ {
			cfg.Parts = append(cfg.Parts, part)
		}
	}
	cfg.Fusion = fusion.Config{Plan: plan, Rule: strings.ToLower(strings.TrimSpace(c.Rule)), K: c.K, FalseAlarmsPerHour: opts.FalseAlarmsPerHour}
	for _, text := range c.Transmitter {
		var t fusion.Transmitter
		if err := t.UnmarshalText([]byte(text)); err != nil {
			return cfg, config.Bad("transmitter", err)
		}
		cfg.Fusion.Transmitters = append(cfg.Fusion.Transmitters, t)
	}
	cfg.Settings, cfg.Replicas, cfg.MaxBytes = opts.Settings(), c.Replicas, int64(c.StreamMB*1e6)
	cfg.Settings.Detector = "fusion:" + cmp.Or(cfg.Fusion.Rule, fusion.Rules()[0])
	// Only some rules have a model, and the detectors' are the stations' own.
	cfg.Settings.Model, cfg.Settings.ModelSHA256 = "", ""
	if file, err := model.Embedded("fusion-" + cfg.Fusion.Rule); err == nil {
		cfg.Settings.Model, cfg.Settings.ModelSHA256 = file.Name, file.SHA256()
	}
	cfg.Rehearsal = c.Rehearsal
	cfg.HasSecrets = c.Passwords+c.TLSCert+c.PasswordFile+c.CA != ""
	err = c.configNATS(&cfg)
	return cfg, err
}
