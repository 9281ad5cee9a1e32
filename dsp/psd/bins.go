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
	// edges holds z at the ends of the stretches, a whole number to each bin.
	edges []complex128
	// halfTurns[i] turns z by half of a stretch that was halved i times.
	halfTurns [maxHalvings + 1]complex128
	// sharpness holds each bin's greatest |A'/A|², with frequency in radians a sample. That is one over the squared
	// half-width of a peak in the bin.
	sharpness []float64

	a        []complex128
	radians  float64
	sharpest float64
}

func newBinner(bins, order int) binner {
	per := (4*order + bins - 1) / bins
	b := binner{edges: make([]complex128, bins*per+1), sharpness: make([]float64, bins), radians: 2 * math.Pi / float64(bins*per)}
	for i := range b.edges {
		b.edges[i] = cmplx.Rect(1, -b.radians*(float64(i)-float64(per)*(float64(bins/2)+0.5)))
	}
	for i := range b.halfTurns {
		b.halfTurns[i] = cmplx.Rect(1, -math.Ldexp(b.radians, -i-1))
	}
	return b
}

// fill writes gain times each bin's mean to dst.
func (b *binner) fill(dst []float64, a []complex128, gain float64) {
	b.a = a
	per := (len(b.edges) - 1) / len(dst)
	from := b.at(b.edges[0])
	for k := range dst {
		var sum float64
		b.sharpest = 0
		for i := k * per; i < (k+1)*per; i++ {
			to := b.at(b.edges[i+1])
			sum += b.mean(b.edges[i], from, to, 0)
			from = to
		}
		dst[k], b.sharpness[k] = gain*sum/float64(per), b.sharpest
	}
}

func (b *binner) at(z complex128) (sum complex128) {
	for k := len(b.a) - 1; k >= 0; k-- {
		sum = (sum + b.a[k]) * z
	}
	return sum + 1
}

// mean averages over the stretch that starts at z, along which A goes from one value to another.
func (b *binner) mean(z, from, to complex128, halvings int) float64 {
	midZ := z * b.halfTurns[halvings]
	mid, length := b.at(midZ), dsp.Power(to-from)
	nearest := min(dsp.Power(from), dsp.Power(to))
	if product := cmplx.Conj(from) * to; real(product) < nearest {
		// The line passes closest to zero between its ends.
		nearest = imag(product) * imag(product) / length
	}
	if halvings < maxHalvings && dsp.Power(mid-scale(from+to, 0.5)) > maxBow*maxBow*nearest {
		return (b.mean(z, from, mid, halvings+1) + b.mean(midZ, mid, to, halvings+1)) / 2
	}
	radians := b.radians / float64(int(1)<<halvings)
	b.sharpest = max(b.sharpest, length/(radians*radians*max(nearest, leastProduct)))
	return (straightMean(from, mid) + straightMean(mid, to)) / 2
}

// leastProduct keeps the mean finite where a zero of A lies on the circle.
const leastProduct = 1e-40

// straightMean returns the mean of 1/|A|² along a line: the angle that the line
// subtends at zero, over twice the area of that triangle.
func straightMean(from, to complex128) float64 {
	product := cmplx.Conj(from) * to
	along, across := real(product), max(math.Abs(imag(product)), leastProduct)
	if along > 10*across {
		tangent := across / along
		return (1 - tangent*tangent/3) / along
	}
	return math.Atan2(across, along) / across
}
