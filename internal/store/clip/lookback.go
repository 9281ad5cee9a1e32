package clip

import "slices"

const (
	// A radio's samples are kept for lookBackS, the time that the faintest call takes to be found, as far as they fit in usualBytes.
	lookBackS, usualBytes = 3.5, 2 << 20
	// Those of a faster radio are kept for tunedBackS, within mostBytes. A call that is strong enough to be understood
	// is found within half a second, and its clip begins half a second before it.
	tunedBackS, mostBytes = 1.2, 32 << 20
	// A hopping radio has found its calls by the time that it leaves, so leftBackS will do for another hop's samples.
	leftBackS = 0.4
)

// lookBack is one radio's latest blocks, oldest first.
type lookBack struct {
	radio  string
	blocks []samples
	bytes  int
}

// add takes ownership of a block, and gives the buffers that it has done with to spare, if that has room.
func (p *lookBack) add(s samples, spare chan<- []byte) {
	nowS := s.timeS(s.First)
	p.blocks, p.bytes = append(p.blocks, s), p.bytes+cap(s.Data)
	for len(p.blocks) > 1 {
		oldest, leastS := p.blocks[0], tunedBackS
		if s.hoppedFrom(oldest.info.CenterHz) {
			leastS = leftBackS
		}
		if ageS := nowS - oldest.timeS(oldest.End()); p.bytes <= usualBytes && ageS <= lookBackS || p.bytes <= mostBytes && ageS <= leastS {
			break
		}
		p.blocks, p.bytes = slices.Delete(p.blocks, 0, 1), p.bytes-cap(oldest.Data)
		send(spare, oldest.Data, true)
	}
}

func (p *lookBack) latest() samples { return p.blocks[len(p.blocks)-1] }
