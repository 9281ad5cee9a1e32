package clip

import (
	"sync"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/radio"
)

const (
	// queuedBlocks of about 16 ms may wait, or waitingBlocks of a source that can wait too.
	queuedBlocks, waitingBlocks = 128, 8
	// queuedCalls may wait among the blocks, and queuedClips for the disk. Routine ones get only half of either.
	queuedCalls, queuedClips = 128, 16
)

// Recorder is an event.Observer that makes clips, and a holder of hopping radios. It is safe for concurrent use.
type Recorder struct {
	*Store
	cfg   Config
	queue chan message
	// blocks has a token for each block in the queue, and spare a few buffers that are free.
	blocks       chan struct{}
	spare        chan []byte
	finished     chan *take
	running      sync.WaitGroup
	interference interferenceClips
	causes       causes
}

// message is a block of samples, or else news of a call.
type message struct {
	samples
	event event.Call
	// reason is set if the call is to be kept. At its end, only a routine call needs it.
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

func (s samples) timeS(position int64) float64 { return s.zeroS + float64(position)/s.info.RateHz }

// NewRecorder starts recording to store. Close must follow.
func NewRecorder(store *Store, cfg Config) *Recorder {
	r := newRecorder(store, cfg)
	r.running.Go(r.cut)
	r.running.Go(r.write)
	return r
}

func newRecorder(store *Store, cfg Config) *Recorder {
	blocks := waitingBlocks
	if cfg.Live {
		blocks = queuedBlocks
	}
	return &Recorder{
		Store: store, cfg: cfg, queue: make(chan message, blocks+queuedCalls),
		blocks: make(chan struct{}, blocks), spare: make(chan []byte, waitingBlocks), finished: make(chan *take, queuedClips),
	}
}

// Close saves the clips under way. Nothing may be offered after it.
func (r *Recorder) Close() {
	close(r.queue)
	r.running.Wait()
}

// Offer copies a block, whose position 0 lies at zeroS of the station's time.
func (r *Recorder) Offer(info radio.Info, block iq.Block, zeroS float64) {
	if !send(r.blocks, struct{}{}, r.cfg.Live) {
		r.droppedBlocks.Add(1)
		return
	}
	var buffer []byte
	select {
	case buffer = <-r.spare:
	default:
	}
	block.Data = append(buffer[:0], block.Data...)
	if !send(r.queue, message{samples: samples{block, info, zeroS}}, r.cfg.Live) {
		<-r.blocks
		r.droppedBlocks.Add(1)
	}
}

func (r *Recorder) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.Update:
		for i := range e.Calls {
			r.follow(&e.Calls[i])
		}
	case event.OngoingInterference:
		r.followInterference(e)
	case event.Cause:
		if r.cfg.alerted(e.Call.Channel) {
			r.causes.add(&e.Call)
			r.enqueueCall(event.Call{Transmission: e.Call}, e.Alert)
		}
	}
}

func (r *Recorder) follow(e *event.Call) {
	_, alerted := r.causes.find(e.ID)
	if e.Ended {
		r.causes.remove(e.ID)
	}
	switch routine := r.cfg.routine(&e.Transmission); {
	case alerted && e.Ended:
		r.enqueue(message{event: *e}, Alerted)
	case routine && (e.Begins() || e.Completes()):
		r.enqueueCall(*e, reasonChannel)
	case routine || e.Ended || r.cfg.alerted(e.Channel) && !e.Continuous:
		// An alert or a verdict may come long after key-up, so a call is gathered in case it is wanted.
		r.enqueueCall(*e, "")
	}
}

func (r *Recorder) enqueueCall(e event.Call, reason string) {
	r.enqueue(message{event: e, reason: reason}, rankOf(e.FrequencyHz, reason))
}

func (r *Recorder) enqueue(m message, rank Rank) {
	crowded := len(r.queue)-len(r.blocks) >= queuedCalls/2
	if queued := !r.yields(rank, crowded) && send(r.queue, m, r.cfg.Live); !queued && m.reason != "" && !m.event.Ended {
		r.dropped.Add(1)
	}
}

// yields reports whether something must be dropped to keep the rest of a crowded queue for alerts.
func (r *Recorder) yields(rank Rank, crowded bool) bool {
	return r.cfg.Live && crowded && rank <= Routine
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
	c := cutter{spare: r.spare, finished: r.enqueueClip, refused: func() { r.dropped.Add(1) }, displaced: func() { r.cutShort.Add(1) }}
	var underWay []UnderWay
	for m := range r.queue {
		if m.info.RateHz == 0 {
			c.follow(m.event, m.reason)
		} else {
			c.add(m.samples)
			<-r.blocks
		}
		underWay = c.underWay(underWay[:0])
		r.setUnderWay(underWay)
	}
	for len(c.takes) > 0 {
		c.finish(c.takes[0])
	}
}

func (r *Recorder) enqueueClip(t *take) {
	t.audioOnly = r.cfg.AudioOnly && t.rank() == Routine
	if r.yields(t.rank(), len(r.finished) >= queuedClips/2) || !send(r.finished, t, r.cfg.Live) {
		r.dropped.Add(1)
	}
}

func (r *Recorder) write() {
	for t := range r.finished {
		err := r.save(t)
		if err != nil {
			r.dropped.Add(1)
		}
		r.cfg.Saved(err)
	}
}
