package train

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"sensed/detect"
	"sensed/detect/classify"
	"sensed/internal/lab/truth"
	"sensed/internal/station"
	"sensed/model"
)

// Study is training on a user's annotated recordings. Survey comes before its other methods.
type Study struct {
	// Shipped is the default detector's model, which training starts from and is compared with.
	Shipped    *model.File
	seed       uint64
	recordings []*recording
	lessons    lessons
}

// NewStudy reads the annotations of every recording, and none of their samples. The notes are for the user.
func NewStudy(paths []string, seed uint64) (s *Study, notes []string, err error) {
	s = &Study{seed: seed}
	if s.Shipped, err = model.Embedded(detect.Detectors()[0]); err != nil {
		return nil, nil, err
	}
	for _, path := range paths {
		r, more, err := readRecording(path)
		if err != nil {
			return nil, nil, err
		}
		s.recordings, notes = append(s.recordings, r), append(notes, more...)
	}
	return s, notes, nil
}

func (s *Study) origin() string {
	simulated := 0
	for _, r := range s.recordings {
		if r.info.Simulated {
			simulated++
		}
	}
	return fmt.Sprintf("%d annotated recordings (%d simulated)", len(s.recordings), simulated)
}

// Survey finds the shipped model's mistakes, and chooses what to hold out. The notes name the recordings that teach
// the verdict nothing.
func (s *Study) Survey(ctx context.Context, progress Progress) (notes []string, err error) {
	err = s.listen(ctx, s.Shipped.Verdict, progress, func(r *recording, heard outcome) error {
		r.before, r.split = heard, newSplit(r.lengthS(), heard.mistakesS())
		file, err := r.open()
		if err != nil {
			return err
		}
		defer file.Close()
		r.sha256, err = file.SHA256()
		return err
	})
	for _, r := range s.recordings {
		switch {
		case r.hasMistakes() && !s.CanTune():
			notes = append(notes, r.path+": no mistake outside the held-out stretches was a verdict's, so the verdict cannot learn from it: a call that was too faint to find, or was taken for a product of another, stays missed")
		case r.hasMistakes():
		case slices.ContainsFunc(r.marks, func(m truth.Mark) bool { return !m.ByDetector }):
			notes = append(notes, r.path+": the shipped model already agrees with the annotations, so they teach the verdict nothing")
		default:
			notes = append(notes, r.path+": the annotations are the detector's own, uncorrected, so they teach nothing: delete or relabel the phantoms, and draw the missed calls")
		}
	}
	return notes, err
}

// listen plays the recordings with a verdict network, and adds the cases that it is asked to the lessons.
// If heard is set, it is called before they are labelled.
func (s *Study) listen(ctx context.Context, verdict *model.Classifier, progress Progress, heard func(*recording, outcome) error) error {
	each, err := collect(ctx, len(s.recordings), progress, func(ctx context.Context, i int) ([]lessons, error) {
		r := s.recordings[i]
		var shipped classify.Judge
		if verdict != s.Shipped.Verdict {
			shipped = &classify.Trained{Network: s.Shipped.Verdict}
		}
		l := newListener(&classify.Trained{Network: verdict}, shipped, r.marks, rand.New(rand.NewPCG(s.seed, uint64(i))), 1+mostSignals/len(s.recordings))
		o, err := r.hear(ctx, station.Options{Judge: l})
		if err == nil && heard != nil {
			err = heard(r, o)
		}
		var own lessons
		l.addTo(&own, r)
		return []lessons{own}, err
	})
	for _, own := range each {
		all := &s.lessons
		all.corrections, all.calls, all.others = append(all.corrections, own.corrections...), append(all.calls, own.calls...), append(all.others, own.others...)
	}
	return err
}

// CanTune reports whether the shipped model made a mistake that a better verdict could have avoided.
func (s *Study) CanTune() bool {
	return len(s.lessons.corrections) > 0 && slices.ContainsFunc(s.recordings, (*recording).hasMistakes)
}

// Tune returns the shipped verdict network, corrected by the recordings and anchored on simulated sites.
//
// What the tracker asks depends on the answers that it gets: a signal that is rejected sleeps, is probed again, and is a
// precedent for the next. So the recordings are heard again between rounds, with the network so far (Ross, Gordon and
// Bagnell's DAgger).
func (s *Study) Tune(ctx context.Context, simulated *VerdictData, steps int, progress Progress) (*FittedVerdict, error) {
	const rounds = 2
	if err := simulated.validate(); err != nil {
		return nil, err
	}
	t := newTuner(rand.New(rand.NewPCG(s.seed, 0x70e)), s.Shipped.Verdict, simulated.Training)
	var tuned *model.Classifier
	for round := range rounds {
		var err error
		if round > 0 {
			if err = s.listen(ctx, tuned, nil, nil); err != nil {
				return nil, err
			}
		}
		tuned, err = t.fit(ctx, &s.lessons, (steps+rounds-1)/rounds, func(done, total int) {
			if progress != nil {
				progress(round*total+done, rounds*total)
			}
		})
		if err != nil {
			return nil, err
		}
		if err := tuned.Check(simulated.Features, simulated.Classes); err != nil {
			return nil, fmt.Errorf("training diverged: %w", err)
		}
	}
	p := model.Provenance{
		Optimiser: "backprop", Seed: s.seed, Evaluations: steps,
		Data: fmt.Sprintf("the shipped %s, tuned on %s and %s", s.Shipped.Name, s.origin(), simulated.Origin),
		Loss: scoreExamples(tuned, simulated.Training, simulated.Calls).loss(nil), HeldOutLoss: scoreExamples(tuned, simulated.HeldOut, simulated.Calls).loss(nil),
	}
	for _, e := range slices.Concat(s.lessons.corrections, s.lessons.calls, s.lessons.others) {
		if e.Class == anyInterference || e.Class >= simulated.Calls {
			p.Others++
		} else {
			p.Calls++
		}
	}
	return &FittedVerdict{Classifier: *tuned, Provenance: p, HeldOutLoss: p.HeldOutLoss}, nil
}

// Compare plays the recordings and so many ordinary sites through the whole pipeline, and sets a model's mistakes beside
// the shipped one's.
func (s *Study) Compare(ctx context.Context, file *model.File, sites int, progress Progress) (*model.Site, error) {
	type pair struct{ before, after outcome }
	heard, err := collect(ctx, len(s.recordings)+sites, progress, func(ctx context.Context, i int) (_ []pair, err error) {
		var p pair
		if i < len(s.recordings) {
			p.before = s.recordings[i].before
			p.after, err = s.recordings[i].hear(ctx, station.Options{Model: file})
			return []pair{p}, err
		}
		scene := ordinarySite(s.seed, i-len(s.recordings))
		if p.before, err = hearScene(ctx, scene, nil); err == nil {
			p.after, err = hearScene(ctx, scene, file)
		}
		return []pair{p}, err
	})
	if err != nil {
		return nil, err
	}
	site := &model.Site{Simulated: model.Comparison{Seconds: float64(sites * siteS)}}
	for i, r := range s.recordings {
		site.Recordings = append(site.Recordings, r.describe())
		site.HeldOut.Seconds += r.split.heldOutS()
		site.TrainedOn.Seconds += r.lengthS() - r.split.heldOutS()
		compare(&site.HeldOut, &heard[i].before, &heard[i].after, r.split.holdsOut)
		compare(&site.TrainedOn, &heard[i].before, &heard[i].after, func(startS float64) bool { return !r.split.holdsOut(startS) })
	}
	for _, p := range heard[len(s.recordings):] {
		compare(&site.Simulated, &p.before, &p.after, func(float64) bool { return true })
	}
	return site, nil
}
