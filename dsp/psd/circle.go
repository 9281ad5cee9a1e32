package psd

import (
	"math"
	"math/cmplx"
)

// circle is the points z[i] = exp(−2πj·i/n) of the unit circle.
type circle []complex128

func newCircle(n int) circle {
	c := make(circle, n)
	for i := range c {
		c[i] = cmplx.Rect(1, -2*math.Pi*float64(i)/float64(n))
	}
	return c
}

// evaluate writes to dst the polynomial a[0] + a[step]·z + a[2·step]·z² + … at every step-th point.
//
// This is a Fourier transform by decimation in time, which skips the work on the zeros after a. Package fft has only
// single precision, and the noise under a strong tone lies in digits that it would lose.
func (c circle) evaluate(dst, a []complex128, step int) {
	switch {
	case len(a) <= step:
		for i := range dst {
			dst[i] = a[0]
		}
	case len(dst) == 4 && len(a) > 3*step && len(a) <= 4*step:
		dst[0], dst[1], dst[2], dst[3] = butterfly(a[0], a[step], a[2*step], a[3*step])
	case len(dst)%4 == 0 && len(a) > 3*step:
		n := len(dst) / 4
		for part := range 4 {
			c.evaluate(dst[part*n:][:n], a[part*step:], 4*step)
		}
		c.joinQuarters(dst, step)
	case len(dst)%2 == 1:
		for i := range dst {
			dst[i] = horner(a, step, c[i*step])
		}
	case len(a) <= 2*step:
		low, high, even, odd := dst[:len(dst)/2], dst[len(dst)/2:], a[0], a[step]
		for i := range low {
			turned := odd * c[i*step]
			low[i], high[i] = even+turned, even-turned
		}
	default:
		low, high := dst[:len(dst)/2], dst[len(dst)/2:]
		c.evaluate(low, a, 2*step)
		c.evaluate(high, a[step:], 2*step)
		for i, even := range low {
			turned := high[i] * c[i*step]
			low[i], high[i] = even+turned, even-turned
		}
	}
}

// joinQuarters turns the transforms of every fourth coefficient, which lie end to end, into that of all.
func (c circle) joinQuarters(dst []complex128, step int) {
	n := len(dst) / 4
	q0, q1, q2, q3 := dst[:n], dst[n:][:n], dst[2*n:][:n], dst[3*n:][:n]
	for i := range q0 {
		at := i * step
		q0[i], q1[i], q2[i], q3[i] = butterfly(q0[i], q1[i]*c[at], q2[i]*c[2*at], q3[i]*c[3*at])
	}
}

// butterfly is the transform of four points.
func butterfly(a, b, c, d complex128) (_, _, _, _ complex128) {
	a, b, c, d = a+c, b+d, a-c, b-d
	d = complex(imag(d), -real(d))
	return a + b, c + d, a - b, c - d
}

// horner returns a[0] + a[step]·z + a[2·step]·z² + … at one point.
func horner(a []complex128, step int, z complex128) (sum complex128) {
	for k := (len(a) - 1) / step * step; k >= 0; k -= step {
		sum = sum*z + a[k]
	}
	return sum
}
