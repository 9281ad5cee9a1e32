package sim

import (
	"maps"
	"math"
	"slices"

	"sensed/dsp/iq"
	"sensed/radio/band"
)

// Names lists the built-in scenes.
func Names() []string { return slices.Sorted(maps.Keys(builtins)) }

var builtins = map[string]func() Scene{
	"airport": airport, "band": wholeBand, "calls": calls, "faulty": faulty, "noise": quiet,
	"suburb": suburb, "wideband": wideband,
}

// quiet is an RTL-SDR that hears only noise.
func quiet() Scene {
	return Scene{
		Seed: 1, CenterHz: 127e6, RateHz: 2.4e6, Format: iq.CU8,
		Receiver: Receiver{DroopDB: 2, RollOffDB: 8, DCDBFS: -45, SkirtHz: 1e3},
	}
}

func calls() Scene {
	s := quiet()
	s.DurationS = 45
	s.Traffic = []Traffic{{GapS: 0.4, FirstS: 1, Count: 60, MinCN0DBHz: 42, MaxCN0DBHz: 70}}
	return s
}

// airport has its data links near the voice channels, so that one RTL-SDR hears all.
func airport() Scene {
	s := quiet()
	flying := Fading{DopplerHz: 2, RicianK: 12}
	s.Signals = []Signal{{Kind: Voice, FrequencyHz: 126.425e6, OffsetHz: 40, CN0DBHz: 56}} // ATIS
	s.Traffic = []Traffic{
		{ChannelsHz: []float64{127.35e6}, GapS: 5, FirstS: 1, MinCN0DBHz: 56, MaxCN0DBHz: 70, Fading: flying},             // tower
		{ChannelsHz: []float64{126.7e6, 127558333}, GapS: 9, FirstS: 2.5, MinCN0DBHz: 46, MaxCN0DBHz: 62, Fading: flying}, // approach
		{ChannelsHz: []float64{126.15e6}, GapS: 12, FirstS: 5, MinCN0DBHz: 50, MaxCN0DBHz: 66},                            // ground
		{Kind: ACARS, ChannelsHz: []float64{127.725e6}, GapS: 6, FirstS: 1.6, MinCN0DBHz: 52, MaxCN0DBHz: 66},
		{Kind: VDL2, ChannelsHz: []float64{127.875e6}, GapS: 4, FirstS: 3.2, MinCN0DBHz: 56, MaxCN0DBHz: 68},
	}
	return s
}

// wideband is a USRP that hears the whole band.
func wideband() Scene {
	return Scene{
		Seed: 1, CenterHz: 127.5e6, RateHz: 25e6, Format: iq.CS16, NoiseDBFS: -40,
		Receiver: Receiver{DroopDB: 1, RollOffDB: 20, DCDBFS: -55, SkirtHz: 1e3},
		Signals:  []Signal{{Kind: Voice, FrequencyHz: 126.425e6, OffsetHz: 40, CN0DBHz: 56}},
		Traffic: []Traffic{
			{GapS: 0.4, FirstS: 0.5, MinCN0DBHz: 42, MaxCN0DBHz: 70},
			{Kind: ACARS, ChannelsHz: []float64{131.55e6, 131.725e6}, GapS: 5, MinCN0DBHz: 52, MaxCN0DBHz: 66},
			{Kind: VDL2, ChannelsHz: []float64{136.975e6, 136.775e6}, GapS: 3, MinCN0DBHz: 56, MaxCN0DBHz: 68},
		},
	}
}

// wholeBand is 40 active channels and three broadcasts, for an RTL-SDR that hops.
func wholeBand() Scene {
	s := quiet()
	s.LowHz, s.HighHz, s.Receiver.RetuneS = band.LowHz, band.HighHz, 0.05
	s.Signals = []Signal{
		{FrequencyHz: 119.875e6, OffsetHz: -60, CN0DBHz: 52},
		{FrequencyHz: 126.425e6, OffsetHz: 40, CN0DBHz: 56},
		{FrequencyHz: 135.375e6, OffsetHz: 15, CN0DBHz: 60},
	}
	taken, r := slices.Clone(s.Signals), newRand(s.Seed)
	for len(s.Traffic) < 40 {
		hz := math.Round(band.LowHz + float64(r.IntN(band.Count))*band.NarrowHz)
		if !slices.ContainsFunc(taken, func(s Signal) bool { return math.Abs(s.FrequencyHz-hz) < 2*band.WideHz }) {
			taken = append(taken, Signal{FrequencyHz: hz})
			s.Traffic = append(s.Traffic, Traffic{ChannelsHz: []float64{hz}, GapS: 20 * math.Pow(10, r.Float64()), MinCN0DBHz: 45, MaxCN0DBHz: 65})
		}
	}
	return s
}

// faulty is the airport through a poor receiver at a noisy site.
func faulty() Scene {
	s := airport()
	s.Signals = append(s.Signals, Signal{Kind: Voice, FrequencyHz: 127.2e6, StartS: 6, DurationS: 4, CN0DBHz: 82})
	s.Receiver = Receiver{
		DroopDB: 4, RollOffDB: 15, DCDBFS: -30, SkirtHz: 5e3,
		NoiseSteps: []Step{{AtS: 12, DB: 12}, {AtS: 16, DB: -12}},
		GainSteps:  []Step{{AtS: 20, DB: -12}, {AtS: 24, DB: 12}},
		ImageDB:    35, ImagePhaseDeg: 40, Cubic: 0.1, PPM: 12,
		Spurs:    []Spur{{FrequencyHz: 126.6e6, CN0DBHz: 52}, {FrequencyHz: 127.6543e6, CN0DBHz: 46}},
		Impulses: Impulses{PerS: 10, LevelDB: 15},
		Humps:    []Hump{{CenterHz: 127.1e6, LevelDB: 10, StartS: 25, DurationS: 4}},
		Losses:   []Loss{{AtS: 9, EveryS: 60, Samples: 100}, {AtS: 18, Samples: 720000, Reported: true}},
	}
	return s
}
