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
	// widener is nil unless the span has margins. recent is its ring, or else the slicer's.
	widener *dsp.Widener
	recent  *dsp.Recent
	buffers *measure.Buffers
}

func newScratch(config *Config) *scratch {
	frames := measure.RecentFrames
	// An estimator wants a longer look-back, but a hopping radio's visits are too short to fill one.
	if slices.Contains(psd.Methods(), config.Options.Detector) && !config.Hopping {
		frames = max(frames, classify.EstimatorFrames(config.RateHz))
	}
	slicer := dsp.NewSlicer(config.RateHz, config.Format, frames)
	if config.Pool != nil {
		slicer.Share(config.Pool)
	}
	s := &scratch{rateHz: config.RateHz, format: config.Format, slicer: slicer, recent: slicer.Recent, buffers: measure.NewBuffers(config.RateHz)}
	if config.excerpted() {
		// One burst of data fills such a span as a spark fills a wide one.
		slicer.KeepImpulses()
	}
	if config.hasMargins() {
		s.widener = dsp.NewWidener(slicer)
		s.recent = s.widener.Recent
	}
	return s
}

// borrow gets the Sensor its working memory before it listens, from the Workspace if that has some to spare.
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
		s.meter.Recent, s.meter.Buffers = s.scratch.recent, s.scratch.buffers
	}
	for w != nil && len(w.rows) > 0 && !s.gram.HasStore() {
		last := len(w.rows) - 1
		if store := w.rows[last]; len(store) == s.gram.StoreSize() {
			s.gram.UseStore(store)
		}
		w.rows = slices.Delete(w.rows, last, last+1)
	}
	if !s.gram.HasStore() {
		s.gram.UseStore(make([]float32, s.gram.StoreSize()))
	}
}

// returnScratch hands the slicer and its frames back to the Workspace.
func (s *Sensor) returnScratch() {
	if w := s.tuning.Workspace; w != nil && s.scratch != nil {
		w.scratch, s.scratch, s.meter.Recent = s.scratch, nil, nil
	}
}

// returnRows hands the spectrogram's memory back to the Workspace. Its slices are of no use after a stop.
func (s *Sensor) returnRows() {
	if w := s.tuning.Workspace; w != nil && s.gram.HasStore() {
		w.rows = append(w.rows, s.gram.ReleaseStore())
	}
}
