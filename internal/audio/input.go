package audio

import (
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/am"
	"sensed/dsp/baseband"
)

// The channel filter is flat to passHz from the carrier, and stops from stopHz. That is short of the nearest carrier of
// an offset-carrier network, and of the sidebands of a neighbour 8.33 kHz away, which reach to 4.9 kHz.
const passHz, stopHz = 2700, 4000

// Input takes one radio's signals. Only that radio's goroutine may use it, or one that has paused it.
type Input struct {
	live *Live
	// open are the excerpts that go on.
	open      []*excerpt
	extractor *baseband.Extractor
	binHz     float64
	iq        []complex64
}

// NewInput returns an Input for a radio.
func (l *Live) NewInput() *Input { return &Input{live: l} }

// Listening reports whether anybody listens. A nil Input has no listeners.
func (in *Input) Listening() bool { return in != nil && in.live.listening.Load() }

// Hear borrows the signals and the frames of a slice that ends at endS of the station's time.
func (in *Input) Hear(signals []event.Signal, recent *dsp.Recent, endS float64) {
	l := in.live
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, ex := range in.open {
		i := slices.IndexFunc(signals, func(s event.Signal) bool { return s.ID == ex.ID })
		if ex.ended = ex.ended || i < 0 || !ex.continues(&signals[i], recent); !ex.ended {
			rank, wanted := l.rank(&signals[i])
			ex.Signal, ex.rank, ex.ended = signals[i], rank, !wanted
		}
	}
	in.open = slices.DeleteFunc(in.open, func(ex *excerpt) bool { return ex.ended })
	for i := range signals {
		if s := &signals[i]; !slices.ContainsFunc(in.open, func(ex *excerpt) bool { return ex.ID == s.ID }) {
			in.begin(s, recent)
		}
	}
	for _, ex := range in.open {
		if !ex.ended {
			bins := binsOf(ex.Hz, recent)
			in.iq = ex.follower.Next(in.iq[:0], bins)
			ex.add(in.iq)
			ex.carrierHz, ex.endS = (bins-float64(ex.follower.Bin))*recent.BinHz, endS
		}
	}
	l.advance(endS)
}

// Interrupt says that the radio's samples have stopped. A nil Input ignores it.
func (in *Input) Interrupt() {
	if in == nil {
		return
	}
	in.live.mu.Lock()
	defer in.live.mu.Unlock()
	for _, ex := range in.open {
		ex.ended = true
	}
}

// binsOf converts a distance from the centre to bins above the lowest frequency.
func binsOf(hz float64, recent *dsp.Recent) float64 { return hz/recent.BinHz + float64(recent.Bins/2) }

// continues reports whether a signal's next slice belongs to its excerpt.
func (ex *excerpt) continues(s *event.Signal, recent *dsp.Recent) bool {
	// A carrier that has drifted by more than driftBins needs another filter.
	const driftBins = 1.25
	withdrawn := ex.Called && !s.Called
	return !withdrawn && ex.follower.Continues(recent) && math.Abs(binsOf(s.Hz, recent)-float64(ex.follower.Bin)) < driftBins
}

// begin opens an excerpt, if somebody wants the signal and there is room.
func (in *Input) begin(s *event.Signal, recent *dsp.Recent) {
	// A call that was on air at a hopping radio's last visit may have ended since.
	if s.Missing && s.AgeS > float64(recent.Held())/recent.FrameHz() {
		return
	}
	ex := in.live.admit(s)
	if ex == nil {
		return
	}
	if recent.BinHz != in.binHz {
		in.binHz, in.extractor = recent.BinHz, baseband.NewExtractor(2*int(math.Ceil(am.LeastRateHz/recent.BinHz/2)))
	}
	ex.follower = in.extractor.Follow(recent, binsOf(s.Hz, recent), passHz, stopHz)
	in.open = append(in.open, ex)
}
