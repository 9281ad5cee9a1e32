package hub

import (
	"math"
	"testing"
)

func TestStationsThatAreLongGoneHaveNoVoteOnTheDates(t *testing.T) {
	h := newFed(t, zeroS)
	for _, name := range []string{"a", "b", "c", "north", "south"} {
		h.send(batch(name, 1, 1, 1))
	}
	// In a day, the hub's crystal has lost 3 s against the wall clocks of the two that are left.
	const day = 4 * 86400
	for _, name := range []string{"north", "south"} {
		m := batch(name, 1, day, day)
		m.BootS = 3
		h.send(m)
	}
	if math.Abs(h.scale.DateS-3) > 0.1 {
		t.Errorf("the dates have moved by %g s", h.scale.DateS)
	}
}
