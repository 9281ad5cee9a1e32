package front

import "sensed/dsp"

// mostFrames is more than any slice holds.
const mostFrames = 40

// Nearby says how close to the centre the nearest known signal lies.
type Nearby uint8

// A signal Beside the centre leaks into a slice's mean. One OnCenter cannot be told from it.
const (
	Nothing Nearby = iota
	Beside
	OnCenter
)

// DC removes the receiver's DC offset, and spares a carrier on the centre.
//
// Each slice's mean is taken out, which notches 25 Hz to each side and with it
// the worst of the flicker noise. When the mean leaves its resting place, only
// the resting value is taken out, so that whatever has arrived shows.
type DC struct {
	// rest is the usual mean, and wander the usual power of departures from it.
	rest   complex128
	wander float64
	slices int
	// away counts the slices of a departure that no signal accounts for.
	away int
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
		// These are memories, in slices. The slow one lets a carrier 4 Hz away leak in 30 dB down.
		learnSlices, restSlices, slowSlices = 6, 8, 64
		// Noise departs by this many times its usual power once in 20,000 slices.
		departure = 10
		// A departure that no signal is found in for half a second is a jump of the offset.
		longestAway = 25
	)
	if d.slices == 0 || d.away > longestAway {
		*d = DC{rest: mean, slices: 1}
		return mean
	}
	step := mean - d.rest
	switch power := dsp.Power(step); {
	case nearby == OnCenter:
		d.away = 0
	case nearby == Beside:
		d.away, d.slices = 0, min(d.slices+1, slowSlices)
		d.rest += step / complex(float64(d.slices), 0)
	case d.slices > learnSlices && power > departure*d.wander:
		d.away++
	default:
		d.wander += (power - d.wander) / float64(d.slices)
		d.away, d.slices = 0, min(d.slices+1, slowSlices)
		d.rest += step / complex(float64(min(d.slices, restSlices)), 0)
		return mean
	}
	return d.rest
}
