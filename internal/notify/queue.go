package notify

import (
	"slices"
	"sync"
)

// queueLength holds over half an hour of a busy band's calls, at one in two seconds, in under a megabyte.
const queueLength = 1000

// Counts are the totals of one kind of message since the start.
type Counts struct {
	Queued    int    `json:"queued" doc:"Waiting now"`
	Delivered uint64 `json:"delivered"`
	Dropped   uint64 `json:"dropped" doc:"Refused by the receiver, or pushed out of a full queue"`
}

// queue holds messages in order until they are settled. It has any number of writers and one reader.
type queue[T any] struct {
	// pushed has room for one signal, and may be shared.
	pushed chan<- struct{}

	mu      sync.Mutex
	entries []entry[T]
	counts  Counts
}

type entry[T any] struct {
	message *T
	rank    int
}

// push never waits. A full queue drops the oldest message of the lowest rank, but never its head, which may be on its way.
func (q *queue[T]) push(message *T, rank int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.entries = append(q.entries, entry[T]{message, rank}); len(q.entries) > queueLength {
		least := 1
		for i := 2; i < len(q.entries); i++ {
			if q.entries[i].rank < q.entries[least].rank {
				least = i
			}
		}
		q.entries = slices.Delete(q.entries, least, least+1)
		q.counts.Dropped++
	}
	select {
	case q.pushed <- struct{}{}:
	default:
	}
}

// head returns the oldest message, or nil.
func (q *queue[T]) head() *T {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.entries) == 0 {
		return nil
	}
	return q.entries[0].message
}

// settle removes the head.
func (q *queue[T]) settle(delivered bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.entries = slices.Delete(q.entries, 0, 1); delivered {
		q.counts.Delivered++
	} else {
		q.counts.Dropped++
	}
}

func (q *queue[T]) count() Counts {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.counts.Queued = len(q.entries)
	return q.counts
}
