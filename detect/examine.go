package detect

import (
	"math"

	"sensed/dsp"
	"sensed/radio/band"
)

// confirmSlices is the age at which a candidate is judged, when its shape is clear of its key click.
const confirmSlices = 3

// examineAll judges the gate's candidates, strongest first. With final, no more slices will come.
func (s *Sensor) examineAll(final bool) {
	// What starts with a stronger candidate may be its side effect, and waits for it.
	waiting := span{0, -1}
	for _, c := range s.nominate() {
		if s.claims[(c.bins.lo+c.bins.hi)/2] > 0 {
			continue
		}
		// The Sensor holds the finding, to keep it off the heap.
		f, ok := &s.finding, false
		*f, ok = s.measure(c)
		if ok {
			s.offer(f)
			f.log10Rate = s.detector.noiseRate(f)
		}
		switch {
		case !ok || f.log10Rate > s.log10Budget:
			s.rest(c)
		case !final && f.slices.len() < confirmSlices:
			if waiting.len() == 0 {
				waiting = around(f.slices.lo, 1)
			}
		case !waiting.has(f.slices.lo):
			s.settle(f)
			s.rest(c)
		}
	}
	s.waiting = waiting.len() > 0
}

// offer shows a finding to the training tap, if only the detector stands between it and a call.
func (s *Sensor) offer(f *finding) {
	observe := s.config.Options.Observe
	if observe == nil || f.slices.len() < confirmSlices || s.explanation(f) != "" || s.steadyUnder(f) != nil || s.arrival(f) != arrived {
		return
	}
	offset := -cfar{s.binHz}.noiseRate(f) * math.Ln10
	if brief, _ := s.isBrief(f); !brief && !math.IsInf(offset, 0) && !(f.wide() && s.inAirband(f.center)) {
		observe(Example{f.features, offset, s.airHz(f.center), s.timeS(f.slices.lo, 0), s.timeS(f.slices.hi, 1)})
	}
}

// measure describes the signal behind a candidate, if it passes the loose test.
func (s *Sensor) measure(c candidate) (finding, bool) {
	slices, _ := s.window(c.bins)
	if sigmas(s.history.mean(slices, c.bins), s.quietLevel(c.bins), s.view.looks*s.steadiness(c.bins), c.bins) < looseSigmas {
		return finding{}, false
	}
	// A carrier is stronger than any of its sidebands.
	peak := s.strongest(c.bins)
	if peak < 0 {
		return finding{}, false
	}
	peak = s.strongest(around(peak, s.binsIn(sidebandHz)))
	f, isLine := s.measureLine(peak)
	if !isLine {
		s.view.show(slices)
		if s.underHump(peak) && s.smoothed(peak) < 2*s.quietLevel(span{peak, peak}) {
			return f, false
		}
		bins := s.extent(peak, s.smoothed(peak))
		if bins.len() < c.bins.len() && s.smoothed(peak) < leastContrast-1 {
			bins = c.bins
		}
		f = s.measureRegion(bins)
	} else if bins, ok := s.pedestal(&f); ok {
		f = s.measureRegion(bins)
	}
	if c.bins.len() == 1 {
		c.bins = s.channels[s.channelAt(f.center)].bins
	}
	f.channelSigmas = s.channelEnergy(c.bins, f.flank)
	s.view.show(f.slices)
	if !s.watched.has(int(math.Round(f.center))) {
		return f, false
	}
	f.features = s.features(&f)
	return f, true
}

// settle decides what an accepted finding is.
func (s *Sensor) settle(f *finding) {
	if !f.wide() && s.pastEdge(f.center) {
		// It must not be put down to the last channel that is watched.
		s.background.explain(f.bins.widen(marginBins), s.history.now+1)
		return
	}
	if reason := s.explanation(f); reason != "" && (reason != DC || s.arrival(f) != alwaysThere) {
		s.dismiss(f, reason)
		return
	}
	if s.isSpark(f) {
		s.dismiss(f, Impulse)
		return
	}
	if image, undecided := s.isImage(f); image || undecided {
		if image {
			s.dismiss(f, Image)
		}
		return
	}
	if m, ok := s.productOf(f); ok {
		s.openGhost(f, m)
		return
	}
	if s.outshone(f) {
		return
	}
	if f.wide() && s.inAirband(f.center) {
		s.openHump(f)
		return
	}
	if carrier, ok := s.quietBroadcast(f); ok {
		s.openBroadcast(carrier)
		return
	}
	if t := s.steadyUnder(f); t != nil {
		s.settleOnSteady(t, f)
		return
	}
	switch s.arrival(f) {
	case arrived:
		if brief, over := s.isBrief(f); over {
			s.dismiss(f, Blip)
		} else if s.onlyRestored(f) {
			s.openOnTrial(f)
		} else if !brief {
			s.openCall(f, false)
		}
	case alwaysThere:
		if t := s.steadyAt(f); t != nil {
			s.learnSteady(t, f)
		} else if s.cn0DBHz(f.power) >= steadyBelowDBHz && !s.atDC(f.center) && !s.surveyed(f.center) {
			s.openCall(f, true)
		} else {
			s.learnSteady(s.open(f, steady), f)
		}
	}
}

func (s *Sensor) cn0DBHz(power float64) float64 { return dsp.DB(power * s.binHz) }

func (s *Sensor) inAirband(bin float64) bool { return band.InAirband(s.frequencyHz(bin)) }
