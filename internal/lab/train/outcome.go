package train

import (
	"context"
	"slices"

	"sensed/detect/event"
	"sensed/internal/lab/eval"
	"sensed/internal/lab/truth"
	"sensed/internal/station"
	"sensed/model"
	"sensed/radio"
	"sensed/radio/sim"
)

// outcome is how a model's reports compare with the truth.
type outcome struct {
	calls, missed, misnamed, phantoms []eval.Event
}

func newOutcome(calls, reports []eval.Event) outcome {
	o, score := outcome{calls: calls}, eval.Match(calls, reports)
	for i, call := range calls {
		if len(score.Reports[i]) == 0 {
			o.missed = append(o.missed, call)
		} else if kind := reports[score.Longest(i, reports)].Kind; call.Kind != "" && kind != call.Kind && kind != string(event.KindUnknown) {
			o.misnamed = append(o.misnamed, call)
		}
	}
	for _, i := range score.Phantoms {
		o.phantoms = append(o.phantoms, reports[i])
	}
	return o
}

func (o *outcome) mistakes() []eval.Event { return slices.Concat(o.missed, o.misnamed, o.phantoms) }

// compare adds to c the calls and mistakes that start at a time for which within is true.
func compare(c *model.Comparison, before, after *outcome, within func(startS float64) bool) {
	count := func(events []eval.Event) (n int) {
		for _, e := range events {
			if within(e.StartS) {
				n++
			}
		}
		return n
	}
	add := func(m *model.Mistakes, o *outcome) {
		m.Missed, m.Phantoms, m.WrongKinds = m.Missed+count(o.missed), m.Phantoms+count(o.phantoms), m.WrongKinds+count(o.misnamed)
	}
	c.Calls += count(before.calls)
	c.Lost += count(slices.DeleteFunc(slices.Clone(after.missed), func(e eval.Event) bool { return slices.Contains(before.missed, e) }))
	add(&c.Before, before)
	add(&c.After, after)
}

// replay returns what sensed analyze would report, each on its channel.
func replay(ctx context.Context, source radio.Source, options station.Options) (reports []eval.Event, err error) {
	defer source.Close()
	err = station.Replay(ctx, source, options, func(t event.Transmission) error {
		reports = append(reports, eval.Event{FrequencyHz: t.FrequencyHz, OffsetHz: t.OffsetHz, StartS: t.StartS, DurationS: t.DurationS, Kind: string(t.Kind)})
		return nil
	})
	return reports, err
}

// hear scores a model against the recording's annotations.
func (r *recording) hear(ctx context.Context, options station.Options) (outcome, error) {
	file, err := r.open()
	if err != nil {
		return outcome{}, err
	}
	reports, err := replay(ctx, file, options)
	for i := range reports {
		reports[i].FrequencyHz += reports[i].OffsetHz
	}
	var calls, doubtful []eval.Event
	for _, m := range r.marks {
		if m.Role == truth.Call {
			calls = append(calls, m.Event())
		} else if m.Role == truth.Doubtful {
			doubtful = append(doubtful, m.Event())
		}
	}
	o := newOutcome(calls, reports)
	o.phantoms = slices.DeleteFunc(o.phantoms, func(report eval.Event) bool {
		return slices.ContainsFunc(doubtful, func(d eval.Event) bool { return d.Meets(report) })
	})
	return o, err
}

// ordinarySite is the ith site that a tuned model is checked at. It is drawn as those of sensed eval site are, but is
// narrower and busier, which gives more calls for the time.
func ordinarySite(seed uint64, i int) sim.Scene {
	return sim.Site(newSceneGenerator(seed, 3, i).scene.Seed, sim.SiteOptions{RateHz: 300e3, DurationS: siteS, CallsPerS: 1.5, Clutter: 1})
}

func hearScene(ctx context.Context, scene sim.Scene, file *model.File) (outcome, error) {
	source, err := sim.New(scene)
	if err != nil {
		return outcome{}, err
	}
	reports, err := replay(ctx, source, station.Options{Model: file})
	return newOutcome(eval.Truth(scene.Signals, scene.DurationS), reports), err
}
