package front

import "sensed/dsp"

const (
	// Unequal filters in I and Q make the image vary with frequency, but little within zoneBins.
	zoneBins = 32
	// reachBins covers a call's sidebands.
	reachBins = 6
	// LeastImageRatio is the least by which a signal exceeds its image, 19 dB.
	// The worst public dongle captures show 25 dB.
	LeastImageRatio = 80
)

// Images cancels the mirror images that unequal I and Q paths make.
//
// The imbalance adds c·conj(x) to the signal x, so the mean of X(−f)·X(f) is c times the power at f and −f together.
// c is estimated from sidebands alone, because a real call may have its carrier exactly on the mirror of another's but
// cannot share its modulation.
type Images struct {
	zones []zone
	// DB is how far below its signal the latest cancelled image lay, or 0.
	DB float64
}

// zone holds the sums that estimate c in one part of the span: X(−f)·X(f) over a signal's sidebands, their power, and
// the variance of the first sum.
type zone struct {
	cross           complex128
	power, variance float64
}

// imbalance returns c, or 0 while the estimate is lost in noise or is implausibly large.
func (z *zone) imbalance() complex128 {
	// Neighbouring bins and frames are not independent, so this is about three deviations.
	const sureRatio = 20
	if dsp.Power(z.cross) <= sureRatio*z.variance || dsp.Power(z.cross)*LeastImageRatio > z.power*z.power {
		return 0
	}
	return z.cross / complex(z.power, 0)
}

// Cancel takes the image of the signal at bin out of the latest slice, and out
// of its frames in recent. noise is what slice.Sum holds in an empty bin.
func (m *Images) Cancel(slice *dsp.Slice, recent *dsp.Recent, bin int, noise float64) {
	// Noise passes raisedRatio in a bin about once in a hundred slices. An image under faintRatio is not worth the work.
	const raisedRatio, faintRatio = 1.6, 0.05
	// decay gives the estimate a memory of about 20 s of signal.
	const decay = 0.999
	if m.zones == nil {
		m.zones = make([]zone, recent.Bins/zoneBins+1)
	}
	mirror, z := recent.Bins-bin, &m.zones[bin/zoneBins]
	if min(bin, mirror) <= reachBins || max(bin-mirror, mirror-bin) <= 2*reachBins {
		return
	}
	own, mirrored := float64(slice.Sum[bin]), float64(slice.Sum[mirror])
	suspect := mirrored > raisedRatio*noise && mirrored*LeastImageRatio/4 < own
	if !suspect && own*dsp.Power(z.imbalance()) < faintRatio*noise {
		return
	}
	var store [2][2*reachBins + 1][mostFrames]complex64
	frames, first := len(slice.Frames), recent.Next-int64(len(slice.Frames))
	z.cross, z.power, z.variance = z.cross*decay, z.power*decay, z.variance*decay*decay
	var sum complex128
	var variance float64
	for i := range store[0] {
		d := i - reachBins
		parent, image := store[0][i][:frames], store[1][i][:frames]
		recent.Read(parent, bin+d, first)
		recent.Read(image, mirror-d, first)
		// The carrier fills the bins up to two away. Other signals may lie on the mirror itself.
		if max(d, -d) <= 2 || slice.Sum[mirror-d] > slice.Sum[bin+d] {
			continue
		}
		var cross complex64
		for f, x := range parent {
			cross += dsp.Times(x, image[f])
		}
		// A bin counts for less where its mirror clearly holds more than noise and an image. A weight that followed the
		// noise's own ups and downs would bias c towards zero.
		own, mirrored := float64(slice.Sum[bin+d]), float64(slice.Sum[mirror-d])
		weight := min(1, raisedRatio*noise/max(noise, mirrored-own/LeastImageRatio/4))
		// Noise has an image too. Leaving it out would inflate c beside a bare carrier, and cancelling would then make an image.
		sum, z.power = sum+complex128(cross)*complex(weight, 0), z.power+weight*(own+mirrored)
		variance += weight * weight * own * mirrored / float64(slice.Kept)
	}
	// A line on the mirror can correlate with a harmonic of speech for one slice, so one slice alone is never
	// significant.
	z.cross, z.variance = z.cross+sum, z.variance+max(variance, dsp.Power(sum)/4)
	imbalance := complex64(z.imbalance())
	if imbalance == 0 {
		return
	}
	m.DB = -dsp.DB(float64(dsp.Power32(imbalance)))
	for i := range store[0] {
		k, image := mirror+reachBins-i, store[1][i][:frames]
		slice.Sum[k] = 0
		for f, x := range store[0][i][:frames] {
			image[f] -= dsp.Times(imbalance, dsp.Conj(x))
			slice.Sum[k] += dsp.Power32(image[f])
		}
		recent.Write(image, k, first)
	}
}
