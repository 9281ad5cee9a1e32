package station

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/internal/audio"
	"sensed/internal/board"
	"sensed/internal/spectrum"
	"sensed/internal/station/scan"
	"sensed/internal/transmitter"
	"sensed/radio"
	"sensed/radio/band"
)

// openTimeout is how long the start waits for a radio, once another has opened.
const openTimeout = 3 * time.Second

// Radio is one of a station's sources.
type Radio struct {
	// Name identifies a radio that has not opened.
	Name string
	// Open opens the source, and opens a live one again after it fails.
	Open func(context.Context) (radio.Source, error)
	// Live says that the station can start without it.
	Live bool
	// Roams lets the station tune it. Otherwise it stays where it was opened.
	Roams bool
}

// Config describes a station.
type Config struct {
	Options
	Radios []Radio
	// Range is shared among the radios that roam, apart from what parked radios watch.
	Range    scan.Range
	Schedule scan.Schedule
	// SettleS fixes how long samples are stale after a retune.
	SettleS *float64
	// FixedGain leaves the gain as Open set it.
	FixedGain bool
	// Speed paces a source that is not live: 1 is real time, and 0 as fast as possible.
	Speed float64
	Log   *slog.Logger

	// clock replaces the system's in tests.
	clock clock
}

// Station watches one or more sources and keeps a board up to date.
type Station struct {
	cfg       Config
	board     *board.Board
	spectra   *spectrum.Live
	audio     *audio.Live
	merger    *merger
	health    *transmitter.Tracker
	receivers []*receiver
	tap       Tap
	holders   []Holder
	// epoch is nil unless the radios are live.
	epoch *epoch
	// pause stops every receiver while the band is shared anew.
	pause sync.RWMutex
}

// New opens the sources and prepares detection. Run must follow, to close them.
// Live radios may be absent, as long as one opens.
func New(ctx context.Context, cfg Config) (*Station, error) {
	if err := cfg.Schedule.Validate(); err != nil {
		return nil, err
	}
	if cfg.clock == nil {
		cfg.clock = systemClock()
	}
	cfg.Speech = cmp.Or(cfg.Speech, &detect.SpeechLog{})
	sources, faults := openAll(ctx, cfg.Radios)
	s := &Station{cfg: cfg, spectra: spectrum.NewLive()}
	s.audio = audio.NewLive(s.Unwatched)
	s.audio.Relist(cfg.Channels, cfg.schedule().PriorityHz)
	s.AddHolder(s.audio)
	if err := cmp.Or(ctx.Err(), s.assemble(sources, faults)); err != nil {
		for _, src := range sources {
			if src != nil {
				src.Close()
			}
		}
		return nil, err
	}
	return s, nil
}

func (s *Station) assemble(sources []radio.Source, faults []error) error {
	simulated := false
	for i, src := range sources {
		if src == nil && (!s.cfg.Radios[i].Live || !slices.Contains(faults, nil)) {
			return faults[i]
		}
		simulated = simulated || src != nil && src.Info().Simulated
	}
	s.cfg.FixedOrigin = s.cfg.FixedOrigin || slices.ContainsFunc(s.cfg.Radios, func(r Radio) bool { return r.Roams })
	s.board = board.New(s.cfg.Settings(), simulated)
	s.board.Subscribe(event.ObserverFunc(s.logCalls))
	s.health = transmitter.NewTracker(s.board)
	s.merger = &merger{observer: s.health, run: rand.Uint64N(1 << 48)}
	if sources[0] == nil || sources[0].Info().Live {
		s.epoch = &epoch{alone: len(sources) == 1}
	}
	for i, src := range sources {
		name := s.cfg.Radios[i].Name
		if src != nil {
			name = src.Info().Name
		}
		name = strings.ToValidUTF8(name, "?")
		if slices.ContainsFunc(s.receivers, func(r *receiver) bool { return r.radio.Name == name }) {
			name = fmt.Sprintf("%s #%d", name, i+1)
		}
		r, err := s.newReceiver(s.cfg.Radios[i], name, src, faults[i])
		if err != nil {
			return err
		}
		s.receivers = append(s.receivers, r)
		s.health.AddRadio(name)
	}
	if err := s.replan(); err != nil {
		return err
	}
	plans, err := s.plans()
	if err != nil {
		return err
	}
	for _, plan := range plans {
		s.merger.extend(plan)
	}
	for _, r := range s.receivers {
		r.publishRadio(r.reader.currentHealth())
	}
	s.merger.send(event.Update{})
	return nil
}

// roams reports whether the station tunes any radio.
func (s *Station) roams() bool {
	return slices.ContainsFunc(s.receivers, func(r *receiver) bool { return r.cfg.Roams })
}

// openAll opens the radios side by side. Each gets a source or a fault.
func openAll(ctx context.Context, radios []Radio) ([]radio.Source, []error) {
	sources, faults := make([]radio.Source, len(radios)), make([]error, len(radios))
	var opening sync.WaitGroup
	opened := make(chan struct{})
	someOpened := sync.OnceFunc(func() { close(opened) })
	patient, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	for i, r := range radios {
		opening.Go(func() {
			until := ctx
			if r.Live {
				until = patient
			}
			if sources[i], faults[i] = openUntil(until, r.Open); faults[i] == nil {
				someOpened()
			} else if sources[i] = nil; until.Err() != nil {
				faults[i] = context.Cause(until)
			}
		})
	}
	go func() {
		select {
		case <-opened:
		case <-patient.Done():
		}
		select {
		case <-time.After(openTimeout):
			giveUp(errors.New("it is slow to open"))
		case <-patient.Done():
		}
	}()
	opening.Wait()
	return sources, faults
}

// openUntil gives up when ctx is done, even if a driver hangs.
func openUntil(ctx context.Context, open func(context.Context) (radio.Source, error)) (radio.Source, error) {
	type result struct {
		src radio.Source
		err error
	}
	opened := make(chan result)
	go func() {
		src, err := open(ctx)
		select {
		case opened <- result{src, err}:
		case <-ctx.Done():
			if err == nil {
				src.Close()
			}
		}
	}()
	select {
	case r := <-opened:
		return r.src, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Settings returns the choices, with their defaults filled in.
func (o Options) Settings() board.Settings {
	s := board.Settings{
		Detector:           cmp.Or(o.Detector, detect.Detectors()[0]),
		FalseAlarmsPerHour: cmp.Or(o.FalseAlarmsPerHour, event.DefaultFalseAlarmsPerHour),
		SpacingHz:          cmp.Or(o.SpacingHz, band.WideHz),
		OriginHz:           o.OriginHz,
		Lists:              o.Channels,
		Ignore:             o.Ignore,
	}
	// A model that cannot be had stops the first sensor, which says why.
	if file, err := (detect.Options{Detector: o.Detector, Model: o.Model}).ModelInForce(); err == nil {
		s.Model, s.ModelSHA256 = file.Name, file.SHA256()
	}
	return s
}

// Speech returns the log of the channels that have carried speech, which all its sensors share.
func (s *Station) Speech() *detect.SpeechLog { return s.cfg.Speech }

// Recall tells it of the ground transmitters that earlier runs have found.
func (s *Station) Recall(pasts []event.Past) { s.health.Recall(pasts) }

func (s *Station) Board() *board.Board { return s.board }

func (s *Station) Spectra() *spectrum.Live { return s.spectra }

// Run works until ctx is done, then ends the calls on air and closes the sources.
// It outlasts the end of a recording and any fault of a live radio, and fails
// only on a recording that cannot be read.
func (s *Station) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	errs := make([]error, len(s.receivers))
	var running sync.WaitGroup
	for i, r := range s.receivers {
		running.Go(func() {
			errs[i] = r.run(ctx)
			cancel()
		})
	}
	running.Wait()
	s.merger.abandon(func(float64) bool { return false })
	return cmp.Or(errs...)
}

func (s *Station) logCalls(e event.Event) {
	if u, ok := e.(*event.Update); ok {
		for _, c := range u.Calls {
			if c.Completes() {
				s.cfg.Log.Info("transmission", "channel", c.Name, "start_s", c.StartS, "duration_s", c.DurationS,
					"cn0_dbhz", c.CN0DBHz, "kind", c.Kind, "blocked", c.Blocked, "cut", c.Cut)
			}
		}
	}
}
