package audio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"sensed/detect/event"
	"sensed/radio/band"
)

const (
	// MaxListeners bounds the listeners, and MaxChannels the channels that one may name.
	MaxListeners, MaxChannels = 32, 100
	// maxExcerpts, of 128 KiB each, let every listener have a call of its own, with half as many again in waiting.
	maxExcerpts = MaxListeners * 3 / 2
	// A call that has ended waits waitS for a listener who is still playing the one before.
	waitS = 1
)

// These are why a client gets no sound.
var (
	ErrFull     = fmt.Errorf("%d clients are listening already: stop one and try again", MaxListeners)
	ErrStopping = errors.New("sensed is stopping")
)

// Live joins a station's radios to its listeners. It is safe for concurrent use.
type Live struct {
	// unwatched returns those of some channels that no radio covers.
	unwatched func([]band.Channel) []band.Channel
	// listening spares the radios the lock while there are no listeners.
	listening atomic.Bool
	stopping  chan struct{}

	mu        sync.Mutex
	listeners []*Listener
	refused   uint64
	// excerpts are oldest first, and spare holds the rings of those that were dropped.
	excerpts []*excerpt
	spare    []*ring
	// nowS is the station's time, as far as any radio has come since there have been listeners.
	nowS       float64
	listed     []band.Channel
	priorityHz []float64
}

// NewLive returns a Live for a station whose radios do not cover the channels that unwatched returns.
func NewLive(unwatched func([]band.Channel) []band.Channel) *Live {
	return &Live{unwatched: unwatched, stopping: make(chan struct{})}
}

// Relist sets the station's listed channels, and the frequencies of its priority channels.
func (l *Live) Relist(listed []band.Channel, priorityHz []float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listed, l.priorityHz = listed, priorityHz
}

// Listen admits a listener, whose Close must follow. It refuses a choice of which nothing could ever be heard.
func (l *Live) Listen(choice Choice) (*Listener, error) {
	if err := l.check(&choice); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.stopping:
		return nil, ErrStopping
	default:
	}
	if len(l.listeners) == MaxListeners {
		l.refused++
		return nil, ErrFull
	}
	listener := newListener(l, choice)
	l.listeners = append(l.listeners, listener)
	l.listening.Store(true)
	return listener, nil
}

func (l *Live) check(choice *Choice) error {
	l.mu.Lock()
	channels := choice.Channels
	if choice.Listed {
		channels = slices.Concat(channels, l.listed)
	}
	l.mu.Unlock()
	switch {
	case len(choice.Channels) > MaxChannels:
		return fmt.Errorf("that is more than %d channels: put them in the station's list, and ask for listed", MaxChannels)
	case choice.All:
	case len(channels) == 0:
		return errors.New("the station lists no channels: name some, or start it with --channels")
	case len(l.unwatched(channels)) == len(channels):
		what := "any of these channels"
		if len(channels) == 1 {
			what = channels[0].Name
		}
		return fmt.Errorf("no radio covers %s: choose another, or change --center or --range", what)
	}
	return nil
}

func (l *Live) leave(listener *Listener) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listeners = slices.DeleteFunc(l.listeners, func(other *Listener) bool { return other == listener })
	for _, ex := range l.excerpts {
		delete(ex.taken, listener)
	}
	if len(l.listeners) == 0 {
		l.listening.Store(false)
		l.dropIf(func(*excerpt) bool { return true })
		l.spare = nil
	}
}

// rank returns the best that any listener gives a signal. It needs the lock, as do admit, dropIf and advance.
func (l *Live) rank(s *event.Signal) (best rank, wanted bool) {
	best = math.MaxInt
	for _, listener := range l.listeners {
		if r, chosen := listener.rank(s); chosen {
			best, wanted = min(best, r), true
		}
	}
	return best, wanted
}

// admit returns a new excerpt for a signal that is wanted. Without room, it takes the place of one that matters less.
func (l *Live) admit(s *event.Signal) *excerpt {
	own, wanted := l.rank(s)
	if !wanted {
		return nil
	}
	if len(l.excerpts) == maxExcerpts {
		expendability := func(ex *excerpt) rank {
			if slices.ContainsFunc(l.listeners, func(each *Listener) bool { return each.playing == ex }) {
				return -1
			} else if ex.ended {
				return math.MaxInt
			}
			return ex.rank
		}
		least := slices.MaxFunc(l.excerpts, func(a, b *excerpt) int { return cmp.Compare(expendability(a), expendability(b)) })
		if expendability(least) <= own {
			return nil
		}
		l.dropIf(func(ex *excerpt) bool { return ex == least })
	}
	ex := &excerpt{Signal: *s, rank: own, taken: map[*Listener]int64{}}
	if last := len(l.spare) - 1; last >= 0 {
		ex.ring, l.spare = l.spare[last], l.spare[:last]
	} else {
		ex.ring = new(ring)
	}
	l.excerpts = append(l.excerpts, ex)
	return ex
}

func (l *Live) dropIf(unwanted func(*excerpt) bool) {
	l.excerpts = slices.DeleteFunc(l.excerpts, func(ex *excerpt) bool {
		if unwanted(ex) {
			l.spare, ex.ring, ex.ended = append(l.spare, ex.ring), nil, true
		}
		return ex.ring == nil
	})
}

// advance moves the station's time on, and wakes the listeners for whom more sound is due.
func (l *Live) advance(nowS float64) {
	l.nowS = max(l.nowS, nowS)
	l.dropIf(func(ex *excerpt) bool { return ex.ended && (!ex.Called || l.nowS > ex.endS+waitS) })
	for _, listener := range l.listeners {
		listener.advance(l.nowS)
	}
}

// MayHold reports whether anybody listens.
func (l *Live) MayHold() bool { return l.listening.Load() }

// Holds reports whether a hopping radio should stay for a call. It stays for data or a broadcast only if a listener has
// asked for that channel alone.
func (l *Live) Holds(call event.Transmission) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.listeners, func(listener *Listener) bool {
		_, chosen := listener.choice.place(&call.Channel)
		return chosen && (listener.choice.isOneChannel() || l.classOf(&call.Channel, call.Kind, call.DurationS) < broadcast)
	})
}

// Awaited appends to dst the frequencies of the channels that listeners have named.
func (l *Live) Awaited(dst []float64) []float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, listener := range l.listeners {
		for _, c := range listener.choice.Channels {
			dst = append(dst, c.FrequencyHz)
		}
	}
	return dst
}

// Counts returns the number of listeners, and of those that there was no room for.
func (l *Live) Counts() (listeners int, refused uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.listeners), l.refused
}

// Stop tells the listeners to leave, and admits no more.
func (l *Live) Stop() { close(l.stopping) }
