package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
)

const defaultDepth = 0.85

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, mix(seed))) }

func uniform(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

// logUniform gives every octave between its bounds the same chance.
func logUniform(r *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, r.Float64())
}

// endOf gives the end of something whose duration is 0 if it never ends.
func endOf(startS, durationS float64) float64 { return startS + cmp.Or(durationS, math.Inf(1)) }

// waveform gives consecutive samples of an envelope whose carrier, or else
// whose whole power, is 1.
type waveform interface{ next() complex128 }

// audio gives consecutive samples between about -1 and 1.
type audio interface{ next() float64 }

type am struct {
	audio audio
	depth float64
}

//go:norace
func (a *am) next() complex128 { return complex(1+a.depth*a.audio.next(), 0) }

type bare struct{}

func (bare) next() complex128 { return 1 }

// transmitter keys a waveform and passes it over a path.
type transmitter struct {
	waveform            waveform
	amplitude           float64
	startS, endS, rampS float64
	stepS               float64
	fading              Fading
	dipLoss             float64
	direct              complex128
	rays                []ray
	flight              *flight
	// sinceS is the time from key-up to the sample being made.
	sinceS float64
}

// ray is one scattered path.
type ray struct{ phasor, step complex128 }

// newTransmitter draws what is said from message, and the fading from path.
func newTransmitter(s Signal, level, stepS float64, message, path *rand.Rand) *transmitter {
	t := &transmitter{
		amplitude: level, startS: s.StartS, endS: endOf(s.StartS, s.DurationS), stepS: stepS,
		fading: s.Fading, dipLoss: 1 - amplitude(-s.Fading.DipDB), direct: 1,
	}
	depth, rampS := cmp.Or(s.Depth, defaultDepth), 5e-3
	switch s.Kind {
	case Voice:
		t.waveform = &am{newVoice(s, &t.sinceS, stepS, message), depth}
	case ACARS:
		t.waveform, rampS = &am{newACARS(s, stepS, message), depth}, 2e-3
	case VDL2:
		t.waveform, rampS = newD8PSK(message, stepS), 0.5e-3
	case ELT:
		t.waveform = &am{newSweep(message, s.Beacon, stepS), depth}
	case Carrier:
		t.waveform = bare{}
	}
	t.rampS = cmp.Or(s.RampS, rampS)
	if s.StartS == 0 {
		t.startS = -t.rampS
	}
	if f := s.Fading; f.DopplerHz > 0 {
		// Clarke's model. The angles of arrival are spread over a half circle,
		// so that no two rays share a Doppler shift.
		t.direct = complex(math.Sqrt(f.RicianK/(f.RicianK+1)), 0)
		t.rays = make([]ray, 16)
		n := float64(len(t.rays))
		for i := range t.rays {
			shiftHz := f.DopplerHz * math.Cos(math.Pi*(float64(i)+uniform(path, 0.2, 0.8))/n)
			t.rays[i] = ray{turn(path.Float64()) * complex(1/math.Sqrt(n*(f.RicianK+1)), 0), turn(shiftHz * stepS)}
		}
	}
	t.flight = newFlight(s, stepS, path)
	return t
}

//go:norace
func (t *transmitter) modulate(dst []complex64, timeS float64) bool {
	for i := range dst {
		now := timeS + float64(i)*t.stepS
		if now <= t.startS || now >= t.endS {
			dst[i] = 0
			continue
		}
		level := t.amplitude
		if edgeS := min(now-t.startS, t.endS-now); edgeS < t.rampS {
			level *= raisedCosine(edgeS / t.rampS)
		}
		if t.sinceS = now - max(t.startS, 0); t.dipLoss > 0 {
			level *= t.dip(t.sinceS)
		}
		path := t.direct
		for j := range t.rays {
			r := &t.rays[j]
			path += r.phasor
			r.phasor *= r.step
		}
		envelope := t.waveform.next()
		if t.flight != nil {
			envelope = t.flight.carry(envelope)
		}
		dst[i] = complex64(envelope * path * complex(level, 0))
	}
	return true
}

// dip returns the amplitude left by the periodic dips. Their slopes take a
// tenth of their length.
func (t *transmitter) dip(sinceS float64) float64 {
	f := &t.fading
	periods := sinceS / f.DipPeriodS
	fromMiddleS := math.Abs(periods-math.Floor(periods)-0.5) * f.DipPeriodS
	return 1 - t.dipLoss*raisedCosine((f.DipS/2-fromMiddleS)/(f.DipS/10)+0.5)
}
