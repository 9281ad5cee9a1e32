package detect

import (
	"math"

	"sensed/dsp"
)

// shortestBurstS is the least that an airband transmission can last. VDL2's
// shortest burst is a few times as long.
const shortestBurstS = 0.007

// isSpark reports whether a finding is a spark that rang at one frequency, and
// so was too narrow for the slicer to cut out. It looks inside the slices.
func (s *Sensor) isSpark(f *finding) bool {
	const steadyShare, widestReach, framedLevel = 0.25, 7, 4
	h, bins := s.history, f.bins
	recent := span{max(f.slices.lo, h.now-dsp.RecalledSlices+1), h.now}
	base := average(s.background.base, bins)
	var level [dsp.RecalledSlices]float64
	var strongest float64
	for t := recent.lo; t <= recent.hi; t++ {
		level[h.now-t] = h.mean(span{t, t}, bins) - base
		strongest = max(strongest, level[h.now-t])
	}
	strong := 0
	for _, x := range level {
		if x > steadyShare*strongest {
			strong++
		}
	}
	// Single frames say nothing about a faint signal, and isBrief deals with those.
	if !s.inAirband(f.center) || strongest < max(f.density, framedLevel) || strong > 2 && f.line && f.contrast > 30 && f.flank < 2 {
		return false
	}
	// What lasts on top of a stronger spur only beats with it.
	if strong > 2 && strongest < framedLevel*base {
		return false
	}
	// Broadcast FM sweeps through any one place quickly, but is there in every slice.
	if strong > 2 && (f.wide() || s.underHump(int(f.center))) {
		return false
	}
	s.framePowers = s.framePowers[:0]
	frames := 0
	for ago := h.now - max(recent.lo, s.recalledFrom); ago >= 0; ago-- {
		if level[ago] > strongest/20 {
			s.framePowers = s.kit.slicer.FramePowers(s.framePowers, ago, int(math.Round(f.center)), max(1, min(bins.len()/2, widestReach)))
			frames++
		}
	}
	return frames > 0 && s.lastsS(s.framePowers, frames, strongest/base) < shortestBurstS
}

// lastsS returns the time for which the frames of some slices hold a signal at its own level.
func (s *Sensor) lastsS(powers []float32, slices int, level float64) float64 {
	var sum, squares float64
	for _, p := range powers {
		sum += float64(p)
	}
	// The strongest slice holds level times the noise, and the others less.
	noise := sum / float64(len(powers)) / (1 + level/float64(slices))
	sum = 0
	for _, p := range powers {
		x := float64(p) - noise
		sum, squares = sum+x, squares+x*x
	}
	return sum * sum / squares * s.sliceS * float64(slices) / float64(len(powers))
}
