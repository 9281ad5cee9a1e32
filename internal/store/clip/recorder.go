package clip

import (
	"slices"
	"sync"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/band"
)

const (
	// queuedBlocks of about 16 ms may wait. The queue has as much room again for calls.
	queuedBlocks = 128
	// queuedClips may wait for the disk.
	queuedClips = 4
)

// reasonChannel is the reason for a clip of a chosen channel.
const reasonChannel = "channel"

// Config says what to record.
type Config struct {
	// Alerts keeps the calls that cause one.
	Alerts bool
	// Channels have every call recorded.
	Channels []band.Channel
	// Live says that the radios cannot wait. Other sources do, and lose nothing.
	Live bool
	// Saved is told the outcome of each write.
	Saved func(error)
}

// Recorder is an event.Observer that makes clips. It is safe for concurrent use.
type Recorder struct {
	*Store
	cfg   Config
	queue chan message
	// spare holds the buffers that are not in the queue.
	spare        chan []byte
	finished     chan *excerpt
	running      sync.WaitGroup
	interference interferenceClips
}

// message is a block of samples, or else news of a call.
type message struct {
	samples
	event event.Call
	// reason is set if the call is to be kept.
	reason string
}

// samples is a block, with what places it in time and frequency.
type samples struct {
	iq.Block
	// info has the centre that the radio was truly tuned to.
	info radio.Info
	// zeroS is the station's time of position 0.
	zeroS float64
}

func (s *samples) timeS(position int64) float64 { return s.zeroS + float64(position)/s.info.RateHz }

// NewRecorder starts recording to store. Close must follow.
func NewRecorder(store *Store, cfg Config) *Recorder {
	r := &Recorder{
		Store: store, cfg: cfg,
		queue: make(chan message, 2*queuedBlocks), spare: make(chan []byte, queuedBlocks), finished: make(chan *excerpt, queuedClips),
	}
	for range queuedBlocks {
		r.spare <- nil
	}
	r.running.Go(r.cut)
	r.running.Go(r.write)
	return r
}

// Close saves the clips under way. Nothing may be offered after it.
func (r *Recorder) Close() {
	close(r.queue)
	r.running.Wait()
}

// Offer copies a block, whose position 0 lies at zeroS of the station's time.
func (r *Recorder) Offer(info radio.Info, block iq.Block, zeroS float64) {
	var buffer []byte
	select {
	case buffer = <-r.spare:
	default:
		if r.cfg.Live {
			r.droppedBlocks.Add(1)
			return
		}
		buffer = <-r.spare
	}
	block.Data = append(buffer[:0], block.Data...)
	if !send(r.queue, message{samples: samples{block, info, zeroS}}, r.cfg.Live) {
		r.spare <- block.Data
		r.droppedBlocks.Add(1)
	}
}

func (r *Recorder) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.Update:
		r.follow(e.Calls)
	case event.OngoingInterference:
		r.followInterference(e)
	case event.Cause:
		if r.cfg.Alerts {
			r.enqueueCall(event.Call{Transmission: e.Call}, e.Alert)
		}
	}
}

func (r *Recorder) follow(calls []event.Call) {
	for _, e := range calls {
		chosen := slices.ContainsFunc(r.cfg.Channels, func(c band.Channel) bool { return c.FrequencyHz == e.FrequencyHz })
		if chosen && e.Begins() {
			r.enqueueCall(e, reasonChannel)
		} else if chosen || r.cfg.Alerts {
			// An alert or a verdict may come long after key-up, so every call is gathered in case it is wanted.
			r.enqueueCall(e, "")
		}
	}
}

func (r *Recorder) enqueueCall(e event.Call, reason string) {
	if !send(r.queue, message{event: e, reason: reason}, r.cfg.Live) && reason != "" {
		r.dropped.Add(1)
	}
}

// send waits for room in a queue, unless noWait is set, and reports whether v was queued.
func send[T any](queue chan<- T, v T, noWait bool) bool {
	if !noWait {
		queue <- v
		return true
	}
	select {
	case queue <- v:
		return true
	default:
		return false
	}
}

func (r *Recorder) cut() {
	defer close(r.finished)
	c := cutter{dropped: &r.dropped, finished: func(ex *excerpt) {
		if !send(r.finished, ex, r.cfg.Live) {
			r.dropped.Add(1)
		}
	}}
	for m := range r.queue {
		if m.info.RateHz == 0 {
			c.follow(m.event, m.reason)
		} else {
			r.spare <- c.add(m.samples)
		}
	}
	for len(c.excerpts) > 0 {
		c.finish(c.excerpts[0])
	}
}

func (r *Recorder) write() {
	for ex := range r.finished {
		err := r.save(ex)
		if err != nil {
			r.dropped.Add(1)
		}
		r.cfg.Saved(err)
	}
}
