package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"sensed/internal/cli/config"
	"sensed/internal/daemon"
	"sensed/internal/fleet/link"
	"sensed/internal/notify"
)

type notifyCmd struct {
	Config  string `placeholder:"FILE" help:"The TOML file of sensed run or sensed hub. Flags beat it."`
	Station string `placeholder:"NAME" help:"The station's name, or hub for a hub (default: this machine's name)."`
	notifyFlags
	PrivateNetwork bool `help:"Let passwords pass to other machines without TLS, because nobody else can listen on the path, as in a VPN."`
}

func (c *notifyCmd) Run(ctx context.Context, command *kong.Context) error {
	if c.Config == "" {
		return c.send(ctx)
	}
	file, err := config.Load(c.Config, command, "run", "hub")
	if err != nil {
		return err
	}
	return file.Locate(c.send(ctx))
}

func (c *notifyCmd) send(ctx context.Context) error {
	name := strings.TrimSpace(c.Station)
	if err := link.CheckName(name); err != nil && c.Station != "" && name != link.HubUser {
		return config.Bad("station", err)
	}
	receivers, err := c.receivers(c.PrivateNetwork)
	if err != nil {
		return err
	} else if receivers == (notify.Config{}) {
		return errors.New("there is nowhere to send to: give --webhook, --mqtt, or a --config that has one")
	}
	var failures []string
	for _, o := range notify.SendTest(ctx, receivers, daemon.NotifyingName(name)) {
		if o.Err != nil {
			failures = append(failures, o.Receiver+": "+o.Err.Error())
		} else {
			fmt.Printf("%s: it took the test message, %s\n", o.Receiver, o.Detail)
		}
	}
	if failures != nil {
		return errors.New(strings.Join(failures, "; "))
	}
	return nil
}
