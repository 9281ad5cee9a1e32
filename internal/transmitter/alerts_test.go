package transmitter_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// These channels fit in a span of 80 kHz.
const atisHz, towerHz, volmetHz = 126.975e6, 127e6, 127.025e6

var list = []band.Channel{
	{Name: "126.975", FrequencyHz: atisHz, Listed: true, Continuous: true},
	{Name: "127.000", FrequencyHz: towerHz, Listed: true},
}

func airOf(durationS float64, signals ...[]sim.Signal) sim.Scene {
	return sim.Scene{Seed: 11, CenterHz: 127.003e6, RateHz: 80e3, NoiseDBFS: -36, DurationS: durationS, Signals: slices.Concat(signals...)}
}

// broadcast is on air from fromS to toS, or to the end if that is 0.
func broadcast(frequencyHz, fromS, toS, cn0DBHz float64, change ...func(*sim.Signal)) []sim.Signal {
	s := sim.Signal{FrequencyHz: frequencyHz, OffsetHz: 40, StartS: fromS, DurationS: max(0, toS-fromS), CN0DBHz: cn0DBHz}
	for _, f := range change {
		f(&s)
	}
	return []sim.Signal{s}
}

func pauses(list ...sim.Pause) func(*sim.Signal) { return func(s *sim.Signal) { s.Pauses = list } }
func drifts(hzPerS float64) func(*sim.Signal)    { return func(s *sim.Signal) { s.DriftHzPerS = hzPerS } }

// tower has an exchange with a new aircraft every 8 s. ground gives its level and offset at a time.
func tower(durationS float64, ground func(atS float64) (cn0DBHz, offsetHz float64)) (signals []sim.Signal) {
	a := airfield{Rand: rand.New(rand.NewPCG(5, 5))}
	for atS := 1.0; atS < durationS-5; atS += 8 {
		call, reply := a.aircraft(), sim.Signal{FrequencyHz: towerHz, StartS: atS + 2, DurationS: 2}
		call.FrequencyHz, call.StartS, call.DurationS = towerHz, atS, 1.5
		reply.CN0DBHz, reply.OffsetHz = ground(atS)
		signals = append(signals, call, reply)
	}
	return signals
}

// changes is a ground transmitter of 62 dB-Hz that steps at 50 s.
func changes(byDB, byHz float64) func(float64) (float64, float64) {
	return func(atS float64) (float64, float64) {
		if atS < 50 {
			return 62, -30
		}
		return 62 + byDB, -30 + byHz
	}
}

func only(signals []sim.Signal, keep func(sim.Signal) bool) []sim.Signal {
	return slices.DeleteFunc(signals, func(s sim.Signal) bool { return !keep(s) })
}

func with(s sim.Scene, r sim.Receiver) sim.Scene { s.Receiver = r; return s }

func hopping(s sim.Scene) sim.Scene {
	s.LowHz, s.HighHz, s.Receiver.RetuneS = 126.96e6, 127.08e6, 0.05
	return s
}

func TestEachAlertAndItsNearMisses(t *testing.T) {
	mute := pauses(sim.Pause{AtS: 30, LengthS: 1000})
	drops := func(frequencyHz, db float64) []sim.Signal {
		return slices.Concat(broadcast(frequencyHz, 0, 50, 60), broadcast(frequencyHz, 50, 0, 60-db))
	}
	for name, c := range map[string]struct {
		scene    sim.Scene
		unlisted bool
		// want is each alert's kind and channel. All must be raised after fromS, when the fault begins.
		want  string
		fromS float64
	}{
		"an ATIS falls mute":         {scene: airOf(70, broadcast(atisHz, 0, 0, 56, mute)), want: "broadcast_mute 126.975", fromS: 59},
		"an unlisted ATIS does":      {scene: airOf(70, broadcast(atisHz, 0, 0, 56, mute)), unlisted: true, want: "broadcast_mute 126.975", fromS: 59},
		"a faint ATIS does":          {scene: airOf(100, broadcast(atisHz, 0, 0, 41, mute)), want: "broadcast_mute 126.975", fromS: 59},
		"it does while hopping":      {scene: hopping(airOf(80, broadcast(atisHz, 0, 0, 56, mute))), want: "broadcast_mute 126.975", fromS: 55},
		"a bare carrier is the ATIS": {scene: airOf(45, broadcast(atisHz, 0, 0, 56, func(s *sim.Signal) { s.Kind = sim.Carrier })), want: "broadcast_mute 126.975", fromS: 29},
		"an ATIS pauses for 25 s":    {scene: airOf(80, broadcast(atisHz, 0, 0, 56, pauses(sim.Pause{AtS: 10, LengthS: 25}, sim.Pause{AtS: 45, LengthS: 25})))},
		"a faint ATIS speaks softly": {scene: airOf(100, broadcast(atisHz, 0, 0, 37, func(s *sim.Signal) { s.Depth = 0.35 }))},
		"a microphone sticks":        {scene: airOf(70, broadcast(towerHz, 3, 0, 56, pauses(sim.Pause{AtS: 20, LengthS: 1000})))},

		"an ATIS loses 25 dB":         {scene: airOf(95, drops(atisHz, 25)), want: "transmitter_weak 126.975", fromS: 75},
		"an unlisted ATIS loses it":   {scene: airOf(95, drops(atisHz, 25)), unlisted: true, want: "transmitter_weak 126.975", fromS: 75},
		"an ATIS all but vanishes":    {scene: airOf(95, drops(atisHz, 30)), want: "transmitter_weak 126.975", fromS: 75},
		"an unlisted one does":        {scene: airOf(95, drops(atisHz, 30)), unlisted: true, want: "transmitter_weak 126.975", fromS: 75},
		"it does so unbroken":         {scene: airOf(95, broadcast(atisHz, 0, 0, 52, func(s *sim.Signal) { s.Fading = sim.Fading{DipDB: 25, DipS: 200, DipPeriodS: 300} })), unlisted: true, want: "transmitter_weak 126.975", fromS: 75},
		"a tower drops while hopping": {scene: hopping(airOf(300, tower(300, func(atS float64) (float64, float64) { return changes(-15, 0)(atS - 130) }))), want: "transmitter_weak 127.000", fromS: 200},
		"offset carriers fade": {scene: airOf(95, broadcast(towerHz, 0, 0, 50, func(s *sim.Signal) {
			s.CarriersHz, s.Fading = []float64{-5000, 5000}, sim.Fading{DopplerHz: 0.1, RicianK: 1}
		})), unlisted: true},
		"a tower drops": {scene: airOf(105, tower(105, changes(-25, 0))), want: "transmitter_weak 127.000", fromS: 75},
		"a tower drops, its aircraft unheard": {
			scene: airOf(105, only(tower(105, changes(-25, 0)), func(s sim.Signal) bool { return s.DurationS == 2 })), want: "transmitter_weak 127.000", fromS: 75,
		},
		"a weak standby takes over": {scene: airOf(105, tower(105, changes(-15, 150))), want: "transmitter_weak 127.000", fromS: 75},
		"the antenna fails": {
			scene: airOf(115, drops(atisHz, 15), drops(volmetHz, 15), tower(115, changes(-15, 0))), want: "transmitter_weak sim:scene", fromS: 75,
		},
		"an ATIS loses 6 dB":        {scene: airOf(95, drops(atisHz, 6))},
		"an ATIS fades for 20 s":    {scene: airOf(95, broadcast(atisHz, 0, 0, 60, func(s *sim.Signal) { s.Fading = sim.Fading{DipDB: 18, DipS: 20, DipPeriodS: 100} }))},
		"the gain falls":            {scene: with(airOf(95, drops(atisHz, 0)), sim.Receiver{GainSteps: []sim.Step{{AtS: 40, DB: -12}}})},
		"the noise rises":           {scene: with(airOf(95, drops(atisHz, 0)), sim.Receiver{NoiseSteps: []sim.Step{{AtS: 40, DB: 15}}})},
		"a sound standby does":      {scene: airOf(105, tower(105, changes(-4, 250)), broadcast(atisHz, 0, 0, 56))},
		"the tower closes at night": {scene: airOf(130, only(tower(130, changes(0, 0)), func(s sim.Signal) bool { return s.DurationS != 2 || s.StartS < 50 }))},

		"an ATIS drifts":            {scene: airOf(115, broadcast(atisHz, 0, 0, 56, drifts(10))), want: "transmitter_drift 126.975", fromS: 90},
		"a tower jumps":             {scene: airOf(105, tower(105, changes(0, 500)), broadcast(atisHz, 0, 0, 56)), want: "transmitter_drift 127.000", fromS: 75},
		"the crystal drifts 9 ppm":  {scene: with(airOf(130, tower(130, changes(0, 0)), broadcast(atisHz, 0, 0, 56)), sim.Receiver{PPMPerS: 0.07})},
		"it drifts 3 ppm, unproved": {scene: with(airOf(100, broadcast(atisHz, 0, 0, 56)), sim.Receiver{PPM: 12, PPMPerS: 0.03})},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := trial{Scene: c.scene, listed: list}
			if c.unlisted {
				run.listed = nil
			}
			o := run.play(t)
			var got []string
			for _, a := range o.raised {
				if got = append(got, a.Kind+" "+a.Channel+a.Radio); a.StartS < c.fromS {
					t.Errorf("raised too soon: %+v", a)
				}
				t.Logf("at %.0f s: %s", a.StartS, a.Message)
			}
			if strings.Join(got, ", ") != c.want || len(o.cleared) > 0 {
				t.Errorf("raised %q and cleared %d, want %q: %+v", got, len(o.cleared), c.want, o.transmitters)
			}
			// A near miss means nothing unless the transmitter was being judged.
			if name != "a microphone sticks" && len(o.pasts) == 0 {
				t.Errorf("no ground transmitter was found: %+v", o.transmitters)
			}
		})
	}
}

func TestAlertsClearWithTheirFaults(t *testing.T) {
	t.Parallel()
	dips := func(atS float64) (float64, float64) {
		if atS > 40 && atS < 90 {
			return 42, -30
		}
		return 62, -30
	}
	o := trial{Scene: airOf(145, tower(145, dips), broadcast(atisHz, 0, 0, 56, pauses(sim.Pause{AtS: 20, LengthS: 50}))), listed: list}.play(t)
	if len(o.raised) != 2 || len(o.cleared) != 2 || o.transmitters[0].Condition != event.Sound || o.transmitters[1].Condition != event.Sound {
		t.Errorf("raised %+v, cleared %+v, and left %+v", o.raised, o.cleared, o.transmitters)
	}
}

// The second run hears nothing but the faults, through a crystal that has moved by 4 ppm.
func TestFaultsThatBeganWhileStopped(t *testing.T) {
	t.Parallel()
	steady := func(cn0DBHz float64) func(float64) (float64, float64) {
		return func(float64) (float64, float64) { return cn0DBHz, -30 }
	}
	before := trial{Scene: airOf(45, tower(45, steady(62)), broadcast(atisHz, 0, 0, 56), broadcast(volmetHz, 0, 0, 50)), listed: list}.play(t)
	moved := func(s *sim.Signal) { s.OffsetHz -= 1100 }
	after := trial{
		Scene:  with(airOf(60, tower(60, steady(45)), broadcast(atisHz, 0, 0, 56, moved), broadcast(volmetHz, 0, 0, 50)), sim.Receiver{PPM: 4}),
		listed: list, pasts: before.pasts,
	}.play(t)
	var got []string
	for _, a := range after.raised {
		got = append(got, a.Kind+" "+a.Channel)
	}
	if slices.Sort(got); fmt.Sprint(got) != "[transmitter_drift 126.975 transmitter_weak 127.000]" {
		t.Errorf("raised %+v", after.raised)
	}
}

// One unbroken carrier loses 12 dB, drifts and pauses. A running mean since key-up would show none of it.
func TestABroadcastsFiguresAreThoseOfTheirTime(t *testing.T) {
	t.Parallel()
	o := trial{Scene: airOf(60, broadcast(atisHz, 0, 0, 60, drifts(2), pauses(sim.Pause{AtS: 44, LengthS: 100}), func(s *sim.Signal) {
		s.Depth, s.Fading = 0.6, sim.Fading{DipDB: 12, DipS: 20, DipPeriodS: 60}
	})), listed: list}.play(t)
	if len(o.calls) != 1 || o.calls[0].Sender != event.Ground {
		t.Fatalf("got %+v", o.calls)
	}
	noiseDBFSHz := -36 - 10*math.Log10(80e3)
	for _, want := range []struct{ fromS, toS, cn0DBHz, depth float64 }{{7, 19, 60, 0.6}, {24, 38, 48, 0.6}, {47, 59, 60, 0}} {
		m := o.over(atisHz, want.fromS, want.toS)
		near := func(what string, got event.Optional, value, tolerance float64) {
			if !got.Known || math.Abs(got.Value-value) > tolerance {
				t.Errorf("from %v s, the %s is %+v, want %.2f", want.fromS, what, got, value)
			}
		}
		// The level includes the lowest sidebands, and the depth is the peak of a fifth of the speech, which may miss its loudest syllable.
		near("C/N0", m.CN0DBHz, want.cn0DBHz, 0.7)
		near("power", m.PowerDBFS, want.cn0DBHz+noiseDBFSHz, 0.7)
		near("offset", m.OffsetHz, 40+want.fromS+want.toS, 3)
		near("depth", m.Depth, 0.85*want.depth, 0.05+want.depth/5)
		near("noise", m.NoiseDBFSHz, noiseDBFSHz, 0.3)
	}
	if m := o.over(towerHz, 0, 60); m.CN0DBHz.Known || math.Abs(m.NoiseDBFSHz.Value-noiseDBFSHz) > 0.3 {
		t.Errorf("the idle channel has %+v", m)
	}
}
