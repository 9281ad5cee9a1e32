package transmitter

import (
	"math"
	"slices"

	"sensed/detect/event"
)

const (
	// A voice's calls lie within gateSpreads of its mean errors, which is gateSigmas deviations of a Gaussian.
	gateSpreads, gateSigmas = 4, 3.2
	// The errors start from these, and are learned over spreadCalls. The least are what a steady carrier of 45 dB-Hz gives.
	firstJitterHz, leastJitterHz               = 3, 1.5
	firstSpreadDB, leastSpreadDB, mostSpreadDB = 1.5, 0.75, 2
	spreadCalls                                = 5
	// Between calls, two crystals walk apart by up to walkHz in the root of a second: 12 Hz in a minute, 2 ppm in a night.
	walkHz = 1.5
	// A drift is carried forward for at most driftS, and is trusted to within driftShare.
	driftS, driftShare = 120, 0.3
)

// sample is one call, or a few seconds of a broadcast.
type sample struct {
	event.Signature
	startS, endS float64
	driftHzPerS  float64
	trusted      bool
	network      bool
	// figures are the same for users. toUser is what was added to the Signature's level and offset to give them.
	figures event.Figures
	toUser  event.Signature
}

func (s *sample) middleS() float64 { return (s.startS + s.endS) / 2 }

// voice is a transmitter that has been heard on a channel, as far as its carrier and level can tell.
type voice struct {
	// last is its latest call. The levels in it are smoothed.
	last sample
	// calls counts its own, and heardAt the channel's up to its latest.
	calls, heardAt     int
	jitterHz, spreadDB float64
	// slopeHzPerS is the drift from call to call.
	slopeHzPerS float64
	// steppedHz is how far its last call was from the one before.
	steppedHz float64
	// expectedHz is where the ground's carrier should be now, if the radio's other transmitters show that.
	expectedHz event.Optional
	claim
}

// claim is what a voice has done since the ground was last heard.
type claim struct {
	// run counts its calls. The first of them began at sinceS, after the channel had had before.
	run, before int
	sinceS      float64
	partners    []partner
}

// partner is a voice that spoke just before or after another. weight is lower if that was no prompt reply.
type partner struct {
	*voice
	weight float64
}

func newVoice(s sample) *voice {
	return &voice{last: s, jitterHz: firstJitterHz, spreadDB: firstSpreadDB}
}

// carrierError returns how far a call's carrier is from where the voice's could be, and how far it may be. The voice
// may have stood still, or drifted as it did between or within its calls. The ground may also be at expectedHz.
func (v *voice) carrierError(s *sample) (errorHz, gateHz float64) {
	sinceS, movedHz := math.Abs(s.middleS()-v.last.middleS()), s.RawOffsetHz-v.last.RawOffsetHz
	stillHz := gateSpreads*v.jitterHz + walkHz*math.Sqrt(sinceS)
	errorHz, gateHz = math.Abs(movedHz), stillHz
	try := func(hz, slackHz float64) {
		if off := math.Abs(movedHz - hz); off*gateHz < errorHz*(stillHz+slackHz) {
			errorHz, gateHz = off, stillHz+slackHz
		}
	}
	// If its last call was really an aircraft's, it is still where it was before that.
	if try(-v.steppedHz, 0); v.expectedHz.Known {
		try(v.expectedHz.Value-v.last.RawOffsetHz, 0)
	}
	for _, hzPerS := range []float64{v.slopeHzPerS, nearerZero(v.last.driftHzPerS, s.driftHzPerS)} {
		if sinceS < driftS {
			try(hzPerS*sinceS, math.Abs(driftShare*hzPerS*sinceS))
		}
	}
	return errorHz, gateHz
}

// levelErrorDB takes the nearer of two levels: a step in gain leaves C/N0 as it was, and one in the noise leaves the power.
func (v *voice) levelErrorDB(s *sample) float64 {
	return min(math.Abs(s.LevelDB-v.last.LevelDB), math.Abs(s.CN0DBHz-v.last.CN0DBHz))
}

// density is the chance that the voice's next call has the carrier and level of s, per hertz and decibel.
func (v *voice) density(s *sample) float64 {
	errorHz, gateHz := v.carrierError(s)
	sigmaHz, sigmaDB := gateHz/gateSigmas, v.spreadDB*gateSpreads/gateSigmas
	sigmas := math.Hypot(errorHz/sigmaHz, v.levelErrorDB(s)/sigmaDB)
	return math.Exp(-sigmas*sigmas/2) / (2 * math.Pi * sigmaHz * sigmaDB)
}

// follow takes a call as the voice's.
func (v *voice) follow(s sample) {
	errorHz, _ := v.carrierError(&s)
	// The walk between calls is allowed for already, so one long wait must not widen the gate.
	v.jitterHz = max(leastJitterHz, v.jitterHz+(min(errorHz, 3*firstJitterHz)-v.jitterHz)/spreadCalls)
	v.spreadDB = min(max(leastSpreadDB, v.spreadDB+(v.levelErrorDB(&s)-v.spreadDB)/spreadCalls), mostSpreadDB)
	if sinceS := s.middleS() - v.last.middleS(); sinceS > 0 {
		// Calls that are close together say little of the slope.
		v.slopeHzPerS += ((s.RawOffsetHz-v.last.RawOffsetHz)/sinceS - v.slopeHzPerS) * sinceS / (sinceS + driftS/8)
	}
	s.LevelDB, s.CN0DBHz = (s.LevelDB+v.last.LevelDB)/2, (s.CN0DBHz+v.last.CN0DBHz)/2
	v.last, v.steppedHz = s, s.RawOffsetHz-v.last.RawOffsetHz
}

// meet notes a turn taken with another voice.
func (c *claim) meet(other *voice, weight float64) {
	const mostPartners = 16
	if i := slices.IndexFunc(c.partners, func(p partner) bool { return p.voice == other }); i >= 0 {
		c.partners[i].weight = max(c.partners[i].weight, weight)
	} else if len(c.partners) < mostPartners {
		c.partners = append(c.partners, partner{other, weight})
	}
}

// company is the number of its partners, by weight.
func (c *claim) company() (sum float64) {
	for _, p := range c.partners {
		sum += p.weight
	}
	return sum
}

// nearerZero returns the lesser of two values, or 0 if their signs differ.
func nearerZero(a, b float64) float64 { return max(min(a, b), min(max(a, b), 0)) }
