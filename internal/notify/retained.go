package notify

import (
	"bytes"
	"maps"
	"slices"
	"sync"
)

// maxStale bounds what a broker can make a station remember. It is over the longest list's topics.
const maxStale = 20_000

// retained holds what a broker should retain, and the topics on which it may hold something else. Only the latest
// payload of a topic is kept, so no backlog grows.
type retained struct {
	mu     sync.Mutex
	wanted map[string][]byte
	// stale is oldest first, and isStale holds the same topics.
	stale   []string
	isStale map[string]bool
}

func newRetained() *retained {
	return &retained{wanted: map[string][]byte{}, isStale: map[string]bool{}}
}

func (r *retained) mark(topic string) {
	if !r.isStale[topic] {
		r.stale, r.isStale[topic] = append(r.stale, topic), true
	}
}

// set gives a topic its payload. nil removes it.
func (r *retained) set(topic string, payload []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !bytes.Equal(r.wanted[topic], payload) {
		r.mark(topic)
	}
	if r.wanted[topic] = payload; payload == nil {
		delete(r.wanted, topic)
	}
}

// clear removes every topic.
func (r *retained) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for topic := range r.wanted {
		r.mark(topic)
	}
	clear(r.wanted)
}

// resend marks every topic, for a broker that may have lost them all, and puts one of them behind the rest.
func (r *retained) resend(last string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, topic := range slices.Sorted(maps.Keys(r.wanted)) {
		r.mark(topic)
	}
	r.stale = append(slices.DeleteFunc(r.stale, func(topic string) bool { return topic == last }), last)
}

// found notes a topic that the broker holds. One that is not wanted is from an earlier run, and is removed.
func (r *retained) found(topic string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.wanted[topic] == nil && len(r.stale) < maxStale {
		r.mark(topic)
	}
}

// next takes the topic that has been stale for longest, or returns an empty one. An empty payload makes a broker forget a topic.
func (r *retained) next() (topic string, payload []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.stale) > 0 {
		topic, r.stale = r.stale[0], r.stale[1:]
		delete(r.isStale, topic)
	}
	return topic, r.wanted[topic]
}
