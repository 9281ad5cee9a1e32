package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
)

// biquad is a second-order filter section.
type biquad struct{ b0, b1, b2, a1, a2, z1, z2 float64 }

//go:norace
func (f *biquad) filter(x float64) float64 {
	y := f.b0*x + f.z1
	f.z1, f.z2 = f.b1*x-f.a1*y+f.z2, f.b2*x-f.a2*y
	return y
}

// tune sets the bilinear transform of (high·s² + band·s/q + low) / (s² + s/q + 1),
// with s scaled to a corner of so many turns per sample.
func (f *biquad) tune(turns, q, low, band, high float64) {
	k := math.Tan(math.Pi * turns)
	norm := 1 / (1 + k/q + k*k)
	f.b0, f.b1, f.b2 = (high+band*k/q+low*k*k)*norm, 2*(low*k*k-high)*norm, (high-band*k/q+low*k*k)*norm
	f.a1, f.a2 = 2*(k*k-1)*norm, (1-k/q+k*k)*norm
}

// The usual edges of a transmitter's audio.
const voiceLowHz, voiceHighHz = 300, 2800

// voiceBand is a transmitter's audio filter: Butterworth, of order 4 at the low
// edge and of order 6 at the high.
type voiceBand [5]biquad

func newVoiceBand(lowHz, highHz, stepS float64) (v voiceBand) {
	for i, q := range []float64{0.5412, 1.3066} {
		v[i].tune(lowHz*stepS, q, 0, 0, 1)
	}
	for i, q := range []float64{0.5176, 0.7071, 1.9319} {
		v[2+i].tune(highHz*stepS, q, 1, 0, 0)
	}
	return v
}

//go:norace
func (v *voiceBand) filter(x float64) float64 {
	for i := range v {
		x = v[i].filter(x)
	}
	return x
}

// vowelsHz holds typical first three formants.
var vowelsHz = [...][3]float64{
	{290, 2250, 2950}, {400, 1950, 2550}, {540, 1800, 2480}, {670, 1700, 2400},
	{720, 1100, 2450}, {560, 860, 2400}, {320, 900, 2250}, {500, 1400, 2450},
}

// speech is a source-filter voice behind a transmitter's compressor and filter.
type speech struct {
	rand  *rand.Rand
	stepS float64
	// The speaker and the cockpit.
	basePitchHz, tract, cabin float64
	pace, breath, drive       float64
	// tilt is nil for none. makeUp restores the peaks that a low drive loses.
	tilt   *biquad
	makeUp float64

	// The syllable or pause under way.
	leftS, lengthS   float64
	stress, hissS    float64
	fromHz, toHz     [3]float64
	pitchHz, glideHz float64
	syllablesLeft    int

	// Controls, which change once a tick.
	tick             int
	voiced, unvoiced float64
	pitchStep        float64

	glottis  float64
	hiss     uint64
	formants [3]biquad
	band     voiceBand
}

// speechTick is the number of samples between updates of the controls.
const speechTick = 64

func newSpeech(r *rand.Rand, t Talker, tiltDB, stepS float64) *speech {
	pauseS := uniform(r, 0.04, 0.2)
	lowHz, highHz := t.bandHz()
	s := &speech{
		pace: cmp.Or(t.Pace, 1), breath: t.Breath, drive: amplitude(t.DriveDB), makeUp: 0.66 * amplitude(-min(t.DriveDB, 0)/3-min(t.DriveDB+7, 0)*0.38),
		rand: r, stepS: stepS, band: newVoiceBand(lowHz, highHz, stepS), hiss: r.Uint64(),
		basePitchHz: cmp.Or(t.PitchHz, uniform(r, 90, 220)), tract: uniform(r, 0.92, 1.12), cabin: amplitude(uniform(r, -36, -20)),
		leftS: pauseS, lengthS: pauseS, syllablesLeft: 4 + r.IntN(10), fromHz: vowelsHz[7], toHz: vowelsHz[7],
	}
	if tiltDB != 0 {
		s.tilt = new(newTilt(tiltDB, 1000*stepS))
	}
	return s
}

// plan chooses the next syllable, or the pause that ends a phrase.
func (s *speech) plan() {
	r := s.rand
	s.fromHz, s.toHz = s.toHz, vowelsHz[r.IntN(len(vowelsHz))]
	s.pitchHz = s.basePitchHz * uniform(r, 0.88, 1.18)
	s.glideHz = s.pitchHz * uniform(r, -0.15, 0.1)
	s.lengthS, s.stress, s.hissS = uniform(r, 0.12, 0.3), uniform(r, 0.4, 1), max(0, uniform(r, -0.06, 0.07))
	if s.syllablesLeft--; s.syllablesLeft < 0 {
		s.lengthS, s.stress, s.syllablesLeft = uniform(r, 0.15, 0.6), 0, 3+r.IntN(10)
	}
	s.leftS = s.lengthS
}

func (s *speech) steer() {
	if s.leftS -= speechTick * s.stepS * s.pace; s.leftS <= 0 {
		s.plan()
	}
	sinceS := s.lengthS - s.leftS
	s.voiced = s.stress * raisedCosine((sinceS-s.hissS)/0.03) * raisedCosine(s.leftS/0.06)
	s.unvoiced = s.stress * raisedCosine(sinceS/0.01) * raisedCosine((s.hissS-sinceS)/0.01)
	s.pitchStep = (s.pitchHz + s.glideHz*sinceS/s.lengthS) * s.stepS * uniform(s.rand, 0.98, 1.02)
	moved := raisedCosine(sinceS / 0.08)
	for i := range s.formants {
		hz := s.tract * (s.fromHz[i] + (s.toHz[i]-s.fromHz[i])*moved)
		s.formants[i].tune(hz*s.stepS, hz/(90+40*float64(i)), 0, 1, 0)
	}
}

//go:norace
func (s *speech) next() float64 {
	if s.tick%speechTick == 0 {
		s.steer()
	}
	s.tick++
	if s.glottis += s.pitchStep; s.glottis >= 1 {
		s.glottis--
	}
	s.hiss += splitMixGamma
	hiss := float64(int64(mix(s.hiss))) / (1 << 63)
	// The gains make up for the sawtooth's slope and drive the compressor hard.
	source := s.voiced*(2*s.glottis-1) + (0.2*s.unvoiced+0.05*s.cabin)*hiss
	if s.breath > 0 {
		source += s.breath * s.voiced * (0.6*hiss - (2*s.glottis - 1))
	}
	x := 9*s.formants[0].filter(source) - 14*s.formants[1].filter(source) + 12*s.formants[2].filter(source) + s.cabin*hiss
	if s.tilt != nil {
		x = s.tilt.filter(x)
	}
	x *= s.drive
	return s.band.filter(s.makeUp * x / math.Sqrt(1+x*x))
}

// playback repeats recorded audio.
type playback struct {
	samples         []float32
	gain            float64
	position, speed float64
	band            voiceBand
}

func newPlayback(samples []float32, rateHz, stepS float64) *playback {
	peak := 1e-20
	for _, v := range samples {
		peak = max(peak, math.Abs(float64(v)))
	}
	return &playback{samples: samples, gain: 1 / peak, speed: rateHz * stepS, band: newVoiceBand(voiceLowHz, voiceHighHz, stepS)}
}

// next interpolates with a Catmull-Rom spline; the voice band removes its images.
func (p *playback) next() float64 {
	i, n := int(p.position), len(p.samples)
	x := p.position - float64(i)
	a, b := float64(p.samples[(i+n-1)%n]), float64(p.samples[i%n])
	c, d := float64(p.samples[(i+1)%n]), float64(p.samples[(i+2)%n])
	p.position += p.speed
	return p.band.filter(p.gain * (b + x/2*(c-a+x*(2*a-5*b+4*c-d+x*(3*(b-c)+d-a)))))
}
