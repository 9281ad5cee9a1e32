package detect

import (
	"cmp"
	"math"

	"sensed/dsp"
)

// clearSigmas is evidence that noise gives less than once a year, across the whole band.
const clearSigmas = 8.5

// confidence returns the chance that evidence which noise gives 10^log10Rate
// times an hour is a signal, where ten such faint calls an hour are expected.
func confidence(log10Rate float64) float64 { return 1 / (1 + math.Pow(10, log10Rate-1)) }

// openCall starts a transmission, unless its channel already has one.
func (s *Sensor) openCall(f *finding, alwaysThere bool) *track {
	network, leader := s.offsetNetwork(f)
	if leader != nil {
		s.joinNetwork(leader, network)
		return nil
	}
	if s.channels[s.channelOf(cmp.Or(network, f.center))].calls > 0 {
		s.background.explain(f.bins.widen(marginBins), s.history.now+1)
		return nil
	}
	t := s.open(f, call)
	if network != 0 {
		t.network = network
		s.reclaim(t)
	}
	if f.wide() {
		s.doubt(t, span{s.channelOf(float64(f.bins.lo)), s.channelOf(float64(f.bins.hi))})
	}
	// A bare carrier that has always been there may be a spur, which the crystal does not move.
	if !alwaysThere {
		s.calibrate(t, false)
	}
	s.startCall(t)
	return t
}

// calibrate learns the receiver's frequency error from a clear carrier.
func (s *Sensor) calibrate(t *track, continuous bool) {
	t.calibrated = true
	if t.line && t.network == 0 && t.level >= audibleLevel && s.inAirband(t.center) {
		s.config.Options.Calibrator.Hear(s.frequencyHz(t.center), t.call.StartS, continuous)
	}
}

// renameCall moves a long call that the calibration has shown to be on another channel.
func (s *Sensor) renameCall(t *track) {
	const longS, beyondEdge = 8, 0.6
	hz := s.airHz(t.channelBin())
	if t.call.DurationS < longS || t.call.Verified || math.Abs(hz-t.call.Channel.FrequencyHz) < beyondEdge*s.config.Plan.WidthHz(hz) ||
		!t.line || s.channels[s.channelOf(t.channelBin())].calls > 0 {
		return
	}
	s.endCall(t)
	s.restart(t, t.end)
	s.startCall(t)
}

// startCall gives a track its channel and reports it.
func (s *Sensor) startCall(t *track) {
	t.channel = s.channelOf(t.channelBin())
	t.call.Verified = s.config.Options.Calibrator.Estimate().Verified
	c := &s.channels[t.channel]
	if overlap := min(c.busyUntil, t.end) - t.start; overlap > 0 {
		s.delayStart(t, overlap)
	}
	c.calls++
	c.busyUntil = max(c.busyUntil, t.start)
	// The call shows what its channel was doing while that read unknown.
	c.observed += min(float64(c.unseen), max(0, float64(s.history.now)-t.start))
	c.unseen = 0
	s.lastID++
	t.call.ID, t.call.Index, t.call.Channel = s.lastID, c.index, s.config.Plan.Channels[c.index]
	s.account(t)
	if c.owned {
		s.sink.Started(s.describe(t))
	}
}

// restart drops a track's past before the slice start, and keeps its means.
func (s *Sensor) restart(t *track, start float64) {
	s.delayStart(t, start-t.start)
	n := t.seen.slices
	t.seen = sums{1, t.seen.level / n, t.seen.power / n, t.seen.fullScale / n, t.center, t.seen.treble / n}
}

func (s *Sensor) delayStart(t *track, slices float64) {
	t.start += slices
	t.call.StartS += slices * s.sliceS
	t.call.DurationS = max(0, t.call.DurationS-slices*s.sliceS)
}

// account credits a call's channel with the time that the call is known to have lasted.
func (s *Sensor) account(t *track) {
	if c := &s.channels[t.channel]; t.end > c.busyUntil {
		c.busy += t.end - c.busyUntil
		c.busyUntil = t.end
	}
}

func (s *Sensor) endCall(t *track) {
	s.account(t)
	t.call.Partial = t.call.Partial || s.touchesAbsence(span{t.lastSeen, t.lastSeen})
	c := &s.channels[t.channel]
	if c.calls--; c.owned {
		s.sink.Ended(s.describe(t))
	}
}

// describe returns a call's figures so far.
func (s *Sensor) describe(t *track) Transmission {
	c := t.call
	// Its first and last slices are partly empty.
	slices := max(t.end-t.start, t.seen.slices-2, 0.5)
	c.CN0DBHz = s.cn0DBHz(t.seen.power / slices)
	c.PowerDBFS = dsp.DB(t.seen.fullScale / slices)
	c.OffsetHz = s.airHz(t.meanCenter()) - c.Channel.FrequencyHz
	evidence := sigmas(1+t.meanLevel(), 1, t.seen.slices*s.background.looks, t.bins)
	c.Clear = evidence > clearSigmas
	if c.Clear {
		c.Confidence = max(c.Confidence, confidence(scanRate(evidence, lineTrials, s.binHz)))
	}
	c.Kind, c.Blocked = s.kind(t, c.CN0DBHz), t.audio.blocked
	return c
}

// OnAir appends to dst the figures so far of the transmissions that have started and not ended.
func (s *Sensor) OnAir(dst []Transmission) []Transmission {
	for _, t := range s.tracks {
		if t.role == call && !t.closed && s.channels[t.channel].owned {
			dst = append(dst, s.describe(t))
		}
	}
	return dst
}
