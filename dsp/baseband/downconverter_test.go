package baseband

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"sensed/dsp"
)

// tone returns n samples of amplitude 1 that turn by so many cycles each.
func tone(n int, cycles float64) []complex64 {
	x := make([]complex64, n)
	phase, step := complex128(1), cmplx.Rect(1, 2*math.Pi*cycles)
	for i := range x {
		x[i], phase = complex64(phase), phase*step
	}
	return x
}

type channel struct{ rateHz, offsetHz, widthHz float64 }

// channels take from one stage to four, and include the span's edge and a rate that cannot fall.
var channels = []channel{
	{48e3, 1234, 38.4e3}, {50e3, 300, 7e3}, {48e3, -12345, 25e3 / 3}, {250e3, 105e3, 38.4e3}, {250e3, -12345, 5e3},
	{2.4e6, 412345, 38.4e3}, {2.4e6, -12345, 25e3 / 3}, {2.4e6, 1e6, 200e3}, {25e6, -7654321, 38.4e3},
}

func (c channel) converter(t testing.TB) *DownConverter {
	d, err := NewDownConverter(c.rateHz, c.offsetHz, c.widthHz)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// convertTone returns the whole output for a tone hz above the channel that lasts 400 output samples.
func (c channel) convertTone(d *DownConverter, hz float64) []complex64 {
	return d.Flush(d.Process(nil, tone(int(400*c.rateHz/d.RateHz), (c.offsetHz+hz)/c.rateHz)))
}

func TestDownConverterPassesItsChannelFromFirstSampleToLast(t *testing.T) {
	for _, c := range channels {
		d := c.converter(t)
		if ratio := d.RateHz / c.widthHz; ratio < 1.25 || ratio > 1.25*1.07 {
			t.Errorf("%v: the rate is %g times the width", c, ratio)
		}
		// The oscillator's phase is arbitrary, but is the same for every stream.
		phase, worst := cmplx.Phase(complex128(c.convertTone(d, 0)[100])), 0.0
		for _, share := range []float64{-0.5, -0.31, 0, 0.12, 0.47, 0.5} {
			hz := share * c.widthHz
			y := c.convertTone(d, hz)
			if want := 400 - 2*d.LeadS*d.RateHz; math.Abs(float64(len(y))-want) > 2 || len(y) < 330 {
				t.Errorf("%v: %d samples came out, want %.0f", c, len(y), want)
			}
			for i, x := range y {
				want := cmplx.Rect(1, phase+2*math.Pi*hz*(d.LeadS+float64(i)/d.RateHz))
				worst = max(worst, cmplx.Abs(complex128(x)-want))
			}
		}
		// An error of 0.001 is 0.01 dB of gain, or a 2,500th of a sample in time at the channel's edge.
		if t.Logf("%v: %.0f S/s, lead %.1f samples, error %.5f", c, d.RateHz, d.LeadS*d.RateHz, worst); worst > 1e-3 {
			t.Errorf("%v: a sample is off by %g", c, worst)
		}
	}
}

// powerWithin returns the power of y within so many cycles a sample of zero.
// Its window, Hann to the fourth power, leaks under −100 dB from ten bins away.
func powerWithin(y []complex64, cycles float64) (power float64) {
	n, window := float64(len(y)), dsp.Hann(len(y))
	var squares float64
	for i, w := range window {
		window[i] = w * w * w * w
		squares += window[i] * window[i]
	}
	for k := -math.Floor(cycles * n); k <= cycles*n; k++ {
		var sum complex128
		for i, turn := range tone(len(y), -k/n) {
			sum += complex128(y[i]) * complex128(turn) * complex(window[i], 0)
		}
		power += dsp.Power(sum)
	}
	return power / (n * squares)
}

func TestDownConverterKeepsNeighboursOutOfItsChannel(t *testing.T) {
	for _, c := range channels {
		d := c.converter(t)
		worst, worstHz := 0.0, 0.0
		// The steps are fine enough to meet every stage's taper, and the signs alternate.
		for hz := 0.55 * c.widthHz; math.Abs(hz) < c.rateHz-0.55*c.widthHz; hz *= -1.06 {
			if power := powerWithin(c.convertTone(d, hz), c.widthHz/2/d.RateHz); power > worst {
				worst, worstHz = power, hz
			}
		}
		if t.Logf("%v: %.1f dB from %.0f Hz", c, dsp.DB(worst), worstHz); dsp.DB(worst) > -75 {
			t.Errorf("%v: a tone %.0f Hz away enters the channel at %.1f dB", c, worstHz, dsp.DB(worst))
		}
	}
}

func TestDownConverterRejectsAliasesFromFirstSampleToLast(t *testing.T) {
	for _, c := range channels {
		d := c.converter(t)
		var worst float32
		for _, fold := range []float64{-1, 1, 2, -4, 8} {
			for _, share := range []float64{-0.5, 0.1, 0.5} {
				if hz := fold*d.RateHz + share*c.widthHz; math.Abs(hz) < c.rateHz/2 {
					for _, x := range c.convertTone(d, hz) {
						worst = max(worst, dsp.Power32(x))
					}
				}
			}
		}
		if t.Logf("%v: %.1f dB", c, dsp.DB(float64(worst))); worst > 1e-7 {
			t.Errorf("%v: an alias peaks at %.1f dB", c, dsp.DB(float64(worst)))
		}
	}
}

func TestDownConverterIgnoresCutsAndDoesNotAllocate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x := make([]complex64, 60001)
	for i := range x {
		x[i] = complex(random.Float32(), random.Float32())
	}
	for _, c := range []channel{channels[0], channels[3], channels[6]} {
		d := c.converter(t)
		want := d.Flush(d.Process(nil, x))
		got := make([]complex64, 0, len(want))
		for _, longest := range []int{1, 7, 1500, 30000} {
			allocations := testing.AllocsPerRun(3, func() {
				got = got[:0]
				for rest := x; len(rest) > 0; {
					n := min(1+random.IntN(longest), len(rest))
					got, rest = d.Process(got, rest[:n]), rest[n:]
				}
				got = d.Flush(got)
			})
			if allocations > 0 || len(want) < 200 || !slices.Equal(got, want) {
				t.Errorf("%v: parts of up to %d change the output, or allocate %v times", c, longest, allocations)
			}
		}
	}
}

func TestDownConverterForgetsAFlushedStream(t *testing.T) {
	c := channels[4]
	d := c.converter(t)
	want := c.convertTone(d, 100)
	for _, n := range []int{0, 1, 700} {
		if y := d.Flush(d.Process(nil, slices.Repeat([]complex64{complex64(cmplx.NaN())}, n))); len(y) > 0 {
			t.Errorf("%d samples, too few to fill the filters, gave %d", n, len(y))
		}
		if !slices.Equal(c.convertTone(d, 100), want) {
			t.Errorf("%d samples changed the next stream", n)
		}
	}
}

func TestDownConverterRates(t *testing.T) {
	for _, c := range []struct{ widthHz, minRateHz, lowHz, highHz float64 }{
		{7e3, 9.6e3, 9.6e3, 10.3e3}, {7e3, 1e6, 50e3, 50e3}, {50e3, 0, 50e3, 50e3},
	} {
		if d, err := NewDownConverterAt(50e3, 0, c.widthHz, c.minRateHz); err != nil || d.RateHz < c.lowHz || d.RateHz > c.highHz {
			t.Errorf("%v gave %+v and %v", c, d, err)
		}
	}
	for _, c := range []channel{{1e6, 4.99e5, 1e4}, {1e6, 0, 0}, {1e6, 0, 0.1}, {1e6, math.NaN(), 1e4}} {
		if _, err := NewDownConverter(c.rateHz, c.offsetHz, c.widthHz); err == nil {
			t.Errorf("%v was taken", c)
		}
	}
}

func BenchmarkDownConverter(b *testing.B) {
	for _, c := range []channel{{2.4e6, 1e6, 25e3 / 3}, {2.4e6, 1e6, 38.4e3}, {2.4e6, 1e6, 200e3}, {25e6, 1e6, 25e3 / 3}, {25e6, 1e6, 38.4e3}} {
		b.Run(fmt.Sprintf("%.0fHz_of_%gM", c.widthHz, c.rateHz/1e6), func(b *testing.B) {
			d, x := c.converter(b), tone(1<<15, 0.1)
			var y []complex64
			for b.Loop() {
				y = d.Process(y[:0], x)
			}
			b.ReportMetric(float64(b.N*len(x))/b.Elapsed().Seconds()/1e6, "MS/s")
		})
	}
}
