package sim

import (
	"math"
	"slices"
)

// losses is a schedule: each entry's AtS is its next time.
type losses struct {
	due    []Loss
	rateHz float64
}

func newLosses(scene *Scene) losses { return losses{slices.Clone(scene.Receiver.Losses), scene.RateHz} }

func (l losses) earliest() (first *Loss) {
	for i := range l.due {
		if first == nil || l.due[i].AtS < first.AtS {
			first = &l.due[i]
		}
	}
	return first
}

// next returns the position of the next loss, or never.
func (l losses) next() int64 {
	if first := l.earliest(); first != nil && !math.IsInf(first.AtS, 1) {
		return int64(math.Round(first.AtS * l.rateHz))
	}
	return never
}

// take returns the next loss and moves the schedule past it.
func (l losses) take() Loss {
	first := l.earliest()
	taken := *first
	first.AtS = endOf(first.AtS, first.EveryS)
	return taken
}

// length uses up the schedule and returns the position after the last sample
// that a reader gets of a scene of end samples.
func (l losses) length(end int64) (length int64) {
	var position, silentlyLost int64
	for position < end {
		if next := min(l.next(), end); next > position {
			position, length = next, next-silentlyLost
			continue
		}
		lost := l.take()
		position += lost.Samples
		if !lost.Reported {
			silentlyLost += lost.Samples
		}
	}
	return length
}
