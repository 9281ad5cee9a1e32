package api

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/radio/band"
)

// Board holds a station's present state and its recent transmissions. It is
// safe for concurrent use.
type Board struct {
	settings  Settings
	simulated bool
	started   time.Time
	spectra   Spectra
	watchers  watchers
	clips     ClipStore

	mu sync.Mutex
	// channels holds those of every plan so far, ascending.
	channels []*channel
	byHz     map[float64]*channel
	// planned holds the channels of plan, in its order.
	plan    *band.Plan
	planned []*channel
	// coverage and spare take turns, so that comparing them allocates nothing.
	coverage, spare []Span
	radios          []Radio
	onAir           map[uint64]Transmission
	transmissions   uint64
	elapsedS        float64
	recent          recent
	artefacts       artefacts
	series          series
	stream          stream
	advising        advising
	history         remembering
	alerts          alerts
	network         network
}

type channel struct {
	band.Channel
	event.Tally
	estimate      Estimate
	transmissions uint64
}

// NewBoard returns a board with no channels or radios yet.
func NewBoard(settings Settings, simulated bool) *Board {
	settings.Channels = orEmpty(settings.Channels)
	b := &Board{
		settings: settings, simulated: simulated, started: time.Now(),
		byHz:      map[float64]*channel{},
		onAir:     map[uint64]Transmission{},
		artefacts: newArtefacts(),
		series:    series{lastBusy: map[*channel]uint64{}},
		stream:    stream{clients: map[*client]struct{}{}},
	}
	b.advising.budgetS = fusion.DefaultBudgetS
	b.spectra.open()
	return b
}

// Update applies events, and a ledger of the states and of the seconds accrued
// since the last update, as one change. The ledger is indexed as the plan.
func (b *Board) Update(plan *band.Plan, ledger []event.Tally, events []Event) {
	defer b.watchers.update(plan, ledger, events)
	b.mu.Lock()
	defer b.mu.Unlock()
	if plan != b.plan {
		b.adopt(plan)
	}
	for i, c := range b.planned {
		c.setCondition(&ledger[i])
		c.accrue(ledger[i])
	}
	for i := range events {
		b.apply(&events[i])
	}
	b.cover()
	b.advise(ledger, events)
	b.remember(ledger, events)
}

// adopt switches plans. Channels keep their totals, also outside the new plan.
func (b *Board) adopt(plan *band.Plan) {
	for _, c := range b.planned {
		c.State, c.Reason = event.Unknown, event.NotTuned
	}
	b.plan, b.planned = plan, make([]*channel, len(plan.Channels))
	for i, named := range plan.Channels {
		c := b.byHz[named.FrequencyHz]
		if c == nil {
			c = &channel{Channel: named}
			b.byHz[c.FrequencyHz] = c
			b.channels = append(b.channels, c)
		}
		c.Channel, b.planned[i] = named, c
	}
	slices.SortFunc(b.channels, func(x, y *channel) int { return cmp.Compare(x.FrequencyHz, y.FrequencyHz) })
}

// apply announces a start at once, but counts and keeps a call only once it can no longer be withdrawn.
func (b *Board) apply(e *Event) {
	c := b.byHz[e.FrequencyHz]
	if e.Begins() || e.Completes() {
		b.series.touch(c, e.Clear)
	}
	if e.Begins() {
		c.transmissions++
		b.transmissions++
	}
	if e.Completes() {
		b.recent.add(e.Transmission)
	}
	if e.Ended {
		delete(b.onAir, e.ID)
		b.stream.publish(endMessage{b.stream.next("end"), e.Transmission, e.Withdrawn})
		return
	}
	if _, announced := b.onAir[e.ID]; !announced {
		b.stream.publish(startMessage{b.stream.next("start"), e.Transmission})
	}
	b.onAir[e.ID] = e.Transmission
}

// cover announces a change in which channels are watched.
func (b *Board) cover() {
	spans, inside := b.spare[:0], false
	for _, c := range b.planned {
		watched := c.State != event.Unknown || b.hopsOver(c.FrequencyHz)
		if watched && inside {
			spans[len(spans)-1].HighHz = c.FrequencyHz
		} else if watched {
			spans = append(spans, Span{c.FrequencyHz, c.FrequencyHz})
		}
		inside = watched
	}
	b.coverage, b.spare = spans, b.coverage
	if !slices.Equal(b.coverage, b.spare) {
		b.stream.publish(coverageMessage{b.stream.next("coverage"), b.simulated, orEmpty(b.coverage)})
	}
}

// hopsOver reports whether a radio keeps visiting a frequency.
func (b *Board) hopsOver(frequencyHz float64) bool {
	for i := range b.radios {
		if r := &b.radios[i]; r.State == RadioUp && r.hopsOver(frequencyHz) {
			return true
		}
	}
	return false
}

// SetRadio records a radio under its name, and announces it unless only its
// levels, counters and hops moved. The caller leaves what r points to unchanged.
func (b *Board) SetRadio(r Radio) {
	defer b.watchers.radio(r)
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.radios, func(known Radio) bool { return known.Name == r.Name })
	if i < 0 {
		i, b.radios = len(b.radios), append(b.radios, Radio{})
	}
	old := b.radios[i]
	b.radios[i] = r
	sameGain := old.GainDB == r.GainDB || old.GainDB != nil && r.GainDB != nil && *old.GainDB == *r.GainDB
	if !sameGain || old.State != r.State || old.Reason != r.Reason || old.Overloaded != r.Overloaded ||
		old.Nonlinear != r.Nonlinear || old.Calibration.Verified != r.Calibration.Verified ||
		old.CenterHz != r.CenterHz && r.Hopping.Hops == 0 || old.RateHz != r.RateHz || !slices.Equal(old.Hopping.Spans, r.Hopping.Spans) {
		b.stream.publish(radioMessage{b.stream.next("radio"), b.simulated, r})
		b.cover()
	}
}

// Status describes the station now.
func (b *Board) Status() Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.status()
}

// Channels returns every channel, ascending.
func (b *Board) Channels() []Channel {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.channelRows()
}

func (b *Board) status() Status {
	return Status{
		Simulated: b.simulated,
		UptimeS:   milli(time.Since(b.started).Seconds()),
		Radios:    orEmpty(slices.Clone(b.radios)),
		Coverage:  orEmpty(slices.Clone(b.coverage)),
		Settings:  b.settings,
	}
}

func (b *Board) channelRows() []Channel {
	rows := make([]Channel, len(b.channels))
	for i, c := range b.channels {
		rows[i] = Channel{
			Channel: c.Name, FrequencyHz: c.FrequencyHz, State: c.State.String(),
			BusyS: milli(c.BusyS), ObservedS: milli(c.ObservedS), Transmissions: c.transmissions, Listed: c.Listed,
			Label: c.Label, WidthHz: c.WidthHz, Priority: c.Priority, Continuous: c.Continuous,
		}
		reason, sensitivityDBHz := b.condition(c)
		if rows[i].SensitivityDBHz = sensitivityDBHz; c.State == event.Unknown {
			rows[i].Reason = reason.String()
		}
		if c.ObservedS > 0 {
			c.describeOccupancy(&rows[i], b.elapsedS)
		}
	}
	return rows
}

// onAirRows returns the calls on air, oldest first, as last measured.
func (b *Board) onAirRows() []Transmission {
	return orEmpty(slices.SortedFunc(maps.Values(b.onAir), func(x, y Transmission) int { return cmp.Compare(x.ID, y.ID) }))
}

func milli(v float64) float64 { return Round(v, 1e3) }
func micro(v float64) float64 { return Round(v, 1e6) }

// orEmpty makes an empty list read [] in JSON, not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// SetListedNames records the names of a new list among the settings.
func (b *Board) SetListedNames(names []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.settings.Channels = orEmpty(names)
}
