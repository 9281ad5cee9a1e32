package eval

import (
	"cmp"
	"math"
	"slices"

	"sensed/radio/sim"
)

// Event is a transmission, true or reported.
type Event struct {
	FrequencyHz       float64
	StartS, DurationS float64
	// ToleranceHz is how far from a true event's frequency a report may lie.
	ToleranceHz float64
	CN0DBHz     float64
	Kind        string
	// OffsetHz is the signal's distance above FrequencyHz. It plays no part in matching.
	OffsetHz float64
}

// EndS returns the time at which the event ends.
func (e Event) EndS() float64 { return e.StartS + e.DurationS }

// OverlapS returns how long both events are on at once.
func (e Event) OverlapS(other Event) float64 {
	return max(0, min(e.EndS(), other.EndS())-max(e.StartS, other.StartS))
}

// Meets says whether another event is on this true event's frequency while it lasts.
func (e Event) Meets(other Event) bool {
	return e.OverlapS(other) > 0 && math.Abs(e.FrequencyHz-other.FrequencyHz) <= e.ToleranceHz
}

// Truth lists a simulated scene's signals as events that must be reported on their own channels.
func Truth(signals []sim.Signal, sceneS float64) []Event {
	const sameChannelHz = 100
	var events []Event
	for _, s := range signals {
		e := Event{s.FrequencyHz, s.StartS, s.DurationS, sameChannelHz, s.CN0DBHz, string(s.Kind), s.OffsetHz}
		if e.DurationS == 0 || e.EndS() > sceneS {
			e.DurationS = sceneS - e.StartS
		}
		if s.Kind == "" {
			e.Kind = string(sim.Voice)
		}
		events = append(events, e)
	}
	return events
}

// Score pairs reports with true events.
type Score struct {
	// Reports holds, for each true event, the indices of the reports that overlap it more than any other.
	Reports [][]int
	// Phantoms holds the indices of the reports that overlap no true event.
	Phantoms []int
}

// Match gives each report to the true event on its frequency that it overlaps most.
func Match(truth, reports []Event) Score {
	score := Score{Reports: make([][]int, len(truth))}
	for r, report := range reports {
		best, bestS := -1, 0.0
		for i, t := range truth {
			if overlapS := t.OverlapS(report); overlapS > bestS && t.Meets(report) {
				best, bestS = i, overlapS
			}
		}
		if best < 0 {
			score.Phantoms = append(score.Phantoms, r)
		} else {
			score.Reports[best] = append(score.Reports[best], r)
		}
	}
	return score
}

// Found counts the true events with a report.
func (s Score) Found() (found int) {
	for _, reports := range s.Reports {
		found += min(len(reports), 1)
	}
	return found
}

// Longest returns the index of the longest report of a true event, which must have one.
func (s Score) Longest(event int, reports []Event) int {
	return slices.MaxFunc(s.Reports[event], func(a, b int) int { return cmp.Compare(reports[a].DurationS, reports[b].DurationS) })
}
