package psd

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"

	"sensed/dsp"
)

// leastVariance is the least prediction error, as a share of a block's power (−120 dB). It keeps a noiseless tone's
// pole off the unit circle.
const leastVariance = 1e-12

// autoregressive holds what the four AR methods share. They fit samples scaled
// to unit power; no mean is taken out, since it may be a carrier.
type autoregressive struct {
	method string
	opts   Options
	// highest is Options.Order, or the highest that may be chosen.
	highest int

	x     []complex128
	power float64
	// a and variance are the model of x.
	a        []complex128
	variance float64

	// lags holds the correlations of x, as sums.
	lags                  []complex128
	reflections, gradient []complex128
	// forward and backward are the errors in Burg's lattice.
	forward, backward []complex128
	correlator        correlator
	moments           moments
	network           *network
	bins              binner
	lines             *lines
}

func newAutoregressive(method string, o Options) (Estimator, error) {
	leastSquares := method == Covariance || method == RVNN
	limit := min(o.Samples-1, maxOrder)
	if leastSquares {
		// The equations must outnumber the unknowns.
		limit = min(o.Samples/2-1, maxOrder)
	}
	if o.Order < 0 || o.Order > limit {
		return nil, fmt.Errorf("order %d is out of range for %s on blocks of %d samples: give from 1 to %d", o.Order, method, o.Samples, limit)
	}
	p := cmp.Or(o.Order, min(o.Samples/4, maxChosenOrder))
	m := &autoregressive{
		method: method, opts: o, highest: p,
		correlator: newCorrelator(o.Samples, p), a: make([]complex128, 0, p),
		reflections: make([]complex128, 0, p), lags: make([]complex128, p+1),
		gradient: make([]complex128, p), forward: make([]complex128, 5*p+1), backward: make([]complex128, 5*p+1),
		bins: newBinner(o.NFFT, p),
	}
	m.x = m.correlator.padded[:o.Samples]
	if leastSquares {
		m.moments, m.lines = newMoments(p), newLines(o)
	}
	if method == RVNN {
		m.network = newNetwork(o.Samples, p)
	}
	return m, nil
}

func (m *autoregressive) noiseVariance() float64 { return m.variance * m.power }

func (m *autoregressive) Reset() {
	if m.network != nil {
		m.network.reset()
	}
}

func (m *autoregressive) Estimate(dst []float64, x []complex64) error {
	if err := m.opts.checkBins(dst); err != nil {
		return err
	}
	if err := m.fit(x); err != nil {
		return err
	}
	m.bins.fill(dst, m.a, m.noiseVariance()/m.opts.RateHz)
	if m.lines != nil {
		return m.lines.correctPower(dst, m.bins.sharpness, x)
	}
	return nil
}

func (m *autoregressive) fit(x []complex64) error {
	if err := m.opts.checkBlock(x); err != nil {
		return err
	}
	var sum float64
	for _, v := range x {
		sum += dsp.Power(complex128(v))
	}
	m.a, m.variance, m.power = m.a[:m.opts.Order], 0, 0
	clear(m.a)
	if err := checkPower(sum / float64(len(x))); err != nil || sum == 0 {
		return err
	}
	m.power = sum / float64(len(x))
	gain := 1 / math.Sqrt(m.power)
	for i, v := range x {
		m.x[i] = scale(complex128(v), gain)
	}
	m.correlator.correlate(m.lags)
	if m.method == YuleWalker {
		m.levinson()
	} else if m.method == Burg || m.opts.Order == 0 {
		m.burg()
	}
	order := m.opts.Order
	if order == 0 {
		order = m.akaike()
	}
	if m.lines == nil {
		m.restart()
		for _, k := range m.reflections[:order] {
			m.raise(k)
		}
		return nil
	}
	m.a = m.a[:order]
	m.moments.measure(m.x, m.lags[:order+1])
	var err error
	if m.network != nil {
		err = m.network.train(m.a, &m.moments)
	} else {
		m.moments.solve(m.a)
	}
	m.variance = max(m.moments.residual(m.a, m.gradient[:order]), leastVariance)
	return err
}

func (m *autoregressive) restart() { m.a, m.variance = m.a[:0], 1 }

// raise adds one order to the model, with the reflection coefficient k.
func (m *autoregressive) raise(k complex128) {
	for i, j := 0, len(m.a)-1; i <= j; i, j = i+1, j-1 {
		m.a[i], m.a[j] = m.a[i]+k*cmplx.Conj(m.a[j]), m.a[j]+k*cmplx.Conj(m.a[i])
	}
	m.a = append(m.a, k)
	m.variance *= 1 - dsp.Power(k)
}

// reflect records the next reflection coefficient, −cross/energy, shortened if
// it would leave less than leastVariance, and raises the model by it.
func (m *autoregressive) reflect(cross complex128, energy float64) (k complex128) {
	if m.variance > 2*leastVariance && energy > 0 {
		k = scale(cross, -1/energy)
		if most := 1 - leastVariance/m.variance; dsp.Power(k) > most {
			k = scale(k, math.Sqrt(most/dsp.Power(k)))
		}
	}
	m.reflections = append(m.reflections[:len(m.a)], k)
	m.raise(k)
	return k
}

// levinson solves the Yule-Walker equations of the biased autocorrelation.
func (m *autoregressive) levinson() {
	m.restart()
	for order := 1; order <= m.highest; order++ {
		cross := m.lags[order]
		for i, a := range m.a {
			cross += a * m.lags[order-1-i]
		}
		m.reflect(cross, m.variance*float64(len(m.x)))
	}
}

// akaike returns the order p that minimises N·ln(variance) + 2p.
func (m *autoregressive) akaike() int {
	order, least, score := 1, math.Inf(1), 0.0
	for i, k := range m.reflections {
		if score += float64(len(m.x))*math.Log1p(-dsp.Power(k)) + 2; score < least {
			order, least = i+1, score
		}
	}
	return order
}
