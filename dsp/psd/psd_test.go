package psd

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"sensed/dsp"
)

var arMethods = []string{YuleWalker, Burg, Covariance, RVNN}

// noise returns white noise of the given power.
func noise(seed uint64, n int, power float64) []complex64 {
	random := rand.New(rand.NewPCG(seed, 0))
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex64(scale(complex(random.NormFloat64(), random.NormFloat64()), math.Sqrt(power/2)))
	}
	return x
}

func withTone(x []complex64, amplitude, cycles float64) []complex64 {
	for i := range x {
		x[i] += complex64(cmplx.Rect(amplitude, 2*math.Pi*cycles*float64(i)+1))
	}
	return x
}

func build(t testing.TB, method string, o Options) Estimator {
	t.Helper()
	e, err := New(method, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func estimate(t testing.TB, e Estimator, bins int, x []complex64) []float64 {
	t.Helper()
	dst := make([]float64, bins)
	if err := e.Estimate(dst, x); err != nil {
		t.Fatal(err)
	}
	if i := slices.IndexFunc(dst, func(v float64) bool { return !(v >= 0) || math.IsInf(v, 0) }); i >= 0 {
		t.Fatalf("bin %d is %v", i, dst[i])
	}
	return dst
}

func offDB(got, want float64) float64 { return math.Abs(10 * math.Log10(got/want)) }

func TestQuarterTurn(t *testing.T) {
	for method, want := range map[string]complex128{YuleWalker: -0.75i, Burg: -1i, Covariance: -1i, RVNN: -1i} {
		e := build(t, method, Options{Samples: 4, Order: 1, RateHz: 1}).(*autoregressive)
		estimate(t, e, 4, []complex64{1, 1i, -1, -1i})
		if got := e.a[0]; cmplx.Abs(got-want) > 1e-6 {
			t.Errorf("%s: a = %v, want %v", method, got, want)
		}
	}
}

func TestKnownProcess(t *testing.T) {
	const bins, rateHz = 256, 1000
	a := []complex128{-0.9444 + 0.1367i, 0.5097 - 0.3703i}
	x := noise(1, 1<<15, 1)
	for n := 2; n < len(x); n++ {
		x[n] -= complex64(a[0])*x[n-1] + complex64(a[1])*x[n-2]
	}
	var leastSquares []complex128
	for _, method := range arMethods {
		e := build(t, method, Options{Samples: 4096, NFFT: bins, Order: 2, RateHz: rateHz}).(*autoregressive)
		estimate(t, e, bins, x[100:][:4096])
		if method == Covariance {
			leastSquares = e.a
		}
		for k, got := range e.a {
			if cmplx.Abs(got-a[k]) > 0.04 || method == RVNN && cmplx.Abs(got-leastSquares[k]) > 0.001 {
				t.Errorf("%s: a[%d] = %v, want %v", method, k, got, a[k])
			}
		}
		if offDB(e.noiseVariance(), 1) > 0.2 {
			t.Errorf("%s: variance %v, want 1", method, e.noiseVariance())
		}
		for _, order := range []int{2, 0} {
			e := build(t, method, Options{Samples: len(x), NFFT: bins, Order: order, RateHz: rateHz}).(*autoregressive)
			for k, got := range estimate(t, e, bins, x) {
				z := cmplx.Rect(1, -2*math.Pi*float64(k-bins/2)/bins)
				if off := offDB(got, 1/dsp.Power(1+a[0]*z+a[1]*z*z)/rateHz); off > 0.6 {
					t.Fatalf("%s, order %d: bin %d is %.2f dB off", method, order, k, off)
				}
			}
			if p := len(e.a); p < 2 || p > 6 {
				t.Errorf("%s chose order %d", method, p)
			}
		}
	}
}

func TestWhiteNoiseLevel(t *testing.T) {
	for _, method := range Methods() {
		for _, bins := range []int{64, 101, 256, 1024} {
			e, mean := build(t, method, Options{Samples: 256, NFFT: bins, RateHz: 50}), 0.0
			for seed := range uint64(40) {
				mean += floats.Sum(estimate(t, e, bins, noise(seed, 256, 1))) / float64(40*bins)
			}
			if offDB(mean, 1.0/50) > 0.2 {
				t.Errorf("%s, %d bins: density %v, want 0.02", method, bins, mean)
			}
		}
	}
}

func TestTonesKeepTheirPower(t *testing.T) {
	const n = 256
	for _, method := range Methods() {
		for _, order := range []int{0, 2, 8, 24} {
			e := build(t, method, Options{Samples: n, Order: order, RateHz: n})
			for i, noisePower := range []float64{1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 0} {
				for _, bin := range []float64{0, 17, -40.5, 77.31} {
					got := estimate(t, e, n, withTone(noise(uint64(i), n, noisePower), 1, bin/n))
					if power := floats.Sum(got[n/2+int(bin)-12:][:25]); offDB(power, 1) > 0.3 {
						t.Errorf("%s, order %d, noise %g: the tone in bin %v has power %v", method, order, noisePower, bin, power)
					}
				}
			}
		}
	}
}

func TestWeakToneBesideStrong(t *testing.T) {
	const n = 512
	for _, method := range []string{Welch, Covariance, RVNN} {
		e := build(t, method, Options{Samples: n, Order: 12, RateHz: n})
		for seed := range uint64(10) {
			got := estimate(t, e, n, withTone(withTone(noise(seed, n, 1e-7), 1, 0.1013), 0.01, -0.2507))
			if power := floats.Sum(got[n/4-20 : n/4+20]); offDB(power, 1e-4) > 0.5 {
				t.Errorf("%s: the weak tone has power %v", method, power)
			}
			if floor := floats.Sum(got[n-80:]) / 80; offDB(floor, 1e-7/n) > 3 {
				t.Errorf("%s: the floor is %v, want %v", method, floor, 1e-7/n)
			}
		}
	}
}

func TestDegenerateBlocks(t *testing.T) {
	const n = 64
	impulse := func(at int, v complex64) []complex64 {
		x := make([]complex64, n)
		x[at] = v
		return x
	}
	for _, method := range Methods() {
		for _, order := range []int{0, 1, 31} {
			e := build(t, method, Options{Samples: n, Order: order, RateHz: 1})
			if got := estimate(t, e, n, make([]complex64, n)); slices.Max(got) != 0 {
				t.Errorf("%s: silence gives %v", method, slices.Max(got))
			}
			for _, bad := range []float64{math.NaN(), math.Inf(1), 1e30} {
				if err := e.Estimate(make([]float64, n), impulse(20, complex(float32(bad), 0))); !errors.Is(err, dsp.ErrNotFinite) {
					t.Errorf("%s: a sample of %v gives %v", method, bad, err)
				}
			}
			for _, x := range [][]complex64{
				impulse(0, 1), impulse(n/2, 1e-40), impulse(n-1, 1e9), slices.Repeat([]complex64{1}, n),
				slices.Repeat([]complex64{1, -1}, n/2), withTone(withTone(make([]complex64, n), 1, 0.1), 1, 0.101),
			} {
				estimate(t, e, n, x)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		method string
		o      Options
	}{
		{"music", Options{Samples: 64, RateHz: 1}}, {Welch, Options{Samples: 64}}, {Welch, Options{RateHz: 1}},
		{Welch, Options{Samples: 64, Segment: 65, RateHz: 1}}, {Multitaper, Options{Samples: 8, RateHz: 1}},
		{Burg, Options{Samples: 64, Order: 64, RateHz: 1}}, {YuleWalker, Options{Samples: 64, Order: -1, RateHz: 1}},
		{Covariance, Options{Samples: 64, Order: 32, RateHz: 1}}, {RVNN, Options{Samples: 64, Order: 100, RateHz: 1}},
	} {
		if _, err := New(c.method, c.o); err == nil {
			t.Errorf("%s took %+v", c.method, c.o)
		}
	}
}

func TestNoAllocation(t *testing.T) {
	x, dst := withTone(noise(1, 256, 1e-3), 1, 0.2), make([]float64, 256)
	for _, method := range Methods() {
		e := build(t, method, Options{Samples: 256, RateHz: 1})
		if n := testing.AllocsPerRun(3, func() { e.Reset(); _ = e.Estimate(dst, x) }); n != 0 {
			t.Errorf("%s allocates %v times", method, n)
		}
	}
}

func TestNetworkStartsWarmAndRecovers(t *testing.T) {
	x := withTone(noise(1, 256, 1e-4), 1, 0.2)
	e := build(t, RVNN, Options{Samples: 256, Order: 8, RateHz: 1}).(*autoregressive)
	fresh := e.network.outputLayer
	want := estimate(t, e, 256, x)
	cold := e.network.epochs
	if e.network.outputLayer == fresh {
		t.Error("the output layer learnt nothing")
	}
	if estimate(t, e, 256, x); e.network.epochs != 1 || cold < 8 {
		t.Errorf("%d epochs cold and %d warm", cold, e.network.epochs)
	}
	e.Reset()
	if !slices.Equal(estimate(t, e, 256, x), want) {
		t.Error("Reset kept something")
	}
	e.network.alpha = math.Inf(1)
	if !slices.Equal(estimate(t, e, 256, x), want) {
		t.Error("diverged weights were kept")
	}
	e.moments.row(1)[1] = cmplx.NaN()
	if err := e.network.train(e.a, &e.moments); !errors.Is(err, errDiverged) {
		t.Errorf("hopeless training gives %v", err)
	}
}

// The gradients that come through the covariance are those of the network run row by row.
func TestNetworkGradients(t *testing.T) {
	const order, step = 3, 1e-6
	e := build(t, RVNN, Options{Samples: 64, Order: order, RateHz: 1}).(*autoregressive)
	estimate(t, e, 64, withTone(noise(1, 64, 1), 1, 0.2))
	n := e.network
	n.reset()
	halfError := func() (sum float64) {
		for i := order; i < len(e.x); i++ {
			re, im := real(e.x[i]), imag(e.x[i])
			for l, unit := range n.input {
				for k, v := range unit {
					lag := e.x[i-1-k]
					re -= n.alpha * n.weight[l] * n.beta[l] * (real(v)*real(lag) - imag(v)*imag(lag))
					im -= n.alpha * n.weight[l] * n.beta[l] * (real(v)*imag(lag) + imag(v)*real(lag))
				}
			}
			sum += (re*re + im*im) / 2 / float64(len(e.x)-order)
		}
		return sum
	}
	n.forward(e.a, &e.moments)
	down, base := n.outputDescent(order), halfError()
	check := func(name string, descent float64, move func(by float64)) {
		move(step)
		if want := (base - halfError()) / step; math.Abs(descent-want) > 1e-5 {
			t.Errorf("%s: descent %v, want %v", name, descent, want)
		}
		move(-step)
	}
	check("alpha", down.alpha, func(by float64) { n.alpha += by })
	check("weight", down.weight[1], func(by float64) { n.weight[1] += by })
	check("beta", down.beta[2], func(by float64) { n.beta[2] += by })
	check("real input", n.path(3)*real(n.gradient[1]), func(by float64) { n.input[3][1] += complex(by, 0) })
	check("imaginary input", n.path(0)*imag(n.gradient[2]), func(by float64) { n.input[0][2] += complex(0, by) })
}

func BenchmarkEstimate(b *testing.B) {
	x, dst := withTone(noise(1, 64*256, 1e-3), 1, 0.2), make([]float64, 256)
	for _, method := range Methods() {
		b.Run(method, func(b *testing.B) {
			e := build(b, method, Options{Samples: 256, Order: 8, RateHz: 1})
			for i := 0; b.Loop(); i++ {
				if err := e.Estimate(dst, x[i%64*256:][:256]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
