package front

import "sensed/dsp"

// mostFrames is more than any slice holds.
const mostFrames = 40

// Nearby says how close to the centre the nearest known signal lies.
type Nearby uint8

// A signal Beside the centre leaks into a slice's mean. One OnCenter cannot be told from the DC offset. FM lies
// Across it, and leaves its carrier there in every pause.
const (
	Nothing Nearby = iota
	Beside
	OnCenter
	Across
)

// DC removes the receiver's DC offset without removing a carrier on the centre.
//
// Normally each slice's mean is subtracted, which notches 25 Hz to each side and so removes the worst of the flicker
// noise. When the mean departs from its running average, only that average is subtracted, so that a new carrier stays
// visible.
type DC struct {
	// offset is the running average of the slices' means, and variance is their variance about it.
	offset   complex128
	variance float64
	slices   int
	// undisturbed is the offset as it last was with no signal near.
	undisturbed complex128
	// departedSlices is the length of the present departure, while no known signal accounts for it.
	departedSlices int
}

// Reset forgets the offset, which has jumped.
func (d *DC) Reset() { *d = DC{} }

// Remove takes the offset out of the latest slice, and out of its frames in recent.
func (d *DC) Remove(slice *dsp.Slice, recent *dsp.Recent, nearby Nearby) {
	var store [mostFrames]complex64
	column, first, center := store[:len(slice.Frames)], recent.Next-int64(len(slice.Frames)), recent.Bins/2
	recent.Read(column, center, first)
	var sum complex64
	for _, x := range column {
		sum += x
	}
	offset := complex64(d.follow(complex128(sum)/complex(float64(slice.Kept), 0), nearby))
	// A Hann window spreads the offset over three bins.
	for i, share := range [...]float32{-0.5, 1, -0.5} {
		bin := center + i - 1
		recent.Read(column, bin, first)
		slice.Sum[bin] = 0
		for f := range column {
			if !slice.Frames[f].Skip {
				column[f] -= dsp.Scaled(offset, share)
				slice.Sum[bin] += dsp.Power32(column[f])
			}
		}
		recent.Write(column, bin, first)
	}
}

// follow learns from a slice's mean, and returns the offset to take out.
func (d *DC) follow(mean complex128, nearby Nearby) complex128 {
	const (
		// These are lengths of averaging, in slices. With slowSlices, a carrier 4 Hz away leaks in 30 dB down.
		learnSlices, offsetSlices, slowSlices = 6, 8, 64
		// Noise exceeds this multiple of the variance once in 20,000 slices.
		departure = 10
		// If no signal is found within half a second of a departure, the offset itself has jumped.
		longestDeparture = 25
	)
	if d.slices == 0 || d.departedSlices > longestDeparture {
		*d = DC{offset: mean, undisturbed: mean, slices: 1}
		return mean
	}
	step := mean - d.offset
	switch power := dsp.Power(step); {
	case nearby == Across:
		// Some of its carrier was learned while it passed for a line, and would stay behind as a signal that never ends.
		d.departedSlices, d.offset = 0, d.undisturbed
	case nearby == OnCenter:
		d.departedSlices = 0
	case nearby == Beside:
		d.departedSlices, d.slices = 0, min(d.slices+1, slowSlices)
		d.offset += step / complex(float64(d.slices), 0)
	case d.slices > learnSlices && power > departure*d.variance:
		d.departedSlices++
	default:
		d.variance += (power - d.variance) / float64(d.slices)
		d.departedSlices, d.slices = 0, min(d.slices+1, slowSlices)
		d.offset += step / complex(float64(min(d.slices, offsetSlices)), 0)
		d.undisturbed = d.offset
		return mean
	}
	return d.offset
}
