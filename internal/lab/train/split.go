package train

import (
	"math"

	"sensed/detect/event"
	"sensed/internal/lab/eval"
)

const (
	// A recording is cut into so many stretches, unless they would be shorter than leastStretchS, a long call.
	mostStretches, leastStretchS = 12, 10
	// A signal that starts within splitGuardS of a held-out stretch is not trained on, since its report may start inside.
	splitGuardS = slackS
)

// split holds out every fourth stretch of a recording. A signal belongs to the stretch in which it starts.
// The stretches are spread over the recording, since an emitter may be on for only a part of it.
type split struct {
	stretches, firstHeldOut int
	stretchS                float64
}

// newSplit chooses the stretches that hold nearest to a quarter of the mistakes, so that there are both some to learn
// from and some to judge by. A recording of under heldOutEvery stretches is wholly trained on.
func newSplit(lengthS float64, mistakes []eval.Event) split {
	stretches := min(int(lengthS/leastStretchS), mostStretches) / heldOutEvery * heldOutEvery
	best, leastOff := split{}, math.Inf(1)
	for first := min(stretches, heldOutEvery) - 1; first >= 0; first-- {
		s, held := split{stretches, first, lengthS / float64(stretches)}, 0.0
		for _, e := range mistakes {
			if s.holdsOut(e.StartS) {
				held++
			}
		}
		if off := math.Abs(held - float64(len(mistakes))/heldOutEvery); off < leastOff {
			best, leastOff = s, off
		}
	}
	return best
}

func (s split) holdsOut(atS float64) bool {
	return s.stretches > 0 && min(int(max(atS, 0)/s.stretchS), s.stretches-1)%heldOutEvery == s.firstHeldOut
}

func (s split) trains(atS float64) bool {
	return !s.holdsOut(atS-splitGuardS) && !s.holdsOut(atS+splitGuardS)
}

// heldOut returns the start and end of each held-out stretch.
func (s split) heldOut() [][2]float64 {
	stretches := [][2]float64{}
	for i := s.firstHeldOut; i < s.stretches; i += heldOutEvery {
		stretches = append(stretches, [2]float64{event.Round(float64(i)*s.stretchS, 1e3), event.Round(float64(i+1)*s.stretchS, 1e3)})
	}
	return stretches
}

func (s split) heldOutS() float64 { return float64(s.stretches/heldOutEvery) * s.stretchS }
