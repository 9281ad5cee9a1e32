package spectrum

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/dsp/psd"
	"sensed/radio"
)

const (
	// MaxViewers bounds the clients, and MaxChannelViewers those that view a channel.
	MaxViewers, MaxChannelViewers = 16, 4
	// maxCaptureBytes bounds the samples held for one view of a channel.
	maxCaptureBytes = 16 << 20
	// leastCaptureS is the shortest capture that is used when a break in the samples ends one early.
	leastCaptureS = 0.02
	// Work on a channel is followed by a pause idleFactor times as long, which limits it to a quarter of one core.
	idleFactor = 3
)

// These are why a client gets no spectrum.
var (
	ErrStopping = errors.New("sensed is stopping")
	ErrTooShort = psd.ErrTooShort
	ErrFull     = errors.New("too many spectrum clients: close one and try again")
)

// Live is where a station offers what spectra are made of. An offer is
// copied if a client waits for it, and otherwise ignored. Each client does its
// own arithmetic and then asks again, so nothing queues, and a slow client
// only sees fewer spectra.
type Live struct {
	mu      sync.Mutex
	waiting []*capture
	// viewers counts the clients, and channelViewers those that view a channel.
	viewers, channelViewers int
	refused                 uint64
	serving                 sync.WaitGroup
	stopping                chan struct{}

	// turn is a lock on the work on channels, and guards idleUntil.
	turn      chan struct{}
	idleUntil time.Time
}

// capture gathers unbroken samples or slices from one tuning. Live's lock guards it while it is in waiting.
type capture struct {
	// With wantSamples, a tuning must cover all of lowHz to highHz. Otherwise it takes slices that cover any of that range.
	wantSamples   bool
	lowHz, highHz float64
	wantS         float64
	full          chan struct{}

	info         radio.Info
	first, count int64
	next         int64
	samples      []byte
	// sum adds the densities of the slices.
	sum    []float64
	slices int
}

// OfferBlock offers samples to the views of channels. A nil Live ignores them.
func (s *Live) OfferBlock(info radio.Info, block iq.Block) {
	s.offer(info, true, func(c *capture) bool {
		if c.count > 0 && (block.Gap || block.First != c.next || !c.tunedAs(info)) {
			if c.lengthS() >= leastCaptureS {
				return true
			}
			c.count = 0
		}
		if halfHz := info.RateHz / 2; c.lowHz < info.CenterHz-halfHz || c.highHz > info.CenterHz+halfHz {
			return false
		}
		size := block.Format.Size()
		wantBytes := min(int(math.Round(c.wantS*info.RateHz))*size, maxCaptureBytes)
		if c.count == 0 {
			c.info, c.first, c.samples = info, block.First, slices.Grow(c.samples[:0], wantBytes)
		}
		c.samples = append(c.samples, block.Data[:min(len(block.Data), wantBytes-len(c.samples))]...)
		c.count, c.next = int64(len(c.samples)/size), block.End()
		return len(c.samples) == wantBytes
	})
}

// OfferSlice offers Welch's estimate over some samples to the views of the
// span. A nil Live ignores it.
func (s *Live) OfferSlice(info radio.Info, slice *dsp.Slice, samples int) {
	s.offer(info, false, func(c *capture) bool {
		if c.count > 0 && (slice.First != c.next || !c.tunedAs(info)) {
			return true
		}
		if halfHz := info.RateHz / 2; c.highHz <= info.CenterHz-halfHz || c.lowHz >= info.CenterHz+halfHz-info.RateHz/float64(len(slice.Sum)) {
			return false
		}
		if c.count == 0 {
			c.info, c.first, c.slices = info, slice.First, 0
			c.sum = append(c.sum[:0], make([]float64, len(slice.Sum))...)
		}
		for k, v := range slice.Sum {
			c.sum[k] += float64(v) * slice.Scale
		}
		c.slices, c.count, c.next = c.slices+1, c.count+int64(samples), slice.First+int64(samples)
		return c.lengthS()+float64(samples)/2/info.RateHz >= c.wantS
	})
}

// offer calls add for each waiting capture of one kind, unless it began on another radio, and wakes the clients of those that are full.
func (s *Live) offer(info radio.Info, samples bool, add func(*capture) (full bool)) {
	if s == nil || info.Gain.Changing {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(c *capture) bool {
		if c.wantSamples != samples || c.count > 0 && c.info.Name != info.Name || !add(c) {
			return false
		}
		c.full <- struct{}{}
		return true
	})
}

func (c *capture) lengthS() float64 { return float64(c.count) / c.info.RateHz }

func (c *capture) tunedAs(info radio.Info) bool {
	return info.CenterHz == c.info.CenterHz && info.RateHz == c.info.RateHz && info.Format == c.info.Format && info.Gain == c.info.Gain
}

func (s *Live) ask(c *capture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.count = 0
	s.waiting = append(s.waiting, c)
}

// join admits a client if there is room. leave must follow.
func (s *Live) join(c *capture) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.stopping:
		return false
	default:
	}
	if s.viewers == MaxViewers || c.wantSamples && s.channelViewers == MaxChannelViewers {
		s.refused++
		return false
	}
	if s.viewers++; c.wantSamples {
		s.channelViewers++
	}
	s.serving.Add(1)
	return true
}

func (s *Live) leave(c *capture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(other *capture) bool { return other == c })
	if s.viewers--; c.wantSamples {
		s.channelViewers--
	}
	s.serving.Done()
}

// Counts returns the number of clients, and of those that there was no room for.
func (s *Live) Counts() (viewers int, refused uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.viewers, s.refused
}

// await waits for a value, unless the client leaves or the daemon stops.
func await[T any](ctx context.Context, s *Live, ready <-chan T) error {
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.stopping:
		return ErrStopping
	}
}

// throttle runs work alone, after the pause that the work before it has earned.
func (s *Live) throttle(ctx context.Context, work func() error) error {
	if err := await(ctx, s, s.turn); err != nil {
		return err
	}
	defer func() { s.turn <- struct{}{} }()
	if err := await(ctx, s, time.After(time.Until(s.idleUntil))); err != nil {
		return err
	}
	began := time.Now()
	err := work()
	s.idleUntil = time.Now().Add(idleFactor * time.Since(began))
	return err
}

func NewLive() *Live {
	s := &Live{stopping: make(chan struct{}), turn: make(chan struct{}, 1)}
	s.turn <- struct{}{}
	return s
}

// Stop tells the clients to leave. The function that it returns waits until they have.
func (s *Live) Stop() (wait func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.stopping)
	return s.serving.Wait
}

// Stopping is closed by Stop.
func (s *Live) Stopping() <-chan struct{} { return s.stopping }
