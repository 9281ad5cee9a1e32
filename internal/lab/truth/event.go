package truth

import (
	"math"

	"sensed/internal/lab/eval"
	"sensed/radio/band"
)

// HasEdges reports whether the mark says where in frequency it lies.
func (m *Mark) HasEdges() bool { return m.LowHz != 0 || m.HighHz != 0 }

// Event is the mark as reports are matched to it, widened to a channel. Without edges, it matches any frequency.
func (m *Mark) Event() eval.Event {
	e := eval.Event{FrequencyHz: (m.LowHz + m.HighHz) / 2, ToleranceHz: math.Inf(1), StartS: m.StartS, DurationS: m.DurationS, Kind: string(m.Kind)}
	if m.HasEdges() {
		e.ToleranceHz = max(m.HighHz-m.LowHz, band.NarrowHz) / 2
	}
	return e
}
