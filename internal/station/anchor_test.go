package station

import (
	"math/rand/v2"
	"sensed/detect/event"
	"testing"
	"time"
)

// bench is a radio and a computer, in made-up time.
type bench struct {
	*testing.T
	anchor  anchor
	random  *rand.Rand
	boot    time.Time
	now     time.Duration
	streamS float64
	// takenAt is when the latest sample was really taken.
	takenAt time.Duration
}

func newBench(t *testing.T) *bench {
	b := &bench{T: t, random: rand.New(rand.NewPCG(1, 2)), boot: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	b.anchor.clock = func() (time.Time, time.Duration) { return b.boot.Add(b.now), b.now }
	return b
}

// run delivers blocks of 50 ms, each up to 30 ms late, from a crystal that is off by ppm.
func (b *bench) run(seconds, ppm float64) {
	for range int(seconds / 0.05) {
		b.streamS += 0.05
		b.takenAt += event.Duration(0.05 / (1 + ppm/1e6))
		b.now = max(b.now, b.takenAt+event.Duration(0.03*b.random.Float64()))
		b.anchor.arrived(b.streamS)
	}
}

// check compares the time given to a sample with the time it was taken.
func (b *bench) check(when string, streamS float64, takenAt time.Duration) {
	b.Helper()
	got := b.anchor.utc(b.anchor.originAt(streamS)).Add(event.Duration(streamS))
	if off := got.Sub(b.boot.Add(takenAt)); off.Abs() > 50*time.Millisecond {
		b.Fatalf("%s: off by %v", when, off)
	}
}

func TestAnchorFollowsACrystalAndSmallLossesForADay(t *testing.T) {
	for _, ppm := range []float64{-50, 50} {
		b := newBench(t)
		for range 24 * 60 {
			b.run(60, ppm)
			b.takenAt += event.Duration(100 / 2.4e6)
			b.check("drift", b.streamS, b.takenAt)
		}
	}
}

func TestAnchorFollowsSilentLossBackToWhereItHappened(t *testing.T) {
	b := newBench(t)
	b.run(10, 0)
	b.takenAt += 300 * time.Millisecond
	b.run(1, 0)
	b.check("before the loss", 9.9, 9900*time.Millisecond)
	b.check("after the loss", 10.1, 10400*time.Millisecond)
}

func TestAnchorIgnoresDelay(t *testing.T) {
	b := newBench(t)
	b.run(10, 0)
	b.now += time.Second
	for range 40 {
		b.run(0.05, 0)
		b.check("catching up", b.streamS, b.takenAt)
	}
}

func TestAnchorFollowsClockSteps(t *testing.T) {
	b := newBench(t)
	for _, step := range []time.Duration{150 * 24 * time.Hour, -5 * time.Second} {
		b.run(3, 0)
		b.boot = b.boot.Add(step)
		b.check("after a step", b.streamS-2, b.takenAt-2*time.Second)
	}
}
