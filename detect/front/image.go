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
// The imbalance adds c·conj(x) to the signal x, so X(−f)·X(f) keeps the phase
// of c. It is measured on sidebands alone: a real call may put its carrier on
// the very mirror of another's, but cannot share its modulation.
type Images struct {
	zones []zone
	// DB is how far below its signal the latest cancelled image lay, or 0.
	DB float64
}

// zone sums, over a signal's sidebands, its product with its mirror, its power, and the variance of the product.
type zone struct {
	cross           complex128
	power, variance float64
}

// share returns c, or 0 while that is lost in noise.
func (z *zone) share() complex128 {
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
	// keep gives the estimate a memory of about 20 s of signal.
	const keep = 0.999
	if m.zones == nil {
		m.zones = make([]zone, recent.Bins/zoneBins+1)
	}
	mirror, z := recent.Bins-bin, &m.zones[bin/zoneBins]
	if min(bin, mirror) <= reachBins || max(bin-mirror, mirror-bin) <= 2*reachBins {
		return
	}
	own, there := float64(slice.Sum[bin]), float64(slice.Sum[mirror])
	suspect := there > raisedRatio*noise && there*LeastImageRatio/4 < own
	if !suspect && own*dsp.Power(z.share()) < faintRatio*noise {
		return
	}
	var store [2][2*reachBins + 1][mostFrames]complex64
	frames, first := len(slice.Frames), recent.Next-int64(len(slice.Frames))
	z.cross, z.power, z.variance = z.cross*keep, z.power*keep, z.variance*keep*keep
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
		// A bin counts for less where its mirror holds more than noise and an image.
		own, there := float64(slice.Sum[bin+d]), float64(slice.Sum[mirror-d])
		weight := noise / max(noise, there-own/LeastImageRatio/4)
		// The parent's own noise would bias the share towards zero.
		sum, z.power = sum+complex128(cross)*complex(weight, 0), z.power+weight*(own-noise)
		variance += weight * weight * own * there / float64(slice.Kept)
	}
	// A line on the mirror can keep step with a harmonic of speech for a slice, but not for many.
	z.cross, z.variance = z.cross+sum, z.variance+max(variance, dsp.Power(sum)/4)
	share := complex64(z.share())
	if share == 0 {
		return
	}
	m.DB = -dsp.DB(float64(dsp.Power32(share)))
	for i := range store[0] {
		k, image := mirror+reachBins-i, store[1][i][:frames]
		slice.Sum[k] = 0
		for f, x := range store[0][i][:frames] {
			image[f] -= dsp.Times(share, dsp.Conj(x))
			slice.Sum[k] += dsp.Power32(image[f])
		}
		recent.Write(image, k, first)
	}
}
