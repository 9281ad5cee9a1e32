package alert

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"sensed/detect/event"
)

// maxPerKind bounds the channels on which one kind is active.
const maxPerKind = 32

// kinds gives each alert's severity, and how long it outlasts its cause.
// An alert with a brief cause is held long enough for two Prometheus scrapes.
var kinds = map[string]struct {
	severity string
	holdS    float64
}{
	event.AlertStuckMicrophone:     {"warning", 2},
	event.AlertEmergencyActivity:   {"critical", 30},
	event.AlertEmergencyBeacon:     {"critical", 30},
	event.AlertCarrierOnGuard:      {"warning", 30},
	event.AlertInterference:        {"warning", 2},
	event.AlertBroadcastLost:       {"warning", 0},
	event.AlertBroadcastMute:       {"warning", 10},
	event.AlertTransmitterWeak:     {"warning", 10},
	event.AlertTransmitterDrift:    {"warning", 10},
	event.AlertBlockedCall:         {"warning", 30},
	event.AlertUnlistedTransmitter: {"info", 600},
	event.AlertNoiseRise:           {"warning", 10},
	event.AlertOverload:            {"warning", 30},
	event.AlertSampleLoss:          {"warning", 30},
	event.AlertRadioDown:           {"critical", 10},
	event.AlertStorageFull:         {"critical", 30},
	event.AlertHistoryDamaged:      {"warning", math.Inf(1)},
	event.AlertStationOffline:      {"warning", 0},
}

// Settings are what an operator can change while sensed runs.
type Settings struct {
	// Off lists the kinds that are never raised.
	Off []string
	// StuckS is the length from which a call is a stuck microphone.
	StuckS float64
	// LostS is the silence after which a broadcast is lost.
	LostS       float64
	NoiseRiseDB float64
}

// Engine is an event.Observer that raises and clears alerts. It is safe for concurrent use.
type Engine struct {
	out       event.Observer
	simulated bool
	// run begins the UID of each alert.
	run uint64

	mu       sync.Mutex
	settings Settings
	// active is in the order raised.
	active []*alert
	lastID uint64
	closed bool
	// nowS is the latest time of the stream, and origin the UTC of its first sample.
	nowS   float64
	origin time.Time
	// advancedAt is when nowS last moved.
	advancedAt time.Time

	air
	radios []*receiver
	// full holds what is wrong with each store.
	full    map[string]string
	offline event.Offline
	// interference holds the events that touch a protected channel.
	interference []event.InterferenceEvent
}

type alert struct {
	event.Alert
	untilS, causeS float64
}

// subject is what an alert is about. It is zero for the station.
type subject struct {
	channel     string
	frequencyHz float64
	radio       string
	// causeUID is that of the call or the interference event. causeS is the start of the event.
	causeUID string
	causeS   float64
}

// isAbout reports whether an alert stands for a subject. A channel's calls share one, but its interference events do so only if
// they began together, as those of one emitter do. A lasting line would otherwise keep every later jammer quiet.
func (a *alert) isAbout(s subject) bool {
	const togetherS = 10
	return a.FrequencyHz == s.frequencyHz && a.Radio == s.radio && (a.CauseUID == s.causeUID || math.Abs(a.causeS-s.causeS) < togetherS)
}

// New returns an engine that reports to out. It holds its lock while it does so.
func New(out event.Observer, settings Settings, simulated bool) *Engine {
	now := time.Now()
	e := &Engine{out: out, settings: settings, simulated: simulated, run: rand.Uint64N(1 << 48), origin: now.Round(0), advancedAt: now, full: map[string]string{}}
	e.byHz = map[float64]*channel{}
	return e
}

// Observe takes the lock only for events that the engine did not send, because the board passes its own back to it.
func (e *Engine) Observe(what event.Event) {
	switch what := what.(type) {
	case *event.Update:
		e.update(what)
	case event.Radio:
		e.setRadio(what)
	case event.OngoingInterference:
		e.setInterference(what)
	case event.Storage:
		e.setStorage(what.Store, what.Err)
	case event.Damage:
		e.setDamage(what)
	case event.Offline:
		e.setOffline(what)
	}
}

// SetOrigin dates the first sample of a source that has no date of its own.
func (e *Engine) SetOrigin(origin time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.origin = origin.Round(0)
}

// Configure replaces the settings, and clears the alerts that they rule out.
func (e *Engine) Configure(settings Settings) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.settings = settings
	e.clear(func(a *alert) bool { return slices.Contains(settings.Off, a.Kind) })
}

// Close clears every alert, since nothing watches its cause any more.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	e.clear(func(*alert) bool { return true })
}

func (e *Engine) update(u *event.Update) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.followCalls(u); u.Pulse == nil {
		return
	}
	p := *u.Pulse
	if p.NowS > e.nowS {
		e.nowS, e.advancedAt = p.NowS, time.Now()
	}
	if !p.Now.IsZero() {
		e.origin = p.Now.Add(-event.Duration(p.NowS))
	}
	e.pulseChannels(p)
	e.pulseRadio(p)
	e.reviewTransmitters(u.Health)
	e.review()
}

func (e *Engine) setStorage(store string, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil {
		delete(e.full, store)
		return
	}
	e.full[store] = err.Error()
	e.reviewStorage()
}

func (e *Engine) reviewStorage() {
	for store, reason := range e.full {
		e.assert(event.AlertStorageFull, subject{}, func() string {
			return "The " + store + " cannot be saved, but sensing goes on: " + reason
		})
	}
}

// review asserts every cause that holds, and clears what has run out.
func (e *Engine) review() {
	e.reviewAir()
	e.reviewInterference()
	e.reviewRadios()
	e.reviewStorage()
	e.reviewOffline()
	e.clear(func(a *alert) bool { return a.untilS < e.nowS })
}

type outcome int

const (
	off outcome = iota
	suppressed
	extended
	raised
)

// assert raises an alert, or extends it if it is active.
func (e *Engine) assert(kind string, about subject, message func() string) outcome {
	if e.closed || slices.Contains(e.settings.Off, kind) {
		return off
	}
	untilS, others := e.nowS+kinds[kind].holdS, 0
	for _, a := range e.active {
		if a.Kind != kind {
			continue
		}
		if others++; a.isAbout(about) {
			a.untilS = untilS
			return extended
		}
	}
	if others >= maxPerKind {
		return suppressed
	}
	e.lastID++
	a := &alert{event.Alert{
		ID: e.lastID, UID: fmt.Sprintf("%012x-w%d", e.run, e.lastID), CauseUID: about.causeUID,
		Kind: kind, Severity: kinds[kind].severity, Channel: about.channel, FrequencyHz: about.frequencyHz, Radio: about.radio,
		Message: message(), StartS: event.Duration(e.nowS).Round(time.Millisecond).Seconds(), Start: e.utc(), Active: true, Simulated: e.simulated,
	}, untilS, about.causeS}
	e.active = append(e.active, a)
	e.out.Observe(a.Alert)
	return raised
}

func (e *Engine) clear(over func(*alert) bool) {
	e.active = slices.DeleteFunc(e.active, func(a *alert) bool {
		if !over(a) {
			return false
		}
		// The clock may have been set back meanwhile.
		if a.Active, a.End = false, e.utc(); a.End.Before(a.Start) {
			a.End = a.Start
		}
		e.out.Observe(a.Alert)
		return true
	})
}

func (e *Engine) utc() time.Time {
	return e.origin.Add(event.Duration(e.nowS)).Round(time.Millisecond).UTC()
}
