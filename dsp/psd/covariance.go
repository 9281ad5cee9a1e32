package psd

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/blas/gonum"
)

// loading is added to the diagonal, as if by faint white noise. It settles the
// coefficients that a noiseless tone leaves free.
const loading = 10 * leastVariance

// moments is the sample covariance of a block with its lags: row i, column j
// is the mean of conj(x[n−i])·x[n−j] over the samples that have every lag.
type moments struct {
	size           int
	values, factor []complex128
}

func newMoments(highest int) moments {
	size := highest + 1
	return moments{values: make([]complex128, size*size), factor: make([]complex128, highest*highest)}
}

func (c *moments) row(i int) []complex128 { return c.values[i*c.size:][:c.size] }

// measure fills the matrix from a block and its correlations, which run from lag 0 to the order.
func (c *moments) measure(x, lags []complex128) {
	order := len(lags) - 1
	c.size = order + 1
	n, share := len(x), 1/float64(len(x)-order)
	for lag := range c.size {
		sum := cmplx.Conj(lags[lag]) - dot(x[lag:order], x)
		for i, j := 0, lag; j <= order; i, j = i+1, j+1 {
			if i > 0 {
				// Down a diagonal, one product enters and one leaves.
				sum += cmplx.Conj(x[order-i])*x[order-j] - cmplx.Conj(x[n-i])*x[n-j]
			}
			c.row(i)[j], c.row(j)[i] = scale(sum, share), scale(cmplx.Conj(sum), share)
		}
	}
	for i := range c.size {
		c.row(i)[i] = complex(max(real(c.row(i)[i]), 0)+loading, 0)
	}
}

// times multiplies the lags' covariance by a.
func (c *moments) times(dst, a []complex128) {
	for i := range dst {
		dst[i] = gonum.Implementation{}.Zdotu(len(a), c.row(i + 1)[1:], 1, a, 1)
	}
}

// residual returns the mean square error of the coefficients a, and writes to
// gradient the error's correlation with each lag.
func (c *moments) residual(a, gradient []complex128) float64 {
	c.times(gradient, a)
	sum := c.row(0)[0]
	for i := range a {
		gradient[i] += c.row(i + 1)[0]
		sum += c.row(0)[i+1] * a[i]
	}
	return real(sum + dot(a, gradient))
}

// solve finds the coefficients of least residual by Cholesky's method, which
// gonum lacks for complex matrices.
func (c *moments) solve(a []complex128) {
	p := len(a)
	l := func(i int) []complex128 { return c.factor[i*p:][:p] }
	for i := range p {
		for j := range i {
			l(i)[j] = scale(c.row(i + 1)[j+1]-dot(l(j)[:j], l(i)), 1/real(l(j)[j]))
		}
		pivot := math.Sqrt(max(real(c.row(i + 1)[i+1]-dot(l(i)[:i], l(i))), loading))
		l(i)[i] = complex(pivot, 0)
		sum := -c.row(i + 1)[0]
		for j := range i {
			sum -= l(i)[j] * a[j]
		}
		a[i] = scale(sum, 1/pivot)
	}
	for i := p - 1; i >= 0; i-- {
		for j := i + 1; j < p; j++ {
			a[i] -= cmplx.Conj(l(j)[i]) * a[j]
		}
		a[i] = scale(a[i], 1/real(l(i)[i]))
	}
}
