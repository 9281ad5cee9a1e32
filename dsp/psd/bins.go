package psd

import (
	"math"
	"math/cmplx"

	"sensed/dsp"
)

const (
	// A stretch of A counts as straight if it bows by less than this share of its distance from zero.
	maxBow = 0.02
	// maxHalvings reaches the narrowest peak that leastVariance allows.
	maxHalvings = 24
)

// binner averages 1/|A|² over each bin, where A(z) = 1 + Σ a[k]·z^(k+1) and z
// runs round the unit circle. A strong tone's peak is far narrower than a bin,
// so samples of it would miss its power. Where A is straight the mean has a
// closed form, however near zero it passes, and elsewhere the stretch is halved.
type binner struct {
	// points holds the start and the middle of each stretch, a whole number of stretches to each bin. values holds A at
	// each, and at the first again.
	points circle
	values []complex128
	// shifts[k] is z^k at the lowest bin's lower edge. It turns a coefficient so that the points start there.
	shifts []complex128
	// halfTurns[i] turns z by half of a stretch that was halved i times.
	halfTurns [maxHalvings + 1]complex128
	// sharpness holds each bin's greatest |A'/A|², with frequency in radians a sample. That is one over the squared
	// half-width of a peak in the bin.
	sharpness []float64

	// a holds the turned coefficients, from that of z^0.
	a        []complex128
	radians  float64
	sharpest float64
}

func newBinner(bins, order int) binner {
	per := (4*order + bins - 1) / bins
	b := binner{
		points: newCircle(2 * bins * per), values: make([]complex128, 2*bins*per+1),
		shifts: make([]complex128, order+1), a: make([]complex128, order+1),
		sharpness: make([]float64, bins), radians: 2 * math.Pi / float64(bins*per),
	}
	for k := range b.shifts {
		// Whole turns are dropped before they can cost digits.
		b.shifts[k] = cmplx.Rect(1, math.Pi*float64(k*(bins/2*2+1)%(2*bins))/float64(bins))
	}
	for i := range b.halfTurns {
		b.halfTurns[i] = cmplx.Rect(1, -math.Ldexp(b.radians, -i-1))
	}
	return b
}

// fill writes gain times each bin's mean to dst.
func (b *binner) fill(dst []float64, a []complex128, gain float64) {
	b.a = append(b.a[:0], 1)
	for k, v := range a {
		b.a = append(b.a, v*b.shifts[k+1])
	}
	b.points.evaluate(b.values[:len(b.points)], b.a, 1)
	b.values[len(b.points)] = b.values[0]
	per := len(b.points) / len(dst)
	gain /= float64(per / 2)
	perRadian := 1 / b.radians
	for k := range dst {
		var sum float64
		b.sharpest = 0
		for i := k * per; i < (k+1)*per; i += 2 {
			sum += b.mean(b.points[i], b.values[i], b.values[i+1], b.values[i+2], 0)
		}
		dst[k], b.sharpness[k] = gain*sum, b.sharpest*(perRadian*perRadian)
	}
}

// mean averages over the stretch that starts at z, given A at its start, middle and end.
func (b *binner) mean(z, from, mid, to complex128, halvings int) float64 {
	length, nearest := dsp.Power(to-from), min(dsp.Power(from), dsp.Power(to))
	if product := cmplx.Conj(from) * to; real(product) < nearest {
		// The line passes closest to zero between its ends.
		nearest = imag(product) * imag(product) / length
	}
	if halvings < maxHalvings && dsp.Power(mid-scale(from+to, 0.5)) > maxBow*maxBow*nearest {
		midZ, quarter := z*b.halfTurns[halvings], b.halfTurns[halvings+1]
		return (b.mean(z, from, horner(b.a, 1, z*quarter), mid, halvings+1) + b.mean(midZ, mid, horner(b.a, 1, midZ*quarter), to, halvings+1)) / 2
	}
	if sharpness := length * float64(int64(1)<<(2*halvings)) / (nearest + leastProduct); sharpness > b.sharpest {
		b.sharpest = sharpness
	}
	// Along a line, the mean of 1/|A|² is the angle that the line subtends at zero, over twice the area of that triangle.
	var sum float64
	for range 2 {
		product := cmplx.Conj(from) * mid
		if along, across := real(product), math.Abs(imag(product))+leastProduct; along > 10*across {
			inverse := 1 / along
			tangent := across * inverse
			sum += (1 - tangent*tangent*(1.0/3)) * inverse
		} else {
			sum += math.Atan2(across, along) / across
		}
		from, mid = mid, to
	}
	return sum / 2
}

// leastProduct keeps the mean finite where a zero of A lies on the circle.
const leastProduct = 1e-40
