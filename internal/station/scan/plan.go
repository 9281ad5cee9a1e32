package scan

import (
	"math"

	"sensed/radio"
	"sensed/radio/band"
)

// Range is the frequencies from LowHz up to, but without, HighHz.
type Range struct{ LowHz, HighHz float64 }

// Airband holds the band's 2,280 channels.
var Airband = Range{band.LowHz, band.HighHz}

func (r Range) Contains(frequencyHz float64) bool {
	return frequencyHz >= r.LowHz && frequencyHz < r.HighHz
}

func (r Range) widthHz() float64 { return r.HighHz - r.LowHz }

// Hop is a part of the band that one radio reports on, and no other hop does.
type Hop struct {
	Range
	CenterHz float64
}

// Plan shares what the parked radios leave of a range among radios, in proportion
// to their widths. It returns each radio's hops, ascending. A radio
// that is wide enough for its share gets one hop and stays parked, and one that is
// not needed gets none. When a radio fails or returns, plan again.
func Plan(whole Range, radios []radio.Info, parked []Range) [][]Hop {
	open := []Range{whole}
	for _, p := range parked {
		open = without(open, p)
	}
	var leftHz, leftUsableHz float64
	for _, r := range open {
		leftHz += r.widthHz()
	}
	for _, info := range radios {
		leftUsableHz += info.Within(band.AliasFreeShare)
	}
	plans := make([][]Hop, len(radios))
	for i, info := range radios {
		usableHz := info.Within(band.AliasFreeShare)
		var portion []Range
		portion, open = splitOff(open, leftHz*usableHz/leftUsableHz)
		leftUsableHz -= usableHz
		for _, r := range portion {
			leftHz -= r.widthHz()
			if hop := centred(r); len(portion) == 1 && info.Covers(hop.CenterHz, r.LowHz, r.HighHz) {
				plans[i] = []Hop{hop}
			} else {
				plans[i] = append(plans[i], divide(r, usableHz)...)
			}
		}
	}
	return plans
}

func without(ranges []Range, hole Range) (rest []Range) {
	for _, r := range ranges {
		for _, part := range []Range{{r.LowHz, min(r.HighHz, hole.LowHz)}, {max(r.LowHz, hole.HighHz), r.HighHz}} {
			if part.widthHz() > 0 {
				rest = append(rest, part)
			}
		}
	}
	return rest
}

// splitOff splits about widthHz off the low end of ranges, and leaves no sliver.
func splitOff(ranges []Range, widthHz float64) (taken, rest []Range) {
	for _, r := range ranges {
		switch {
		case r.widthHz() <= widthHz+band.WideHz:
			taken = append(taken, r)
		case widthHz > band.WideHz:
			atHz := betweenChannels(r.LowHz + widthHz)
			taken, rest = append(taken, Range{r.LowHz, atHz}), append(rest, Range{atHz, r.HighHz})
		default:
			rest = append(rest, r)
		}
		widthHz -= r.widthHz()
	}
	return taken, rest
}

func centred(r Range) Hop { return Hop{r, radio.Middle(r.LowHz, r.HighHz)} }

// divide splits a range into the fewest equal hops. Each keeps to the alias-free
// part of the span, outside which a dongle is also less sensitive.
func divide(r Range, usableHz float64) (hops []Hop) {
	// Ends and centres each move by up to half a channel.
	count := math.Ceil(r.widthHz() / (usableHz - 2*band.NarrowHz))
	for i, lowHz := 1.0, r.LowHz; i <= count; i++ {
		highHz := r.HighHz
		if i < count {
			highHz = betweenChannels(r.LowHz + i*r.widthHz()/count)
		}
		hops = append(hops, centred(Range{lowHz, highHz}))
		lowHz = highHz
	}
	return hops
}

func betweenChannels(frequencyHz float64) float64 { return radio.Middle(frequencyHz, frequencyHz) }
