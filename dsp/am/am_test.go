package am

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"sensed/dsp"
)

const iqRateHz = 9375

// signal returns lengthS of f, with noise that gives a carrier of amplitude 1 a strength of cn0DBHz.
func signal(lengthS, cn0DBHz float64, f func(atS float64) complex128) []complex64 {
	random, sigma := rand.New(rand.NewPCG(1, 2)), math.Sqrt(iqRateHz/dsp.FromDB(cn0DBHz)/2)
	x := make([]complex64, int(lengthS*iqRateHz))
	for i := range x {
		x[i] = complex64(f(float64(i)/iqRateHz) + complex(sigma*random.NormFloat64(), sigma*random.NormFloat64()))
	}
	return x
}

func line(amplitude, hz, atS float64) complex128 { return cmplx.Rect(amplitude, 2*math.Pi*hz*atS+1) }

// toneOnAM is half modulated, so its sound has an amplitude of toneLevel.
func toneOnAM(toneHz, carrierHz float64) func(float64) complex128 {
	return func(atS float64) complex128 { return line(1+0.5*math.Cos(2*math.Pi*toneHz*atS), carrierHz, atS) }
}

const toneLevel = 0.5 * fullDepth

func demodulate(x []complex64) []float32 {
	d := New(iqRateHz)
	return d.Flush(d.Process(nil, x))
}

// split returns the amplitude of a tone in a part of the sound, and the rms of the rest.
func split(sound []float32, toneHz, fromS, toS float64) (amplitude, rest float64) {
	part := sound[int(fromS*RateHz):int(toS*RateHz)]
	var sum complex128
	var power float64
	for i, v := range part {
		sum, power = sum+cmplx.Rect(float64(v), 2*math.Pi*toneHz*float64(i)/RateHz), power+float64(v*v)
	}
	amplitude = 2 * cmplx.Abs(sum) / float64(len(part))
	return amplitude, math.Sqrt(max(0, power/float64(len(part))-amplitude*amplitude/2))
}

func decibels(amplitude, reference float64) float64 { return 2 * dsp.DB(amplitude/reference) }

func TestVoiceFilterPassesSpeechAlone(t *testing.T) {
	for _, c := range []struct{ hz, lowDB, highDB float64 }{
		{100, -99, -14}, {300, -3.5, 0}, {340, -3, 0}, {600, -1.5, 0}, {1000, -1, 0}, {2500, -1.5, 0}, {3900, -99, -15},
	} {
		amplitude, rest := split(demodulate(signal(1.3, 120, toneOnAM(c.hz, 170))), c.hz, 0.1, 1.1)
		if db := decibels(amplitude, toneLevel); db < c.lowDB || db > c.highDB || c.highDB >= 0 && decibels(rest, amplitude) > -35 {
			t.Errorf("%g Hz comes out at %.1f dB, with a distortion of %.1f dB", c.hz, db, decibels(rest, amplitude))
		}
	}
}

// Synchronous detection takes in one of the noise's two components, from both sidebands, and suffers no threshold.
func TestNoiseIsAsTheoryHasIt(t *testing.T) {
	for _, cn0DBHz := range []float64{38, 45, 55, 70} {
		amplitude, rest := split(demodulate(signal(4, cn0DBHz, toneOnAM(1000, -230))), 1000, 0.5, 3.5)
		want := cn0DBHz + dsp.DB(0.5*0.5/2/(highHz-lowHz))
		if got := decibels(amplitude/math.Sqrt2, rest); math.Abs(got-want) > 1 {
			t.Errorf("at %g dB-Hz the tone is %.1f dB over the noise, want %.1f", cn0DBHz, got, want)
		}
	}
}

func TestLevelIsTheSameThroughFadesAndDrift(t *testing.T) {
	x := signal(3, 90, func(atS float64) complex128 {
		fade := dsp.FromDB(-7.5 * (1 + math.Sin(2*math.Pi*2*atS)))
		return toneOnAM(800, 0)(atS) * line(fade, -300+100*atS, atS)
	})
	for _, scale := range []float32{1e-4, 1} {
		scaled := slices.Clone(x)
		for i := range scaled {
			scaled[i] = dsp.Scaled(scaled[i], scale)
		}
		sound := demodulate(scaled)
		for fromS := 0.02; fromS < 2.9; fromS += 0.05 {
			if amplitude, _ := split(sound, 800, fromS, fromS+0.05); math.Abs(decibels(amplitude, toneLevel)) > 1.5 {
				t.Errorf("at %.2f s, in a fade of 30 dB, the level is %.1f dB", fromS, decibels(amplitude, toneLevel))
			}
		}
	}
}

func TestKeyingMakesNoClickAndNoBurstOfNoise(t *testing.T) {
	for _, cn0DBHz := range []float64{45, 60, 85} {
		sound := demodulate(signal(2, cn0DBHz, func(atS float64) complex128 {
			if atS < 0.52 || atS > 1.5 {
				return 0
			}
			return toneOnAM(1000, 60)(atS)
		}))
		settled, noise := split(sound, 1000, 0.8, 1.3)
		first, _ := split(sound, 1000, 0.535, 0.555)
		_, before := split(sound, 1000, 0, 0.5)
		_, after := split(sound, 1000, 1.51, 1.95)
		if peak := float64(max(slices.Max(sound), -slices.Min(sound))); first < 0.8*settled || max(before, after) > 0.04 || peak > 1.3*settled+5*noise {
			t.Errorf("at %g dB-Hz a tone of %.2f begins at %.2f and peaks at %.2f, with noise of %.3f before and %.3f after", cn0DBHz, settled, first, peak, before, after)
		}
	}
}

func TestWhistlesAreNotchedAndTransmittedTonesAreNot(t *testing.T) {
	for _, c := range []struct {
		amplitude   float64
		hz          []float64
		driftHzPerS float64
	}{{0.1, []float64{1400}, 0}, {1, []float64{-700}, 6}, {3, []float64{2240}, -6}, {0.5, []float64{-1000, 430, 2900}, 6}} {
		clean := func(atS float64) complex128 { return toneOnAM(1000, 40)(atS) }
		_, noise := split(demodulate(signal(3, 65, clean)), 1000, 0.1, 2.9)
		amplitude, rest := split(demodulate(signal(3, 65, func(atS float64) complex128 {
			z := clean(atS)
			for _, hz := range c.hz {
				z += line(c.amplitude, 40+hz+c.driftHzPerS*atS/2, atS)
			}
			return z
		})), 1000, 0.1, 2.9)
		// A notch on a tone's own sideband takes half of it.
		if amplitude < 0.4*toneLevel || len(c.hz) == 1 && amplitude < 0.85*toneLevel || rest > 1.3*noise {
			t.Errorf("%+v leaves a tone of %.2f, and %.4f of other sound where the noise is %.4f", c, amplitude, rest, noise)
		}
	}
}

func TestEnvelopeHearsWhatHasNoSteadyCarrier(t *testing.T) {
	d := New(iqRateHz)
	d.Envelope = true
	x := signal(1, 70, func(atS float64) complex128 {
		return toneOnAM(600, 0)(atS) * cmplx.Rect(1, 8*math.Sin(2*math.Pi*170*atS))
	})
	if amplitude, rest := split(d.Flush(d.Process(nil, x)), 600, 0.1, 0.9); amplitude < 0.85*toneLevel || rest > 0.03 {
		t.Errorf("got a tone of %.2f, and %.3f of other sound", amplitude, rest)
	}
}

func TestSoundIgnoresCutsAndDoesNotAllocate(t *testing.T) {
	x := signal(1, 55, func(atS float64) complex128 { return toneOnAM(900, 100)(atS) + line(0.3, 1500, atS) })
	random, d := rand.New(rand.NewPCG(3, 4)), New(iqRateHz)
	want := d.Flush(d.Process(nil, x))
	got := make([]float32, 0, len(want))
	for _, longest := range []int{1, 40, 3000} {
		allocations := testing.AllocsPerRun(3, func() {
			got = got[:0]
			for done := 0; done < len(x); {
				n := min(1+random.IntN(longest), len(x)-done)
				got, done = d.Process(got, x[done:][:n]), done+n
				if float64(done)/iqRateHz-float64(len(got))/RateHz > HeldS {
					t.Fatalf("only %d samples have come of %d", len(got), done)
				}
			}
			got = d.Flush(got)
		})
		if allocations > 0 || len(want) < RateHz-blockSamples || !slices.Equal(got, want) {
			t.Errorf("parts of up to %d change the %d samples, or allocate %v times", longest, len(want), allocations)
		}
	}
}

func TestZerosAndScrapsAreSilence(t *testing.T) {
	for _, n := range []int{0, 1, blockSamples, frameSamples, 5000} {
		if sound := demodulate(make([]complex64, n)); len(sound) > n || slices.ContainsFunc(sound, func(v float32) bool { return !(v*v < 1e-10) }) {
			t.Errorf("%d zeros give %v", n, sound)
		}
	}
}

func BenchmarkDemodulator(b *testing.B) {
	d, x := New(iqRateHz), signal(1, 55, toneOnAM(900, 100))
	var sound []float32
	for b.Loop() {
		sound = d.Process(sound[:0], x)
	}
}
