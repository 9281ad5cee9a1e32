package scan

import (
	"testing"

	"sensed/dsp/iq"
	"sensed/radio/sim"
)

const settleRateHz = 250e3

// hopOver makes 40 visits to three tunings, and returns the shortest settle time on the way.
func hopOver(t *testing.T, s *Settle, position *int64, delayS float64, signals []sim.Signal, spurs ...sim.Spur) (shortestS float64) {
	source, err := sim.New(sim.Scene{
		CenterHz: 120e6, RateHz: settleRateHz, Format: iq.CU8, Signals: signals,
		Receiver: sim.Receiver{RetuneS: delayS, DCDBFS: -30, Spurs: spurs},
	})
	if err != nil {
		t.Fatal(err)
	}
	shortestS = s.Seconds()
	origin, buf := *position, make([]byte, 3000)
	for visit := range 40 {
		fresh, _ := source.Tune(120e6 + 1e6*float64(visit%3))
		s.Retuned(origin + fresh)
		for *position < origin+fresh+int64((s.Seconds()+DefaultDwellS)*settleRateHz) {
			block, _ := source.Read(t.Context(), buf)
			block.First += origin
			s.Feed(block)
			*position, shortestS = block.End(), min(shortestS, s.Seconds())
		}
	}
	return shortestS
}

var broadcast = []sim.Signal{{FrequencyHz: 121.05e6, CN0DBHz: 52}}

func TestSettleShortensToTheMeasuredDelay(t *testing.T) {
	for _, delayS := range []float64{0.02, 0.05, 0.15, 0.3, 0.45} {
		s := NewSettle(settleRateHz, iq.CU8)
		shortestS := hopOver(t, s, new(int64), delayS, broadcast)
		if shortestS < min(delayS, safeSettleS) || s.Seconds() < delayS || s.Seconds() > 1.25*delayS+0.035 {
			t.Errorf("a delay of %v s gives %v s, and %v s on the way", delayS, s.Seconds(), shortestS)
		}
	}
}

func TestSettleGrowsWithTheDelay(t *testing.T) {
	for _, delayS := range []float64{0.12, 0.2, 0.24, 0.3} {
		s, position := NewSettle(settleRateHz, iq.CU8), new(int64)
		hopOver(t, s, position, 0.05, broadcast)
		if hopOver(t, s, position, delayS, broadcast); s.Seconds() < delayS {
			t.Errorf("after the delay grew to %v s, the settle time is %v s", delayS, s.Seconds())
		}
	}
}

func TestSettleIsNotFooled(t *testing.T) {
	var calls []sim.Signal
	for i := range 40 {
		// Each ends 30 ms to 270 ms after a retune, when the samples are still stale.
		calls = append(calls, sim.Signal{FrequencyHz: 120.05e6 + 1e6*float64(i%3), CN0DBHz: 60, StartS: 0.552*float64(i) + 0.3, DurationS: 0.28 + 0.06*float64(i%5)})
	}
	spurs := []sim.Spur{{FrequencyHz: 120.03e6, CN0DBHz: 60}, {FrequencyHz: 121.03e6, CN0DBHz: 60}, {FrequencyHz: 122.03e6, CN0DBHz: 60}}
	for name, shortestS := range map[string]float64{
		"noise":          hopOver(t, NewSettle(settleRateHz, iq.CU8), new(int64), 0.05, nil),
		"a fixed spur":   hopOver(t, NewSettle(settleRateHz, iq.CU8), new(int64), 0.05, nil, spurs...),
		"calls that end": hopOver(t, NewSettle(settleRateHz, iq.CU8), new(int64), 0.3, calls),
	} {
		if shortestS < safeSettleS {
			t.Errorf("%s shortened the settle time to %v s", name, shortestS)
		}
	}
}

// BenchmarkSettle feeds 10 ms of a dongle per operation.
func BenchmarkSettle(b *testing.B) {
	scene, _ := sim.Load("airport")
	source, _ := sim.New(scene)
	block, _ := source.Read(b.Context(), make([]byte, 48000))
	s := NewSettle(scene.RateHz, scene.Format)
	b.ReportAllocs()
	for ; b.Loop(); block.First = block.End() {
		s.Feed(block)
	}
}
