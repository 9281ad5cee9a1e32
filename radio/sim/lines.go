package sim

import (
	"math"
	"sync"
)

const (
	// A tone is put straight into the bins as the transform of the frame's
	// window, tabulated at toneSteps per bin out to toneReach bins on each side.
	toneSteps = 64
	toneReach = 40
)

// toneShape holds, for each step of a tone above a bin, the weights of the
// bins from toneReach below to toneReach above. With the phase taken at the
// middle of the frame, the symmetric window's transform is real.
var toneShape = sync.OnceValue(func() *[toneSteps + 1][2*toneReach + 1]float32 {
	var shape [toneSteps + 1][2*toneReach + 1]float32
	edge := windowEdge(narrowSize/overlapShare, 0.5)
	for step := range shape {
		for j := range shape[step] {
			k, sum := j-toneReach, 0.0
			for i := range narrowSize / 2 {
				w := 1.0
				if i < len(edge) {
					w = float64(edge[i])
				}
				sum += w * math.Cos(2*math.Pi*(float64(step)/toneSteps-float64(k))*((float64(i)+0.5)/narrowSize-0.5))
			}
			shape[step][j] = float32(sum * 2 / narrowSize * float64(1-2*(k&1)))
		}
	}
	return &shape
})

// toneBins returns how many bins to each side of a tone are filled. Truncation makes sidebands at the frame rate, and these
// widths keep their total under 5 dB-Hz for tones of up to 70 dB-Hz.
func toneBins(cn0DBHz float64) int {
	switch {
	case cn0DBHz <= 36:
		return 10
	case cn0DBHz <= 48:
		return 16
	case cn0DBHz <= 60:
		return 26
	}
	return toneReach
}

// tone adds a bare line, whose complex amplitude in the middle of the frame is phasor.
//
//go:norace
func (s *synth) tone(offsetHz float64, phasor complex64, reach int) {
	at := offsetHz / s.rateHz * float64(s.size)
	below := math.Floor(at)
	gain := s.response[min(max(int(below)+s.size, 0), 2*s.size)]
	if gain == 0 {
		return
	}
	steps := (at - below) * toneSteps
	step := min(int(steps), toneSteps-1)
	part, shape := float32(steps-float64(step)), toneShape()
	from := shape[step][toneReach-reach : toneReach+reach+1]
	to := shape[step+1][toneReach-reach:][:len(from)]
	bins, first := s.plan.In, reach-int(below)
	// By the middle of the frame, odd bins have turned half way round.
	phasor = scaled(phasor, gain*float32(1-2*(int(below)&1)))
	for j, w := range from {
		bins[(first-j)&(len(bins)-1)] += scaled(phasor, w+part*(to[j]-w))
	}
}

// block adds noise that is flat over widthHz, with a total amplitude of level.
func (s *synth) block(offsetHz, widthHz, level float64, from *noise) {
	binHz := s.rateHz / float64(s.size)
	count := max(int(math.Round(widthHz/binHz)), 1)
	first := int(math.Round((offsetHz - widthHz/2) / binHz))
	low, high := max(first, -s.size), min(first+count, s.size)
	if low >= high {
		return
	}
	if len(s.scratch) < high-low {
		s.scratch = make([]complex64, high-low)
	}
	values, each := s.scratch[:high-low], float32(level/math.Sqrt(float64(count)))
	from.fill(values, s.response[low+s.size:])
	for i, v := range values {
		s.plan.In[-(low+i)&(s.size-1)] += scaled(v, each)
	}
}
