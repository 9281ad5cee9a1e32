package track_test

import (
	"strings"
	"testing"

	"sensed/detect/classify"
	"sensed/detect/event"
	"sensed/detect/explain"
	"sensed/detect/internal/stagetest"
	"sensed/detect/track"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// Every carrier comes up at hz and startS. Its edges are measured to within edgeS.
const hz, startS, edgeS = 2 * band.NarrowHz, 0.5, 0.04

var (
	unsure   = classify.Verdict{Call: 0.2, Kind: event.KindUnknown, Reason: event.SteadyCarrier}
	bare     = classify.Verdict{Call: 0.95, Kind: event.KindCarrier, Reason: event.SteadyCarrier}
	even     = classify.Verdict{Call: 0.6, Kind: event.KindCarrier, Reason: event.SteadyCarrier}
	speech   = classify.Verdict{Call: 1, Proved: true, Kind: event.KindVoice}
	drifting = classify.Verdict{Kind: event.KindUnknown, Reason: event.DriftingCarrier}
)

// log is an Observer that keeps the order of events, and the latest of each sort.
type log struct {
	events   []string
	call     event.Transmission
	artefact event.Artefact
}

func (l *log) note(name string, t event.Transmission) {
	if t.Provisional {
		name += " provisional"
	}
	if t.Withdrawn {
		name += " withdrawn"
	}
	l.events, l.call = append(l.events, name), t
}

func (l *log) Observe(e event.Event) {
	switch e := e.(type) {
	case event.Call:
		switch {
		case e.Ended:
			l.note("ended", e.Transmission)
		case e.Provisional:
			l.note("started", e.Transmission)
		default:
			l.note("confirmed", e.Transmission)
		}
	case event.Artefact:
		if l.artefact = e; e.Ongoing {
			l.events = append(l.events, string(e.Reason))
		}
	}
}

const asACall = "started provisional, confirmed, ended"

func (l *log) want(t *testing.T, events string) {
	t.Helper()
	if got := strings.Join(l.events, ", "); got != events {
		t.Errorf("the events are %q, want %q", got, events)
	}
}

// turning gives one verdict until a carrier is afterS old, and then another.
func turning(first classify.Verdict, afterS float64, then classify.Verdict) stagetest.Script {
	return func(t *track.Track) (explain.Explanation, classify.Verdict) {
		if t.DurationS() < afterS {
			return explain.Explanation{}, first
		}
		return explain.Explanation{}, then
	}
}

// carrier returns a rig whose scene holds one carrier, and a second of silence after it.
func carrier(t *testing.T, durationS float64, script stagetest.Script, listed ...band.Channel) (*stagetest.Rig, *log) {
	t.Helper()
	scene, l := stagetest.Scene(startS+durationS+1, stagetest.Signal(sim.Carrier, hz, startS, durationS, 50)), &log{}
	// The narrow span keeps the long scenes quick.
	scene.RateHz = 150e3
	return stagetest.New(t, scene, listed...).Track(script, l), l
}

func TestAProvisionalCallIsCountedOnlyOnceConfirmed(t *testing.T) {
	r, l := carrier(t, 2, turning(bare, 1, speech))
	var busyS, observedS float64
	var provisional bool
	r.Play(func() {
		tally := r.Tally(hz)
		if busyS, observedS = busyS+tally.BusyS, observedS+tally.ObservedS; l.call.Provisional {
			if provisional = true; tally.State != event.Busy || busyS > 0 {
				t.Fatalf("while provisional the channel is %v, with %.2f s busy", tally.State, busyS)
			}
		}
	})
	if l.want(t, asACall); !provisional || l.call.Kind != event.KindVoice || l.call.Cut {
		t.Errorf("it was provisional: %v, and ended as %+v", provisional, l.call)
	}
	stagetest.Near(t, "the channel", l.call.Channel.FrequencyHz, stagetest.CenterHz+hz, 1)
	stagetest.Near(t, "the start", l.call.StartS, startS, edgeS)
	stagetest.Near(t, "the duration", l.call.DurationS, 2, edgeS)
	stagetest.Near(t, "the busy time", busyS, 2, edgeS)
	stagetest.Near(t, "the observed time", observedS, startS+3, edgeS)
}

func TestWhatPassedForDataDoesNotHoldItsChannel(t *testing.T) {
	r, l := carrier(t, 8, turning(classify.Verdict{Call: 1, Proved: true, Kind: event.KindACARS}, 1, drifting))
	r.Play(nil)
	if l.want(t, asACall+", drifting_carrier"); l.call.Kind != event.KindACARS || l.call.DurationS > 4 {
		t.Errorf("it ended as %+v", l.call)
	}
}

func TestVerdictsMoveATrack(t *testing.T) {
	image := func(t *track.Track) (why explain.Explanation, v classify.Verdict) {
		if t.DurationS() > 0.5 {
			return explain.Explanation{Reason: event.Image}, v
		}
		return why, bare
	}
	for name, c := range map[string]struct {
		script stagetest.Script
		events string
		busyS  float64
	}{
		"an unlikely start is withdrawn":  {turning(bare, 0.5, drifting), "started provisional, ended withdrawn, drifting_carrier", 0},
		"an explained start is withdrawn": {image, "started provisional, ended withdrawn, image", 0},
		"an artefact never starts":        {turning(unsure, 0.5, drifting), "drifting_carrier", 0},
		"a doubt that lasts is no call":   {turning(unsure, 0, unsure), "steady_carrier", 0},
		"an even chance is no call":       {turning(bare, 0.5, even), "started provisional, ended withdrawn, steady_carrier", 0},
		"a late verdict is backdated":     {turning(unsure, 1, speech), asACall, 2},
		"a bare carrier ends as a call":   {turning(bare, 0, bare), asACall, 2},
		"a call stays one":                {turning(speech, 1, drifting), asACall, 2},
	} {
		t.Run(name, func(t *testing.T) {
			r, l := carrier(t, 2, c.script)
			tally := r.Play(nil).Tally(hz)
			if l.want(t, c.events); tally.State != event.Idle || c.busyS == 0 && tally.BusyS != 0 {
				t.Errorf("the channel is left as %+v", tally)
			}
			stagetest.Near(t, "the busy time", tally.BusyS, c.busyS, edgeS)
			stagetest.Near(t, "the observed time", tally.ObservedS, startS+3, edgeS)
		})
	}
}

func TestALongBareCarrierIsACallOnlyOnAListedChannel(t *testing.T) {
	const durationS = 22
	r, l := carrier(t, durationS, turning(bare, 0, bare))
	if tally := r.Play(nil).Tally(hz); tally.BusyS != 0 {
		t.Errorf("an unused channel was busy for %.2f s", tally.BusyS)
	}
	l.want(t, "started provisional, ended withdrawn, "+string(event.LongCarrier))
	// Verdicts on an old signal come once a second.
	stagetest.Near(t, "the age at which it was withdrawn", l.call.DurationS, 20.5, 0.6)

	listed := l.call.Channel
	listed.Listed = true
	r, l = carrier(t, durationS, turning(bare, 0, bare), listed)
	stagetest.Near(t, "a listed channel's busy time", r.Play(nil).Tally(hz).BusyS, durationS, edgeS)
	l.want(t, asACall)
}

func TestOnlyArtefactsThatWereAlikeAreAPrecedent(t *testing.T) {
	for name, c := range map[string]struct {
		first            classify.Verdict
		apartHz, aboveDB float64
		want             classify.Precedent
	}{
		"the same line":       {drifting, 0, 0, classify.Precedent{Line: 1, Emitter: 1, Stronger: 1}},
		"one that wanders":    {drifting, 400, 0, classify.Precedent{Emitter: 1, Stronger: 1}},
		"a far stronger one":  {drifting, 0, 10, classify.Precedent{Stronger: 10}},
		"on another channel":  {drifting, -12e3, 0, classify.Precedent{}},
		"one that was a call": {speech, 0, 0, classify.Precedent{}},
	} {
		t.Run(name, func(t *testing.T) {
			scene := stagetest.Scene(3, stagetest.Signal(sim.Carrier, hz+c.apartHz, 0.5, 0.6, 50+c.aboveDB), stagetest.Signal(sim.Carrier, hz, 2, 0.6, 50))
			var got classify.Precedent
			stagetest.New(t, scene).Track(func(t *track.Track) (explain.Explanation, classify.Verdict) {
				if t.StartS > 1.9 {
					got = t.Precedent
				}
				return explain.Explanation{}, c.first
			}, &log{}).Play(nil)
			stagetest.Near(t, "lines", got.Line, c.want.Line, 0.1)
			stagetest.Near(t, "emitters", got.Emitter, c.want.Emitter, 0.1)
			stagetest.Near(t, "the stronger", got.Stronger, c.want.Stronger, 0.3*c.want.Stronger)
		})
	}
}

func TestStoppingCutsACallShort(t *testing.T) {
	l := &log{}
	r := stagetest.New(t, stagetest.Scene(1.5, stagetest.Signal(sim.Carrier, hz, startS, 0, 50))).Track(turning(bare, 0, bare), l).Play(nil)
	r.Tracker.Stop()
	tally := r.Tally(hz)
	if l.want(t, asACall); !l.call.Cut || tally.State != event.Unknown || tally.Reason != event.NoSamples {
		t.Errorf("cut is %v, and the channel is left as %+v", l.call.Cut, tally)
	}
}

// A station reaches 2³² slices in under three years.
func TestTimesAreRightWhereTheSliceCountOutgrows32Bits(t *testing.T) {
	for _, limit := range []int64{1 << 31, 1 << 32} {
		r, l := carrier(t, 2, turning(bare, 1, speech))
		// The count passes the limit during the call.
		r.Skip(limit - 64)
		tally := r.Play(nil).Tally(hz)
		l.want(t, asACall)
		stagetest.Near(t, "the start", l.call.StartS, startS, edgeS)
		stagetest.Near(t, "the duration", l.call.DurationS, 2, edgeS)
		stagetest.Near(t, "the strength", l.call.CN0DBHz, 50, 1)
		stagetest.Near(t, "the busy time", tally.BusyS, 2, edgeS)
	}
}
