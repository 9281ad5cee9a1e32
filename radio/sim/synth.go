package sim

import (
	"math"
	"math/cmplx"
	"slices"

	"sensed/dsp/fft"
)

const (
	// narrowSize is the number of samples in a frame of a narrowband emitter.
	narrowSize = 256
	// minNarrowRateHz leaves room for any airband signal and its key clicks.
	minNarrowRateHz = 37.5e3
	// overlapShare of each frame is shared with the next.
	overlapShare = 8
)

// modulator writes consecutive samples of a complex envelope, the first at
// timeS, and reports whether any may be other than 0.
type modulator interface {
	modulate(dst []complex64, timeS float64) bool
}

// subrate is the FFT and window of a frame at a reduced sample rate, shared by the emitters of that bandwidth.
type subrate struct {
	plan   *fft.Plan
	window []float32
	stepS  float64
}

// windowEdge returns the rising edge of the window, whose square and that of its
// mirror sum to 1. Sample i lies shift samples after i/n of the way up.
func windowEdge(n int, shift float64) []float32 {
	edge := make([]float32, n)
	for i := range edge {
		x := (float64(i) + shift) / float64(n)
		edge[i] = float32(math.Sin(math.Pi / 2 * x * x * x * (10 - 15*x + 6*x*x)))
	}
	return edge
}

// emitter is one modulated carrier.
type emitter struct {
	modulator modulator
	subrate   *subrate
	// offsetHz is the distance from the scene's centre at the start of the next frame.
	offsetHz, driftHzPerS float64
	// turns is the carrier's phase at the start of the next frame.
	turns float64
	endS  float64
	// everywhere makes offsetHz count from the current tuning, so that the emitter follows every retune.
	everywhere bool

	envelope []complex64
	primed   bool
	// nonZero says that the newest part of envelope may be other than 0.
	nonZero bool
}

// synth sums noise and emitters into frames. Its bins run backwards in
// frequency, so that the forward FFT serves as the inverse.
type synth struct {
	rateHz float64
	// tunedHz is the distance of the tuning from the scene's centre.
	tunedHz     float64
	size, hop   int
	plan        *fft.Plan
	risingEdge  []float32
	tail        []complex64
	subrates    map[int]*subrate
	emitters    []*emitter
	interferers []*interfererEmitter
	primaries   []*primary
	scratch     []complex64

	noise noise
	// passband and noiseScale are amplitudes per bin.
	passband, noiseScale []float32
	// response is the passband by rising frequency, from a whole span below the
	// tuning to a whole span above.
	response []float32
	// reachHz is the distance from the tuning beyond which nothing is heard.
	reachHz float64
}

func newSynth(rateHz float64, seed uint64) *synth {
	size := narrowSize
	for rateHz*narrowSize/float64(2*size) >= minNarrowRateHz {
		size *= 2
	}
	shared := size / overlapShare
	return &synth{
		rateHz: rateHz, size: size, hop: size - shared,
		plan: fft.New(size), risingEdge: windowEdge(shared, 0.5), tail: make([]complex64, shared),
		subrates: map[int]*subrate{}, noise: noise(seed),
		passband: make([]float32, size), noiseScale: make([]float32, size),
		response: make([]float32, 2*size+1), reachHz: rateHz / 2,
	}
}

// binHz returns the distance of a bin from the centre.
func (s *synth) binHz(bin int) float64 {
	return float64(min(bin, s.size-bin)) * s.rateHz / float64(s.size)
}

// subrate returns the lowest subrate of at least rateHz, or else the full rate.
func (s *synth) subrate(rateHz float64) *subrate {
	size := narrowSize
	for size < s.size && s.rateHz*float64(size)/float64(s.size) < rateHz {
		size *= 2
	}
	if s.subrates[size] == nil {
		ratio := float64(s.size / size)
		l := &subrate{plan: fft.New(size), window: make([]float32, size), stepS: ratio / s.rateHz}
		for i := range l.window {
			l.window[i] = 1
		}
		// This window is the full-rate one, decimated, so that the two overlap exactly.
		for i, w := range windowEdge(size/overlapShare, 0.5/ratio) {
			l.window[i] = w
			l.window[size-size/overlapShare+i] = float32(math.Sqrt(1 - float64(w)*float64(w)))
		}
		s.subrates[size] = l
	}
	return s.subrates[size]
}

func (s *synth) add(e *emitter) {
	s.emitters = append(s.emitters, e)
}

// frame returns the hop samples from timeS on. They last until the next call.
func (s *synth) frame(timeS float64, noiseGain float32) []complex64 {
	s.noise.fill(s.plan.In, s.noiseScale)
	if noiseGain != 1 {
		for i, v := range s.plan.In {
			s.plan.In[i] = scaled(v, noiseGain)
		}
	}
	s.interferers = slices.DeleteFunc(s.interferers, func(r *interfererEmitter) bool { return timeS >= endOf(r.StartS, r.DurationS) })
	for _, r := range s.interferers {
		r.emit(s, timeS)
	}
	s.primaries = slices.DeleteFunc(s.primaries, func(p *primary) bool { return !p.emit(s, timeS) })
	onAir := s.emitters[:0]
	for _, e := range s.emitters {
		if timeS < e.endS {
			s.emit(e, timeS)
			onAir = append(onAir, e)
		}
	}
	clear(s.emitters[len(onAir):])
	s.emitters = onAir
	s.plan.Forward()
	out := s.plan.Out
	overlap(out, s.tail, out[s.hop:], s.risingEdge)
	return out[:s.hop]
}

// emit adds one frame of e to the bins.
func (s *synth) emit(e *emitter, timeS float64) {
	defer e.advance(float64(s.hop) / s.rateHz)
	offsetHz := e.offsetHz
	if !e.everywhere {
		offsetHz -= s.tunedHz
	}
	if math.Abs(offsetHz) > s.reachHz {
		e.primed = false
		return
	}
	if e.fill(timeS) {
		s.place(e, offsetHz, 1, s.reachHz > s.rateHz/2)
	}
	if !e.everywhere {
		_, e.turns = math.Modf(e.turns - s.tunedHz*float64(s.hop)/s.rateHz)
	}
}

// fill moves the envelope on to the frame at timeS, and reports whether any of it may be other than 0.
func (e *emitter) fill(timeS float64) bool {
	if e.envelope == nil {
		e.envelope = make([]complex64, len(e.subrate.window))
	}
	size, kept := len(e.envelope), 0
	if e.primed {
		kept = copy(e.envelope, e.envelope[size-size/overlapShare:])
	}
	wasNonZero := e.nonZero
	e.primed, e.nonZero = true, e.modulator.modulate(e.envelope[kept:], timeS+float64(kept)*e.subrate.stepS)
	return wasNonZero || e.nonZero
}

// skip lets a frame pass without making it.
func (s *synth) skip() {
	for _, r := range s.interferers {
		if r.shared != nil {
			r.shared.primed = false
		}
	}
	for _, e := range s.emitters {
		e.primed = false
		e.advance(float64(s.hop) / s.rateHz)
	}
}

func (e *emitter) advance(hopS float64) {
	_, e.turns = math.Modf(e.turns + (e.offsetHz+e.driftHzPerS*hopS/2)*hopS)
	e.offsetHz += e.driftHzPerS * hopS
}

// place adds the envelope to the bins at offsetHz. It shifts by the fraction of a bin with a phase ramp before the FFT, and
// by whole bins after it. What crosses the span's edge wraps round: as an attenuated alias if filtered is set, and
// otherwise with the passband's gain where it lands.
//
//go:norace
func (s *synth) place(e *emitter, offsetHz, level float64, filtered bool) {
	size, stepS, binHz := len(e.envelope), e.subrate.stepS, s.rateHz/float64(s.size)
	centre := math.Round(offsetHz / binHz)
	phasor := turn(e.turns) * complex(level/float64(size), 0)
	step := turn((offsetHz - centre*binHz + e.driftHzPerS*stepS/2) * stepS)
	chirp := turn(e.driftHzPerS * stepS * stepS)
	in, window := e.subrate.plan.In, e.subrate.window
	for i, v := range e.envelope {
		in[i] = complex64(complex128(scaled(v, window[i])) * phasor)
		phasor *= step
		step *= chirp
	}
	e.subrate.plan.Forward()
	bins, passband, out := s.plan.In, s.passband, e.subrate.plan.Out
	if filtered {
		for k := max(-size/2, -s.size-int(centre)); k < min(size/2, s.size-int(centre)); k++ {
			at := int(centre) + k
			bins[-at&(len(bins)-1)] += scaled(out[k&(size-1)], s.response[at+s.size])
		}
		return
	}
	for k := -size / 2; k < size/2; k++ {
		bin := -(int(centre) + k) & (len(bins) - 1)
		bins[bin] += scaled(out[k&(size-1)], passband[bin])
	}
}

// turn returns the unit phasor at so many turns.
func turn(turns float64) complex128 { return cmplx.Rect(1, 2*math.Pi*turns) }

// amplitude converts decibels to a ratio of amplitudes.
func amplitude(db float64) float64 { return math.Pow(10, db/20) }

// decibels converts a ratio of powers.
func decibels(ratio float64) float64 { return 10 * math.Log10(ratio) }

// raisedCosine rises smoothly from 0 at x = 0 to 1 at x = 1.
func raisedCosine(x float64) float64 {
	switch {
	case x <= 0:
		return 0
	case x >= 1:
		return 1
	}
	return 0.5 - 0.5*math.Cos(math.Pi*x)
}

// overlap fades head in over the tail of the last frame, and keeps next,
// faded out, as the new tail.
func overlap(head, tail, next []complex64, rise []float32) {
	head, tail, next = head[:len(rise)], tail[:len(rise)], next[:len(rise)]
	for i, in := range rise {
		out := rise[len(rise)-1-i]
		head[i] = scaled(head[i], in) + tail[i]
		tail[i] = scaled(next[i], out)
	}
}

func scaled(v complex64, by float32) complex64 { return complex(real(v)*by, imag(v)*by) }
