package main

import (
	"context"
	"errors"
	"fmt"

	"sensed/internal/cli/config"
	"sensed/internal/daemon"
)

type demoCmd struct {
	Stations int `placeholder:"N" help:"Run a hub and this many stations around the airport."`
	daemonFlags
}

const maxDemoStations = 16

func (c *demoCmd) Run(ctx context.Context) error {
	switch {
	case c.Stations == 0:
		return c.serve(ctx, &radioFlags{Radio: []string{"sim:airport"}}, &scanFlags{}, &uplinkFlags{})
	case c.Stations < 1 || c.Stations > maxDemoStations:
		return config.Bad("stations", fmt.Errorf("%d is out of range: give 1 to %d", c.Stations, maxDemoStations))
	case c.Speed != 1:
		return config.Bad("speed", errors.New("a hub fuses in real time: leave it out, or leave out --stations"))
	case len(c.Clips) > 0:
		return config.Bad("clips", errors.New("a hub has no samples to record: leave it out, or leave out --stations"))
	}
	hangups := daemon.CatchHangups()
	opts, err := c.options()
	if err != nil {
		return err
	}
	h := hubCmd{NATSListen: "127.0.0.1:0", StreamMB: 100, gridFlags: c.gridFlags}
	own, err := h.config(opts)
	if err != nil {
		return err
	}
	return daemon.Network(ctx, c.config(opts.Channels, hangups), own, c.Stations, opts)
}
