package sim

import (
	"fmt"
	"math"
	"slices"

	"sensed/radio"
	"sensed/radio/internal/limits"
)

var (
	_ radio.Tuner   = (*Source)(nil)
	_ radio.Skipper = (*Source)(nil)
)

// retune is a change of centre that is complete at position due.
type retune struct {
	due      int64
	centerHz float64
}

// Tune implements radio.Tuner. Samples follow after the receiver's RetuneS.
func (s *Source) Tune(centerHz float64) (int64, error) {
	if err := limits.Center(centerHz, minFrequencyHz, maxFrequencyHz); err != nil {
		return 0, fmt.Errorf("%s: %w", s.Info().Name, err)
	}
	position := max(s.position, s.skipTo+s.silentlyLost)
	due := position + int64(math.Round(s.scene.Receiver.RetuneS*s.scene.RateHz))
	s.tuner.retunes = append(s.tuner.retunes, retune{due, centerHz})
	s.centerHz, s.gap = centerHz, true

	a := s.tuner.air
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lowHz, a.highHz = min(a.lowHz, centerHz-s.scene.RateHz/2), max(a.highHz, centerHz+s.scene.RateHz/2)
	// The frame in hand, and its overlap with the next, are of the old centre.
	if made := s.tuner.next + int64(len(s.tuner.synth.tail)); made > due {
		position = made
	}
	return position - s.silentlyLost, nil
}

// MarksRetunes implements radio.Tuner. Like a dongle, the simulator does not.
func (s *Source) MarksRetunes() bool { return false }

// TunableHz implements radio.Tuner.
func (s *Source) TunableHz() (lowHz, highHz float64) { return minFrequencyHz, maxFrequencyHz }

// SkipTo implements radio.Skipper. The traffic is the same with or without skipping, but the noise is not.
func (s *Source) SkipTo(position int64) { s.skipTo = max(s.skipTo, position) }

// retune applies each change of centre that falls due within the frame about to be made.
func (t *tuner) retune() {
	for len(t.retunes) > 0 && t.retunes[0].due < t.next+int64(t.synth.size) {
		t.synth.tunedHz = t.retunes[0].centerHz - t.scene.CenterHz
		t.retunes = slices.Delete(t.retunes, 0, 1)
	}
}

// skipTo skips whole frames. It stops early enough that the next frame's overlap with stale samples ends before position.
func (t *tuner) skipTo(position int64) {
	for ; t.next+int64(t.synth.size) <= position; t.next += int64(t.synth.hop) {
		t.air.admit(float64(t.next) / t.scene.RateHz)
		t.synth.skip()
	}
	for math.Round(t.gain.nextS()*t.scene.RateHz) < float64(t.next) {
		t.gain.advance()
		t.analogue.gain = float32(amplitude(t.gain.db))
	}
}
