package doctor

import (
	"cmp"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/internal/station"
)

const (
	// MinSurveyS is long enough to tell speech from a bare carrier.
	MinSurveyS = 3
	// Carriers within sameLineHz are pieces of one line, which gaps may have cut up.
	sameLineHz = 300
	// A line is there for at least steadyShare of the time.
	steadyShare = 0.6
)

// Line is a bare carrier that stays.
type Line struct {
	FrequencyHz, CN0DBHz float64
	Surveyed             bool
	heardS               float64
}

// Lines returns the lines of a hearing, ascending: the steady carriers, and the
// bare carriers that were strong enough to count as calls.
func Lines(h station.Hearing) []Line {
	var pieces, lines []Line
	for _, a := range h.Artefacts {
		if a.IsBareLine() {
			pieces = append(pieces, Line{a.FrequencyHz, a.CN0DBHz, a.Surveyed, a.DurationS})
		}
	}
	for _, t := range h.Transmissions {
		if t.Significant && bare(t) {
			pieces = append(pieces, Line{t.FrequencyHz + t.OffsetHz, t.CN0DBHz, false, t.DurationS})
		}
	}
	slices.SortFunc(pieces, func(a, b Line) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) })
	for _, piece := range pieces {
		if last := len(lines) - 1; last >= 0 && math.Abs(piece.FrequencyHz-lines[last].FrequencyHz) < sameLineHz {
			lines[last].heardS += piece.heardS
		} else {
			lines = append(lines, piece)
		}
	}
	return slices.DeleteFunc(lines, func(l Line) bool { return l.heardS < steadyShare*h.HeardS })
}

func bare(t event.Transmission) bool {
	return t.Kind == event.KindCarrier || t.Kind == event.KindUnknown
}
