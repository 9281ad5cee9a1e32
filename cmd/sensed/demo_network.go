package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"sensed/fusion"
	"sensed/internal/link"
	"sensed/internal/station"
	"sensed/internal/uplink"
	"sensed/radio"
	"sensed/radio/sim"
)

const maxDemoStations = 16

// serveNetwork runs a hub, and stations that reach it as any others do.
func (c *demoCmd) serveNetwork(ctx context.Context) error {
	switch {
	case c.Stations < 1 || c.Stations > maxDemoStations:
		return badSetting("stations", fmt.Errorf("%d is out of range: give 1 to %d", c.Stations, maxDemoStations))
	case c.Speed != 1:
		return badSetting("speed", errors.New("a hub fuses in real time: leave it out, or leave out --stations"))
	case len(c.Clips) > 0:
		return badSetting("clips", errors.New("a hub has no samples to record: leave it out, or leave out --stations"))
	}
	opts, err := c.options()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "sensed-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// Without the directory, FFTW only has to plan anew.
	dir, _ := useDataDir(c.DataDir)
	defer keepWisdom(dir)()
	h := hubCmd{
		NATSListen: "127.0.0.1:0", StreamMB: 100, Spacing: c.Spacing, FalseAlarms: c.FalseAlarms, listFlags: c.listFlags, alertFlags: c.alertFlags,
		historyFlags: c.historyFlags, Listen: c.Listen, webFlags: c.webFlags, DataDir: c.DataDir, ListeningBudget: c.ListeningBudget,
	}
	if h.DataDir == "" {
		h.DataDir = scratch
	}
	h.simulate = func(ctx context.Context, url string, log *slog.Logger) error {
		urls, err := link.ParseURLs(url)
		if err != nil {
			return err
		}
		var runs []func(context.Context) error
		for site := 1; site <= c.Stations; site++ {
			name := fmt.Sprint("station-", site)
			run, err := demoStation(ctx, site, opts, uplink.Config{
				Access: link.Access{URLs: urls, User: name}, Dir: filepath.Join(scratch, name), MaxBytes: 1e6, Log: log.With("station", name),
			})
			if errors.Is(err, context.Canceled) {
				return nil
			} else if err != nil {
				return err
			}
			runs = append(runs, run)
		}
		// They start together, as they hear the same scene.
		running, ctx := errgroup.WithContext(ctx)
		for _, run := range runs {
			running.Go(func() error { return run(ctx) })
		}
		return running.Wait()
	}
	return h.serve(ctx)
}

// demoStation prepares a station that hears the airport from a site of its own, on a spiral around it.
func demoStation(ctx context.Context, site int, opts station.Options, cfg uplink.Config) (run func(context.Context) error, err error) {
	const goldenAngle, stepDeg = 2.39996, 0.08
	north, east := math.Sincos(goldenAngle * float64(site))
	radiusDeg := stepDeg * math.Sqrt(float64(site))
	cfg.Position = func() (fusion.Position, bool) {
		return fusion.Position{LatitudeDeg: 50 + radiusDeg*north, LongitudeDeg: 8 + 1.5*radiusDeg*east, AltitudeM: 120}, true
	}
	up, err := uplink.Open(cfg)
	if err != nil {
		return nil, err
	}
	opts.Follower = up
	open := func(context.Context) (radio.Source, error) {
		scene, err := sim.Load("airport")
		if err != nil {
			return nil, err
		}
		scene.Site, scene.SiteLossDB = site, 30
		return sim.New(scene)
	}
	st, err := station.New(ctx, station.Config{Options: opts, Radios: []station.Radio{{Open: open}}, Speed: 1, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		defer up.Start(st.Board())()
		return st.Run(ctx)
	}, nil
}
