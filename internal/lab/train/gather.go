package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"sensed/detect"
	"sensed/detect/classify"
	"sensed/detect/event"
	"sensed/internal/lab/truth"
	"sensed/internal/station"
	"sensed/radio"
	"sensed/radio/sim"
)

// Progress is told how much of a task is done. It may be nil, and is never called concurrently.
type Progress func(done, total int)

// Gather simulates so many scenes and labels what the pipeline sees in them. A
// scene is about 50 million samples. The result depends on seed and scenes alone.
func Gather(ctx context.Context, seed uint64, scenes int, progress Progress) (*Dataset, error) {
	events, err := collect(ctx, scenes, progress, func(ctx context.Context, i int) ([]labelledEvent, error) {
		return play(ctx, trainingScene(seed, i))
	})
	if err != nil {
		return nil, err
	}
	return newDataset(events, fmt.Sprintf("%d simulated scenes", scenes)), nil
}

// Examples labels what the search sees in the recordings, outside their held-out stretches, for the first network.
func (s *Study) Examples(ctx context.Context, progress Progress) (*Dataset, error) {
	events, err := collect(ctx, len(s.recordings), progress, func(ctx context.Context, i int) ([]labelledEvent, error) {
		file, err := s.recordings[i].open()
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return listen(ctx, file, s.recordings[i].trueCalls())
	})
	if err != nil {
		return nil, err
	}
	if len(events) > 0 && !slices.ContainsFunc(events, func(e labelledEvent) bool { return !e.call }) && !s.CanTune() {
		where := s.recordings[0].path
		if len(s.recordings) > 1 {
			where += " and the other recordings"
		}
		return nil, fmt.Errorf("%s: only one class, as every candidate lies within an annotation: add a minute or more of quiet channels", where)
	}
	return newDataset(events, s.origin()), nil
}

// trueCalls lists the calls to learn from, and the places and times in which nothing is to be labelled.
func (r *recording) trueCalls() (calls []trueCall) {
	for _, m := range r.marks {
		if m.Role != truth.Interference {
			calls = append(calls, trueCall{
				lowHz: m.LowHz, highHz: m.HighHz, startS: m.StartS, endS: m.StartS + m.DurationS,
				timeOnly: !m.HasEdges(), doubtful: m.Role == truth.Doubtful || !r.split.trains(m.StartS),
			})
		}
	}
	for _, stretch := range r.split.heldOut() {
		calls = append(calls, trueCall{startS: stretch[0], endS: stretch[1], timeOnly: true})
	}
	return calls
}

// collect runs n jobs on every core, and returns their results in the jobs' order.
func collect[T any](ctx context.Context, n int, progress Progress, job func(context.Context, int) ([]T, error)) ([]T, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	results := make([][]T, n)
	var mu sync.Mutex
	done := 0
	for i := range n {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				results[i], err = job(ctx, i)
			}
			mu.Lock()
			defer mu.Unlock()
			if done++; err == nil && progress != nil {
				progress(done, n)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}

func play(ctx context.Context, scene sim.Scene) ([]labelledEvent, error) {
	source, err := sim.New(scene)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	truth := make([]trueCall, len(scene.Signals))
	for i, s := range scene.Signals {
		hz := (s.FrequencyHz + s.OffsetHz) * (1 - scene.Receiver.PPM/1e6)
		truth[i] = trueCall{lowHz: hz - reachHz(s), highHz: hz + reachHz(s), startS: s.StartS, endS: s.StartS + s.DurationS}
	}
	return listen(ctx, source, truth)
}

// listen runs a source through detection and labels its observations. The threshold is so strict that a weak call is
// observed many times before it is declared, and noise never is declared.
func listen(ctx context.Context, source radio.Source, truth []trueCall) ([]labelledEvent, error) {
	l := labeller{truth: truth, heard: map[int]int{}}
	options := detect.Options{Detector: "cfar", FalseAlarmsPerHour: 1e-6, Observe: l.observe, Judge: classify.Threshold{}}
	var sensor *detect.Sensor
	var tuning radio.Info
	for buf := make([]byte, 256<<10); ; {
		block, err := source.Read(ctx, buf)
		if errors.Is(err, io.EOF) {
			return l.events, nil
		} else if err != nil {
			return nil, err
		}
		if info := source.Info(); sensor == nil || info.CenterHz != tuning.CenterHz {
			tuning = info
			sensor, err = newSensor(info, options, false)
		}
		if err == nil {
			err = sensor.Process(block)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", tuning.Name, err)
		}
	}
}

func newSensor(info radio.Info, options detect.Options, hopping bool) (*detect.Sensor, error) {
	plan, err := station.Options{}.PlanFor(info, nil)
	if err != nil {
		return nil, err
	}
	config := station.SensorConfig(info, plan, options)
	config.Hopping = hopping
	return detect.New(config, event.Discard)
}
