package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/internal/lab/eval"
	"sensed/internal/lab/eval/inject"
	"sensed/internal/lab/eval/strength"
	"sensed/internal/lab/truth"
	"sensed/internal/station"
	"sensed/radio"
	"sensed/radio/iqfile"
)

// Recordings asks for the detectors to be scored on recordings.
type Recordings struct {
	Paths []string
	// Open opens one of them.
	Open func(path string) (*iqfile.File, error)
	// Options has the channels, and what is ignored. Each detector brings the rest.
	Options station.Options
	// Curves adds detection against level, and ROC sweeps the false alarms as well.
	Curves, ROC bool
	// Inject scores calls that are added, in place of the annotated ones. With a CallS of 0, they take the length that fits.
	Inject bool
	CallS  float64
	// Note is told what the reader of the figures has to know.
	Note func(string)
}

// recording is a file and its truth.
type recording struct {
	path  string
	info  radio.Info
	marks []mark
	// survey is nil unless calls are injected.
	survey *inject.Survey
}

func (r Recordings) note(format string, args ...any) { r.Note(fmt.Sprintf(format, args...)) }

// Experiment opens every recording and reads its annotations, so that a fault in the last shows before a long run.
func (r Recordings) Experiment() (Experiment, error) {
	var all []*recording
	for _, path := range r.Paths {
		rec, err := r.read(path)
		if r.passOver(err) {
			continue
		} else if err != nil {
			return Experiment{}, err
		}
		all = append(all, rec)
	}
	if !r.Inject && !slices.ContainsFunc(all, func(rec *recording) bool { return len(rec.marks) > 0 }) {
		const remedy = "no annotations to score against: make them with sensed analyze --annotate and correct them, or add calls with --inject"
		if len(all) == 1 {
			return Experiment{}, fmt.Errorf("%s: %s", all[0].path, remedy)
		}
		return Experiment{}, errors.New("the recordings have " + remedy)
	}
	for _, rec := range all {
		r.noteTruth(rec)
	}
	return Experiment{"recording", func(ctx context.Context, c Config) (Result, error) { return r.run(ctx, c, all) }}, nil
}

func (r Recordings) read(path string) (*recording, error) {
	file, err := r.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	marks, notes, err := truth.Read(file)
	if err != nil {
		return nil, err
	}
	for _, note := range notes {
		r.Note(note)
	}
	rec := &recording{path: path, info: file.Info()}
	for _, m := range marks {
		from := ""
		if m.CN0DBHz.Known {
			from = levelStated
		}
		rec.marks = append(rec.marks, mark{m, from})
	}
	if r.Inject {
		if rec.survey, err = inject.NewSurvey(rec.info, r.CallS); err != nil {
			return nil, noRoomError{err}
		}
	}
	return rec, nil
}

func (r Recordings) noteTruth(rec *recording) {
	unchanged := 0
	for _, m := range rec.marks {
		if m.ByDetector {
			unchanged++
		}
	}
	switch {
	case len(rec.marks) == 0:
		r.note("%s has no annotations, so every report in it counts as a phantom, also of a real call", rec.path)
	case unchanged > 0:
		r.note("%s: %d of %d annotations are as a detector made them. Unless you have checked them, the scores flatter it: "+
			"its phantoms count as calls, and the calls that it missed as another's phantoms", rec.path, unchanged, len(rec.marks))
	}
}

func (r Recordings) run(ctx context.Context, c Config, all []*recording) (Result, error) {
	configured := cmp.Or(c.Detectors[0].Options.FalseAlarmsPerHour, event.DefaultFalseAlarmsPerHour)
	sweep := recordingSweep{Config: c, ratesPerHour: []float64{configured}}
	if r.ROC {
		sweep.ratesPerHour = slices.Compact(slices.Sorted(slices.Values(append(sweep.ratesPerHour, rocRatesPerHour...))))
		sweep.configured = slices.Index(sweep.ratesPerHour, configured)
	}
	settings, samples := c.sweep(sweep.ratesPerHour...), 0.0
	for _, rec := range all {
		samples += float64(rec.info.Samples)
	}
	play := r.playAnnotated
	if r.Inject {
		play = r.playInjected
	}
	var played []*recording
	for _, rec := range all {
		part := c
		part.Progress = func(share float64) { c.advance(share * float64(rec.info.Samples) / samples) }
		playings, err := play(ctx, part, rec, settings)
		if r.passOver(err) {
			continue
		} else if err != nil {
			return Result{}, err
		}
		played, sweep.playings = append(played, rec), append(sweep.playings, playings...)
	}
	if len(played) == 0 {
		return Result{}, errors.New("none of the recordings has room for a call: give a longer or wider one")
	}
	return r.result(sweep, played), nil
}

// hear plays a recording once, through mix if that is set.
func (r Recordings) hear(ctx context.Context, rec *recording, mix func(radio.Source) radio.Source, settings []detect.Options, advance func(float64), others ...reader) ([]hearing, error) {
	file, err := r.Open(rec.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var src radio.Source = file
	if mix != nil {
		src = mix(src)
	}
	return replay(ctx, src, r.Options, settings, advance, others...)
}

// scoreAnnotations also counts the time in which a report would have been a phantom.
func scoreAnnotations(rec *recording, heard []hearing) playing {
	p := playing{recording: rec, marks: rec.marks}
	claims, _ := eventsAmong(rec.marks, truth.Call, truth.Doubtful)
	for _, h := range heard {
		score := scoreMarks(rec.marks, h)
		score.hours = h.idleHours(claims)
		p.scores = append(p.scores, score)
	}
	return p
}

func (r Recordings) playAnnotated(ctx context.Context, c Config, rec *recording, settings []detect.Options) ([]playing, error) {
	heard, err := r.hear(ctx, rec, nil, settings, c.advance, rec.measureLevels)
	if err != nil {
		return nil, err
	}
	p := scoreAnnotations(rec, heard)
	calls, places := eventsAmong(rec.marks, truth.Call)
	unwatched, unmeasured := 0, 0
	for i, call := range calls {
		place := places[i]
		if !heard[0].watches(call) && !slices.ContainsFunc(p.scores, func(s playScore) bool { return s.marks[place].reports > 0 }) {
			unwatched++
			for _, score := range p.scores {
				score.marks[place].leftOut = "unwatched"
			}
		} else if !rec.marks[place].CN0DBHz.Known {
			unmeasured++
		}
	}
	if unwatched > 0 {
		r.note("%s: %d of %d calls lie where no channel is watched, so they are missed, but left out of the shares", rec.path, unwatched, len(calls))
	}
	if unmeasured > 0 && r.Curves {
		r.note("%s: %d of %d calls lack edges, or are too faint or brief to measure, so they are left out of detection against level", rec.path, unmeasured, len(calls))
	}
	return []playing{p}, nil
}

// measureLevels is the reader that gives a level to the calls that have none.
func (rec *recording) measureLevels(ctx context.Context, src radio.Source) error {
	calls, places := eventsAmong(rec.marks, truth.Call, truth.Doubtful)
	var boxes []strength.Box
	var measured []*mark
	for i, call := range calls {
		m := &rec.marks[places[i]]
		if m.Role != truth.Call || m.CN0DBHz.Known || !m.HasEdges() {
			continue
		}
		around := eval.Event{FrequencyHz: call.FrequencyHz, ToleranceHz: 2 * call.ToleranceHz, StartS: call.StartS - strength.ReachS, DurationS: call.DurationS + 2*strength.ReachS}
		alone := !slices.ContainsFunc(calls[:i], around.Meets) && !slices.ContainsFunc(calls[i+1:], around.Meets)
		boxes, measured = append(boxes, strength.Box{StartS: m.StartS, DurationS: m.DurationS, LowHz: m.LowHz, HighHz: m.HighHz, Alone: alone}), append(measured, m)
	}
	levels, err := strength.Measure(ctx, src, boxes)
	for i, level := range levels {
		if level.Known {
			measured[i].CN0DBHz, measured[i].levelFrom = level, levelMeasured
		}
	}
	return err
}
