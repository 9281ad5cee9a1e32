//go:build cgo

package fft

import (
	"strings"
	"testing"
)

func TestOnlyLargePlansAreMeasured(t *testing.T) {
	UseWisdom("(junk")
	New(2 * smallPoints)
	learnt := Wisdom()
	if !strings.HasPrefix(learnt, "(fftw-3") {
		t.Errorf("wisdom is %q", learnt)
	}
	first := New(smallPoints - 24)
	// A second plan of the size must not wait for the planner.
	planner.Lock()
	second := New(smallPoints - 24)
	planner.Unlock()
	first.In[0], second.In[0] = 1, 2
	first.Forward()
	second.Forward()
	if first.Out[7] != 1 || second.Out[7] != 2 || Wisdom() != learnt {
		t.Errorf("impulses gave %v and %v, and wisdom is %q", first.Out[7], second.Out[7], Wisdom())
	}
}
