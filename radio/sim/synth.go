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

// lane is a frame at one sample rate, shared by the emitters of that width.
type lane struct {
	plan   *fft.Plan
	window []float32
	stepS  float64
}

// rise returns the rising edge of the window, whose square and that of its
// mirror sum to 1. Sample i lies shift samples after i/n of the way up.
func rise(n int, shift float64) []float32 {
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
	lane      *lane
	// offsetHz is the distance from the scene's centre at the start of the next frame.
	offsetHz, driftHzPerS float64
	// turns is the carrier's phase at the start of the next frame.
	turns float64
	endS  float64
	// everywhere marks an emitter that is at offsetHz from every tuning.
	everywhere bool

	envelope []complex64
	primed   bool
	// sounding says that the newest part of envelope may be other than 0.
	sounding bool
}

// synth sums noise and emitters into frames. Its bins run backwards in
// frequency, so that the forward FFT serves as the inverse.
type synth struct {
	rateHz float64
	// tunedHz is the distance of the tuning from the scene's centre.
	tunedHz   float64
	size, hop int
	plan      *fft.Plan
	rise      []float32
	tail      []complex64
	lanes     map[int]*lane
	emitters  []*emitter
	radiators []*radiator
	scratch   []complex64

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
		plan: fft.New(size), rise: rise(shared, 0.5), tail: make([]complex64, shared),
		lanes: map[int]*lane{}, noise: noise(seed),
		passband: make([]float32, size), noiseScale: make([]float32, size),
		response: make([]float32, 2*size+1), reachHz: rateHz / 2,
	}
}

// binHz returns the distance of a bin from the centre.
func (s *synth) binHz(bin int) float64 {
	return float64(min(bin, s.size-bin)) * s.rateHz / float64(s.size)
}

// lane returns the slowest lane of at least rateHz, or the one at the full rate.
func (s *synth) lane(rateHz float64) *lane {
	size := narrowSize
	for size < s.size && s.rateHz*float64(size)/float64(s.size) < rateHz {
		size *= 2
	}
	if s.lanes[size] == nil {
		ratio := float64(s.size / size)
		l := &lane{plan: fft.New(size), window: make([]float32, size), stepS: ratio / s.rateHz}
		for i := range l.window {
			l.window[i] = 1
		}
		// The lane samples the very window of the full rate.
		for i, w := range rise(size/overlapShare, 0.5/ratio) {
			l.window[i] = w
			l.window[size-size/overlapShare+i] = float32(math.Sqrt(1 - float64(w)*float64(w)))
		}
		s.lanes[size] = l
	}
	return s.lanes[size]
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
	s.radiators = slices.DeleteFunc(s.radiators, func(r *radiator) bool { return timeS >= endOf(r.StartS, r.DurationS) })
	for _, r := range s.radiators {
		r.emit(s, timeS)
	}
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
	overlap(out, s.tail, out[s.hop:], s.rise)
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
		e.envelope = make([]complex64, len(e.lane.window))
	}
	size, kept := len(e.envelope), 0
	if e.primed {
		kept = copy(e.envelope, e.envelope[size-size/overlapShare:])
	}
	sounded := e.sounding
	e.primed, e.sounding = true, e.modulator.modulate(e.envelope[kept:], timeS+float64(kept)*e.lane.stepS)
	return sounded || e.sounding
}

// skip lets a frame pass without making it.
func (s *synth) skip() {
	for _, r := range s.radiators {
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

// place moves the envelope by a fraction of a bin in time, and by whole bins in frequency.
// What crosses the span's edge comes in at the other: through the response if
// filtered is set, and otherwise through the passband there.
//
//go:norace
func (s *synth) place(e *emitter, offsetHz, level float64, filtered bool) {
	size, stepS, binHz := len(e.envelope), e.lane.stepS, s.rateHz/float64(s.size)
	centre := math.Round(offsetHz / binHz)
	phasor := turn(e.turns) * complex(level/float64(size), 0)
	step := turn((offsetHz - centre*binHz + e.driftHzPerS*stepS/2) * stepS)
	chirp := turn(e.driftHzPerS * stepS * stepS)
	in, window := e.lane.plan.In, e.lane.window
	for i, v := range e.envelope {
		in[i] = complex64(complex128(scaled(v, window[i])) * phasor)
		phasor *= step
		step *= chirp
	}
	e.lane.plan.Forward()
	bins, passband, out := s.plan.In, s.passband, e.lane.plan.Out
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

// ease rises smoothly from 0 at x = 0 to 1 at x = 1.
func ease(x float64) float64 {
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
