package spectrogram

import (
	"context"
	"math"
)

// MostViewCells bounds a view, which then has fewer rows than were asked for.
const MostViewCells = 1 << 20

// View is a part of the spectrogram as a grid of bytes.
type View struct {
	Found
	Reduce        Reduce
	Times, Bins   int
	StepS, StepHz float64
	// Levels has a row for each time, oldest first, with frequency ascending. A cell that was not observed is 0.
	// Any other has the density BaseDBFSHz + StepDB times its value.
	Levels     []byte
	BaseDBFSHz float64
}

// View returns a grid of at most so many times and bins, each at least 1. It is never finer than what is stored.
func (r *Reader) View(ctx context.Context, q Query, times, bins int) (*View, error) {
	// A tier that gives a fifth fewer rows than were asked for is read several times faster than the next.
	suits := func(stepMS, periodMS int64) bool { return stepMS*int64(max(times, leastTimes))*4/5 <= periodMS }
	p, err := r.plan(q, suits, mostReadCells)
	if err != nil {
		return nil, err
	}
	defer p.close()
	g := &p.grid
	g.frequency = g.frequency.atMost(bins)
	g.time = g.time.atMost(min(times, MostViewCells/max(1, g.frequency.len())))
	g.time.per = max(g.time.per, ceilDiv(q.Interval.Milliseconds(), g.unitMS))
	base := p.baseLevel()
	v := &View{
		Found: p.found(r.simulated), Reduce: q.Reduce, Times: g.time.len(), Bins: g.frequency.len(),
		StepS: float64(g.rowMS(1)-g.rowMS(0)) / 1e3, StepHz: g.stepHz(), BaseDBFSHz: levelDB(base),
	}
	v.Levels = make([]byte, v.Times*v.Bins)
	damaged, err := g.merge(ctx, p.tiles, q.Reduce, func(number int, density, observedMS []float32) error {
		cells := v.Levels[number*v.Bins:][:len(density)]
		for k, d := range density {
			if observedMS[k] > 0 {
				cells[k], v.Observed = byte(max(1, min(int(levelOf(d))-base, math.MaxUint8))), true
			}
		}
		return nil
	})
	v.Damaged += damaged
	return v, err
}

// baseLevel is the lowest from which a byte reaches the strongest tile. It is a multiple of 5 dB, so that it seldom changes from view to view.
func (p *plan) baseLevel() int {
	const multiple = 5 / StepDB
	top := float64(math.MaxUint8)
	for _, t := range p.tiles {
		top = max(top, float64(t.Top)+p.grid.shiftDB(t)/StepDB)
	}
	return int(math.Ceil((top-math.MaxUint8)/multiple) * multiple)
}
