package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/internal/board"
	"sensed/internal/cli/config"
	"sensed/internal/interference"
	"sensed/internal/station"
	"sensed/internal/store/history"
	"sensed/radio"
	"sensed/radio/iqfile"
)

// Retention bounds the history.
type Retention struct {
	HistoryDays, HistoryMB float64
	NoHistory              bool
}

// lockDataDir returns the directory for history and clips. With lock, it keeps other daemons out until exit.
// If another daemon has dir and mayDoWithout is set, it returns a temporary directory instead.
func (p *process) lockDataDir(dir string, mayDoWithout, lock bool) (string, error) {
	switch {
	case !(p.HistoryDays > 0 && p.HistoryDays <= 36500):
		return "", config.Bad("history-days", fmt.Errorf("%g is out of range: give more than 0, up to 36500, or set --no-history", p.HistoryDays))
	case !(p.HistoryMB >= 1 && p.HistoryMB <= 1e7):
		return "", config.Bad("history-mb", fmt.Errorf("%g is out of range: give 1 to 10000000, or set --no-history", p.HistoryMB))
	case !lock || dir == "":
		return dir, nil
	}
	held, err := history.LockDir(dir)
	if errors.Is(err, history.ErrTaken) && mayDoWithout {
		if temporary, tempErr := os.MkdirTemp("", "sensed-"); tempErr == nil {
			p.atExit(func() { os.RemoveAll(temporary) })
			return temporary, nil
		}
	}
	if err != nil {
		return "", config.Bad("data-dir", err)
	}
	p.atExit(func() { held.Close() })
	return dir, nil
}

// openHistory completes cfg, and returns a store that tells b of its faults. It returns nil if no history is kept.
func (p *process) openHistory(cfg history.Config, b *board.Board) (*history.Store, error) {
	if p.NoHistory || cfg.Dir == "" {
		return nil, nil
	}
	cfg.Simulated, cfg.Log, cfg.Health = b.Status().Simulated, p.log, func(err error) { b.Observe(event.Storage{Store: "history", Err: err}) }
	cfg.Damaged = func(text string) { b.Observe(event.Damage(text)) }
	cfg.MaxAge, cfg.MaxBytes = time.Duration(p.HistoryDays*24*float64(time.Hour)), int64(p.HistoryMB*1e6)
	store, err := history.Open(cfg)
	if err != nil {
		return nil, config.Bad("data-dir", err)
	}
	return store, nil
}

// provenance is what the stores know of a source that is not live. It is zero for a radio.
type provenance struct {
	// origin dates the first sample. Only recordings have a fingerprint.
	origin      time.Time
	fingerprint string
}

func (p *process) provenanceOf(station StationConfig) (from provenance, err error) {
	if station.Kind == "sim" {
		from.origin = time.Now()
	} else if station.Kind == "file" && !p.NoHistory {
		from.fingerprint, from.origin, _, err = identify(station.Recordings...)
	}
	return from, err
}

// whenPlayed calls complete once every recording has been played to its end.
func (from provenance) whenPlayed(b *board.Board, complete func()) {
	if from.fingerprint == "" {
		return
	}
	b.Subscribe(event.ObserverFunc(func(e event.Event) {
		playing := func(r event.Radio) bool { return r.State != event.RadioEnded }
		if r, ok := e.(event.Radio); ok && !playing(r) && !slices.ContainsFunc(b.Status().Radios, playing) {
			complete()
		}
	}))
}

func (p *process) openStationHistory(from provenance, dir string, b *board.Board, describe func() any) (*history.Store, error) {
	store, err := p.openHistory(history.Config{Dir: dir, Origin: from.origin, Fingerprint: from.fingerprint, Settings: describe}, b)
	if store != nil {
		from.whenPlayed(b, store.Complete)
	}
	return store, err
}

// recallAir tells a station which channels have carried speech in earlier runs, and of their ground transmitters.
func (p *process) recallAir(ctx context.Context, store *history.Store, st *station.Station, live bool) {
	// The store logs a history that cannot be opened when it first writes. Sensing goes on without it.
	wait := p.background(ctx, func(ctx context.Context) {
		_ = store.RecallSpeech(ctx, st.Speech().Add)
		pasts, _ := store.RecallPasts(ctx)
		st.Recall(pasts)
	})
	if !live {
		// A radio cannot wait for a slow disk. A recording can, and then gives the same result at any speed.
		wait()
	}
}

// Recording is a file, with the tuning that the user gave for it.
type Recording struct {
	Path     string
	Settings radio.Settings
}

// Start returns the time of a recording's first sample. One with no start time is taken to end when it was last modified.
func (r Recording) Start(info radio.Info) (_ time.Time, dated bool) {
	if !info.Start.IsZero() {
		return info.Start, true
	}
	end := time.Now()
	if stat, err := os.Stat(r.Path); err == nil {
		end = stat.ModTime()
	}
	return end.Add(-time.Duration(float64(info.Samples) / info.RateHz * float64(time.Second))), false
}

// identify returns a fingerprint of the recordings' content, whatever their names, and the start time of the first.
func identify(recordings ...Recording) (fingerprint string, start time.Time, dated bool, err error) {
	var sum uint64
	for _, r := range slices.Backward(recordings) {
		file, err := iqfile.Open(r.Path, r.Settings)
		if err != nil {
			return "", start, false, err
		}
		defer file.Close()
		start, dated = r.Start(file.Info())
		own, err := file.Fingerprint()
		if err != nil {
			return "", start, false, err
		}
		sum += own
	}
	return fmt.Sprintf("%016x", sum), start, dated, nil
}

// Import replays a recording as station.Replay does, and adds it to the history in dir. Its notes are for the user.
func Import(ctx context.Context, version, dir string, r Recording, source radio.Source, opts station.Options, emit func(event.Transmission) error) (notes []string, err error) {
	fingerprint, start, dated, err := identify(r)
	if err != nil {
		return nil, err
	}
	info := source.Info()
	describe, err := describeImport(version, r, info, &opts)
	if err != nil {
		return nil, err
	}
	var damage string
	store, err := history.Open(history.Config{
		Dir: dir, Simulated: info.Simulated, Origin: start, Fingerprint: fingerprint, Import: true, Settings: describe,
		Damaged: func(text string) { damage = text },
	})
	if err != nil {
		return nil, config.Bad("data-dir", err)
	}
	tracker, also := interference.NewTracker(store, info.Simulated), opts.Observer
	opts.Speech, opts.Observer = &detect.SpeechLog{}, event.ObserverFunc(func(e event.Event) {
		store.Observe(e)
		tracker.Observe(e)
		if also != nil {
			also.Observe(e)
		}
	})
	finishSpectrogram := importSpectrogram(dir, provenance{start, fingerprint}, info.Simulated, &opts)
	if err = store.RecallSpeech(ctx, opts.Speech.Add); err == nil {
		opts.Pasts, err = store.RecallPasts(ctx)
	}
	if err == nil {
		err = station.Replay(ctx, source, opts, emit)
	}
	tracker.Close()
	// The history's lock on the recording covers the spectrogram too, so that ends first.
	notes = finishSpectrogram(err == nil)
	if err = cmp.Or(err, store.Close(err == nil)); damage != "" {
		notes = append(notes, damage)
	}
	if err == nil && !dated {
		notes = append(notes, fmt.Sprintf("%s has no start time, so history dates it %s, from when the file was last modified", r.Path, start.UTC().Format(time.RFC3339)))
	}
	if store.Replaced() {
		notes = append(notes, "this analysis has replaced the recording's earlier result in the history")
	}
	return notes, err
}
