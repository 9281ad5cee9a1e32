package measure

import (
	"math"

	"sensed/detect/spectrogram"
)

// BriefSignals counts the short-lived signals near a signal in the few seconds before it began. Pagers, broadcast FM
// and power supplies make dozens, and a call's channel has none.
type BriefSignals struct {
	// Near counts those within about 10 kHz, and Around those within about 50 kHz.
	Near, Around float64
}

// briefCell is the exponentially decaying count for one cell of the span, as of the slice at.
type briefCell struct {
	count float64
	at    int64
}

func (m *Meter) briefsIn(cell int) float64 {
	const memoryS = 4
	if cell < 0 || cell >= len(m.briefs) || m.briefs[cell].count == 0 {
		return 0
	}
	return m.briefs[cell].count * math.Exp(-float64(m.gram.Now-m.briefs[cell].at)*m.gram.SliceS/memoryS)
}

// noteBrief counts a signal that has gone, if it was brief.
func (m *Meter) noteBrief(s *Signal) {
	const briefS = 0.5
	if cell := s.Bins.Middle() / spectrogram.CellBins; s.DurationS() < briefS {
		m.briefs[cell] = briefCell{m.briefsIn(cell) + 1, m.gram.Now}
	}
}

func (m *Meter) briefsAround(bin int) (c BriefSignals) {
	const nearCells, aroundCells = 1, 5
	for d := -aroundCells; d <= aroundCells; d++ {
		count := m.briefsIn(bin/spectrogram.CellBins + d)
		if c.Around += count; max(d, -d) <= nearCells {
			c.Near += count
		}
	}
	return c
}
