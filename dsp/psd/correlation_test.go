package psd

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"sensed/dsp"
)

func TestCircleAgainstTheSum(t *testing.T) {
	for _, n := range []int{4, 6, 8, 40, 64, 202, 512} {
		for _, terms := range []int{1, 2, 3, 4, 5, 9, 33, 64} {
			a, got := make([]complex128, terms), make([]complex128, n)
			for k, v := range noise(uint64(n), terms, 1) {
				a[k] = complex128(v)
			}
			newCircle(n).evaluate(got, a, 1)
			for i := range got {
				var want complex128
				for k, v := range a {
					want += v * cmplx.Rect(1, -2*math.Pi*float64(i*k%n)/float64(n))
				}
				if !(cmplx.Abs(got[i]-want) < 1e-12) {
					t.Fatalf("%d terms at point %d of %d give %v, want %v", terms, i, n, got[i], want)
				}
			}
		}
	}
}

// fitDirectly refits the latest block by its method's definition, with sums over the samples.
func fitDirectly(m *autoregressive) {
	if m.method == YuleWalker {
		for k := range m.lags {
			m.lags[k] = dot(m.x[:len(m.x)-k], m.x[k:])
		}
		m.levinson()
	} else {
		f, b := slices.Clone(m.x), slices.Clone(m.x)
		m.restart()
		for range m.highest {
			f, b = f[1:], b[:len(b)-1]
			k := m.reflect(dot(b, f), real(dot(f, f)+dot(b, b))/2)
			for i, v := range f {
				f[i], b[i] = v+k*b[i], b[i]+cmplx.Conj(k)*v
			}
		}
	}
	order := m.opts.Order
	if order == 0 {
		order = m.akaike()
	}
	if m.method != Covariance {
		m.restart()
		for _, k := range m.reflections[:order] {
			m.raise(k)
		}
		return
	}
	m.a, m.moments.size = m.a[:order], order+1
	for i := range order + 1 {
		for j := range order + 1 {
			m.moments.row(i)[j] = scale(dot(m.x[order-i:len(m.x)-i], m.x[order-j:]), 1/float64(len(m.x)-order))
		}
		m.moments.row(i)[i] += loading
	}
	m.moments.solve(m.a)
	m.variance = m.moments.residual(m.a, m.gradient[:order])
}

// RVNN is left out, as it trains on the moments of Covariance.
func TestFitsFromCorrelationsMatchTheDefinitions(t *testing.T) {
	// Rounding of 1e-15 in the correlations grows with the signal's height over the noise, and so do the tolerances.
	for _, c := range []struct{ tone, sidebands, noisePower, withinDB float64 }{
		{0, 0, 1, 1e-9}, {1, 0.3, 1e-4, 1e-6}, {1, 0, 1e-8, 1e-3}, {1, 0.3, 1e-8, 1e-3}, {1, 0, 1e-10, 0.05},
	} {
		for _, o := range []Options{
			{Samples: 4, Order: 1}, {Samples: 17, Order: 7}, {Samples: 32}, {Samples: 256, Order: 8},
			{Samples: 257, Order: 2}, {Samples: 300, Order: 40}, {Samples: 1001}, {Samples: 4096},
		} {
			o.RateHz = 1
			x := withTone(noise(uint64(o.Samples), o.Samples, c.noisePower), c.tone, 0.1234)
			x = withTone(withTone(x, c.sidebands, 0.1134), c.sidebands, 0.1334)
			for _, method := range []string{YuleWalker, Burg, Covariance} {
				m := build(t, method, o).(*autoregressive)
				got, want := make([]float64, o.Samples), make([]float64, o.Samples)
				// An earlier block must leave nothing behind.
				estimate(t, m, o.Samples, noise(1, o.Samples, 1))
				estimate(t, m, o.Samples, x)
				m.bins.fill(got, m.a, m.variance)
				fitDirectly(m)
				m.bins.fill(want, m.a, m.variance)
				for k := range got {
					if !(offDB(got[k], want[k]) < c.withinDB) {
						t.Errorf("%s, %+v, %+v: bin %d is %g dB, want %g", method, c, o, k, dsp.DB(got[k]), dsp.DB(want[k]))
						break
					}
				}
			}
		}
	}
}

// From some order on, no error of Burg's holds the impulse, and what is left of their energy is rounding.
func TestBurgDoesNotFitRounding(t *testing.T) {
	const n = 64
	e := build(t, Burg, Options{Samples: n, Order: n - 1, RateHz: 1})
	for at, v := range noise(1, n, 1) {
		x := make([]complex64, n)
		x[at] = v
		for k, got := range estimate(t, e, n, x) {
			if off := offDB(got, dsp.Power(complex128(v))/n); off > 0.001 {
				t.Fatalf("bin %d of an impulse at %d is %.3f dB off", k, at, off)
			}
		}
	}
}
