package am

import (
	"math"
	"math/cmplx"
	"slices"

	"sensed/dsp"
)

const (
	// mostNotches bounds the work, and the share of speech that is cut.
	mostNotches = 3
	// A notch is two poles, each of which halves the power notchHz to either side. A whistle that is 3 Hz from its
	// middle is lowered by 40 dB.
	notchHz = 30
	// Speech hides a whistle from the finder, so a notch stays for keptFrames without it, about 2 s.
	keptFrames = 36
)

// notch takes one frequency out of IQ.
type notch struct {
	hz float64
	// unseen counts the frames since its whistle was last found.
	unseen int
	// first and second are each pole's estimate of the whistle.
	first, second complex64
}

type notches []notch

// follow moves the notches to the whistles of the latest frame, which are strongest first.
func (ns *notches) follow(whistlesHz []float64) {
	for i := range *ns {
		(*ns)[i].unseen++
	}
	*ns = slices.DeleteFunc(*ns, func(n notch) bool { return n.unseen > keptFrames })
	for _, hz := range whistlesHz[:min(len(whistlesHz), mostNotches)] {
		if i := slices.IndexFunc(*ns, func(n notch) bool { return math.Abs(n.hz-hz) < 2*notchHz }); i >= 0 {
			(*ns)[i].hz, (*ns)[i].unseen = hz, 0
			continue
		}
		if len(*ns) == mostNotches {
			slices.SortFunc(*ns, func(a, b notch) int { return a.unseen - b.unseen })
			*ns = (*ns)[:mostNotches-1]
		}
		*ns = append(*ns, notch{hz: hz})
	}
}

// filter works in place.
func (ns notches) filter(x []complex64, rateHz float64) {
	share := float32(2 * math.Pi * notchHz / rateHz)
	for i := range ns {
		n := &ns[i]
		turn, first, second := complex64(cmplx.Rect(1, 2*math.Pi*n.hz/rateHz)), n.first, n.second
		for j, z := range x {
			once := z - first
			twice := once - second
			first, second = dsp.Times(first+dsp.Scaled(once, share), turn), dsp.Times(second+dsp.Scaled(twice, share), turn)
			x[j] = twice
		}
		n.first, n.second = first, second
	}
}
