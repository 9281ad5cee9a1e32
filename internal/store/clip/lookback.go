package clip

import "slices"

// A radio's samples are kept for lookBackS, the time that the faintest call takes to be found, as far as they fit in
// usualBytes. Those of a faster radio are kept for audibleBackS within mostBytes: a call that is strong enough to be
// understood is found within half a second, and its clip begins half a second before it.
const (
	lookBackS, audibleBackS = 3.5, 1.2
	usualBytes, mostBytes   = 2 << 20, 32 << 20
)

// lookBack is one radio's latest blocks, oldest first.
type lookBack struct {
	radio  string
	blocks []samples
	bytes  int
}

// add takes ownership of a block, and returns a buffer that is free, or nil.
func (p *lookBack) add(s samples) (free []byte) {
	p.blocks, p.bytes = append(p.blocks, s), p.bytes+cap(s.Data)
	for len(p.blocks) > 1 {
		oldest := &p.blocks[0]
		// A hopping radio finds a call in the visit that is under way, so earlier tunings are the first to go.
		ageS, elsewhere := s.timeS(s.First)-oldest.timeS(oldest.End()), retuned(oldest.info.CenterHz, s.info.CenterHz)
		if p.bytes <= mostBytes && ageS <= lookBackS && (p.bytes <= usualBytes || ageS <= audibleBackS && !elsewhere) {
			break
		}
		free = oldest.Data
		p.blocks, p.bytes = slices.Delete(p.blocks, 0, 1), p.bytes-cap(free)
	}
	return free
}

func (p *lookBack) latest() samples { return p.blocks[len(p.blocks)-1] }
