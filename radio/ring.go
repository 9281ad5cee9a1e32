package radio

import (
	"context"
	"sync"

	"sensed/dsp/iq"
)

// Ring carries blocks from one writer to one reader, in bounded memory. When
// it is full, Put drops the newest samples and marks the next ones as a gap.
// While the reader is behind, short blocks are joined, so the ring holds as
// many samples however small a source's reads are.
type Ring struct {
	ready, room chan struct{}

	mu        sync.Mutex
	slots     []slot
	slotBytes int
	// The used slots start at head. If lent is set, the reader is still using the first of them.
	head, used int
	lent       bool
	gap        bool
}

type slot struct {
	info  Info
	block iq.Block
}

// NewRing returns a ring of slots, each of slotBytes. To carry anything it needs
// two that hold a sample or more. A slot takes no memory until it is first needed.
func NewRing(slots, slotBytes int) *Ring {
	return &Ring{ready: make(chan struct{}, 1), room: make(chan struct{}, 1), slots: make([]slot, slots), slotBytes: slotBytes}
}

// Resize changes the number and size of the slots, but only if the ring is empty.
func (r *Ring) Resize(slots, slotBytes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.used == 0 && (slots != len(r.slots) || slotBytes != r.slotBytes) {
		r.slots, r.slotBytes, r.head = make([]slot, slots), slotBytes, 0
	}
}

// Put copies b in without waiting, and returns how many samples did not fit.
func (r *Ring) Put(info Info, b iq.Block) (dropped int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	dropped = r.store(info, b).Len()
	r.gap = r.gap || dropped > 0
	return dropped
}

// PutAll copies b in, waiting for room until ctx is done.
func (r *Ring) PutAll(ctx context.Context, info Info, b iq.Block) error {
	for {
		r.mu.Lock()
		b = r.store(info, b)
		r.mu.Unlock()
		if b.Len() == 0 {
			return nil
		}
		select {
		case <-r.room:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// store copies what fits and returns the rest.
func (r *Ring) store(info Info, b iq.Block) iq.Block {
	b.Gap = b.Gap || r.gap
	for b.Len() > 0 {
		s := r.joinable(b)
		if s == nil {
			if r.used == len(r.slots) {
				break
			}
			s = &r.slots[(r.head+r.used)%len(r.slots)]
			if s.block.Data == nil {
				s.block.Data = make([]byte, 0, r.slotBytes)
			}
			*s = slot{info, iq.Block{First: b.First, Gap: b.Gap, Format: b.Format, Data: s.block.Data[:0]}}
			r.used++
		}
		size := b.Format.Size()
		n := min(b.Len(), (cap(s.block.Data)-len(s.block.Data))/size)
		s.block.Data = append(s.block.Data, b.Data[:n*size]...)
		b.First, b.Gap, b.Data = b.First+int64(n), false, b.Data[n*size:]
		r.gap = false
		signal(r.ready)
	}
	return b
}

// joinable returns the newest slot if b continues it and it has room.
func (r *Ring) joinable(b iq.Block) *slot {
	if r.used == 0 || r.used == 1 && r.lent || b.Gap {
		return nil
	}
	s := &r.slots[(r.head+r.used-1)%len(r.slots)]
	if s.block.Format != b.Format || s.block.End() != b.First || cap(s.block.Data)-len(s.block.Data) < b.Format.Size() {
		return nil
	}
	return s
}

// Ready yields a value when Next may have a block.
func (r *Ring) Ready() <-chan struct{} { return r.ready }

// Next returns the oldest block, if any. It is borrowed until the next call.
func (r *Ring) Next() (Info, iq.Block, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lent {
		r.head, r.used = (r.head+1)%len(r.slots), r.used-1
		signal(r.room)
	}
	if r.lent = r.used > 0; !r.lent {
		// Returning to slot 0 means that a ring that never fills never allocates its later slots.
		r.head = 0
		return Info{}, iq.Block{}, false
	}
	// Wake the reader again even if no block follows, since its next call releases this slot.
	signal(r.ready)
	s := &r.slots[r.head]
	return s.info, s.block, true
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
