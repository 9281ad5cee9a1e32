package sim

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"sensed/dsp/fft"
)

// heard renders carriers of the given offsets, each at -20 dBFS, through a receiver.
func heard(t *testing.T, r Receiver, offsetsHz ...float64) []complex64 {
	scene := testScene(1)
	scene.NoiseDBFS, scene.Receiver = -80, r
	for _, hz := range offsetsHz {
		scene.Signals = append(scene.Signals, Signal{Kind: Carrier, FrequencyHz: testCenterHz + hz, CN0DBHz: 60 + db(testRateHz)})
	}
	return render(t, scene)
}

func TestNoiseIsWhiteAndGaussian(t *testing.T) {
	const size, frames = 256, 8192
	x := render(t, testScene(size*frames/testRateHz))
	near(t, "level", db(power(x)), defaultNoiseDBFS, 0.015)

	// The power of complex Gaussian noise is exponential. Counts get 4.5 standard deviations.
	var over [12]float64
	for _, v := range x {
		for k := range min(int(norm(complex128(v))*1e3), len(over)) {
			over[k]++
		}
	}
	for k, got := range over {
		want := float64(len(x)) * math.Exp(-float64(k+1))
		near(t, fmt.Sprint("samples over ", k+1, " times the mean"), got, want, 4.5*math.Sqrt(want))
	}

	// A pattern fixed in frequency, or in the frame, would widen these spreads.
	hop := newSynth(testRateHz, 0).hop
	plan, bins, places := fft.New(size), make([]float64, size), make([]float64, hop)
	for frame := range slices.Chunk(x, size) {
		copy(plan.In, frame)
		plan.Forward()
		for k, v := range plan.Out {
			bins[k] += norm(complex128(v)) * 1e3 / size
		}
	}
	rounds := len(x) / hop
	for i, v := range x[:rounds*hop] {
		places[i%hop] += norm(complex128(v)) * 1e3
	}
	for count, sums := range map[int][]float64{frames: bins, rounds: places} {
		variance := 0.0
		for _, sum := range sums {
			variance += math.Pow(sum-float64(count), 2) / float64(count*len(sums))
		}
		near(t, "variance of integrated power over theory", variance, 1, 4*math.Sqrt(2/float64(len(sums))))
	}
}

func TestPassbandAndDC(t *testing.T) {
	scene := testScene(4)
	scene.Receiver = Receiver{DroopDB: 4, RollOffDB: 20}
	s, flatDB := welch(render(t, scene), 1024), defaultNoiseDBFS-db(testRateHz)
	for hz, lossDB := range map[float64]float64{0: 0, -40e3: 1, 60e3: 2.25, 79.5e3: 23.9} {
		near(t, fmt.Sprint("floor at ", hz), s.densityDB(hz-500, hz+500), flatDB-lossDB, 0.5)
	}
	scene.Receiver = Receiver{DCDBFS: -20, SkirtHz: 9e3}
	x := render(t, scene)
	near(t, "DC", lineDB(x, 0), -20, 0.2)
	s = welch(x, 2048)
	near(t, "skirt at its corner", s.densityDB(8e3, 10e3), flatDB+3, 0.4)
	near(t, "skirt at a ninth of it", s.densityDB(-1200, -800), flatDB+10, 0.8)
}

func TestSteps(t *testing.T) {
	x := heard(t, Receiver{GainSteps: []Step{{0.6, -12}, {0.3, 12}}}, 10e3)
	for timeS, want := range map[float64]float64{0.3 - 1/testRateHz: -20, 0.3: -8, 0.6: -20} {
		near(t, "power about a gain step", db(power(during(x, timeS, 1)[:1])), want, 0.05)
	}
	r := Receiver{NoiseSteps: []Step{{0.5, 12}}}
	near(t, "carrier after a noise step", lineDB(during(heard(t, r, 10e3), 0.5, 1), 10e3), -20, 0.01)
	x = heard(t, r)
	near(t, "noise before", db(power(during(x, 0.45, 0.493))), -80, 0.25)
	near(t, "noise after", db(power(during(x, 0.507, 0.55))), -68, 0.25)
}

func TestImageCubicAndSpur(t *testing.T) {
	x := heard(t, Receiver{ImageDB: 35, ImagePhaseDeg: 60}, 10e3)
	near(t, "image", lineDB(x, -10e3), -55, 0.05)
	product := line(x, 10e3/testRateHz) * line(x, -10e3/testRateHz)
	near(t, "image phase", math.Atan2(imag(product), real(product))*180/math.Pi, 60, 0.5)
	near(t, "third-order product", lineDB(heard(t, Receiver{Cubic: 0.5}, 10e3, 25e3), 40e3), 20*math.Log10(0.5e-3), 0.1)
	near(t, "saturation", db(power(heard(t, Receiver{Cubic: 100}, 10e3))), db(4.0/9/300), 0.01)
	near(t, "spur", lineDB(heard(t, Receiver{PPM: 50, Spurs: []Spur{{127.03e6, 70}}}), 30e3), -10-db(testRateHz), 0.05)
}

func TestImpulses(t *testing.T) {
	scene := testScene(8)
	scene.Receiver.Impulses = Impulses{PerS: 25, LengthS: 2e-3, LevelDB: 30}
	x := render(t, scene)
	// 200 bursts of 1.1 ms on average: 8% rms.
	near(t, "share of time", power(x)/8e-3/1e3*8, 25*1.1e-3, 7e-3)
	s := welch(x, 64)
	near(t, "tilt", s.densityDB(-70e3, -30e3)-s.densityDB(0, 40e3), 0, 0.7)
}

func TestHumpIsWideFM(t *testing.T) {
	x := heard(t, Receiver{Humps: []Hump{{CenterHz: 127.02e6, WidthHz: 40e3, LevelDB: 60, StartS: 0.2, DurationS: 0.7}}})
	on, wantDB := during(x, 0.21, 0.89), -20+db(40e3/testRateHz)
	near(t, "before", db(power(during(x, 0, 0.19))), -80, 0.2)
	for i := 0; i < len(on); i += 997 {
		near(t, "envelope", db(power(on[i:i+1])), wantDB, 0.1)
	}
	s := welch(on, 512)
	near(t, "share within the width", s.power(0, 40e3)/power(on), 0.99, 0.03)
	near(t, "share within a quarter of it", s.power(15e3, 25e3)/power(on), 0.5, 0.12)
}

func TestLoss(t *testing.T) {
	scene := testScene(1)
	whole := drain(t, open(t, scene), 1<<20)
	scene.Receiver.Losses = []Loss{{AtS: 0.1, EveryS: 0.5, Samples: 100}, {AtS: 0.3, Samples: 16000, Reported: true}}
	source, buf := open(t, scene), make([]byte, 1<<20)
	for _, want := range []struct {
		first, from, to int64
		gap             bool
	}{{0, 0, 16000, false}, {16000, 16100, 48000, false}, {63900, 64000, 96000, true}, {95900, 96100, 160000, false}} {
		block, err := source.Read(t.Context(), buf)
		if err != nil || block.First != want.first || block.Gap != want.gap || !bytes.Equal(block.Data, whole[8*want.from:8*want.to]) {
			t.Fatalf("got %d samples at %d, gap %v, error %v; want %+v", block.Len(), block.First, block.Gap, err, want)
		}
	}
	near(t, "length", float64(source.Info().Samples), 159800, 0)
	near(t, "position of 0.5 s", float64(source.Position(0.5)), 79900, 0)
}

func TestNoiseHasAGaussianTail(t *testing.T) {
	const count = 1 << 21
	x, source := make([]complex64, count), noise(5)
	source.fill(x, slices.Repeat([]float32{1}, count))
	// The last of these lies beyond the tables.
	for _, power := range []float32{0.5, 2, 5, 10} {
		over := 0.0
		for _, v := range x {
			if real(v)*real(v)+imag(v)*imag(v) > power {
				over++
			}
		}
		if want := count * math.Exp(-float64(power)); math.Abs(over-want) > 4*math.Sqrt(want)+want/50 {
			t.Errorf("%.0f values are over %g times the mean power, want %.0f", over, power, want)
		}
	}
}
