package measure

import (
	"math"

	"sensed/detect/spectrogram"
)

// Churn counts the brief signals that came and went in the last few seconds before a signal.
// Pagers, broadcast FM and power supplies throw off dozens, and a call's channel has none.
type Churn struct {
	// Near counts those within about 10 kHz, and Around those within about 50 kHz.
	Near, Around float64
}

// churnCell is the fading count for one cell of the span, as it was in the slice at.
type churnCell struct {
	count float64
	at    int64
}

func (m *Meter) churnIn(cell int) float64 {
	const memoryS = 4
	if cell < 0 || cell >= len(m.churn) || m.churn[cell].count == 0 {
		return 0
	}
	return m.churn[cell].count * math.Exp(-float64(m.gram.Now-m.churn[cell].at)*m.gram.SliceS/memoryS)
}

// noteChurn counts a signal that has gone, if it was brief.
func (m *Meter) noteChurn(s *Signal) {
	const briefS = 0.5
	if cell := s.Bins.Middle() / spectrogram.CellBins; s.DurationS() < briefS {
		m.churn[cell] = churnCell{m.churnIn(cell) + 1, m.gram.Now}
	}
}

func (m *Meter) churnAround(bin int) (c Churn) {
	const nearCells, aroundCells = 1, 5
	for d := -aroundCells; d <= aroundCells; d++ {
		count := m.churnIn(bin/spectrogram.CellBins + d)
		if c.Around += count; max(d, -d) <= nearCells {
			c.Near += count
		}
	}
	return c
}
