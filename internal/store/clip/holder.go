package clip

import (
	"sync"

	"sensed/detect/event"
	"sensed/radio/band"
)

// A hopping radio is asked to stay for heldS of a call, from its key-up or from its alert. Hardly any call is longer,
// and a broadcast or a stuck microphone must not keep the radio from the others.
const heldS = 15

// causes remembers the calls on air that an alert has asked a clip of. The radios' goroutines keep it, and not the
// cutter's, so that a replay holds at the same samples at any speed.
type causes struct {
	mu sync.Mutex
	// lengthsS has, by ID, how long each call had lasted at its alert.
	lengthsS map[uint64]float64
}

func (c *causes) add(t *event.Transmission) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lengthsS == nil {
		c.lengthsS = map[uint64]float64{}
	}
	c.lengthsS[t.ID] = t.DurationS
}

func (c *causes) find(id uint64) (lengthS float64, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	lengthS, found = c.lengthsS[id]
	return lengthS, found
}

func (c *causes) remove(id uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.lengthsS, id)
}

// MayHold is always true: even if only alerts are recorded, a call on the emergency channel may come at any time.
func (r *Recorder) MayHold() bool { return true }

// Holds reports whether a hopping radio should stay for a call, because it is to get a clip.
func (r *Recorder) Holds(call event.Transmission) bool {
	if lengthS, alerted := r.causes.find(call.ID); alerted {
		return call.DurationS < lengthS+heldS
	}
	// A call on the emergency channel raises its alert only after a while.
	return call.DurationS < heldS && (r.cfg.routine(&call) || r.cfg.Alerts && band.NearGuard(call.FrequencyHz))
}

// Awaited adds nothing, as nobody is waiting at a recorder.
func (r *Recorder) Awaited(dst []float64) []float64 { return dst }
