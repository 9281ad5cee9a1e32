package sim

import (
	"cmp"
	"math"
	"slices"

	"sensed/radio/band"
)

const (
	// leastVDL2DBHz is 7 dB over the noise in VDL2's 14 kHz.
	leastVDL2DBHz = 48
	// leastFadingDBHz is the weakest call that must hold together through deep fades.
	leastFadingDBHz = 34
	// placeTries is how often a call is drawn again before it is given up.
	placeTries = 8
)

// climaxHz holds the carriers of each offset-carrier network.
var climaxHz = [][]float64{{-5e3, 5e3}, {-7.3e3, 0, 7.3e3}, {-7.5e3, 0, 7.5e3}, {-7.5e3, -2.5e3, 2.5e3, 7.5e3}, {-8e3, -4e3, 0, 4e3, 8e3}}

func (s *site) addCalls() {
	if s.CallsPerS <= 0 {
		return
	}
	if s.chance(0.3) {
		s.place(s.continuousBroadcast)
	}
	if s.holdsCalls(band.GuardHz) && s.chance(0.5) {
		s.place(s.beacon)
	}
	wanted := s.poisson(s.CallsPerS * s.DurationS)
	for tries := 0; len(s.Scene.Signals) < wanted && tries < 3*wanted; tries++ {
		switch p := s.rand.Float64(); {
		case p < 0.5:
			s.exchange()
		case p < 0.66:
			s.burstsOf(ACARS)
		case p < 0.76:
			s.burstsOf(VDL2)
		case p < 0.9:
			s.place(s.keyedCarrier)
		case p < 0.94:
			s.clicks()
		default:
			s.place(s.beacon)
		}
	}
	slices.SortStableFunc(s.Scene.Signals, func(a, b Signal) int { return cmp.Compare(a.StartS, b.StartS) })
}

// place adds the first fair call that draw gives, in up to placeTries attempts.
func (s *site) place(draw func() Signal) (Signal, bool) {
	for range placeTries {
		if call := draw(); s.fair(call) {
			s.Scene.Signals = append(s.Scene.Signals, call)
			return call, true
		}
	}
	return Signal{}, false
}

// station draws a transmitter and its path. Weak ones are the more common.
func (s *site) station(kind Kind, channelHz float64, airborne bool) Signal {
	leastDBHz := s.LeastCN0DBHz
	if kind == VDL2 {
		leastDBHz = max(leastDBHz, leastVDL2DBHz)
	}
	v := Signal{
		Kind: kind, FrequencyHz: channelHz, StartS: s.startS(), OffsetHz: s.rand.NormFloat64() * 60,
		CN0DBHz: leastDBHz + max(s.MostCN0DBHz-leastDBHz, 0)*math.Pow(s.rand.Float64(), 1.4),
	}
	if airborne {
		v.OffsetHz, v.DriftHzPerS = s.rand.NormFloat64()*200, s.sign()*s.logUniform(0.1, 7)
		if s.chance(0.3) {
			// The swing adds at most 4 Hz a second to the drift.
			v.Motion.SwingS = s.uniform(15, 120)
			v.Motion.SwingHz = v.Motion.SwingS * s.uniform(0.1, 0.6)
		}
	}
	if s.chance(0.07) {
		v.OffsetHz = s.uniform(-3e3, 3e3)
	}
	if s.chance(0.4) {
		v.Motion.SettleHz, v.Motion.SettleS = s.sign()*s.logUniform(3, 60), s.logUniform(0.02, 0.3)
	}
	if kind == VDL2 {
		return v
	}
	v.Depth, v.RampS = s.uniform(0.3, 0.95), s.logUniform(1e-3, 15e-3)
	if s.chance(0.5) {
		v.Motion.IncidentalRad, v.Motion.IncidentalHz = s.sign()*s.logUniform(0.01, 0.2), s.sign()*s.logUniform(1, 60)
	}
	if airborne && v.CN0DBHz >= leastFadingDBHz {
		v.Fading = s.path(kind, v.CN0DBHz)
	}
	if kind == Voice {
		v.Talker, v.TiltDB = randomTalker(s.rand), s.uniform(-5, 4)
		if airborne && s.chance(0.5) {
			v.Talker.Hiss = s.logUniform(0.02, 0.4)
		}
	}
	return v
}

func (s *site) startS() float64 { return s.uniform(0.5, max(s.DurationS-0.7, 0.5)) }

func (s *site) path(kind Kind, cn0DBHz float64) (f Fading) {
	switch p := s.rand.Float64(); {
	case p < 0.35:
		f.Echo, f.EchoHz = s.uniform(0.05, 0.95), s.sign()*s.logUniform(0.3, 100)
		// A brief or weak call could lie wholly in a null. Fast echoes come from far off, and are weaker.
		if kind != Voice || cn0DBHz < leastFadingDBHz+3 || math.Abs(f.EchoHz) > 15 {
			f.Echo /= 2
		}
	case p < 0.5:
		f.DopplerHz, f.RicianK = s.logUniform(0.3, 10), s.logUniform(5, 40)
	}
	if s.chance(0.15) {
		f.Propeller, f.PropellerHz = s.uniform(0.03, 0.3), s.uniform(20, 130)
	}
	return f
}

// ground returns the station that answers on a channel.
func (s *site) ground(channelHz float64) Signal {
	if _, known := s.grounds[channelHz]; !known {
		v := s.station(Voice, channelHz, false)
		if channelHz == onRaster(channelHz, band.WideHz) && channelHz != band.GuardHz && s.chance(0.08) {
			v.CarriersHz, v.OffsetHz = climaxHz[s.rand.IntN(len(climaxHz))], s.uniform(-40, 40)
		}
		s.grounds[channelHz] = v
	}
	return s.grounds[channelHz]
}

// exchange adds turns between a ground station and an aircraft.
func (s *site) exchange() {
	channelHz := s.oneOf(s.talkHz...)
	sides := [2]Signal{s.ground(channelHz), s.station(Voice, channelHz, true)}
	if s.chance(0.5) {
		sides[0], sides[1] = sides[1], sides[0]
	}
	startS := s.startS()
	for turn := range 1 + s.rand.IntN(5) {
		last, ok := s.place(func() Signal {
			v := sides[turn%2]
			v.StartS, v.DurationS = startS, min(max(2.7*math.Exp(0.6*s.rand.NormFloat64()), 0.6), 14)
			if v.DurationS > 2 && s.chance(0.25) {
				// A pause leaves at least 1.2 s of the call to speech.
				lengthS := s.uniform(0.4, min(v.DurationS-1.2, 5))
				v.Pauses = []Pause{{s.oneOf(0, s.uniform(0, v.DurationS-lengthS)), lengthS}}
			}
			return v
		})
		if !ok {
			return
		}
		startS += last.DurationS + s.logUniform(leastGapS(sides[0], sides[1])*1.01, 2.5)
	}
}

// burstsOf adds a few data bursts on one channel, from different stations.
func (s *site) burstsOf(kind Kind) {
	channelHz, last := s.oneOf(s.dataHz...), Signal{}
	for range 1 + s.rand.IntN(3) {
		var ok bool
		last, ok = s.place(func() Signal {
			v := s.station(kind, channelHz, s.chance(0.7))
			if last.Kind != "" {
				v.StartS = last.StartS + last.DurationS + s.logUniform(max(leastGapS(last, v), 0.1)*1.01, 2)
			}
			if v.DurationS = s.logUniform(0.025, 0.5); kind == ACARS {
				v.Depth, v.TiltDB, v.RampS = s.uniform(0.35, 0.95), s.uniform(-6, 6), s.logUniform(0.5e-3, 4e-3)
				v.Frame.PreKeyS = s.logUniform(0.025, 0.15)
				v.DurationS = v.Frame.PreKeyS + (acarsOverhead+s.logUniform(1, acarsMostText))*8/acarsBaud
			}
			return v
		})
		if !ok {
			return
		}
	}
}

func (s *site) keyedCarrier() Signal {
	channelHz := s.oneOf(s.talkHz...)
	if s.chance(0.4) {
		channelHz = s.channel(s.oneOf(band.WideHz, band.NarrowHz))
	}
	v := s.station(Carrier, channelHz, s.chance(0.5))
	v.DurationS = s.logUniform(0.3, 15)
	return v
}

// clicks adds a microphone keyed several times, as for runway lights.
func (s *site) clicks() {
	v := s.keyedCarrier()
	v.Fading = Fading{}
	onS, offS := s.logUniform(leastLengthS(v), 0.6), s.logUniform(max(leastGapS(v, v), 0.12)*1.01, 1)
	for range 2 + s.rand.IntN(6) {
		v.DurationS = onS * s.uniform(1, 1.25)
		if _, ok := s.place(func() Signal { return v }); !ok {
			return
		}
		v.StartS += v.DurationS + offS*s.uniform(1, 1.25)
	}
}

// beacon is on 121.5 if that is in the span. Elsewhere it is one under test.
func (s *site) beacon() Signal {
	v := s.station(ELT, s.channel(band.WideHz), false)
	if s.holdsCalls(band.GuardHz) {
		if v.FrequencyHz = band.GuardHz; s.chance(0.5) {
			v.OffsetHz = s.uniform(-6e3, 6e3)
		}
	}
	v.DurationS, v.Depth, v.DriftHzPerS = s.logUniform(2, 25), s.uniform(0.7, 1), s.sign()*s.logUniform(0.05, 5)
	b := &v.Beacon
	b.LowHz = s.uniform(300, 800)
	b.HighHz, b.SweepsPerS, b.Upward, b.Curved = s.uniform(b.LowHz+700, 1600), s.uniform(2, 4), s.chance(0.25), s.chance(0.4)
	if s.chance(0.6) {
		b.Duty = s.uniform(0.33, 0.55)
	}
	if s.chance(0.5) {
		v.Motion.IncidentalHz = s.sign() * s.logUniform(10, 600)
	}
	return v
}

// continuousBroadcast is like ATIS or VOLMET: its carrier never drops, and it may be silent at first.
func (s *site) continuousBroadcast() Signal {
	v := s.station(Voice, s.channel(s.oneOf(band.WideHz, band.NarrowHz)), false)
	// Under 42 dB-Hz nothing tells it from a steady line.
	v.StartS, v.DurationS, v.CN0DBHz = 0, s.DurationS, max(v.CN0DBHz, min(42, s.MostCN0DBHz))
	v.Depth, v.Talker.DriveDB = max(v.Depth, 0.6), max(v.Talker.DriveDB, -8)
	for atS := s.oneOf(0, s.uniform(0, 10)); atS < s.DurationS; atS += s.uniform(8, 25) {
		v.Pauses = append(v.Pauses, Pause{atS, min(s.uniform(0.5, 5), s.DurationS/3)})
	}
	return v
}
