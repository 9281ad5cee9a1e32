package train

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"sensed/detect/classify"
	"sensed/detect/event"
	"sensed/internal/lab/eval"
	"sensed/internal/station"
	"sensed/model"
	"sensed/radio/band"
	"sensed/radio/sim"
)

var shipped = []string{"asa-nn", "ann-fa"}

// weakCalls is a scene of 2 s calls at the limit of detection, with a seed that training never uses.
func weakCalls(i int, faulty bool, offsetHz float64) sim.Scene {
	a := newSceneGenerator(1, 2, i*len(ratesHz))
	a.scene.Seed, a.gridHz = uint64(i), band.WideHz
	if faulty {
		a.addFaults()
	}
	for range 500 {
		s := a.voice()
		s.DurationS, s.CN0DBHz = 2, a.uniform(19, 23)
		s.OffsetHz += math.Copysign(offsetHz, a.NormFloat64())
		a.addAtRandomTime(s)
	}
	return a.scene
}

// BenchmarkWeakCalls gives each detector the same samples, and counts the calls that it finds.
func BenchmarkWeakCalls(b *testing.B) {
	const scenes = 4
	for _, faulty := range []bool{false, true} {
		for _, offsetHz := range []float64{0, 3000} {
			b.Run(fmt.Sprintf("faulty=%v/offset=%vHz", faulty, offsetHz), func(b *testing.B) {
				counts := map[string]int{}
				for i := range scenes {
					scene := weakCalls(i, faulty, offsetHz)
					truth := eval.Truth(scene.Signals, scene.DurationS)
					for k := range truth {
						truth[k].ToleranceHz = band.WideHz / 2
					}
					counts["calls"] += len(truth)
					for _, detector := range append(shipped, "cfar") {
						score := eval.Match(truth, reports(b, scene, detector))
						counts[detector+"-found"] += score.Found()
						counts[detector+"-phantoms"] += len(score.Phantoms)
					}
				}
				for unit, n := range counts {
					b.ReportMetric(float64(n), unit)
				}
			})
		}
	}
}

func reports(b *testing.B, scene sim.Scene, detector string) (events []eval.Event) {
	source, err := sim.New(scene)
	if err == nil {
		err = station.Replay(b.Context(), source, station.Options{Detector: detector}, func(t event.Transmission) error {
			events = append(events, eval.Event{FrequencyHz: float64(t.FrequencyHz), StartS: t.StartS, DurationS: t.DurationS})
			return nil
		})
	}
	if err != nil {
		b.Fatal(err)
	}
	return events
}

// BenchmarkCalibration counts the excursions of fresh noise that each detector would accept, at several settings.
func BenchmarkCalibration(b *testing.B) {
	const scenes, seed = 520, 77
	events, err := collect(b.Context(), scenes, nil, func(ctx context.Context, i int) ([]labelledEvent, error) {
		return play(ctx, noiseScene(seed, i))
	})
	if err != nil {
		b.Fatal(err)
	}
	count := func(name string, correction func(classify.Example) float64) {
		for _, perHour := range []float64{100, 10, 1, 0.1} {
			accepted := 0
			for _, e := range events {
				if slices.ContainsFunc(e.observations, func(l classify.Example) bool { return l.Offset+correction(l) >= -math.Log(perHour) }) {
					accepted++
				}
			}
			b.ReportMetric(float64(accepted), fmt.Sprintf("%s@%v/h", name, perHour))
		}
	}
	b.ReportMetric(scenes*sceneSamples/event.ReferenceSpanHz/3600, "hours")
	count("cfar", func(classify.Example) float64 { return 0 })
	for _, name := range shipped {
		f, err := model.Embedded(name)
		if err != nil {
			b.Fatal(err)
		}
		count(name, func(l classify.Example) float64 { return f.Network.Logit(l.Inputs) - f.Calibration })
	}
}
