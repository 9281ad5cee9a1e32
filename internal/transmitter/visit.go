package transmitter

import (
	"math"

	"sensed/detect/event"
	"sensed/radio/band"
)

const (
	// A carrier's frequency has settled after leastVisitS. Two that differ by sameHz or sameDB are two transmitters'.
	leastVisitS, sameHz, sameDB = 0.06, 10, 3
)

// visited is what a hopping radio's visits have found of the call on air. Each visit may find another transmitter, so
// the roster hears visits, and not calls.
type visited struct {
	// Reading is the latest visit's, and sender is who that was.
	event.Reading
	sender event.Sender
	// mixed says that an earlier visit had another sender.
	mixed bool
}

func (v *visited) alike(r *event.Reading) bool {
	return v.Network && r.Network && r.ScatterHz < sameHz || math.Abs(r.RawOffsetHz-v.RawOffsetHz) < sameHz && math.Abs(r.CN0DBHz-v.CN0DBHz) < sameDB
}

// isPure reports whether a reading is long enough, and is of one carrier.
func isPure(r *event.Reading) bool { return r.HeardS >= leastVisitS && r.ScatterHz < sameHz }

// visit takes a hopping radio's reading of a call, and reports whether that is the ground's.
func (p *path) visit(c *band.Channel, r *event.Reading, nowS float64) bool {
	last := &p.visited
	if c.Continuous || !isPure(r) {
		return false
	}
	if last.HeardS == 0 || !last.alike(r) {
		sender := p.take(c, sampleOf(p.measurementOf(r).Figures, r, nowS-r.HeardS, nowS))
		last.mixed, last.sender = last.mixed || last.HeardS > 0 && sender != last.sender, sender
	}
	last.Reading = *r
	return last.sender == event.Ground
}
