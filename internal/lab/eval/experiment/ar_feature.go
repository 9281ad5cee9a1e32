package experiment

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"sensed/detect"
	"sensed/detect/classify"
	"sensed/dsp"
	"sensed/dsp/baseband"
	"sensed/dsp/iq"
	"sensed/dsp/psd"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/model"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// arExample is one of the default network's examples, with Burg's spectrum measured over the same interval.
type arExample struct {
	classify.Example
	// event numbers the call, or the interval of noise, within its scene.
	event int
	// inputs are 1, the network's evidence and the log of the length, and then Burg's peak and density.
	inputs [5]float64
}

// arScene holds the examples from a scene's calls or, if it has none, from its noise.
type arScene struct {
	examples []arExample
	calls    int
	hours    float64
}

// arFeature asks whether Burg's spectrum tells faint calls from noise any better than the network does alone.
func arFeature(ctx context.Context, c Config) (Result, error) {
	const ownInputs, allInputs = 3, 5
	// Half of the scenes fit a combination of the inputs, and the others test it.
	var trials []trial
	for _, half := range []string{"ar-feature fit", "ar-feature test"} {
		trials = slices.Concat(trials, c.callTrials(half, []float64{19, 20, 21, 22, 23}, 1, clean),
			c.quietTrials(half, narrowRateHz, cmp.Or(c.Hours, c.Effort/120), clean))
	}
	scenes := make([]arScene, len(trials))
	err := inParallel(ctx, len(trials), func(ctx context.Context, i int) (err error) {
		scenes[i], err = gatherExamples(ctx, trials[i])
		c.advance(1 / float64(len(trials)))
		return err
	})
	if err != nil {
		return Result{}, err
	}
	table := &Table{Name: "ar-feature", Title: "Calls of 19 to 23 dB-Hz found at equal false alarms, with and without Burg's peak and density", Columns: []rows.Column{
		{Name: "inputs"}, {Name: "false_alarms"}, {Name: "measured_per_hour"}, {Name: "calls"},
		{Name: "share", Decimals: 3}, {Name: "share_low", Decimals: 3}, {Name: "share_high", Decimals: 3},
	}}
	fit, test := scenes[:len(scenes)/2], scenes[len(scenes)/2:]
	for _, allowed := range []int{3, 10} {
		for i, inputs := range []int{ownInputs, allInputs} {
			calls, noise, hours := scoreEvents(test, fitLogistic(fit, inputs))
			threshold := math.Inf(-1)
			if slices.Sort(noise); allowed < len(noise) {
				threshold = noise[len(noise)-1-allowed]
			}
			alarms, found := min(allowed, len(noise)), above(calls, threshold)
			table.add([]string{"network", "network+burg"}[i], alarms, float64(alarms)/hours, len(calls), found.Value, found.Low, found.High)
		}
	}
	return Result{Tables: []*Table{table}}, nil
}

// scoreEvents returns the best score of each call and of each interval of noise.
func scoreEvents(scenes []arScene, weights []float64) (calls, noise []float64, hours float64) {
	for _, s := range scenes {
		best := map[int]float64{}
		for call := range s.calls {
			best[call] = math.Inf(-1)
		}
		for _, l := range s.examples {
			score := floats.Dot(weights, l.inputs[:len(weights)])
			if before, ok := best[l.event]; !ok || score > before {
				best[l.event] = score
			}
		}
		if s.calls > 0 {
			calls = slices.AppendSeq(calls, maps.Values(best))
		} else {
			noise, hours = slices.AppendSeq(noise, maps.Values(best)), hours+s.hours
		}
	}
	return calls, noise, hours
}

// fitLogistic fits ridge logistic regression to the first n inputs, by Newton's method.
func fitLogistic(scenes []arScene, n int) []float64 {
	const steps, ridge = 25, 1
	weights := mat.NewVecDense(n, nil)
	for range steps {
		gradient, hessian := mat.NewVecDense(n, nil), mat.NewSymDense(n, nil)
		gradient.ScaleVec(-ridge, weights)
		for i := range n {
			hessian.SetSym(i, i, ridge)
		}
		for _, s := range scenes {
			for _, l := range s.examples {
				x := mat.NewVecDense(n, l.inputs[:n])
				p := 1 / (1 + math.Exp(-mat.Dot(weights, x)))
				gradient.AddScaledVec(gradient, float64(min(s.calls, 1))-p, x)
				hessian.SymRankOne(hessian, p*(1-p), x)
			}
		}
		var step mat.VecDense
		if step.SolveVec(hessian, gradient) != nil {
			break
		}
		weights.AddVec(weights, &step)
	}
	return weights.RawVector().Data
}

// gatherExamples plays a scene to a sensor that is too strict to declare a faint call, and so keeps giving examples of it.
// It then adds Burg's features from a second pass.
func gatherExamples(ctx context.Context, t trial) (arScene, error) {
	const strictest, noiseEventS = 1e-9, 4
	s := t.build()
	scene := arScene{calls: len(s.calls), hours: t.hours()}
	network, err := model.Embedded(detect.Detectors()[0])
	if err != nil {
		return scene, err
	}
	observe := func(e classify.Example) {
		event := slices.IndexFunc(s.calls, func(c eval.Event) bool {
			return math.Abs(c.FrequencyHz-e.FrequencyHz) < band.NarrowHz/2 && c.StartS < e.EndS && e.StartS < c.EndS()
		})
		if t.quiet() {
			event = int(math.Round(e.FrequencyHz/band.NarrowHz))<<12 + int(e.EndS/noiseEventS)
		}
		if event >= 0 {
			evidence := e.Offset + network.Network.Logit(e.Inputs)
			scene.examples = append(scene.examples, arExample{e, event, [5]float64{1, evidence, math.Log(e.EndS - e.StartS)}})
		}
	}
	if _, err := play(ctx, s, []detect.Options{{FalseAlarmsPerHour: strictest, Observe: observe}}, func(int) {}); err != nil {
		return scene, err
	}
	return scene, addBurg(ctx, s.Scene, scene.examples)
}

// addBurg replays a scene, and measures each example on narrowband IQ around its frequency.
func addBurg(ctx context.Context, scene sim.Scene, examples []arExample) error {
	const samples, carrierReach, channelReach, longestS = classify.MeterSamples, 0.06, 0.38, 3
	// A channel is channelBins wide. Enough frames are kept for the longest example.
	const channelBins = 16
	bins, frames := dsp.Geometry(scene.RateHz)
	historyFrames := int(2 * longestS * scene.RateHz / float64(bins))
	source, err := sim.New(scene)
	if err != nil {
		return err
	}
	defer source.Close()
	burg, err := psd.New(psd.Burg, psd.Options{Samples: samples, Order: classify.MeterOrder, RateHz: 1})
	if err != nil {
		return err
	}
	slicer := dsp.NewSlicer(scene.RateHz, scene.Format, historyFrames)
	// The simulator's noise is known, and the narrowband's gain is the transform's length.
	noise := dsp.FromDB(scene.NoiseDBFS) * channelBins * float64(slicer.Bins)
	spectrum, mean := make([]float64, samples), make([]float64, samples)
	measure := func(l *arExample, x []complex64) {
		clear(mean)
		blocks := 0.0
		for ; len(x) >= samples; x = x[samples:] {
			if burg.Estimate(spectrum, x[:samples]) == nil {
				floats.Add(mean, spectrum)
				blocks++
			}
		}
		if blocks > 0 {
			// Both are scaled so that their spread in noise does not depend on the length.
			l.inputs[3] = (slices.Max(within(mean, 0, carrierReach))/blocks/noise - 1) * math.Sqrt(blocks)
			l.inputs[4] = (stat.Mean(within(mean, 0, channelReach), nil)/blocks/noise - 1) * math.Sqrt(blocks)
		}
	}
	slices.SortStableFunc(examples, func(a, b arExample) int { return cmp.Compare(a.EndS, b.EndS) })
	sliceS, extractor := float64(slicer.Samples)/scene.RateHz, baseband.NewExtractor(channelBins)
	var x []complex64
	// finish measures the examples that end by nowS.
	finish := func(nowS float64) {
		for ; len(examples) > 0 && examples[0].EndS < nowS+sliceS/2; examples = examples[1:] {
			l, recent := &examples[0], slicer.Recent
			bin := bins/2 + int(math.Round((l.FrequencyHz-scene.CenterHz)/slicer.BinHz))
			length := min(int(math.Round((l.EndS-l.StartS)/sliceS))*frames, recent.Held())
			x = extractor.Extract(x[:0], recent, bin, recent.Next-int64(length), length, nil)
			measure(l, x)
		}
	}
	return eval.EachBlock(ctx, source, eval.BlockBytes, func(block iq.Block) (err error) {
		for rest := block.Data; len(rest) > 0; {
			var slice *dsp.Slice
			if slice, rest, err = slicer.Feed(rest); err != nil {
				return err
			} else if slice != nil {
				finish(float64(slice.First)/scene.RateHz + sliceS)
			}
		}
		return nil
	})
}
