package board

import (
	"slices"
	"sync"
	"time"

	"sensed/detect/event"
	"sensed/radio/band"
)

// Settings are the choices in force.
type Settings struct {
	Detector, Model               string
	FalseAlarmsPerHour, SpacingHz float64
	// ModelSHA256 is that of the model's file.
	ModelSHA256 string
	// OriginHz is the centre of one of the grid's channels, or 0.
	OriginHz float64
	// Lists holds every channel of the user's lists, and Listed those that concern the station.
	Lists, Listed []band.Channel
	Ignore        []band.Range
}

// Under returns the settings as they apply to a plan. Lists may have thousands of
// channels in other bands, so outside the airband only those of the plan count as Listed.
func (s Settings) Under(plan *band.Plan) Settings {
	s.OriginHz = plan.OriginHz
	s.Listed = slices.DeleteFunc(slices.Clone(s.Lists), func(c band.Channel) bool { return !band.InAirband(c.FrequencyHz) && !plan.Has(c.FrequencyHz) })
	return s
}

// Status describes the station.
type Status struct {
	Simulated bool
	Uptime    time.Duration
	Radios    event.Radios
	Coverage  event.Coverage
	Settings  Settings
}

// Board is an event.Observer. It is safe for concurrent use.
type Board struct {
	started time.Time

	mu           sync.Mutex
	subscribers  []event.Observer
	status       Status
	audience     event.Observer
	channels     channels
	calls        calls
	artefacts    artefacts
	alerts       alerts
	interference interference
	// transmitters is from the latest event.Health.
	transmitters []event.Transmitter
}

// New returns a board with no channels or radios yet.
func New(settings Settings, simulated bool) *Board {
	return &Board{
		started: time.Now(), status: Status{Simulated: simulated, Settings: settings}, audience: event.Discard,
		channels: newChannels(), calls: calls{onAir: map[uint64]event.Transmission{}}, artefacts: newArtefacts(), alerts: alerts{raised: map[string]uint64{}},
		interference: interference{begun: map[event.Reason]uint64{}},
	}
}

// Subscribe tells o of the present radios and plan, and then of every event. Subscribers are told in the order of
// subscription, on the sender's goroutine and without the board's lock. Call it before the station runs.
func (b *Board) Subscribe(o event.Observer) {
	b.mu.Lock()
	b.subscribers = append(b.subscribers, o)
	radios, plan := slices.Clone(b.status.Radios), b.channels.plan
	b.mu.Unlock()
	for _, r := range radios {
		o.Observe(r)
	}
	if plan != nil {
		o.Observe(&event.Update{Plan: plan, Ledger: make([]event.Tally, len(plan.Channels))})
	}
}

// SetAudience sets the observer of the changes that clients see. It is called under the board's lock, so a Snapshot falls between two changes.
func (b *Board) SetAudience(o event.Observer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.audience = o
}

func (b *Board) Observe(e event.Event) {
	for _, o := range b.apply(e) {
		o.Observe(e)
	}
}

func (b *Board) apply(e event.Event) (subscribers []event.Observer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := e.(type) {
	case *event.Update:
		b.update(e)
	case event.Radio:
		old := b.status.Radios.Set(e)
		if old.State == event.RadioUp && e.State != event.RadioUp {
			b.channels.forgetVisits(&old)
		}
		if worthAnnouncing(old, e) {
			b.audience.Observe(e)
			b.announceCoverage()
		}
	case event.Alert:
		b.alerts.set(e)
		b.audience.Observe(e)
	case event.InterferenceEvent:
		b.interference.set(e)
		b.audience.Observe(e)
	case event.OngoingInterference:
		b.interference.ongoing = append(b.interference.ongoing[:0], e...)
	case event.Suppressed:
		b.alerts.suppressed++
	default:
		b.audience.Observe(e)
	}
	return b.subscribers
}

func (b *Board) update(u *event.Update) {
	u.ElapsedS, u.AbsenceS = max(u.ElapsedS, b.channels.elapsedS), b.status.Radios.RevisitS()
	if u.Plan != b.channels.plan {
		b.status.Settings = b.status.Settings.Under(u.Plan)
	}
	b.channels.update(u)
	b.calls.update(u, b.audience)
	b.announceCoverage()
	b.artefacts.update(u, b.audience)
	if u.Health != nil {
		b.transmitters = append(b.transmitters[:0], u.Health.Transmitters...)
	}
}

func (b *Board) announceCoverage() {
	if now := b.channels.coverage(b.status.Radios); !slices.Equal(now, b.status.Coverage) {
		b.status.Coverage = slices.Clone(now)
		b.audience.Observe(b.status.Coverage)
	}
}

// worthAnnouncing ignores a radio's levels, counters and present hop, which change all the time.
func worthAnnouncing(old, r event.Radio) bool {
	sameGain := old.GainDB == r.GainDB || old.GainDB != nil && r.GainDB != nil && *old.GainDB == *r.GainDB
	return !sameGain || old.State != r.State || old.Reason != r.Reason || old.Overloaded != r.Overloaded ||
		old.Nonlinear != r.Nonlinear || old.Calibration.Verified != r.Calibration.Verified ||
		old.CenterHz != r.CenterHz && r.Hopping.Hops == 0 || old.RateHz != r.RateHz || !slices.Equal(old.Hopping.Spans, r.Hopping.Spans)
}

// SetListed records the channels of a new list among the settings.
func (b *Board) SetListed(listed []band.Channel) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.status.Settings.Lists = listed; b.channels.plan != nil {
		b.status.Settings = b.status.Settings.Under(b.channels.plan)
	}
}
