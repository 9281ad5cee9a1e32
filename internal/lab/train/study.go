package train

import (
	"cmp"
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
	syllabus   syllabus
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
// the verdict nothing, or may mislead it.
func (s *Study) Survey(ctx context.Context, progress Progress) (notes []string, err error) {
	err = s.listen(ctx, s.Shipped, progress, func(r *recording, heard outcome) error {
		r.before, r.split = heard, newSplit(r.lengthS(), heard.mistakes())
		file, err := r.open()
		if err != nil {
			return err
		}
		defer file.Close()
		r.sha256, err = file.SHA256()
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, r := range s.recordings {
		if first := slices.IndexFunc(s.recordings, func(other *recording) bool { return other.sha256 == r.sha256 }); first < i {
			return nil, fmt.Errorf("%s has the same samples as %s, so what one holds out could be learned from the other: give only one", r.path, s.recordings[first].path)
		}
		edited := slices.ContainsFunc(r.marks, func(m truth.Mark) bool { return !m.ByDetector })
		switch {
		case !edited && len(r.before.missed) > 0:
			notes = append(notes, fmt.Sprintf("%s: another detector or setting annotated %d calls that the shipped model does not find, and they are learned as calls: check that they are", r.path, len(r.before.missed)))
		case r.needsVerdict() && s.tunesVerdict(), r.needsVeto() && s.tunesVeto():
		case len(r.before.mistakes()) > 0:
			notes = append(notes, r.path+": its mistakes cannot be learned: a call stays missed if it is too faint to find, is taken for another signal's product, or lies outside the airband, and 121.5 MHz keeps the shipped networks")
		case edited:
			notes = append(notes, r.path+": the shipped model already agrees with the annotations, so they teach the verdict nothing")
		default:
			notes = append(notes, r.path+": the annotations are the detector's own, uncorrected, so they teach nothing: delete or relabel the phantoms, and draw the missed calls")
		}
	}
	return notes, nil
}

// listen plays the recordings with a model's verdict and veto, and adds the cases that they are asked to the syllabus.
// If heard is set, it is called before they are labelled.
func (s *Study) listen(ctx context.Context, with *model.File, progress Progress, heard func(*recording, outcome) error) error {
	each, err := collect(ctx, len(s.recordings), progress, func(ctx context.Context, i int) ([]syllabus, error) {
		r := s.recordings[i]
		var shipped classify.Judge
		if with != s.Shipped {
			shipped = &classify.Trained{Network: s.Shipped.Verdict}
		}
		judge := &classify.Trained{Network: cmp.Or(with.Verdict, s.Shipped.Verdict), Veto: with.Veto, Guard: s.Shipped.Verdict}
		l := newListener(judge, shipped, r.marks, rand.New(rand.NewPCG(s.seed, uint64(i))), 1+mostSignals/len(s.recordings))
		o, err := r.hear(ctx, station.Options{Judge: l})
		if err == nil && heard != nil {
			err = heard(r, o)
		}
		return []syllabus{l.finish(r)}, err
	})
	for _, own := range each {
		s.syllabus.verdict.add(&own.verdict)
		s.syllabus.veto.add(&own.veto)
	}
	return err
}

// CanTune reports whether the shipped model made a mistake that Tune could mend.
func (s *Study) CanTune() bool { return s.tunesVerdict() || s.tunesVeto() }

func (s *Study) tunesVerdict() bool {
	return len(s.syllabus.verdict.corrections) > 0 && slices.ContainsFunc(s.recordings, (*recording).needsVerdict)
}

func (s *Study) tunesVeto() bool {
	return len(s.syllabus.veto.corrections) > 0 && slices.ContainsFunc(s.recordings, (*recording).needsVeto)
}

// Tune returns a file that holds only what the recordings correct: the verdict, the veto or both. Each has had so many
// steps, anchored on simulated sites.
//
// What the tracker asks depends on the answers that it gets: a signal that is rejected sleeps, is probed again, and is a
// precedent for the next. So the recordings are heard again between rounds, with the networks so far (as in DAgger).
func (s *Study) Tune(ctx context.Context, simulated *VerdictData, steps int, progress Progress) (*model.File, error) {
	const rounds = 2
	if err := simulated.validate(); err != nil {
		return nil, err
	}
	type course struct {
		*tuner
		lessons *lessons
		result  *model.Classifier
	}
	var courses []course
	tuned, random := &model.File{}, rand.New(rand.NewPCG(s.seed, 0x70e))
	if s.tunesVerdict() {
		tuned.Verdict = new(model.Classifier)
		courses = append(courses, course{newVerdictTuner(random, s.Shipped.Verdict, simulated.Training), &s.syllabus.verdict, tuned.Verdict})
	}
	if s.tunesVeto() {
		tuned.Veto = &model.Veto{RangesHz: s.vetoRangesHz()}
		courses = append(courses, course{newVetoTuner(random, s.Shipped.Verdict, simulated.Training), &s.syllabus.veto, &tuned.Veto.Network})
	}
	done, perRound := 0, (steps+rounds-1)/rounds
	stepped := func() {
		if done++; progress != nil {
			progress(done, rounds*perRound*len(courses))
		}
	}
	for round := range rounds {
		if round > 0 {
			if err := s.listen(ctx, tuned, nil, nil); err != nil {
				return nil, err
			}
		}
		for _, c := range courses {
			network, err := c.fit(ctx, c.lessons, perRound, stepped)
			if err != nil {
				return nil, err
			}
			*c.result = *network
		}
	}
	if tuned.Verdict != nil {
		tuned.VerdictProvenance = s.provenance(tuned.Verdict, simulated, steps)
	}
	return tuned, nil
}

func (s *Study) vetoRangesHz() (ranges [][2]float64) {
	for _, r := range s.recordings {
		if span := [2]float64{r.info.CenterHz - r.info.RateHz/2, r.info.CenterHz + r.info.RateHz/2}; r.needsVeto() && !slices.Contains(ranges, span) {
			ranges = append(ranges, span)
		}
	}
	return ranges
}

// provenance counts the recordings' examples, and gives the losses on the simulated sites alone.
func (s *Study) provenance(verdict *model.Classifier, simulated *VerdictData, steps int) *model.Provenance {
	p := &model.Provenance{
		Optimiser: "backprop", Seed: s.seed, Evaluations: steps,
		Data:        fmt.Sprintf("the shipped %s, tuned on %s and %s", s.Shipped.Name, s.origin(), simulated.Origin),
		Loss:        scoreExamples(verdict, simulated.Training, simulated.Calls).loss(nil),
		HeldOutLoss: scoreExamples(verdict, simulated.HeldOut, simulated.Calls).loss(nil),
	}
	l := &s.syllabus.verdict
	for _, e := range slices.Concat(l.corrections, l.calls, l.others) {
		if e.Class == anyInterference || e.Class >= simulated.Calls {
			p.Others++
		} else {
			p.Calls++
		}
	}
	return p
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
