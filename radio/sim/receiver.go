package sim

import (
	"cmp"
	"math"
	"slices"
)

// rollOffShare of the span, on each side, lies in the roll-off.
const rollOffShare = 0.1

// stepSchedule applies Steps in order of time, and holds their sum so far.
type stepSchedule struct {
	steps []Step
	db    float64
}

func newStepSchedule(steps []Step) stepSchedule {
	return stepSchedule{steps: slices.SortedFunc(slices.Values(steps), func(a, b Step) int { return cmp.Compare(a.AtS, b.AtS) })}
}

func (s *stepSchedule) nextS() float64 {
	if len(s.steps) == 0 {
		return math.Inf(1)
	}
	return s.steps[0].AtS
}

func (s *stepSchedule) advance() {
	s.db += s.steps[0].DB
	s.steps = s.steps[1:]
}

// tuner turns a scene into consecutive frames, as the converter meets them.
type tuner struct {
	scene       *Scene
	synth       *synth
	air         *air
	noise, gain stepSchedule
	analogue    analogue
	frontEnd    *frontEnd
	// next is the position of the next frame.
	next int64
	// retunes are those that have yet to take effect.
	retunes []retune
}

func newTuner(scene *Scene) *tuner {
	r := &scene.Receiver
	s := newSynth(scene.RateHz, subseed(scene.Seed, noiseSeed)^mix(uint64(scene.Site)))
	t := &tuner{
		scene: scene, synth: s, frontEnd: newFrontEnd(scene), noise: newStepSchedule(r.NoiseSteps), gain: newStepSchedule(r.GainSteps),
		analogue: analogue{gain: 1, cubic: float32(r.Cubic), peak: float32(min(1/(3*r.Cubic), 1e18))},
		// The first frame fades in from nothing, so it comes before the scene.
		next: -int64(s.hop),
	}
	if r.ImageDB != 0 {
		t.analogue.image = complex64(turn(r.ImagePhaseDeg/360) * complex(amplitude(-r.ImageDB), 0))
	}
	if r.DCDBFS != 0 {
		t.analogue.dc = complex64(complex(0.8, -0.6) * complex(amplitude(r.DCDBFS), 0))
	}
	if r.AliasDB > 0 {
		s.reachHz = scene.RateHz
	}
	// The two ends stay 0, and stand for all that lies beyond them.
	for k := 1 - s.size; k < s.size; k++ {
		s.response[k+s.size] = float32(amplitude(r.responseDB(float64(k)*scene.RateHz/float64(s.size), scene.RateHz)))
	}
	for k := -s.size / 2; k < s.size/2; k++ {
		s.passband[-k&(s.size-1)] = s.response[k+s.size]
	}
	t.shapeNoise()
	t.air = newAir(scene, s, float64(t.next)/scene.RateHz)
	t.frame()
	return t
}

func (t *tuner) shapeNoise() {
	s := t.synth
	floor, step := amplitude(t.scene.NoiseDBFS)/math.Sqrt(float64(s.size)), amplitude(t.noise.db)
	for bin, passed := range s.passband {
		thermal := step * float64(passed)
		flicker := t.scene.Receiver.SkirtHz / max(s.binHz(bin), s.binHz(1)/2)
		s.noiseScale[bin] = float32(floor * math.Sqrt(thermal*thermal+flicker))
	}
}

// frame returns the next samples, which last until the next call.
func (t *tuner) frame() []complex64 {
	rateHz := t.scene.RateHz
	timeS := float64(t.next) / rateHz
	for t.noise.nextS() < timeS+float64(t.synth.size)/rateHz/2 || t.noise.nextS() == 0 {
		t.noise.advance()
		t.shapeNoise()
	}
	t.retune()
	t.air.admit(timeS)
	frame := t.synth.frame(timeS, t.frontEnd.noiseGain(float64(t.synth.hop)/rateHz))
	t.frontEnd.receive(frame, timeS)
	for done := 0; done < len(frame); {
		end := int(min(math.Round(t.gain.nextS()*rateHz)-float64(t.next), float64(len(frame))))
		if a := &t.analogue; a.gain != 1 || a.cubic != 0 || a.image != 0 || a.dc != 0 {
			a.apply(frame[done:end])
		}
		if done = end; done < len(frame) {
			t.gain.advance()
			t.analogue.gain = float32(amplitude(t.gain.db))
		}
	}
	t.frontEnd.convert(frame, timeS)
	t.next += int64(len(frame))
	return frame
}

// analogue is the memoryless part of a receiver.
type analogue struct {
	gain, cubic float32
	// peak is the power at which the cubic curve turns over.
	peak      float32
	image, dc complex64
}

func (a analogue) apply(x []complex64) {
	for i, v := range x {
		re, im := real(v)*a.gain, imag(v)*a.gain
		if a.cubic != 0 {
			power := re*re + im*im
			g := 1 - a.cubic*power
			if power > a.peak {
				g = (1 - a.cubic*a.peak) * float32(math.Sqrt(float64(a.peak/power)))
			}
			re, im = g*re, g*im
		}
		x[i] = complex(re+real(a.image)*re+imag(a.image)*im, im+imag(a.image)*re-real(a.image)*im) + a.dc
	}
}
