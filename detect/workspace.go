package detect

import (
	"slices"

	"sensed/detect/classify"
	"sensed/detect/measure"
	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/dsp/psd"
)

// Workspace lends memory to the Sensors of a radio that hops, which listen one
// at a time. They must have the same Options. The zero value is ready.
type Workspace struct {
	scratch *scratch
	rows    [][]float32
}

// scratch is what a Sensor needs only while it listens.
type scratch struct {
	rateHz float64
	format iq.Format
	slicer *dsp.Slicer
	bench  *measure.Bench
}

func newScratch(config *Config) *scratch {
	frames := measure.RecentFrames
	// A visit lasts little longer than the look-back that every detector has.
	if slices.Contains(psd.Methods(), config.Options.Detector) && !config.Hopping {
		frames = max(frames, classify.EstimatorFrames(config.RateHz))
	}
	slicer := dsp.NewSlicer(config.RateHz, config.Format, frames)
	if config.Pool != nil {
		slicer.Share(config.Pool)
	}
	return &scratch{config.RateHz, config.Format, slicer, measure.NewBench(config.RateHz)}
}

// borrow takes what the Sensor gave back, before it listens again.
func (s *Sensor) borrow() {
	config := &s.tuning.Config
	w := config.Workspace
	if s.scratch == nil {
		if w != nil && w.scratch != nil && w.scratch.rateHz == config.RateHz && w.scratch.format == config.Format {
			s.scratch, w.scratch = w.scratch, nil
			s.scratch.slicer.Restart(s.next)
		} else {
			s.scratch = newScratch(config)
		}
		s.meter.Recent, s.meter.Bench = s.scratch.slicer.Recent, s.scratch.bench
	}
	for w != nil && len(w.rows) > 0 && !s.gram.HasStore() {
		last := len(w.rows) - 1
		if store := w.rows[last]; len(store) == s.gram.StoreSize() {
			s.gram.KeepIn(store)
		}
		w.rows = slices.Delete(w.rows, last, last+1)
	}
	if !s.gram.HasStore() {
		s.gram.KeepIn(make([]float32, s.gram.StoreSize()))
	}
}

// returnScratch gives up the frames so far.
func (s *Sensor) returnScratch() {
	if w := s.tuning.Workspace; w != nil && s.scratch != nil {
		w.scratch, s.scratch, s.meter.Recent = s.scratch, nil, nil
	}
}

// returnRows gives up the powers of the slices so far, which are no evidence after a stop.
func (s *Sensor) returnRows() {
	if w := s.tuning.Workspace; w != nil && s.gram.HasStore() {
		w.rows = append(w.rows, s.gram.GiveUp())
	}
}
