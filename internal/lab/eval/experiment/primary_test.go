package experiment

import (
	"context"
	"math"
	"testing"

	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/radio/sim"
)

// A radiometer on the simulator's samples checks the primary and the theory against each other.
func TestARadiometerMeetsTheTheory(t *testing.T) {
	const samples, pf, snr, rateHz, noiseDBFS = 1000, 0.1, 0.1, 1e6, -30
	// The primary is twice as wide as the span, so half of its power arrives.
	source, err := sim.New(sim.Scene{Seed: 9, CenterHz: primaryCenterHz, RateHz: rateHz, DurationS: 4, Format: iq.CF32, NoiseDBFS: noiseDBFS, Signals: []sim.Signal{
		{Kind: sim.Digital, FrequencyHz: primaryCenterHz, WidthHz: 2 * rateHz, StartS: 2, CN0DBHz: dsp.DB(snr * 2 * rateHz)},
	}})
	if err != nil {
		t.Fatal(err)
	}
	ideal, x := eval.IdealEnergy{Samples: samples}, make([]complex64, samples)
	var passed [2]eval.Share
	err = eval.EachBlock(t.Context(), source, samples*iq.CF32.Size(), func(block iq.Block) error {
		block.Format.Decode(x, block.Data)
		energy := 0.0
		for _, v := range x {
			energy += float64(dsp.Power32(v)) / samples
		}
		passed[block.First/(2*rateHz)].Add(energy > dsp.FromDB(noiseDBFS)*ideal.Threshold(pf, 0))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{pf, ideal.Uncertain(pf, snr, 0)} {
		// Three standard deviations of 2,000 decisions.
		if got := passed[i].Wilson().Value; math.Abs(got-want) > 3*math.Sqrt(want*(1-want)/2000) {
			t.Errorf("%.3f pass the threshold, and in theory %.3f", got, want)
		}
	}
}

func TestAPrimaryIsFoundWhenStrong(t *testing.T) {
	t.Parallel()
	narrow := func(ctx context.Context, c Config) (Result, error) { return c.primaries(ctx, primaryCase{32, true, 1}) }
	curves := run(t, narrow, quick(1, "cfar")).Tables[1]
	absent, strongest := curves.Rows[0], curves.Rows[len(primarySNRsDB)-1]
	if curves.number(absent, "pd") != 0 || curves.number(strongest, "pd") != 1 {
		t.Errorf("the curve runs from %v to %v", absent, strongest)
	}
}
