package history

import (
	"fmt"
	"testing"
	"time"
)

func TestRecallLatest(t *testing.T) {
	dir := t.TempDir()
	killed := newRig(t, Config{Dir: dir})
	for range 3 {
		killed.call(0, 2*time.Second)
		killed.listen(8 * time.Second)
	}
	killed.keyUp(3)
	killed.listen(5 * time.Second)
	killed.save()
	expect := func(r *rig, want string) {
		t.Helper()
		calls, err := r.RecallLatest(t.Context(), 2)
		var got string
		for _, c := range calls {
			got += fmt.Sprintf("%.3f %g+%g cut=%t, ", c.FrequencyHz/1e6, c.StartS, c.DurationS, c.Cut)
		}
		if got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	const all = "118.000 -30+2 cut=false, 118.000 -20+2 cut=false, 118.025 -10+5 cut=true, "
	next := newRig(t, Config{Dir: dir})
	next.step = 40 * time.Second
	expect(next, all)
	// The first write takes over the call that was on air.
	next.call(6, 0)
	next.save()
	expect(next, all)
	expect(newRig(t, Config{Dir: dir, Fingerprint: "f", Origin: noon.Add(5 * time.Second)}), "118.000 -5+2 cut=false, ")
}
