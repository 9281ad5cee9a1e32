package sim

import (
	"math"
	"math/rand/v2"
)

// interfererEmitter puts one Interferer into the frames of a synth.
type interfererEmitter struct {
	trajectory
	scene *Scene
	rand  *rand.Rand
	noise noise
	lines []spectralLine
	// reach is the number of bins to each side of a bare line.
	reach int
	// shared holds the envelope of all lines of a modulated kind. At 127 MHz the
	// harmonics in one span differ in order by 2% at most, so they move alike.
	shared *emitter
}

type spectralLine struct{ frequencyHz, amplitude, turns float64 }

// addInterferer puts Interferers[i] on the air.
func (a *air) addInterferer(i int) {
	c := a.scene.trajectory(i)
	seed := subseed(c.seed, waveformDraw)
	r := &interfererEmitter{trajectory: c, scene: a.scene, rand: newRand(seed), noise: noise(seed), reach: toneBins(c.CN0DBHz)}
	if c.Kind == SweptTone {
		l := a.synth.subrate(a.scene.RateHz)
		m := &chirp{trajectory: c, scene: a.scene, synth: a.synth, amplitude: a.carrierAmplitude(c.CN0DBHz)}
		a.synth.add(&emitter{everywhere: true, modulator: m, subrate: l, endS: endOf(c.StartS, c.DurationS)})
		return
	}
	for n := range c.lineCount() {
		r.lines = append(r.lines, spectralLine{c.lineHz(n), a.carrierAmplitude(c.lineDBHz(n)), r.rand.Float64()})
	}
	if !c.Kind.Bare() && c.Kind != DigitalBlock {
		l := a.synth.subrate(2.5 * c.halfWidthHz())
		r.shared = &emitter{subrate: l, modulator: &keyer{trajectory: &r.trajectory, rand: r.rand, stepS: l.stepS, toS: math.Inf(-1)}}
	}
	a.synth.interferers = append(a.synth.interferers, r)
}

// emit adds the frame at timeS to the bins.
func (r *interfererEmitter) emit(s *synth, timeS float64) {
	hopS, middleS := float64(s.hop)/s.rateHz, timeS+float64(s.size)/s.rateHz/2
	crystal, tunedHz := r.scene.ReceivedHz(1, middleS), r.scene.CenterHz+s.tunedHz
	level := r.flicker(middleS)
	if e := r.shared; e != nil {
		if !e.fill(timeS) {
			return
		}
		shiftHz := r.shiftHz(timeS)
		e.driftHzPerS = (r.shiftHz(timeS+hopS) - shiftHz) / hopS
		for i := range r.lines {
			t := &r.lines[i]
			e.offsetHz, e.turns = (t.frequencyHz+shiftHz)*crystal-tunedHz, t.turns
			if math.Abs(e.offsetHz) < s.reachHz+r.halfWidthHz() {
				s.place(e, e.offsetHz, level*t.amplitude, true)
			}
			e.advance(hopS)
			t.turns = e.turns
		}
		return
	}
	if level *= r.keying(middleS); level == 0 {
		return
	}
	shiftHz := r.shiftHz(middleS)
	if r.LinewidthHz > 0 {
		// A Lorentzian line's phase walks by 2π·linewidth radians² a second.
		shiftHz += r.rand.NormFloat64() * math.Sqrt(r.LinewidthHz/(2*math.Pi*hopS))
	}
	for i := range r.lines {
		t := &r.lines[i]
		offsetHz := (t.frequencyHz+shiftHz)*crystal - tunedHz
		if r.Kind == DigitalBlock {
			s.block(offsetHz, r.WidthHz, level*t.amplitude, &r.noise)
			continue
		}
		// The phase is kept for the middle of the overlap, where two frames must agree.
		s.tone(offsetHz, complex64(turn(t.turns+offsetHz*hopS/2)*complex(level*t.amplitude, 0)), r.reach)
		t.turns += offsetHz * hopS
		t.turns -= math.Floor(t.turns)
	}
}

// keyer switches an interferer's waveform on and off, and starts a new one with each burst.
type keyer struct {
	trajectory *trajectory
	rand       *rand.Rand
	stepS      float64
	fromS, toS float64
	waveform   waveform
}

//go:norace
func (k *keyer) modulate(dst []complex64, timeS float64) (nonZero bool) {
	clear(dst)
	lastS := timeS + float64(len(dst))*k.stepS
	for i := range dst {
		now := timeS + float64(i)*k.stepS
		if now >= k.toS {
			k.fromS, k.toS = k.trajectory.onInterval(now)
			k.waveform = nil
		}
		if k.fromS > lastS {
			break
		} else if now <= k.fromS {
			continue
		}
		if k.waveform == nil {
			k.waveform = k.trajectory.newWaveform(k.rand, k.stepS)
		}
		v := complex64(k.waveform.next())
		if edgeS := min(now-k.fromS, k.toS-now); edgeS < k.trajectory.RampS {
			v = scaled(v, float32(raisedCosine(edgeS/k.trajectory.RampS)))
		}
		dst[i], nonZero = v, true
	}
	return nonZero
}

// chirp makes a SweptTone, at the full rate and only while it is in the span.
type chirp struct {
	trajectory
	scene            *Scene
	synth            *synth
	amplitude, turns float64
}

//go:norace
func (c *chirp) modulate(dst []complex64, timeS float64) (nonZero bool) {
	clear(dst)
	rateHz, endS := c.scene.RateHz, endOf(c.StartS, c.DurationS)
	lengthS, periodS := c.sweepS()
	firstHz := c.scene.ReceivedHz(c.FrequencyHz, timeS) - c.SweepHzPerS*lengthS/2 - c.scene.CenterHz - c.synth.tunedHz
	enterS, leaveS := (-rateHz/2-firstHz)/c.SweepHzPerS, (rateHz/2-firstHz)/c.SweepHzPerS
	enterS, leaveS = max(min(enterS, leaveS), 0), min(max(enterS, leaveS), lengthS)
	sample := func(atS float64) int { return int(min(max(math.Ceil((atS-timeS)*rateHz), 0), float64(len(dst)))) }
	for n := max(math.Floor((timeS-c.StartS)/periodS), 0); ; n++ {
		beginS := c.StartS + n*periodS
		if sample(beginS) == len(dst) {
			return nonZero
		}
		from, to := sample(beginS+enterS), sample(min(beginS+leaveS, endS))
		if from >= to {
			continue
		}
		first := (firstHz + c.SweepHzPerS*(timeS+float64(from)/rateHz-beginS)) / rateHz
		bend, count := c.SweepHzPerS/rateHz/rateHz, float64(to-from)
		phasor, step, curve := turn(c.turns)*complex(c.amplitude, 0), turn(first), turn(bend)
		for i := from; i < to; i++ {
			dst[i] = complex64(phasor)
			phasor *= step
			step *= curve
		}
		_, c.turns = math.Modf(c.turns + first*count + bend*count*(count-1)/2)
		nonZero = true
	}
}
