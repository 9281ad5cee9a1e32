package sim

import (
	"math"

	"sensed/radio/band"
)

const (
	// From visibleModulationDBHz up, modulation can be measured. A single line that switches on is at least this strong,
	// since a fainter one could not be told from a keyed carrier.
	visibleModulationDBHz = 46
	// longestCarrierS is the longest that a bare carrier can last and be a call,
	// with a margin over 20 s.
	longestCarrierS = 24
	// mostLines bounds the lines of a modulated family, which cost a transform each.
	mostLines = 24
)

// addClutter draws each kind at a rate per minute that grows with the root of
// the span, so that narrow scenes are rich and wide ones stay cheap.
func (s *site) addClutter() {
	if s.Clutter <= 0 {
		return
	}
	s.addSteadyLines()
	scale := s.Clutter * math.Pow(s.RateHz/1e6, 0.35) * math.Max(s.DurationS/60, math.Sqrt(s.DurationS/60))
	for _, kind := range []struct {
		perMinute float64
		draw      func() Interferer
	}{
		{1.2, s.comb}, {0.8, s.cluster}, {1.5, s.clock}, {1.2, s.supply}, {1, s.oscillator}, {0.8, s.hum}, {0.6, s.video},
		{0.3, s.broadcast}, {0.5, s.pager}, {0.5, s.ook}, {0.5, s.narrowFM}, {0.5, s.gfsk}, {0.5, s.digital},
		{8, s.blip}, {0.15, s.sweep}, {1.5, s.outside},
	} {
		for range s.poisson(scale * kind.perMinute) {
			s.add(kind.draw())
		}
	}
}

// add lowers an interferer until its lines total a twentieth of full scale. If that makes it too faint, it is left out.
func (s *site) add(v Interferer) {
	lines := float64(max(v.Count, 1) + len(v.OffsetsHz))
	roomDBHz := -26 - s.Scene.NoiseDBFS + decibels(s.RateHz/lines)
	if v.Kind == OutsideCall && s.Scene.Receiver.AliasDB == 0 || roomDBHz < min(v.CN0DBHz, visibleModulationDBHz) {
		return
	}
	v.CN0DBHz = min(v.CN0DBHz, roomDBHz)
	s.Scene.Interferers = append(s.Scene.Interferers, v)
}

// interfererHz returns a frequency in the span. Many lie near a channel, as products of
// round clock frequencies do, and as the hardest cases must.
func (s *site) interfererHz() float64 {
	hz := s.Scene.CenterHz + s.uniform(-0.46, 0.46)*s.RateHz
	if s.chance(0.35) {
		hz = onRaster(hz, s.oneOf(band.WideHz, band.NarrowHz)) + s.sign()*s.logUniform(5, 1500)
	}
	return hz
}

// switched returns an interferer that is on from the start with the chance
// given, and otherwise comes up during the scene.
func (s *site) switched(kind InterfererKind, fromStart, lowDBHz, highDBHz float64) Interferer {
	// Most interferers are weak.
	v := Interferer{Kind: kind, FrequencyHz: s.interfererHz(), CN0DBHz: lowDBHz + (highDBHz-lowDBHz)*math.Pow(s.rand.Float64(), 1.5)}
	// In a long scene most must come and go, or they would pile up.
	crowding := min(60/s.DurationS, 1)
	if !s.chance(fromStart * crowding) {
		v.StartS = s.uniform(0.02, 0.92) * s.DurationS
	}
	if !s.chance(0.45 * crowding) {
		v.DurationS = s.logUniform(3, 40)
	}
	if s.chance(0.5) {
		v.FlickerDB = s.logUniform(0.3, 3)
	}
	return v
}

// addSteadyLines follows public captures: at worst 10 to 30 lines in 260 kHz, of 21 to 45 dB-Hz.
func (s *site) addSteadyLines() {
	for range s.poisson(s.Clutter * s.logUniform(6, 30) * s.RateHz / 260e3) {
		v := Interferer{Kind: SteadyLine, FrequencyHz: s.Scene.CenterHz + s.uniform(-0.49, 0.49)*s.RateHz}
		v.CN0DBHz = 21 + 24*math.Pow(s.rand.Float64(), 1.6)
		if s.chance(0.03) {
			v.FrequencyHz, v.CN0DBHz = s.interfererHz(), s.uniform(45, 64)
		}
		s.addCrystalFaults(&v)
		if s.chance(0.03) && s.DurationS > longestCarrierS {
			v.DurationS = s.uniform(longestCarrierS, s.DurationS)
		} else if s.chance(0.02) {
			// It fades in, which no transmitter does.
			v.StartS, v.RampS = s.uniform(0.02, 0.8)*s.DurationS, s.uniform(4, 10)
		}
		s.add(v)
	}
	for _, hz := range s.talkHz {
		if hz != 0 && s.chance(0.15*s.Clutter) {
			v := Interferer{Kind: SteadyLine, FrequencyHz: hz + s.sign()*s.logUniform(10, 3e3), CN0DBHz: s.uniform(32, 58)}
			s.addCrystalFaults(&v)
			s.add(v)
		}
	}
}

// addCrystalFaults gives lines the slight drift, wander, phase noise and flicker of a crystal oscillator.
func (s *site) addCrystalFaults(v *Interferer) {
	if s.chance(0.4) {
		// In a long scene a drift would carry the line out of the span.
		v.DriftHzPerS = s.sign() * min(s.logUniform(0.02, 8), 1e3/s.DurationS)
	}
	if s.chance(0.3) {
		v.WanderHz, v.WanderS = s.logUniform(0.5, 30), s.logUniform(1, 15)
	}
	if s.chance(0.4) {
		v.LinewidthHz = s.logUniform(0.02, 8)
	}
	if s.chance(0.3) {
		v.FlickerDB = s.logUniform(0.3, 3)
	}
}

// spread gives v at least three lines in the span, and at most so many.
func (s *site) spread(v *Interferer, lowSpacingHz, highSpacingHz float64, most int) {
	widestHz := 0.2 * s.RateHz
	v.SpacingHz = s.logUniform(min(lowSpacingHz, widestHz/2), min(highSpacingHz, widestHz))
	if rasterHz := onRaster(v.SpacingHz, band.WideHz); s.chance(0.15) && rasterHz > 0 && rasterHz <= widestHz {
		v.SpacingHz = rasterHz
	}
	lowHz, highHz := s.Scene.CenterHz-0.48*s.RateHz, s.Scene.CenterHz+0.48*s.RateHz
	under, over := int((v.FrequencyHz-lowHz)/v.SpacingHz), int((highHz-v.FrequencyHz)/v.SpacingHz)
	v.Count = min(under+over+1, most)
	if v.Count > 4 && s.chance(0.3) {
		v.Count = 4 + s.rand.IntN(v.Count-3)
	}
	v.FrequencyHz -= v.SpacingHz * float64(min(under, max(v.Count/2, v.Count-1-over)))
	// The weakest line stays detectable, so that none of the others appears to be alone.
	v.UnevenDB = min(s.uniform(2, 18), max(v.CN0DBHz-31, 0))
}

func (s *site) warm(v *Interferer) {
	// The drift starts at 60 Hz a second or more, whereas an aircraft's Doppler shift changes by 10.
	v.WarmUpS = s.logUniform(2, 25)
	v.WarmUpHz = s.sign() * min(v.WarmUpS*s.logUniform(60, 800), 6e3)
}

func (s *site) comb() Interferer {
	v := s.switched(Comb, 0.25, 35, 58)
	s.spread(&v, 12e3, 250e3, 120)
	if s.addCrystalFaults(&v); s.chance(0.25) {
		s.warm(&v)
	}
	return v
}

func (s *site) cluster() Interferer {
	v := s.switched(Cluster, 0.15, 37, 58)
	v.UnevenDB = min(s.uniform(2, 14), v.CN0DBHz-33)
	// The lines run towards the centre, in steps too uneven for an offset-carrier network.
	stepHz := math.Copysign(s.logUniform(400, 0.03*s.RateHz), s.Scene.CenterHz-v.FrequencyHz)
	for n, hz := 2+s.rand.IntN(5), 0.0; len(v.OffsetsHz) < n; {
		hz += stepHz * []float64{s.uniform(0.3, 0.8), s.uniform(1.2, 2.5)}[len(v.OffsetsHz)%2]
		v.OffsetsHz = append(v.OffsetsHz, hz)
	}
	s.addCrystalFaults(&v)
	if v.DriftHzPerS = s.sign() * s.logUniform(2, 30); s.chance(0.4) {
		s.warm(&v)
	}
	return v
}

func (s *site) clock() Interferer {
	v := s.switched(WarmingClock, 0, 34, 62)
	s.addCrystalFaults(&v)
	s.warm(&v)
	if v.DurationS > 0 && s.chance(0.3) {
		v.RampS = s.logUniform(0.02, 0.5)
	}
	return v
}

func (s *site) mainsHz() float64 { return s.oneOf(100, 120) * s.uniform(0.998, 1.002) }

func (s *site) supply() Interferer {
	v := s.switched(SwitchingSupply, 0.5, 38, 60)
	s.spread(&v, 30e3, 400e3, mostLines)
	v.ModulationHz, v.Depth, v.DeviationHz = s.mainsHz(), s.logUniform(0.03, 0.8), s.logUniform(15, 4e3)
	v.WanderHz = s.logUniform(150, 5e3)
	v.WanderS = max(s.logUniform(0.2, 6), v.WanderHz/10e3)
	if s.chance(0.5) {
		v.LoadStepHz, v.LoadStepS = s.logUniform(100, 3e3), s.logUniform(0.5, 10)
	}
	if s.chance(0.3) {
		s.warm(&v)
	}
	return v
}

func (s *site) oscillator() Interferer {
	v := s.switched(RCOscillator, 0.4, 38, 62)
	v.ModulationHz, v.DeviationHz = s.logUniform(8, 600), s.logUniform(25, 1200)
	v.WanderHz, v.WanderS = s.logUniform(100, 3e3), s.logUniform(0.2, 3)
	return v
}

// family makes v several lines, with the chance given, or else one line strong enough for its modulation to be measured.
func (s *site) family(v *Interferer, chance, lowSpacingHz, highSpacingHz float64) {
	if s.chance(chance) {
		s.spread(v, lowSpacingHz, highSpacingHz, mostLines)
	} else {
		v.CN0DBHz = max(v.CN0DBHz, s.uniform(visibleModulationDBHz, visibleModulationDBHz+8))
	}
	s.addCrystalFaults(v)
	v.LinewidthHz = 0
}

func (s *site) hum() Interferer {
	v := s.switched(MainsLines, 0.5, 36, 62)
	v.ModulationHz, v.Depth = s.oneOf(s.mainsHz(), s.mainsHz(), s.mainsHz()/2, s.logUniform(24, 400)), s.uniform(0.3, 1)
	s.family(&v, 0.5, 15e3, 200e3)
	return v
}

func (s *site) video() Interferer {
	v := s.switched(VideoLines, 0.5, 38, 60)
	v.ModulationHz, v.Depth = s.oneOf(50, 59.94, 60, 60, 75, 120, 144), s.logUniform(0.15, 0.9)
	s.family(&v, 0.8, 15.6e3, 160e3)
	return v
}

func (s *site) broadcast() Interferer {
	v := s.switched(BroadcastFM, 0.7, 52, 72)
	v.DeviationHz, v.Stereo, v.Music = min(s.logUniform(20e3, 75e3), s.RateHz/5), s.chance(0.4), s.chance(0.3)
	if v.WanderHz, v.WanderS = s.logUniform(5, 400), s.logUniform(1, 10); s.chance(0.7) {
		v.PauseS = s.logUniform(0.3, 3)
	}
	return v
}

// bursts returns a foreign transmitter that sends now and then.
func (s *site) bursts(kind InterfererKind, lowDBHz, shortS, longS float64) Interferer {
	v := s.switched(kind, 0, lowDBHz, 72)
	v.BurstS = s.logUniform(shortS, longS)
	v.PeriodS = max(v.BurstS*s.logUniform(1.3, 8), s.logUniform(0.2, 8))
	if s.chance(0.5) {
		v.FrequencyHz = onRaster(v.FrequencyHz, band.WideHz/2) + s.uniform(-500, 500)
	}
	return v
}

func (s *site) pager() Interferer {
	v := s.bursts(Pager, 48, 0.5, 5)
	v.ModulationHz, v.DeviationHz, v.FourLevel = s.oneOf(512, 1200, 1200, 1600, 2400), s.uniform(2400, 4800), s.chance(0.15)
	return v
}

func (s *site) ook() Interferer {
	v := s.bursts(OOK, 50, 0.05, 1.2)
	v.ModulationHz, v.Depth = s.logUniform(400, 8e3), s.oneOf(1, 1, s.uniform(0.7, 1))
	v.WanderHz, v.WanderS = s.logUniform(10, 1e3), s.logUniform(0.3, 3)
	return v
}

func (s *site) narrowFM() Interferer {
	v := s.bursts(NarrowFM, 48, 2, 10)
	v.DeviationHz = s.uniform(1800, 5e3)
	return v
}

func (s *site) gfsk() Interferer {
	v := s.bursts(GFSK, 50, 0.03, 2)
	v.ModulationHz, v.FourLevel = min(s.logUniform(2400, 40e3), s.RateHz/8), s.chance(0.4)
	v.DeviationHz = v.ModulationHz * s.logUniform(0.25, 1)
	return v
}

func (s *site) digital() Interferer {
	v := s.bursts(DigitalBlock, 50, 0.03, 3)
	if s.chance(0.5) {
		v = s.switched(DigitalBlock, 0.5, 50, 72)
	}
	v.WidthHz = s.logUniform(5e3, min(200e3, s.RateHz/2))
	v.CN0DBHz = decibels(v.WidthHz) + s.uniform(0, 20)
	return v
}

// blip is at most half as long as the shortest click at its level.
func (s *site) blip() Interferer {
	v := Interferer{Kind: Blip, FrequencyHz: s.interfererHz(), StartS: s.uniform(0.01, 1) * s.DurationS, CN0DBHz: s.uniform(28, 46)}
	if v.DurationS = s.logUniform(0.004, 0.05); v.CN0DBHz < 36 {
		v.DurationS = s.logUniform(0.02, 0.12)
	}
	return v
}

func (s *site) sweep() Interferer {
	v := s.switched(SweptTone, 0.2, 58, 80)
	v.FrequencyHz, v.FlickerDB = s.Scene.CenterHz, 0
	v.WidthHz, v.SweepHzPerS = s.RateHz*s.logUniform(1.1, 12), s.sign()*s.logUniform(4e6, 100e6)
	v.PeriodS, v.DurationS = s.logUniform(0.03, 1.5), s.logUniform(1, 15)
	return v
}

// outside is a call whose alias falls in the outer tenth of the span.
func (s *site) outside() Interferer {
	side := s.sign()
	hz := onRaster(s.Scene.CenterHz+side*s.uniform(0.51, 0.59)*s.RateHz, band.NarrowHz)
	aliasHz := hz - side*s.RateHz
	// Beside 121.5 an alias would have to count as a call, so a line takes its place.
	if math.Abs(aliasHz-band.GuardHz) < 2*band.WideHz || math.Abs(aliasHz-s.Scene.CenterHz) < 0.405*s.RateHz {
		return Interferer{Kind: SteadyLine, FrequencyHz: hz, CN0DBHz: s.uniform(30, 50)}
	}
	return Interferer{
		Kind: OutsideCall, FrequencyHz: hz + s.uniform(-300, 300), CN0DBHz: s.uniform(55, 78), RampS: 5e-3,
		StartS: s.uniform(0.02, 0.95) * s.DurationS, DurationS: s.logUniform(1, 6),
	}
}
