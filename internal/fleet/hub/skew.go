package hub

import (
	"math"

	"sensed/internal/fleet/link"
)

const (
	// An error under skewS is left to the Combiner, which finds it more exactly from shared calls.
	skewS = 0.5
	// A clock is behind once this many messages in a row have said so.
	behindMessages = 8
)

// skew is the coarse error of a station's clock. Without it, a call that nobody
// else heard would be dated wrongly until the Combiner had compared some that were shared.
type skew struct {
	// AheadS is subtracted from the station's times.
	AheadS float64
	behind int
}

// measure updates the skew from a message that the server stamped at stampS. A message cannot
// arrive before it is sent, so the station's clock is ahead by at least SentS - stampS. It is ahead
// by at most a round trip more, unless this trip was slower than the last.
func (k *skew) measure(m *link.Message, stampS float64, first bool) {
	leastS := m.SentS - stampS
	mostS := leastS + m.TripS
	if k.behind++; k.AheadS <= mostS+skewS {
		k.behind = 0
	}
	switch {
	case k.AheadS < leastS-skewS:
		k.AheadS = leastS
	// A first message that holds a backlog is not trusted, because its size makes it slower than the last trip.
	case k.behind >= behindMessages, first && len(m.Reports) < behindMessages && k.AheadS > mostS+2*skewS:
		k.AheadS, k.behind = mostS, 0
	}
	if math.Abs(k.AheadS) < skewS {
		k.AheadS = 0
	}
}

func (k *skew) correct(m *link.Message) {
	m.SentS -= k.AheadS
	for i := range m.Reports {
		r := &m.Reports[i]
		r.FromS, r.ToS = r.FromS-k.AheadS, r.ToS-k.AheadS
		for j := range r.Calls {
			r.Calls[j].StartS -= k.AheadS
		}
		for j := range r.Hints {
			r.Hints[j].EndS -= k.AheadS
		}
	}
}
