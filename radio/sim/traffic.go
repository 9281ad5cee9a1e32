package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"sensed/radio/band"
)

// minPauseS keeps transmissions on one channel apart.
const minPauseS = 0.4

// trafficSource makes the Traffic of one channel, or of the whole span.
type trafficSource struct {
	Traffic
	rand *rand.Rand
	// channelHz is 0 for traffic that picks a new channel from lowHz to highHz each time.
	channelHz, lowHz, highHz float64
	// nextS is the start of the next transmission.
	nextS float64
	made  int

	ground, aircraft Signal
	turnsLeft        int
	groundsTurn      bool
}

func newTrafficSources(scene *Scene, seed uint64) (trafficSources []*trafficSource) {
	for i, traffic := range scene.Traffic {
		channelsHz := traffic.ChannelsHz
		if len(channelsHz) == 0 {
			channelsHz = []float64{0}
		}
		for j, hz := range channelsHz {
			t := &trafficSource{
				Traffic: traffic, rand: newRand(subseed(subseed(seed, i), j)), channelHz: hz,
				lowHz: scene.CenterHz - 0.4*scene.RateHz, highHz: scene.CenterHz + 0.4*scene.RateHz,
			}
			if scene.HighHz > 0 {
				t.lowHz, t.highHz = scene.LowHz, scene.HighHz
			}
			if band.InAirband(scene.CenterHz) {
				t.lowHz, t.highHz = max(t.lowHz, band.LowHz), min(t.highHz, band.HighHz-band.NarrowHz)
			}
			t.Kind = cmp.Or(t.Kind, Voice)
			t.nextS = minPauseS + t.GapS*t.rand.ExpFloat64()
			if j == 0 && t.FirstS > 0 {
				t.nextS = t.FirstS
			}
			t.ground = t.station()
			t.ground.Fading, t.ground.OffsetHz, t.ground.DriftHzPerS = Fading{}, t.ground.OffsetHz/4, 0
			trafficSources = append(trafficSources, t)
		}
	}
	return trafficSources
}

// station draws a transmitter and its path.
func (t *trafficSource) station() Signal {
	return Signal{
		Kind: t.Kind, FrequencyHz: t.channelHz, Fading: t.Fading,
		OffsetHz: math.Round(uniform(t.rand, -400, 400)), DriftHzPerS: uniform(t.rand, -3, 3),
		CN0DBHz: uniform(t.rand, t.MinCN0DBHz, t.MaxCN0DBHz),
	}
}

func (t *trafficSource) durationS() float64 {
	switch t.Kind {
	case ACARS:
		return uniform(t.rand, 0.15, 0.9)
	case VDL2:
		return 0.02 * math.Pow(25, t.rand.Float64())
	}
	// Log-normal, with a mean near 3.4 s.
	return min(max(3*math.Exp(0.5*t.rand.NormFloat64()), 0.8), 10)
}

// speak returns the transmission due at nextS. Traffic with no fixed channel avoids the recent transmissions, and stays
// silent if it finds no room.
func (t *trafficSource) speak(recent []Signal) (s Signal, ok bool) {
	startS, durationS := t.nextS, t.durationS()
	if t.channelHz == 0 {
		s = t.station()
		s.FrequencyHz, ok = t.freeChannel(recent)
		t.nextS += t.GapS * t.rand.ExpFloat64()
	} else {
		s, ok = t.takeTurn(), true
		pauseS := uniform(t.rand, 0, 1)
		if t.turnsLeft == 0 {
			pauseS = t.GapS * t.rand.ExpFloat64()
		}
		t.nextS += durationS + minPauseS + pauseS
	}
	s.StartS, s.DurationS = startS, durationS
	if ok {
		if t.made++; t.made == t.Count {
			t.nextS = math.Inf(1)
		}
	}
	return s, ok
}

func (t *trafficSource) takeTurn() Signal {
	if t.Kind != Voice {
		return t.station()
	}
	if t.turnsLeft == 0 {
		t.aircraft, t.turnsLeft, t.groundsTurn = t.station(), 2+t.rand.IntN(2), t.rand.IntN(2) == 0
	}
	t.turnsLeft--
	if t.groundsTurn = !t.groundsTurn; t.groundsTurn {
		return t.ground
	}
	return t.aircraft
}

func (t *trafficSource) freeChannel(recent []Signal) (float64, bool) {
	first, last := math.Ceil(t.lowHz/band.NarrowHz-1e-6), math.Floor(t.highHz/band.NarrowHz+1e-6)
	for range 100 {
		hz := math.Round((first + math.Floor(t.rand.Float64()*(last-first+1))) * band.NarrowHz)
		if !slices.ContainsFunc(recent, func(s Signal) bool { return math.Abs(s.FrequencyHz-hz) < band.WideHz-1 }) {
			return hz, true
		}
	}
	return 0, false
}
