package workers

import (
	"sync"
	"testing"

	"go.uber.org/goleak"
)

func TestEveryTaskRunsOnceForEachCaller(t *testing.T) {
	defer goleak.VerifyNone(t)
	p := New(3)
	defer p.Close()
	const rounds = 500
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			var runs [7]int
			for range rounds {
				p.Run(len(runs), func(_, task int) { runs[task]++ })
			}
			if runs != [7]int{rounds, rounds, rounds, rounds, rounds, rounds, rounds} {
				t.Errorf("tasks ran %v times", runs)
			}
		})
	}
	callers.Wait()
}
