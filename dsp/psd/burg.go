package psd

import (
	"math/cmplx"

	"sensed/dsp"
)

// lagRounding is a share of the block's energy, some tens of times the rounding of its correlations. Errors with less
// energy cannot be told from none.
const lagRounding = 1e-14

// burg minimises the forward and backward errors together, order by order.
//
// It never filters the block. Were the block padded with zeros, the errors' energy and cross product would follow from
// its correlations alone. Burg's sums are those, less the errors at each end that reach into the padding. So the lattice
// filters only the correlations at lags −p to p, and the two ends with p zeros between them.
func (m *autoregressive) burg() {
	p, f, b := m.highest, m.forward, m.backward
	for k, r := range m.lags {
		f[p-k], f[p+k] = cmplx.Conj(r), r
	}
	ends := f[2*p+1:]
	copy(ends, m.x[len(m.x)-p:])
	clear(ends[p:])
	copy(ends[2*p:], m.x)
	copy(b, f)
	m.restart()
	for order := 1; order <= p; order++ {
		f = f[1:]
		b = b[:len(f)]
		// withLag[j] is the forward error's correlation with the sample j before.
		withLag := f[p-order : p+1]
		cross, energy := withLag[order], real(withLag[0]+dot(m.a, withLag[1:]))
		for i, a := range m.a {
			cross += a * withLag[order-1-i]
		}
		for i := 3*p + 1 - order; i <= 4*p; i++ {
			cross -= f[i] * cmplx.Conj(b[i])
			energy -= (dsp.Power(f[i]) + dsp.Power(b[i])) / 2
		}
		if energy < lagRounding*real(m.lags[0]) {
			energy = 0
		}
		k := m.reflect(cross, energy)
		for i, v := range f {
			f[i], b[i] = v+k*b[i], b[i]+cmplx.Conj(k)*v
		}
	}
}
