package workers

import (
	"runtime"
	"sync"
	"sync/atomic"

	"sensed/dsp"
)

// Pool is a set of goroutines that help whoever calls Run. It implements dsp.Pool.
type Pool struct {
	// running lets one caller be helped at a time.
	running sync.Mutex
	wake    []chan struct{}
	helpers sync.WaitGroup

	do func(worker, task int)
	// left counts the tasks not yet taken, and pending those not yet done.
	left, pending atomic.Int64
}

// New returns a Pool of size workers, one of which is the caller of Run.
func New(size int) *Pool {
	p := &Pool{}
	for worker := 1; worker < size; worker++ {
		wake := make(chan struct{}, 1)
		p.wake = append(p.wake, wake)
		p.helpers.Go(func() {
			for range wake {
				p.work(worker)
			}
		})
	}
	return p
}

// ForCores returns a Pool with a worker for each core that a slice can use.
func ForCores() *Pool { return New(min(runtime.GOMAXPROCS(0), dsp.MostParts)) }

func (p *Pool) Size() int { return len(p.wake) + 1 }

// Run calls do for every task, and returns when all are done. It waits for no
// helper to wake: on a busy machine, the caller does the tasks itself.
func (p *Pool) Run(tasks int, do func(worker, task int)) {
	if !p.running.TryLock() {
		for task := range tasks {
			do(0, task)
		}
		return
	}
	defer p.running.Unlock()
	p.do = do
	p.pending.Store(int64(tasks))
	p.left.Store(int64(tasks))
	for _, wake := range p.wake[:min(len(p.wake), tasks-1)] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	p.work(0)
	// Each helper has at most one task left, so spinning is quicker than sleeping.
	for p.pending.Load() > 0 {
		runtime.Gosched()
	}
}

func (p *Pool) work(worker int) {
	for task := p.left.Add(-1); task >= 0; task = p.left.Add(-1) {
		p.do(worker, int(task))
		p.pending.Add(-1)
	}
}

// Close stops the helpers. Run may not be called afterwards.
func (p *Pool) Close() {
	for _, wake := range p.wake {
		close(wake)
	}
	p.helpers.Wait()
}
