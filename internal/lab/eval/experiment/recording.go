package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/internal/station"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
)

// Recording returns the experiment that scores each detector against the
// annotations of a SigMF recording. It fails at once if there are none.
func Recording(path string, tuning radio.Settings) (Experiment, error) {
	file, err := iqfile.Open(path, tuning)
	if err != nil {
		return Experiment{}, err
	}
	defer file.Close()
	truth := annotated(file.Annotations(), file.Info())
	if len(truth) == 0 {
		return Experiment{}, fmt.Errorf("%s: no annotations to score against: give a SigMF recording that marks each transmission with core:sample_start, core:sample_count and its frequency edges", path)
	}
	return Experiment{"recording", func(ctx context.Context, c Config) (Result, error) {
		table := &Table{Name: "recording", Title: "Transmissions found, against the recording's annotations", Columns: []rows.Column{
			{Name: "detector"}, {Name: "annotated"}, {Name: "found"}, {Name: "missed"}, {Name: "split"}, {Name: "phantoms"},
			{Name: "start_error_s", Decimals: 3}, {Name: "end_error_s", Decimals: 3}, {Name: "worst_edge_s", Decimals: 3},
			{Name: "kinds_labelled"}, {Name: "kinds_right"},
		}, Rows: make([][]any, len(c.Detectors))}
		return Result{Tables: []*Table{table}}, inParallel(ctx, len(c.Detectors), func(ctx context.Context, i int) error {
			reports, err := c.replay(ctx, path, tuning, c.Detectors[i].Options)
			if err != nil {
				return err
			}
			m := scoreRecording(truth, reports)
			table.Rows[i] = []any{
				c.Detectors[i].Name, len(truth), m.found, len(truth) - m.found, m.split, m.phantoms,
				quantile(m.startErrorsS, 0.5), quantile(m.endErrorsS, 0.5), quantile(slices.Concat(m.startErrorsS, m.endErrorsS), 1),
				m.kinds.Trials, m.kinds.Hits,
			}
			return nil
		})
	}}, nil
}

// annotated converts the annotations that cover any samples.
func annotated(annotations []iqfile.Annotation, info radio.Info) (truth []eval.Event) {
	kinds := []event.Kind{event.KindVoice, event.KindACARS, event.KindVDL2, event.KindELT, event.KindCarrier}
	for _, a := range annotations {
		e := eval.Event{
			FrequencyHz: (a.LowHz + a.HighHz) / 2, ToleranceHz: max(math.Abs(a.HighHz-a.LowHz), band.NarrowHz) / 2,
			StartS: float64(a.First) / info.RateHz, DurationS: float64(a.Samples) / info.RateHz,
		}
		switch {
		case a.LowHz == 0 && a.HighHz == 0:
			e.ToleranceHz = math.Inf(1)
		case math.Abs(e.FrequencyHz) <= info.RateHz/2 && info.CenterHz > info.RateHz:
			// A writer that did not know the centre frequency gives the edges as offsets from it.
			e.FrequencyHz += info.CenterHz
		}
		if label := strings.ToLower(strings.TrimSpace(a.Label)); slices.Contains(kinds, event.Kind(label)) {
			e.Kind = label
		}
		if a.Samples > 0 {
			truth = append(truth, e)
		}
	}
	return truth
}

func (c Config) replay(ctx context.Context, path string, tuning radio.Settings, o detect.Options) (reports []eval.Event, err error) {
	file, err := iqfile.Open(path, tuning)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	total := float64(max(file.Info().Samples, 1)) * float64(len(c.Detectors))
	source := meteredSource{file, func(samples int) { c.advance(float64(samples) / total) }}
	options := station.Options{Detector: o.Detector, FalseAlarmsPerHour: o.FalseAlarmsPerHour, Model: o.Model}
	err = station.Replay(ctx, source, options, func(t event.Transmission) error {
		reports = append(reports, eval.Event{FrequencyHz: t.FrequencyHz + t.OffsetHz, StartS: t.StartS, DurationS: t.DurationS, Kind: string(t.Kind)})
		return nil
	})
	return reports, err
}

type meteredSource struct {
	radio.Source
	advance func(samples int)
}

func (s meteredSource) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	block, err := s.Source.Read(ctx, buf)
	if err == nil {
		s.advance(block.Len())
	}
	return block, err
}

// recordingScore is one detector's result on a recording.
type recordingScore struct {
	found, split, phantoms   int
	startErrorsS, endErrorsS []float64
	kinds                    eval.Share
}

// scoreRecording takes a split transmission's edges from its outermost reports, and its kind from the longest.
func scoreRecording(truth, reports []eval.Event) recordingScore {
	score := eval.Match(truth, reports)
	m := recordingScore{found: score.Found(), phantoms: len(score.Phantoms)}
	for i, want := range truth {
		if len(score.Reports[i]) == 0 {
			continue
		}
		if len(score.Reports[i]) > 1 {
			m.split++
		}
		startS, endS := math.Inf(1), math.Inf(-1)
		for _, r := range score.Reports[i] {
			startS, endS = min(startS, reports[r].StartS), max(endS, reports[r].EndS())
		}
		m.startErrorsS = append(m.startErrorsS, math.Abs(startS-want.StartS))
		m.endErrorsS = append(m.endErrorsS, math.Abs(endS-want.EndS()))
		if want.Kind != "" {
			m.kinds.Add(reports[score.Longest(i, reports)].Kind == want.Kind)
		}
	}
	return m
}
