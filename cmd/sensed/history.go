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
	"sync"
	"time"

	"sensed/api"
	"sensed/detect"
	"sensed/internal/history"
	"sensed/internal/report"
	"sensed/internal/station"
	"sensed/radio"
	"sensed/radio/iqfile"
)

// historyFlags bound the daemon's history.
type historyFlags struct {
	HistoryDays float64 `default:"90" placeholder:"N" help:"Days of running for which history is kept (default: ${default})."`
	HistoryMB   float64 `name:"history-mb" default:"1000" placeholder:"N" help:"Megabytes beyond which the oldest history is deleted (default: ${default})."`
	NoHistory   bool    `help:"Keep no history on disk."`
}

// claim checks the flags, and returns the directory for history and clips, which
// no other daemon uses until release is called. That is dir or, if dir is taken
// and the run may do without, a temporary one.
func (f *historyFlags) claim(dir string, mayDoWithout bool) (claimed string, release func(), err error) {
	switch {
	case !(f.HistoryDays > 0 && f.HistoryDays <= 36500):
		return "", nil, badSetting("history-days", fmt.Errorf("%g is out of range: give more than 0, up to 36500, or set --no-history", f.HistoryDays))
	case !(f.HistoryMB >= 1 && f.HistoryMB <= 1e7):
		return "", nil, badSetting("history-mb", fmt.Errorf("%g is out of range: give 1 to 10000000, or set --no-history", f.HistoryMB))
	case f.NoHistory || dir == "":
		return dir, func() {}, nil
	}
	held, err := history.LockDir(dir)
	if errors.Is(err, history.ErrTaken) && mayDoWithout {
		if temporary, tempErr := os.MkdirTemp("", "sensed-"); tempErr == nil {
			return temporary, func() { os.RemoveAll(temporary) }, nil
		}
	}
	if err != nil {
		return "", nil, badSetting("data-dir", err)
	}
	return dir, func() { held.Close() }, nil
}

// storeConfig describes a store in dir that is bounded by the flags, and tells board of its faults.
func (f *historyFlags) storeConfig(dir string, board *api.Board, log *slog.Logger) history.Config {
	return history.Config{
		Dir: dir, Simulated: board.Status().Simulated, Health: board.SetStorageError, Log: log,
		MaxAge: time.Duration(f.HistoryDays * 24 * float64(time.Hour)), MaxBytes: int64(f.HistoryMB * 1e6),
	}
}

// keep records a station in dir, and the alerts that are passed to record. Writing
// waits for start, so that a fault finds the alerts watching.
func (f *historyFlags) keep(ctx context.Context, dir string, st *station.Station, specs []radioSpec, rateHz float64, log *slog.Logger) (record func(api.Alert), start func() (stop func()), err error) {
	if f.NoHistory || dir == "" {
		return func(api.Alert) {}, func() func() { return func() {} }, nil
	}
	board := st.Board()
	cfg := f.storeConfig(dir, board, log)
	cfg.Settings = func() any { return settingsInForce(board.Status()) }
	switch specs[0].kind {
	case "sim":
		cfg.Origin = time.Now()
	case "file":
		var recordings []recording
		for _, spec := range specs {
			recordings = append(recordings, recording{spec.rest, radio.Settings{CenterHz: float64(spec.center), RateHz: rateHz}})
		}
		if cfg.Fingerprint, cfg.Origin, _, err = identify(recordings...); err != nil {
			return nil, nil, err
		}
	}
	store, err := history.Open(cfg)
	if err != nil {
		return nil, nil, badSetting("data-dir", err)
	}
	board.SetHistory(report.NewService(store))
	return store.AddAlert, func() func() {
		ctx, cancel := context.WithCancel(ctx)
		var recalling sync.WaitGroup
		// The store logs a history that cannot be opened when it first writes. Sensing goes on without it.
		recalling.Go(func() { _ = store.RecallSpeech(ctx, st.Speech().Add) })
		if !specs[0].live() {
			// A radio cannot wait for a slow disk. A recording can, and then gives the same result at any speed.
			recalling.Wait()
		}
		store.Start()
		return func() {
			cancel()
			recalling.Wait()
			// The store has logged any failure, and sensing did not fail.
			_ = store.Close(true)
		}
	}, nil
}

// inForce is what history keeps of the settings.
type inForce struct {
	api.Settings
	Radios []radioInForce `json:"radios"`
}

type radioInForce struct {
	Name     string     `json:"name"`
	CenterHz float64    `json:"center_hz,omitempty"`
	RateHz   float64    `json:"rate_hz"`
	GainDB   *float64   `json:"gain_db,omitempty"`
	Hopping  []api.Span `json:"hopping,omitempty"`
}

// settingsInForce leaves out what sensed varies by itself.
func settingsInForce(status api.Status) inForce {
	settings := inForce{Settings: status.Settings}
	for _, r := range status.Radios {
		kept := radioInForce{Name: r.Name, RateHz: r.RateHz, Hopping: r.Hopping.Spans}
		if r.Hopping.Hops == 0 {
			kept.CenterHz = r.CenterHz
		}
		if !r.AutoGain {
			kept.GainDB = r.GainDB
		}
		settings.Radios = append(settings.Radios, kept)
	}
	return settings
}

type recording struct {
	path     string
	settings radio.Settings
}

// identify knows recordings by their content, whatever their names, and dates
// the first. One with no start time is taken to end when it was last modified.
func identify(recordings ...recording) (fingerprint string, start time.Time, dated bool, err error) {
	var sum uint64
	for _, r := range slices.Backward(recordings) {
		file, err := iqfile.Open(r.path, r.settings)
		if err != nil {
			return "", start, false, err
		}
		defer file.Close()
		info := file.Info()
		if start, dated = info.Start, !info.Start.IsZero(); !dated {
			start = time.Now()
			if stat, err := os.Stat(r.path); err == nil {
				start = stat.ModTime()
			}
			start = start.Add(-time.Duration(float64(info.Samples) / info.RateHz * float64(time.Second)))
		}
		own, err := file.Fingerprint()
		if err != nil {
			return "", start, false, err
		}
		sum += own
	}
	return fmt.Sprintf("%016x", sum), start, dated, nil
}

// replayInto is station.Replay that also fills the history in --data-dir, if that is given.
func (c *analyzeCmd) replayInto(ctx context.Context, source radio.Source, opts station.Options, emit func(api.Transmission) error) error {
	if c.DataDir == "" {
		return station.Replay(ctx, source, opts, emit)
	}
	fingerprint, start, dated, err := identify(recording{c.File, radio.Settings{CenterHz: float64(c.Center), RateHz: float64(c.Rate)}})
	if err != nil {
		return err
	}
	info := source.Info()
	settings := inForce{opts.Settings(), []radioInForce{{Name: filepath.Base(c.File), CenterHz: info.CenterHz, RateHz: info.RateHz}}}
	store, err := history.Open(history.Config{
		Dir: c.DataDir, Simulated: info.Simulated, Origin: start, Fingerprint: fingerprint, Import: true, Settings: func() any { return settings },
	})
	if err != nil {
		return badSetting("data-dir", err)
	}
	opts.Observe, opts.Speech = store.Observe, &detect.SpeechLog{}
	if err = store.RecallSpeech(ctx, opts.Speech.Add); err == nil {
		err = station.Replay(ctx, source, opts, emit)
	}
	if err = cmp.Or(err, store.Close(err == nil)); err == nil && !dated {
		fmt.Fprintf(os.Stderr, "sensed: %s has no start time, so history dates it %s, from when the file was last modified\n", c.File, start.UTC().Format(time.RFC3339))
	}
	return err
}
