package radio

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"sensed/dsp/iq"
)

// counting returns samples whose bytes tell their position.
func counting(first int64, n int) iq.Block {
	b := iq.Block{First: first, Format: iq.CU8}
	for p := first; p < first+int64(n); p++ {
		b.Data = append(b.Data, byte(p), byte(p>>8))
	}
	return b
}

func TestRingAccountsForEverySample(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := NewRing(4, 33)
	var put, got, dropped, next int64
	take := func() bool {
		_, b, ok := r.Next()
		if !ok {
			return false
		}
		if b.Gap != (b.First != next) || !bytes.Equal(b.Data, counting(b.First, b.Len()).Data) {
			t.Fatalf("after %d came %+v", next, b)
		}
		got, next = got+int64(b.Len()), b.End()
		return true
	}
	for range 5000 {
		if random.IntN(2) == 0 {
			take()
			continue
		}
		b := counting(put, 1+random.IntN(40))
		put, dropped = b.End(), dropped+int64(r.Put(Info{}, b))
	}
	for take() {
	}
	if dropped == 0 || got+dropped != put {
		t.Errorf("put %d, got %d, dropped %d", put, got, dropped)
	}
}

func TestRingJoinsShortBlocksButNotAcrossAGap(t *testing.T) {
	r := NewRing(2, 200)
	for p := range int64(50) {
		r.Put(Info{CenterHz: 1}, counting(p, 1))
	}
	retuned := counting(50, 1)
	retuned.Gap = true
	r.Put(Info{CenterHz: 2}, retuned)
	if info, b, _ := r.Next(); b.Len() != 50 || info.CenterHz != 1 {
		t.Errorf("first block has %d samples at %v", b.Len(), info.CenterHz)
	}
	if info, b, _ := r.Next(); !b.Gap || info.CenterHz != 2 {
		t.Errorf("second block is %+v at %v", b, info.CenterHz)
	}
}

func TestPutAllLosesNothing(t *testing.T) {
	r := NewRing(2, 16)
	want := counting(0, 5000)
	done := make(chan error)
	go func() { done <- r.PutAll(t.Context(), Info{}, want) }()
	var got []byte
	for len(got) < len(want.Data) {
		<-r.Ready()
		_, b, _ := r.Next()
		got = append(got, b.Data...)
	}
	if err := <-done; err != nil || !bytes.Equal(got, want.Data) {
		t.Errorf("samples differ, or error %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := r.PutAll(ctx, Info{}, want); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled wait gave %v", err)
	}
}

func TestRingDoesNotAllocate(t *testing.T) {
	r, b := NewRing(4, 4096), counting(0, 1000)
	if n := testing.AllocsPerRun(100, func() { r.Put(Info{}, b); r.Next() }); n != 0 {
		t.Errorf("%v allocations a block", n)
	}
}

func TestResizeLosesNothing(t *testing.T) {
	r := NewRing(0, 0)
	r.Resize(2, 4)
	b := iq.Block{Data: make([]byte, 12)}
	if dropped := r.Put(Info{}, b); dropped != 2 {
		t.Errorf("two slots of two samples dropped %d of six", dropped)
	}
	r.Resize(8, 16)
	if _, got, _ := r.Next(); got.Len() != 2 {
		t.Errorf("after a resize the oldest block has %d samples, want 2", got.Len())
	}
}
