package detect

import (
	"slices"

	"sensed/dsp"
	"sensed/dsp/fft"
)

// mostImageCells bounds the cells whose own imbalance is remembered. Past it, the oldest is dropped.
const mostImageCells = 32

// imbalance is what is known of c, the share of a signal's conjugate that appears on its mirror.
//
// The slicer cancels one value across the span. Unequal filters in I and Q make
// c vary with frequency, so each cell in which an image has been measured keeps
// its own, and the difference is cancelled in that cell's bins.
type imbalance struct {
	// common was measured on the strongest signal so far, of commonLevel.
	common      complex128
	commonLevel float64
	cells       []imageCell
	// changedAt is the slice in which any of it last changed.
	changedAt int
}

type imageCell struct {
	cell  int
	share complex128
}

// correction is a cell's difference from the common share, and the first of the two taps that cancel it.
type correction struct {
	imageCell
	tap int
}

// cancelImage adds a residue that was measured in f, against a parent of some level.
func (s *Sensor) cancelImage(f *finding, residue complex128, parent float64) {
	m := &s.imbalance
	share := m.common + residue
	if i := slices.IndexFunc(m.cells, func(c imageCell) bool { return c.cell == int(f.center)/cellBins }); i >= 0 {
		share = m.cells[i].share + residue
	}
	movesCommon := parent > m.commonLevel
	if movesCommon {
		m.common, m.commonLevel = share, parent
	}
	bins := f.bins.widen(s.binsIn(sidebandHz)).within(s.watched)
	cells := span{bins.lo / cellBins, bins.hi / cellBins}
	m.cells = slices.DeleteFunc(m.cells, func(c imageCell) bool { return cells.has(c.cell) })
	for cell := cells.lo; cell <= cells.hi; cell++ {
		m.cells = append(m.cells, imageCell{cell, share})
	}
	m.cells = slices.Delete(m.cells, 0, max(0, len(m.cells)-mostImageCells))
	m.changedAt = s.history.now
	for i := range s.probes {
		// What a probe has measured so far has just changed.
		if p := &s.probes[i]; p.running() && (movesCommon || cells.has(p.bin/cellBins)) {
			p.bin = 0
		}
	}
	s.status.ImageDB = -dsp.DB(dsp.Power(share))
}

// tapImages asks for each cell that needs a correction, and for its mirror.
func (s *Sensor) tapImages() {
	l, m := &s.listeners, &s.imbalance
	l.corrections = l.corrections[:0]
	for _, c := range m.cells {
		if c.share != m.common {
			l.corrections = append(l.corrections, correction{imageCell{c.cell, c.share - m.common}, len(l.bins)})
			middle := c.cell*cellBins + cellBins/2
			l.bins = append(l.bins, middle, len(s.claims)-middle+1)
		}
	}
	s.kit.slicer.SetImage(m.common)
}

// correctImages cancels, in a slice's powers and taps, what the slicer has left of the images.
func (s *Sensor) correctImages(slice *dsp.Slice) {
	const negligible = 0.01
	for _, c := range s.listeners.corrections {
		first := c.cell * cellBins
		bins := span{first, first + cellBins - 1}
		if average(slice.Sum, s.mirror(bins))*dsp.Power(c.share) < negligible*average(slice.Sum, bins) {
			continue
		}
		own, parents := slice.Tap(c.tap), slice.Tap(c.tap+1)
		for k := bins.lo; k <= bins.hi; k++ {
			if around(s.dcBin(), 1).has(k) {
				// The taps still hold the DC offset, and the powers do not.
				continue
			}
			for i, middle := range s.listeners.bins {
				if at := k - middle + fft.TapBins/2; at >= 0 && at < fft.TapBins {
					subtractImage(slice.Tap(i), at, parents, bins.hi-k, c.share)
				}
			}
			if all := slice.Span(); len(all) > 0 {
				subtractImage(all[c.cell*len(own):][:len(own)], k-first, parents, bins.hi-k, c.share)
			}
			var sum float64
			for f := range own {
				sum += dsp.Power(complex128(own[f][k-first]))
			}
			slice.Sum[k] = float32(sum)
		}
	}
}

func subtractImage(taps []fft.Tap, at int, parents []fft.Tap, from int, share complex128) {
	for f := range taps {
		parent := parents[f][from]
		taps[f][at] -= complex64(share) * complex(real(parent), -imag(parent))
	}
}
