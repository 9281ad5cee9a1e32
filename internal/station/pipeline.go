// Package station runs samples through detection: as a daemon (Station) or as
// fast as a recording can be read (Replay). Both use the same pipeline.
//
// The daemon has two working goroutines for each radio, joined by a radio.Ring.
// The reader alone touches the source, and a supervisor replaces it when it
// stalls. The receiver runs a pipeline for each tuning. A merger joins what they
// find, and publishes to an api.Board, which never makes it wait for a client.
package station

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"sensed/api"
	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/internal/scan"
	"sensed/internal/state"
	"sensed/model"
	"sensed/radio"
	"sensed/radio/band"
)

// Options says what to look for. The zero value gives the defaults.
type Options struct {
	Detector           string
	FalseAlarmsPerHour float64
	// Model replaces the weights of a network detector.
	Model *model.File
	// SpacingHz is the grid outside the airband.
	SpacingHz float64
	// Channels are the ones that the user listed.
	Channels []band.Channel
	// Ignore lists where signals are artefacts, never calls.
	Ignore []band.Range
	// Speech is shared by all the sensors of a station or a recording. Without one, they begin with an empty log.
	Speech *detect.SpeechLog
	// Store holds the antenna-off surveys, and the calibration of live radios.
	Store state.Store
	// Crew, if set, helps with wide radios and long recordings.
	Crew dsp.Crew
	// Observe, if set, is told by Replay what a board would tell its history.
	Observe func(api.Update)
	// Follower, if set, takes the hints in place of Hint.
	Follower Follower
	// Hint, if set, receives the faint peaks that were not declared.
	Hint func(event.Hint)
}

// reportFunc takes the events and the seconds accrued since its last call.
// The ledger is indexed as the plan. Both slices are borrowed.
type reportFunc func(plan *band.Plan, ledger []event.Tally, events []api.Event) error

// pipeline keeps a sensor matched to a source's tuning, and turns its findings
// into wire types. One goroutine uses it.
type pipeline struct {
	opts   Options
	report reportFunc
	// anchor dates a live stream. Without one, radio.Info.Start does.
	anchor *anchor
	// epoch, if set, is the zero of the times that are published.
	epoch *epoch
	// own bounds the channels that are reported, unless it is zero.
	own scan.Range
	// hopping says that the station was listening before this pipeline was.
	hopping bool
	// workspace is shared with the other tunings of a radio that hops.
	workspace *detect.Workspace
	// calibrator outlasts the sensors.
	calibrator *detect.Calibrator
	artefacts  artefactLog
	// spectra is nil where nobody can ask for one.
	spectra *api.Spectra
	pulse   pulse

	info   radio.Info
	plan   *band.Plan
	sensor *detect.Sensor
	// spursHz are the lines surveyed at this tuning.
	spursHz []float64
	ledger  []event.Tally
	events  []api.Event
	onAir   map[uint64]*call
	lastID  uint64
	// nowS is the stream's time after the latest block.
	nowS float64
	// followedS is when the follower was last told the time.
	followedS float64
	// listening says that samples came since the latest interruption, the first of them at sinceS.
	listening bool
	sinceS    float64
	// wasDead says that some of the samples were constant, and wasAlive that some had noise.
	wasDead, wasAlive bool
}

func newPipeline(opts Options, report reportFunc) *pipeline {
	opts.Speech = cmp.Or(opts.Speech, &detect.SpeechLog{})
	return &pipeline{opts: opts, report: report, calibrator: detect.NewCalibrator(opts.Channels)}
}

// call is what a transmission's end needs to know of its start.
type call struct {
	id     uint64
	startS float64
	// origin is the anchor that held at key-up.
	origin time.Duration
	// provisional says that no event has made it count yet.
	provisional bool
}

// tune makes the sensor match info, ending the calls of any former tuning.
func (p *pipeline) tune(info radio.Info) error {
	same := p.sensor != nil && info.CenterHz == p.info.CenterHz && info.RateHz == p.info.RateHz && info.Format == p.info.Format
	if same && (p.anchor != nil || info.Start.Equal(p.info.Start)) {
		return nil
	}
	if err := p.interrupt(); err != nil {
		return err
	}
	p.info = info
	if same {
		return nil
	}
	plan, err := band.NewPlan(info.CenterHz-info.RateHz/2, info.CenterHz+info.RateHz/2, p.opts.SpacingHz, p.opts.Channels)
	if err != nil {
		return err
	}
	if p.hopping {
		// Ten tunings need not each keep the whole band.
		plan.Channels = slices.Clone(plan.Channels[plan.Nearest(info.CenterHz-info.RateHz/2) : plan.Nearest(info.CenterHz+info.RateHz/2)+1])
	}
	if p.spursHz, err = p.opts.Store.Survey(info); err != nil {
		return err
	}
	sensor, err := detect.New(detect.Config{
		CenterHz: info.CenterHz, RateHz: info.RateHz, Format: info.Format, Plan: plan,
		OwnLowHz: p.own.LowHz, OwnHighHz: p.own.HighHz, Hopping: p.hopping, Crew: p.crewFor(info), Workspace: p.workspace,
		Options: detect.Options{
			Detector: p.opts.Detector, FalseAlarmsPerHour: p.opts.FalseAlarmsPerHour,
			Model: p.opts.Model, SpursHz: p.spursHz, Calibrator: p.calibrator, Hint: p.followerHint(),
			Ignore: p.opts.Ignore, Speech: p.opts.Speech,
		},
	}, p)
	if err != nil {
		return fmt.Errorf("%s: %w", info.Name, err)
	}
	sensor.ShowSlices(func(slice *dsp.Slice, samples int) { p.spectra.OfferSlice(info, slice, samples) })
	p.plan, p.sensor = plan, sensor
	p.ledger = make([]event.Tally, len(plan.Channels))
	p.onAir = map[uint64]*call{}
	p.artefacts.baseID = p.artefacts.lastID
	return nil
}

// process analyses one block, and reports at once if a call or an artefact started or ended, or a pulse is due.
func (p *pipeline) process(info radio.Info, block iq.Block) error {
	if err := p.tune(info); err != nil {
		return err
	}
	if !p.listening {
		p.listening, p.sinceS = true, float64(block.First)/info.RateHz
	}
	p.nowS = float64(block.End()) / info.RateHz
	p.spectra.OfferBlock(info, block)
	if err := p.sensor.Process(block); err != nil {
		return fmt.Errorf("%s: %w", info.Name, err)
	}
	status := statusOf(p.sensor)
	p.wasDead, p.wasAlive = p.wasDead || status.Dead, p.wasAlive || hasNoise(status)
	if due := p.beat(info, block); !due && !p.followerDue() && len(p.events) == 0 && len(p.artefacts.changed) == 0 {
		return nil
	}
	return p.flush()
}

// interrupt ends the calls on air and reports every channel as unknown.
func (p *pipeline) interrupt() error {
	if p.sensor == nil {
		return nil
	}
	p.sensor.Interrupt()
	p.listening = false
	return p.flush()
}

// flush reports what was found since the last flush.
func (p *pipeline) flush() error {
	for _, c := range p.onAir {
		p.settle(c)
	}
	p.sensor.Collect(p.ledger)
	err := p.report(p.plan, p.ledger, p.events)
	p.tellFollower()
	clear(p.ledger)
	p.events = p.events[:0]
	return cmp.Or(err, p.flushArtefacts())
}

// settle looks again at the anchor of a young call, because silent loss just
// before key-up takes a moment to show.
func (p *pipeline) settle(c *call) {
	if p.anchor != nil && p.nowS-c.startS < 3*lateFor.Seconds() {
		c.origin = p.anchor.originAt(c.startS)
	}
}

// Started implements event.Observer.
func (p *pipeline) Started(t event.Transmission) {
	p.lastID++
	c := &call{id: p.lastID, startS: t.StartS, origin: p.originAt(t.StartS), provisional: t.Provisional}
	p.onAir[t.ID] = c
	p.events = append(p.events, api.Event{Transmission: p.wire(c, t)})
}

// Confirmed implements event.Observer.
func (p *pipeline) Confirmed(t event.Transmission) {
	if c := p.onAir[t.ID]; c.provisional {
		c.provisional, t.Cut = false, false
		p.events = append(p.events, api.Event{Transmission: p.wire(c, t)})
	}
}

// Ended implements event.Observer. An end that is not withdrawn is a verdict too.
func (p *pipeline) Ended(t event.Transmission) {
	c := p.onAir[t.ID]
	if p.settle(c); !t.Withdrawn {
		p.Confirmed(t)
	}
	delete(p.onAir, t.ID)
	end := p.wire(c, t)
	// What has been counted cannot be taken back.
	end.Provisional, end.Withdrawn = false, c.provisional
	p.events = append(p.events, api.Event{Transmission: end, Ended: true})
}

// originAt returns the anchor that held at a time of a live stream.
func (p *pipeline) originAt(timeS float64) time.Duration {
	if p.anchor == nil {
		return 0
	}
	return p.anchor.originAt(timeS)
}

// stationS converts a time of the stream to the one that all radios share.
func (p *pipeline) stationS(origin time.Duration, timeS float64) float64 {
	if p.epoch == nil {
		return timeS
	}
	return timeS + p.epoch.since(origin).Seconds()
}

func (p *pipeline) owns(frequencyHz float64) bool {
	return p.own == scan.Range{} || p.own.Contains(frequencyHz)
}

// watched bounds the owned channels in the part of the span that the sensor watches.
func (p *pipeline) watched() api.Span {
	status := p.sensor.Status()
	if p.own == (scan.Range{}) {
		return api.Span{LowHz: status.LowHz, HighHz: status.HighHz}
	}
	return api.Span{LowHz: max(status.LowHz, p.own.LowHz), HighHz: min(status.HighHz, p.own.HighHz)}
}

// utc dates a time of the stream, or returns zero if the source has no date.
func (p *pipeline) utc(origin time.Duration, timeS float64) time.Time {
	start := p.info.Start
	if p.anchor != nil {
		start = p.anchor.utc(origin)
	}
	if start.IsZero() {
		return start
	}
	return start.Add(duration(timeS)).Round(time.Millisecond).UTC()
}

func (p *pipeline) wire(c *call, t event.Transmission) api.Transmission {
	const firstSliceS = 0.03
	if p.hopping && t.StartS < p.sinceS+firstSliceS {
		// What came before was another owner's to report.
		earlyS := max(0, p.sinceS-t.StartS)
		t.StartS, t.DurationS, t.Partial = t.StartS+earlyS, max(0, t.DurationS-earlyS), true
	}
	out := api.NewTransmission(t)
	out.ID, out.StartS, out.Start = c.id, api.Round(p.stationS(c.origin, t.StartS), 1e4), p.utc(c.origin, t.StartS)
	out.Provisional, out.Simulated = c.provisional, p.info.Simulated
	return out
}

func duration(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// crewFor returns the crew where its help outweighs the cost of waking it.
func (p *pipeline) crewFor(info radio.Info) dsp.Crew {
	const wideHz, longSamples = 8e6, 50e6
	if info.RateHz >= wideHz || info.Samples >= longSamples && p.anchor == nil {
		return p.opts.Crew
	}
	return nil
}
