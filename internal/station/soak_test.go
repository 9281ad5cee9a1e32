package station

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/board"
	"sensed/radio"
	"sensed/radio/sim"
)

// The soak's air repeats every loopS, with one call. Each faultEveryS the radio
// fails for faultS, while the channel is idle.
const (
	soakRateHz, soakChannelHz = 48e3, 150e6
	loopS, callAtS, callS     = 60, 30, 6
	faultEveryS, faultS       = 600, 10
)

// flaky is a live radio that suffers an unplug, a stall, a hung driver and an overflow in turn.
type flaky struct {
	info  radio.Info
	loop  []byte
	began time.Time

	mu sync.Mutex
	// deliveredS is the length of all the samples that it gave.
	deliveredS float64
}

const (
	unplugged = iota
	stalled
	hung
	overflowing
	working
)

func (f *flaky) fault() int {
	s := int(time.Since(f.began).Seconds())
	if s < faultEveryS || s%faultEveryS >= faultS {
		return working
	}
	return s / faultEveryS % working
}

func (f *flaky) position() int64 {
	return int64(math.Round(time.Since(f.began).Seconds() * soakRateHz))
}

func (f *flaky) open(context.Context) (radio.Source, error) {
	if f.fault() == unplugged {
		return nil, errors.New("unplugged")
	}
	return &flakyStream{flaky: f, first: f.position()}, nil
}

type flakyStream struct {
	*flaky
	first, next int64
}

func (s *flakyStream) Info() radio.Info { return s.info }
func (s *flakyStream) Close() error     { return nil }

func (s *flakyStream) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	block := iq.Block{Format: s.info.Format}
	switch s.fault() {
	case unplugged:
		return block, errors.New("unplugged")
	case stalled:
		return block, silence(ctx)
	case hung:
		time.Sleep(faultS * time.Second)
		return block, errors.New("timed out")
	case overflowing:
		time.Sleep(500 * time.Millisecond)
		s.next, block.Gap = s.position()-s.first, true
	}
	size := int64(s.info.Format.Size())
	n := copy(buf, s.loop[(s.first+s.next)*size%int64(len(s.loop)):])
	block.Data, block.First = buf[:n], s.next
	s.next = block.End()
	time.Sleep(event.Duration(float64(s.first+s.next)/soakRateHz) - time.Since(s.began))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deliveredS += float64(block.Len()) / soakRateHz
	return block, ctx.Err()
}

func newFlaky(t *testing.T) *flaky {
	src, err := sim.New(sim.Scene{
		Seed: 1, CenterHz: soakChannelHz - 8e3, RateHz: soakRateHz, DurationS: loopS,
		Signals: []sim.Signal{{FrequencyHz: soakChannelHz, StartS: callAtS, DurationS: callS, CN0DBHz: 55}},
	})
	if err != nil {
		t.Fatal(err)
	}
	f := &flaky{info: src.Info(), began: time.Now()}
	f.info.Live, f.info.Simulated, f.info.Samples = true, false, 0
	for buf := make([]byte, 1<<16); ; {
		block, err := src.Read(t.Context(), buf)
		if errors.Is(err, io.EOF) {
			return f
		} else if err != nil {
			t.Fatal(err)
		}
		f.loop = append(f.loop, block.Data...)
	}
}

// TestSoak runs a live station in made-up time. make soak sets its length.
func TestSoak(t *testing.T) {
	hours, _ := strconv.Atoi(os.Getenv("SOAK_HOURS"))
	if hours < 2 {
		t.Skip("it takes minutes: run make soak")
	}
	synctest.Test(t, func(t *testing.T) {
		f := newFlaky(t)
		var step atomic.Int64
		r := launch(t, Config{
			Radios: []Radio{{Open: f.open, Live: true}},
			clock: func() (time.Time, time.Duration) {
				return time.Now().Add(time.Duration(step.Load())), time.Since(f.began)
			},
		})
		var heapMiB []float64
		var goroutines []int
		// steps holds the clock's error in each hour.
		steps := []time.Duration{0}
		for hour := 1; hour <= hours; hour++ {
			time.Sleep(time.Duration(hour)*time.Hour - 5*time.Second - time.Since(f.began))
			synctest.Wait()
			runtime.GC()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			heapMiB, goroutines = append(heapMiB, float64(stats.HeapAlloc)/(1<<20)), append(goroutines, runtime.NumGoroutine())
			by := []time.Duration{150 * 24 * time.Hour, -5 * time.Second, -time.Hour}[hour%3]
			steps = append(steps, time.Duration(step.Add(int64(by))))
		}
		elapsedS := time.Since(f.began).Seconds()
		r.stop()

		channels := r.board.Snapshot().Channels
		c := channels[slices.IndexFunc(channels, func(c board.Channel) bool { return c.FrequencyHz == soakChannelHz })]
		health, calls, faults := r.board.Status().Radios[0], hours*3600/loopS, float64(hours*3600/faultEveryS-1)
		idleS, unknownS := c.ObservedS-c.BusyS, elapsedS-f.deliveredS
		t.Logf("%.0f s elapsed: %.1f busy + %.1f idle + %.1f without samples = %.1f; %d calls, %.0f faults, %d reopens, %d clock steps",
			elapsedS, c.BusyS, idleS, unknownS, c.BusyS+idleS+unknownS, len(r.ended), faults, health.Reopens, hours-1)
		t.Logf("each hour: heap %.1f MiB, goroutines %d", heapMiB, goroutines)
		// After each break the detector needs a moment before it knows again.
		near(t, "busy, idle and unknown time", c.BusyS+idleS+unknownS, elapsedS, 0.5*faults)
		near(t, "busy time", c.BusyS, float64(calls*callS), 0.05*float64(calls))
		near(t, "the published coverage, as time", c.Coverage*elapsedS, c.ObservedS, 0.001*elapsedS)
		if unknownS < faults*faultS*0.9 || unknownS > faults*(faultS+maxBackoff.Seconds()+1) {
			t.Errorf("the radio was away for %.0f s in %.0f faults of %d s", unknownS, faults, faultS)
		}
		if len(r.ended) != calls {
			t.Fatalf("%d calls were heard, of %d", len(r.ended), calls)
		}
		for i, call := range r.ended {
			startS := i*loopS + callAtS
			late := call.Start.Sub(f.began.Add(time.Duration(startS)*time.Second + steps[startS/3600]))
			if late.Abs() > 100*time.Millisecond || math.Abs(call.DurationS-callS) > 0.1 {
				t.Fatalf("call %d is dated %v late, and lasts %.2f s", i, late, call.DurationS)
			}
		}
		// The lists of recent calls, here and on the board, take about 1 KiB for each.
		if slices.Max(heapMiB) > heapMiB[0]+1+float64(calls)/1024 || slices.Max(goroutines) > goroutines[0] {
			t.Error("memory or goroutines grew")
		}
	})
}
