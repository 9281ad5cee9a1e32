package sim

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"
)

func TestCN0IsExactAcrossThePassband(t *testing.T) {
	receiver := Receiver{DroopDB: 6, RollOffDB: 10}
	quiet := testScene(4)
	quiet.Receiver = receiver
	noise := render(t, quiet)
	floor := welch(noise, 1024)
	for _, kind := range kinds {
		for _, offsetHz := range []float64{-50e3, 8333} {
			scene := testScene(1, Signal{Kind: kind, FrequencyHz: testCenterHz + offsetHz, OffsetHz: 123, CN0DBHz: 60})
			scene.Receiver = receiver
			if kind == Digital {
				scene.Signals[0].WidthHz = 14e3
			}
			// The same seed gives the same noise, which leaves the signal.
			x := render(t, scene)
			for i := range x {
				x[i] -= noise[i]
			}
			levelDB := lineDB(x, offsetHz+123)
			if kind == VDL2 || kind == Digital {
				levelDB = db(power(x))
			}
			// The floor is measured on 16,000 independent values: 0.035 dB rms.
			near(t, fmt.Sprint(kind, " at ", offsetHz), levelDB-floor.densityDB(offsetHz-7e3, offsetHz+7e3), 60, 0.15)
		}
	}
}

func TestCarrierIsPureAtEveryRate(t *testing.T) {
	for _, rateHz := range []float64{48e3, 250e3, 2.4e6, 25e6} {
		offsetHz := math.Round(0.3123 * rateHz)
		scene := testScene(min(0.5, 5e5/rateHz), Signal{Kind: Carrier, FrequencyHz: testCenterHz + offsetHz, CN0DBHz: 150})
		scene.RateHz, scene.NoiseDBFS = rateHz, -100
		x := render(t, scene)
		scene.Signals = nil
		noise := render(t, scene)
		for i := range x {
			x[i] -= noise[i]
		}
		carrier := line(x, offsetHz/rateHz)
		near(t, "level", db(norm(carrier)), 50-db(rateHz), 0.001)
		for i := range x {
			x[i] -= complex64(carrier * cmplx.Rect(1, 2*math.Pi*offsetHz/rateHz*float64(i)))
		}
		below(t, fmt.Sprint("all spurious power at ", rateHz, ", dBc"), db(power(x)/norm(carrier)), -90)
	}
}

func TestKeyingFollowsItsRamps(t *testing.T) {
	x := alone(t, 0.3, 20e3, Signal{Kind: Carrier, StartS: 0.1, DurationS: 0.1, RampS: 0.01})
	for timeS, want := range map[float64]float64{0.099: 0, 0.105: 0.5, 0.11: 1, 0.19: 1, 0.195: 0.5, 0.201: 0} {
		near(t, fmt.Sprint("amplitude at ", timeS), math.Sqrt(power(during(x, timeS, 0.3)[:1])/loudPower), want, 0.002)
	}
}

func TestDriftAndCrystalErrorMoveTheCarrier(t *testing.T) {
	scene := testScene(2, Signal{Kind: Carrier, FrequencyHz: 127.02e6, OffsetHz: 300, DriftHzPerS: 50, StartS: 0.5, CN0DBHz: loudDBHz})
	scene.NoiseDBFS, scene.Receiver = silentDBFS, Receiver{PPM: 50, PPMPerS: -2}
	x := render(t, scene)
	for _, timeS := range []float64{0.6, 1.9} {
		part, turned := during(x, timeS-0.01, timeS+0.01), 0.0
		for i, v := range part[1:] {
			turned += cmplx.Phase(complex128(v) / complex128(part[i]))
		}
		wantHz := (127.02e6+300+50*(timeS-0.5))*(1-(50-2*timeS)*1e-6) - testCenterHz
		near(t, "frequency", turned/float64(len(part)-1)/(2*math.Pi)*testRateHz, wantHz, 0.05)
	}
}

func TestSpeechIsLikeSpeech(t *testing.T) {
	x := alone(t, 8, 0, Signal{})
	s, sound := welch(x, 4096), envelope(x)
	sidebands := s.power(150, 80e3)
	near(t, "share from 250 to 3,200 Hz", s.power(250, 3200)/sidebands, 1, 0.02)
	near(t, "share above 1 kHz", s.power(1e3, 3200)/sidebands, 0.4, 0.35)
	below(t, "power in the next 8.33 kHz channel, dBc", db(s.power(4167, 12.5e3)/loudPower), -45)
	below(t, "power in the next 25 kHz channel, dBc", db(s.power(12.5e3, 37.5e3)/loudPower), -90)
	near(t, "rms depth", math.Sqrt(power(sound)), 0.3, 0.12)

	var levels []float64
	loudest := sound[:6400]
	for part := range slices.Chunk(sound, 6400) {
		if levels = append(levels, db(power(part))); power(part) > power(loudest) {
			loudest = part
		}
	}
	slices.Sort(levels)
	below(t, "pauses against syllables, dB", levels[len(levels)/20]-levels[len(levels)*3/4], -15)

	periodic := 0.0
	for lag := int(testRateHz) / 280; lag < int(testRateHz)/70; lag += 4 {
		sum := 0.0
		for i, v := range loudest[:3200] {
			sum += float64(real(v) * real(loudest[i+lag]))
		}
		periodic = max(periodic, sum/3200/math.Sqrt(power(loudest[:3200])*power(loudest[lag:][:3200])))
	}
	near(t, "correlation one pitch period apart", periodic, 1, 0.4)
}

func TestRecordedAudioModulatesToItsDepth(t *testing.T) {
	tone := make([]float32, 800)
	for i := range tone {
		tone[i] = float32(0.1 * math.Sin(2*math.Pi*float64(i)/8))
	}
	x := alone(t, 0.5, 0, Signal{Audio: tone, AudioRateHz: 8e3, Depth: 0.5})
	near(t, "sideband, dBc", lineDB(x, 1e3)-lineDB(x, 0), 20*math.Log10(0.25), 0.1)
	below(t, "image of the audio rate, dBc", lineDB(x, 7e3)-lineDB(x, 0), -85)
}

func TestOffsetCarriersShareTheirAudio(t *testing.T) {
	x := alone(t, 1, 0, Signal{CarriersHz: []float64{-7500, 7500}})
	low, high := line(x, -7500/testRateHz), line(x, 7500/testRateHz)
	near(t, "lower carrier", db(norm(low)/loudPower), 0, 0.01)
	near(t, "upper carrier", db(norm(high)/loudPower), 0, 0.01)
	for _, hz := range []float64{500, 700, 1100} {
		a, b := line(x, (hz-7500)/testRateHz)/low, line(x, (hz+7500)/testRateHz)/high
		below(t, "difference of sidebands", cmplx.Abs(a-b)/cmplx.Abs(a), 0.2)
	}
}

func TestACARSDecodes(t *testing.T) {
	sound := envelope(alone(t, 0.2, 0, Signal{Kind: ACARS, StartS: 0.01}))
	near(t, "pre-key", lineDB(during(sound, 0.02, 0.06), 2400), 20*math.Log10(defaultDepth/2), 0.05)
	// In mid-bit, half a cycle is at its peak and a whole cycle crosses zero.
	var text [5]byte
	bit := byte(1)
	for n := range 8 * len(text) {
		if v := real(during(sound, 0.01+(128+float64(n)+0.5)/2400, 0.2)[0]); v*v > 0.4 {
			bit ^= 1
		}
		text[n/8] |= bit << (n % 8)
	}
	if want := [5]byte{0xab, 0x2a, 0x16, 0x16, 0x01}; text != want {
		t.Errorf("header is % x, want % x", text, want)
	}
}

func TestVDL2IsD8PSKWithoutACarrier(t *testing.T) {
	x := alone(t, 1, 0, Signal{Kind: VDL2})
	s := welch(x, 1024)
	near(t, "power", db(power(x)/loudPower), 0, 0.05)
	below(t, "carrier, dBc", lineDB(x, 0)-db(loudPower), -28)
	near(t, "density at half the symbol rate", s.densityDB(4950, 5550)-s.densityDB(-2e3, 2e3), -6, 1)
	below(t, "power beyond the roll-off, dBc", db(s.power(9e3, 80e3)/loudPower), -60)
	// 320 samples are 21 symbols. At the right instants, eighth powers agree.
	best := 0.0
	for first := range 320 {
		var sum complex128
		for i := range 400 {
			v := complex128(x[first+320*i]) / complex(math.Sqrt(loudPower/0.85), 0)
			sum += cmplx.Pow(v, 8) / complex(400*norm(v)*norm(v)*norm(v)*norm(v), 0)
		}
		best = max(best, cmplx.Abs(sum))
	}
	near(t, "agreement of eighth powers", best, 1, 0.01)
}

func TestBeaconSweepsDown(t *testing.T) {
	sound := envelope(alone(t, 2, 0, Signal{Kind: ELT}))
	var tonesHz []float64
	last := 0
	for i := 1; i < len(sound); i++ {
		if real(sound[i-1]) < 0 && real(sound[i]) >= 0 {
			tonesHz, last = append(tonesHz, testRateHz/float64(i-last)), i
		}
	}
	tonesHz = tonesHz[1:]
	sweeps := 0.0
	for i := 2; i < len(tonesHz); i++ {
		if tonesHz[i] > 900 && tonesHz[i-1] < 900 && tonesHz[i] > tonesHz[i-2]+200 {
			sweeps++
		}
	}
	near(t, "sweeps in 2 s", sweeps, 6, 2)
	near(t, "highest tone", slices.Max(tonesHz), 1450, 170)
	near(t, "lowest tone", slices.Min(tonesHz), 450, 160)
}

func TestFading(t *testing.T) {
	// The share of time 10 dB down is 1 - exp(-0.1) for Rayleigh, and 0.07% for K = 10.
	for k, want := range map[float64]float64{0: 0.095, 10: 0.001} {
		x := alone(t, 3, 0, Signal{Kind: Carrier, Fading: Fading{DopplerHz: 200, RicianK: k}})
		deep := 0.0
		for _, v := range x {
			if norm(complex128(v)) < loudPower/10 {
				deep += 1 / float64(len(x))
			}
		}
		near(t, "mean power", db(power(x)/loudPower), 0, 0.3)
		near(t, "share of deep fades", deep, want, 0.02)
		below(t, "power beyond the Doppler shift, dBc", db(welch(x, 8192).power(320, 80e3)/loudPower), -60)
	}
	x := alone(t, 2, 0, Signal{Kind: Carrier, Fading: Fading{DipDB: 15, DipS: 0.2, DipPeriodS: 1}})
	near(t, "in a dip", db(power(during(x, 1.41, 1.59))/loudPower), -15, 0.01)
	near(t, "between dips", db(power(during(x, 0.61, 1.39))/loudPower), 0, 0.01)
}

func TestSpeechFillsButKeepsToItsDepth(t *testing.T) {
	for seed := range uint64(20) {
		const stepS = 1 / minNarrowRateHz
		voice, peak := newSpeech(newRand(seed), Talker{}, 0, stepS), 0.0
		for range int(3 / stepS) {
			peak = max(peak, math.Abs(voice.next()))
		}
		// The filter after the compressor overshoots, but not to overmodulation.
		near(t, fmt.Sprint("peak depth of speaker ", seed), defaultDepth*peak, 0.85, 0.15)
	}
}
