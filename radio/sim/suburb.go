package sim

import (
	"math"
	"slices"
)

// suburb is an RTL-SDR beside a house: about 30 calls a minute among power
// supplies, clocks and a monitor. The modulated lines keep off the channels in use.
func suburb() Scene {
	const acarsHz = 127.725e6
	s, voiceHz := quiet(), []float64{126.15e6, 126.425e6, 126.7e6, 127.125e6, 127.35e6, 127558333}
	r := &s.Receiver
	r.AliasDB, r.ImageDB, r.WobbleDB, r.Kurtosis = 15, 45, 0.4, 1
	r.Bumps = []FloorBump{{-620e3, 300e3, 2}, {410e3, 150e3, -1.5}}
	r.Oscillator = Oscillator{NoiseDBcHz: -90, SidebandDB: 60, SidebandHz: 46e3}
	s.Traffic = []Traffic{
		{ChannelsHz: voiceHz, GapS: 27, FirstS: 1, MinCN0DBHz: 42, MaxCN0DBHz: 70, Fading: Fading{Echo: 0.4, EchoHz: 3}},
		{Kind: ACARS, ChannelsHz: []float64{acarsHz}, GapS: 9, FirstS: 3, MinCN0DBHz: 50, MaxCN0DBHz: 66},
	}
	s.Interferers = []Interferer{
		// A phone charger, and a lamp that is switched now and then.
		{
			Kind: SwitchingSupply, FrequencyHz: 125.901e6, Count: 17, SpacingHz: 137.3e3, CN0DBHz: 50, UnevenDB: 12,
			DeviationHz: 400, WanderHz: 1500, WanderS: 2, LoadStepHz: 800, LoadStepS: 7,
		},
		{
			Kind: SwitchingSupply, FrequencyHz: 125.987e6, Count: 10, SpacingHz: 231.1e3, CN0DBHz: 54, UnevenDB: 10,
			DeviationHz: 1500, Depth: 0.6, WanderHz: 2500, WanderS: 1, StartS: 12, BurstS: 40, PeriodS: 70,
		},
		// A network link that comes and goes, a monitor and a thermostat.
		{Kind: Comb, FrequencyHz: 125.8665e6, Count: 38, SpacingHz: 61_035, CN0DBHz: 47, UnevenDB: 12, StartS: 20, BurstS: 30, PeriodS: 55},
		{Kind: VideoLines, FrequencyHz: 126.512e6, Count: 9, SpacingHz: 67.5e3, CN0DBHz: 48, UnevenDB: 9},
		{Kind: RCOscillator, FrequencyHz: 127.4417e6, CN0DBHz: 50, WanderHz: 900, WanderS: 0.8, StartS: 6, BurstS: 12, PeriodS: 31},
		// Computers that are switched on, and a clock inside the channel of 126.700.
		{Kind: WarmingClock, FrequencyHz: 126.9751e6, CN0DBHz: 51, StartS: 9, WarmUpHz: -2400, WarmUpS: 15},
		{Kind: Cluster, FrequencyHz: 127.8e6, OffsetsHz: []float64{3100, 11_800, 16_300}, CN0DBHz: 46, UnevenDB: 8, StartS: 33, WarmUpHz: 1100, WarmUpS: 12},
		{Kind: SteadyLine, FrequencyHz: 126.7012e6, CN0DBHz: 46, WanderHz: 15, WanderS: 20},
	}
	// Ten lines in 260 kHz, the fewest seen in public captures. None lies where a call's carrier may.
	inUseHz := append(slices.Clone(voiceHz), acarsHz)
	for draw := newRand(s.Seed); len(s.Interferers) < 100; {
		hz := math.Round(s.CenterHz + uniform(draw, -0.49, 0.49)*s.RateHz)
		if !slices.ContainsFunc(inUseHz, func(channelHz float64) bool { return math.Abs(hz-channelHz) < 700 }) {
			s.Interferers = append(s.Interferers, Interferer{
				Kind: SteadyLine, FrequencyHz: hz, CN0DBHz: uniform(draw, 21, 45), WanderHz: logUniform(draw, 0.5, 40), WanderS: 30,
			})
		}
	}
	return s
}
