package sim

import (
	"bytes"
	"math"
	"testing"

	"sensed/dsp/iq"
)

func received(t *testing.T, durationS float64, r Receiver, signals ...Signal) []complex64 {
	scene := testScene(durationS, signals...)
	scene.Receiver = r
	return render(t, scene)
}

// carrierAt returns a bare carrier of a given power.
func carrierAt(offsetHz, dbfs float64) Signal {
	return Signal{Kind: Carrier, FrequencyHz: testCenterHz + offsetHz, CN0DBHz: dbfs - defaultNoiseDBFS + db(testRateHz)}
}

func TestWobble(t *testing.T) {
	x := received(t, 10, Receiver{WobbleDB: 1.5})
	squares := 0.0
	for i := range 500 {
		squares += math.Pow(db(power(during(x, 0.02*float64(i), 0.02*float64(i+1))))-defaultNoiseDBFS, 2) / 500
	}
	// The mean over one time constant keeps 86% of the rms.
	near(t, "the rms over slices of 20 ms", math.Sqrt(squares), 0.86*1.5, 0.2)
	near(t, "the mean power", db(power(x)), defaultNoiseDBFS, 0.3)
}

func TestKurtosis(t *testing.T) {
	for _, want := range []float64{0, 2, 9} {
		x := received(t, 10, Receiver{Kurtosis: want})
		fourth := 0.0
		for _, v := range x {
			fourth += math.Pow(float64(real(v)), 4) / float64(len(x))
		}
		// About 400 bursts give the estimate an error of 8%.
		near(t, "the excess kurtosis", fourth/math.Pow(power(x)/2, 2)-3, want, 0.03+0.25*want)
		near(t, "the power", db(power(x)), defaultNoiseDBFS, 0.1)
	}
}

func TestDropouts(t *testing.T) {
	x := received(t, 10, Receiver{Dropouts: Dropouts{PerS: 5, LengthS: 0.024, DepthDB: 14}})
	var low []complex64
	for i := range 10_000 {
		if slice := during(x, 0.001*float64(i), 0.001*float64(i+1)); db(power(slice)) < defaultNoiseDBFS-12 {
			low = append(low, slice...)
		}
	}
	near(t, "the share of time", float64(len(low))/float64(len(x)), 0.018/0.218, 0.03)
	near(t, "the depth", defaultNoiseDBFS-db(power(low)), 14, 0.2)
}

func TestBumps(t *testing.T) {
	s := welch(received(t, 6, Receiver{Bumps: []FloorBump{{30e3, 20e3, 3}, {-50e3, 20e3, -2}}}), 256)
	flat := defaultNoiseDBFS - db(testRateHz)
	for offsetHz, want := range map[float64]float64{30e3: 3, 40e3: 1.5, -50e3: -2, -10e3: 0} {
		near(t, "the floor", s.densityDB(offsetHz-1500, offsetHz+1500)-flat, want, 0.2)
	}
}

// Under a strong signal of power p over saturation, a weak one gets the mean of
// the radial and the tangential gain: (1 + p/2)/(1 + p)^1.5.
func TestCompressionTakesWeakSignalsDown(t *testing.T) {
	strong := carrierAt(30e3, -6)
	strong.StartS = 1
	x := received(t, 2, Receiver{CompressionDBFS: -6}, strong, carrierAt(-11e3, -30))
	near(t, "the strong signal", lineDB(during(x, 1.1, 2), 30e3), -9, 0.1)
	near(t, "the weak signal", lineDB(during(x, 1.1, 2), -11e3), -30+2*db(1.5/math.Pow(2, 1.5)), 0.2)
}

func TestAGC(t *testing.T) {
	strong := carrierAt(30e3, -10)
	strong.StartS, strong.DurationS = 0.5, 1
	for rangeDB, wantDB := range map[float64]float64{30: -15, 6: -6} {
		x := received(t, 3, Receiver{AGC: AGC{TargetDBFS: -25, RangeDB: rangeDB, ReleaseS: 0.2}}, strong, carrierAt(-11e3, -35))
		near(t, "the gain before", lineDB(during(x, 0, 0.5), -11e3)+35, 0, 0.2)
		near(t, "the gain under the signal", lineDB(during(x, 0.8, 1.4), -11e3)+35, wantDB, 0.2)
		near(t, "the gain one time constant after", lineDB(during(x, 1.68, 1.72), -11e3)+35, wantDB/math.E, 0.7)
	}
}

func TestOscillator(t *testing.T) {
	scene := radiating(2, 10e3, Interferer{Kind: SteadyLine})
	scene.Receiver.Oscillator = Oscillator{SidebandDB: 60, SidebandHz: 37e3}
	x := render(t, scene)
	near(t, "the upper twin", lineDB(x, 47e3)-db(loudPower), -60, 0.1)
	near(t, "the lower twin", lineDB(x, -27e3)-db(loudPower), -60, 0.1)

	scene.Receiver.Oscillator = Oscillator{NoiseDBcHz: -85, CornerHz: 5e3}
	s := welch(render(t, scene), 2048)
	near(t, "the noise close in", s.densityDB(10.6e3, 11.4e3)-db(loudPower), -85.2, 0.5)
	near(t, "the noise at four times the corner", s.densityDB(-11e3, -9e3)-db(loudPower), -85-db(17), 0.5)
}

func TestAliasing(t *testing.T) {
	// 96 kHz is a tenth of the span beyond the edge.
	outside := carrierAt(96e3, -10)
	r := Receiver{DroopDB: 1, RollOffDB: 5}
	below(t, "an alias that was not asked for", lineDB(received(t, 1, r, outside), -64e3), -70)
	r.AliasDB = 12
	near(t, "a call's alias", lineDB(received(t, 1, r, outside), -64e3), -10-6-12, 0.2)

	scene := radiating(1, -96e3, Interferer{Kind: SteadyLine})
	scene.Receiver = r
	near(t, "a line's alias", lineDB(render(t, scene), 64e3)-db(loudPower), -6-12, 0.2)
}

func TestDeadSamples(t *testing.T) {
	scene := testScene(0.3)
	scene.Format, scene.Receiver.Dead = iq.CU8, []Dead{{StartS: 0.1, DurationS: 0.1, Value: 0.004}, {StartS: 0.2, Value: -0.004}}
	data := drain(t, open(t, scene), 1<<20)
	third := len(data) / 3
	if bytes.Count(data[:third], []byte{0x80}) > third/4 || bytes.Count(data[third:2*third], []byte{0x80}) != third || bytes.Count(data[2*third:], []byte{0x7f}) != third {
		t.Error("want a third each of noise, 0x80 and 0x7f")
	}
	x := received(t, 0.5, Receiver{Dead: []Dead{{OnlyQ: true}}})
	for _, v := range x {
		if imag(v) != 0 {
			t.Fatal("Q is alive")
		}
	}
	near(t, "the power of I", db(power(x)), defaultNoiseDBFS-3, 0.1)
}
