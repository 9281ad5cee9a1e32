package detect

import (
	"sensed/dsp"
	"sensed/dsp/fft"
	"sensed/dsp/iq"
)

// mostSpareKits serve the tuning that is visited, and one that left with a question open.
const mostSpareKits = 2

// Workspace lends memory to the Sensors of a radio that hops, which listen one
// at a time. They must have the same Options. The zero value is ready.
type Workspace struct {
	kits      []*kit
	histories [][]float32
}

// kit is what a Sensor needs only while it listens.
type kit struct {
	rateHz float64
	format iq.Format
	slicer *dsp.Slicer
	meter  *dsp.AMMeter
	spare  []*dsp.Narrowband
	// ring is the estimator's, if there is one.
	ring []keptSlice
}

func (w *Workspace) lendKit(config *Config) *kit {
	for w != nil && len(w.kits) > 0 {
		if k := pop(&w.kits); k.rateHz == config.RateHz && k.format == config.Format {
			return k
		}
	}
	slicer := dsp.NewSlicer(config.RateHz, config.Format)
	if config.Crew != nil {
		slicer.Share(config.Crew)
	}
	return &kit{
		rateHz: config.RateHz, format: config.Format, slicer: slicer,
		meter: dsp.NewAMMeter(snapshotSamples, slicer.BinHz*fft.TapBins),
	}
}

// lendHistory returns room for so many powers. It may hold another tuning's.
func (w *Workspace) lendHistory(size int) []float32 {
	for w != nil && len(w.histories) > 0 {
		if store := pop(&w.histories); len(store) == size {
			return store
		}
	}
	return make([]float32, size)
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	clear((*stack)[last:])
	*stack = (*stack)[:last]
	return top
}

// equip borrows what the Sensor gave back, before it listens again.
func (s *Sensor) equip() {
	if s.kit == nil {
		s.kit = s.config.Workspace.lendKit(&s.config)
	}
	if s.history.store == nil {
		s.history.keepIn(s.config.Workspace.lendHistory(s.history.size()))
	}
	if s.estimator != nil {
		s.estimator.equip(s)
	}
}

// returnKit gives up the samples of the slices so far.
func (s *Sensor) returnKit() {
	w := s.config.Workspace
	if w == nil || s.kit == nil {
		return
	}
	s.stopListeners()
	if len(w.kits) < mostSpareKits {
		w.kits = append(w.kits, s.kit)
	}
	s.kit, s.recalledFrom = nil, s.history.now+1
}

// returnHistory gives up the powers of the slices so far, which are no evidence after a stop.
func (s *Sensor) returnHistory() {
	if w := s.config.Workspace; w != nil && s.history.store != nil {
		w.histories = append(w.histories, s.history.giveUp())
	}
}
