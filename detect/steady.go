package detect

import (
	"math"
	"slices"

	"sensed/dsp"
)

const (
	// steadyBelowDBHz is the level from which a signal counts as a call though it has always been there.
	steadyBelowDBHz = 55
	// A steady signal that proves to carry speech within youngS has been a call all along.
	youngS = 3
	// A call that was steady turns steady again after this long without modulation.
	broadcastPauseS, latePauseS = 15, 3
	// A steady signal that stops within longestCallS, from endedCallDBHz up, was
	// a call already on air when listening began.
	longestCallS, endedCallDBHz = 30, 33
)

// steadyAt returns the steady track that a finding is, if any.
func (s *Sensor) steadyAt(f *finding) *track {
	for _, t := range s.tracks {
		if t.role == steady && !t.closed && t.line == f.line && t.bins.widen(1).has(int(math.Round(f.center))) {
			return t
		}
	}
	return nil
}

// learnSteady makes a finding part of the background, so that calls on top of it stand out.
func (s *Sensor) learnSteady(t *track, f *finding) {
	// Before a step of noise or gain, it stood at another height.
	s.view.show(span{max(f.slices.lo, s.background.stepAt), f.slices.hi})
	s.background.set(f.bins.widen(marginBins), historySlices, func(k int) float64 { return max(1, s.view.at(k)) })
	if s.atDC(f.center) {
		s.learnSkirt()
	}
	s.refreshChannels()
	t.level = f.density
	s.doubtSteady(t)
}

// doubtSteady makes a steady carrier's channel unknown, since it may be a distant broadcast.
func (s *Sensor) doubtSteady(t *track) {
	if t.line && !t.closed && !s.surveyed(t.center) {
		channel := s.channelOf(t.center)
		s.doubt(t, span{channel, channel})
	}
}

// steadyNear reports whether a steady carrier lies at bin.
func (s *Sensor) steadyNear(bin float64) bool {
	return slices.ContainsFunc(s.tracks, func(t *track) bool {
		return t.role == steady && t.line && math.Abs(t.restingBin-bin)*s.binHz < restingErrorHz
	})
}

// steadyUnder returns the strong steady carrier, known to the background, that a line lies on.
func (s *Sensor) steadyUnder(f *finding) *track {
	for _, t := range s.tracks {
		if t.role == steady && t.line && f.line && !t.closed && !s.atDC(t.center) &&
			around(t.middle, marginBins+1).has(f.bins.lo) && s.background.line[t.middle] > weakLevel {
			return t
		}
	}
	return nil
}

// steadiness returns how many looks one look at bins is worth. A strong steady
// carrier varies only by its beat with the noise, far less than noise of its power would.
func (s *Sensor) steadiness(bins span) float64 {
	// How much it wavers by itself shows only well above the noise, and takes time to learn.
	const leastBase, leastWavers = 20, 96
	base := float64(s.background.base[bins.lo])
	if bins.len() > 1 || base < leastBase {
		return 1
	}
	if t := s.steadyUnder(&finding{line: true, bins: bins}); t == nil || t.wavers < leastWavers {
		return 1
	}
	return base * base / (2*base - 1)
}

// settleOnSteady tells a call on top of a steady carrier from the carrier's own
// changes. Drift keeps its total power, and a call adds to that all at once.
func (s *Sensor) settleOnSteady(t *track, f *finding) {
	const leastRise, waverMargin, beforeSlices, noiseSigmas = 0.25, 5, 8, 5
	bins := around(t.middle, marginBins+2)
	// A spur stands higher when the noise sinks, even by less than a step.
	resting := 1 + (average(s.background.base, bins)-1)*max(1, s.floor.lately/s.floor.level)
	if before := (span{max(f.since, f.slices.lo-beforeSlices), f.slices.lo - 2}); before.len() > 0 {
		resting = max(resting, s.history.mean(before, bins))
	}
	noise := noiseSigmas * math.Sqrt((2*resting-1)/(s.view.looks*bins.independent()))
	atStep := f.since < s.background.stepAt && f.slices.lo < s.background.stepAt+confirmSlices && s.arrival(f) != arrived
	rise := s.view.over(bins) - resting
	if rise < resting-1 {
		// The carrier itself may swell by so much, but not at once.
		rise = min(rise, s.history.mean(span{f.slices.lo, min(f.slices.lo+beforeSlices, f.slices.hi)}, bins)-resting)
	}
	if atStep || rise < max(max(leastRise, waverMargin*math.Sqrt(t.waver))*(resting-1), noise) {
		if f.slices.len() > beforeSlices {
			s.background.set(bins, historySlices, func(k int) float64 { return max(1, s.view.at(k)) })
			s.background.explain(bins, s.history.now+1)
		}
		return
	}
	if brief, over := s.isBrief(f); over {
		s.dismiss(f, Blip)
	} else if !brief {
		if call := s.openCall(f, false); call != nil {
			// Should the spur drift meanwhile, only the end of modulation ends the call.
			call.pauseS, call.lastModulated = broadcastPauseS, s.history.now
		}
	}
}

// weighWaver learns how much a steady carrier's power changes by itself. It
// learns from slices old enough not to hold the start of a call.
func (s *Sensor) weighWaver(t *track) {
	const lag, apart, memory = 2 * confirmSlices, 8, 128
	later, bins := s.history.now-lag, around(t.middle, marginBins)
	if later-apart < max(t.onset+1, int(s.background.quietSince[t.middle]), s.background.stepAt) {
		return
	}
	a, b := s.history.sum(later-apart, bins), s.history.sum(later, bins)
	level := max((a+b)/2-float64(bins.len()), 1)
	noise := 2 * dsp.HannBinVariance * (2*level + float64(bins.len())) / s.background.looks
	t.wavers = min(t.wavers+1, memory)
	t.waver = max(0, t.waver+(((a-b)*(a-b)-noise)/(2*level*level)-t.waver)/t.wavers)
}

// unlearn takes a steady signal out of the background.
func (s *Sensor) unlearn(t *track) {
	s.background.set(t.claim, 0, nil)
	s.refreshChannels()
}

// promote turns a steady carrier that is modulated into a call.
func (s *Sensor) promote(t *track) {
	silentS := (float64(t.firstModulated) - t.start) * s.sliceS
	spike := t.role == steady && s.atDC(t.center) && !s.holdsOffCenter(t, restingErrorHz)
	if spike && (silentS > youngS/4.0 || s.dc.restored > 0) {
		// The speech is that of a call on top of the DC spike.
		t.score = 0
		return
	}
	if s.channels[s.channelOf(t.center)].calls > 0 || spike && s.mayBeFlicker(t) {
		return
	}
	t.pauseS = broadcastPauseS
	if silentS > youngS {
		t.pauseS = latePauseS
		s.sightTrack(t)
		s.restart(t, max(t.start, min(t.end, float64(t.firstModulated))))
	}
	s.calibrate(t, t.pauseS == broadcastPauseS)
	s.makeCall(t)
}

func (s *Sensor) makeCall(t *track) {
	if t.role == steady {
		s.unlearn(t)
	}
	s.doubt(t, span{0, -1})
	t.role = call
	s.count(t, 1)
	s.startCall(t)
}

// steadyEnded handles a steady signal that has gone.
func (s *Sensor) steadyEnded(t *track) {
	const leastRegionLevel = 8
	strong := t.level >= leastRegionLevel
	if cn0DBHz := s.cn0DBHz(t.meanPower()); t.line {
		strong = cn0DBHz >= briefBelowDBHz || cn0DBHz >= endedCallDBHz && t.call.DurationS > 2*shortestCallS
	}
	free := s.channels[s.channelOf(t.center)].calls == 0
	if strong && free && !t.disturbed && t.call.DurationS < longestCallS && !s.atDC(t.center) {
		s.makeCall(t)
	} else if t.level >= weakLevel {
		// A faint one may only have been lost in the noise, and stays in the background.
		s.unlearn(t)
	}
}
