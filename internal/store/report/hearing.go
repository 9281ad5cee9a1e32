package report

import "sensed/internal/store/history"

// levelClasses are 1 dB wide, from 0 dB-Hz. No receiver's range reaches the last.
const levelClasses = 150

// hearing says in which minutes a channel was heard, and how well.
type hearing struct {
	// first and last bound what was observed of the first and the last minute in which it was heard.
	first, last stretch
	// present is the minute that is being summed, as a later part of it may take a call back.
	present                 stretch
	presentMS, presentCalls int64
	// levelsMS holds the busy time at each level.
	levelsMS [levelClasses]int64
}

// stretch is a part of a minute, in Unix milliseconds. The zero stretch is none.
type stretch struct{ minuteMS, fromMS, toMS int64 }

func (h *hearing) add(m *history.Minute, s *history.Signal) {
	var calls int64
	if s.Began {
		calls = 1
	} else if s.Withdrawn {
		calls = -1
	}
	if h.present == (stretch{}) || h.present.minuteMS != m.StartMS {
		h.closeMinute()
		h.present = stretch{m.StartMS, m.StartMS + m.FromMS, m.StartMS + m.ToMS}
	}
	h.present.fromMS, h.present.toMS = min(h.present.fromMS, m.StartMS+m.FromMS), max(h.present.toMS, m.StartMS+m.ToMS)
	h.presentMS, h.presentCalls = h.presentMS+s.BusyMS, h.presentCalls+calls
	// A call that was too brief to be credited counts for a millisecond.
	h.levelsMS[min(max((s.LevelDeciDB+5)/10, 0), levelClasses-1)] += s.BusyMS + calls
}

func (h *hearing) closeMinute() {
	if h.presentMS > 0 || h.presentCalls > 0 {
		if h.last = h.present; h.first == (stretch{}) {
			h.first = h.present
		}
	}
	h.present, h.presentMS, h.presentCalls = stretch{}, 0, 0
}

// medianDBHz returns the level that half of the busy time reached. Time without a level is left out.
func (h *hearing) medianDBHz() *float64 {
	var totalMS, belowMS int64
	for _, ms := range h.levelsMS[1:] {
		totalMS += ms
	}
	for level := 1; level < levelClasses && totalMS > 0; level++ {
		if belowMS += h.levelsMS[level]; 2*belowMS >= totalMS {
			return new(float64(level))
		}
	}
	return nil
}
