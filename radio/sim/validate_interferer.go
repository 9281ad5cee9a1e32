package sim

import (
	"cmp"
	"math"
	"slices"
)

const (
	// A frame's cost grows with its lines: a few dozen bins for each bare one, and
	// a transform for each modulated one.
	maxBareLines      = 50_000
	maxModulatedLines = 5_000
	maxLinesOfOne     = 2_000
)

func (c *checker) interferers(s *Scene) {
	// A change is the lines of one interferer coming up, or with a negative count going.
	type change struct {
		atS          float64
		index, lines int
	}
	var changes []change
	for i, v := range s.Interferers {
		c.enter("interferer[%d]", i+1)
		c.interferer(v)
		c.settingsOfKind(v)
		lines := max(v.Count, 1) + len(v.OffsetsHz)
		changes = append(changes, change{v.StartS, i, lines}, change{endOf(v.StartS, v.DurationS), i, -lines})
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.atS, b.atS) })
	bare, modulated := 0, 0
	for _, v := range changes {
		if s.Interferers[v.index].Kind.Bare() {
			bare += v.lines
		} else {
			modulated += v.lines
		}
		if bare > maxBareLines || modulated > maxModulatedLines {
			c.enter("interferer[%d]", v.index+1)
			c.require(false, "count", "puts over %d bare or %d modulated lines on the air at once: use fewer", maxBareLines, maxModulatedLines)
			return
		}
	}
}

// settingsOfKind refuses what the interferer's kind would ignore.
func (c *checker) settingsOfKind(v Interferer) {
	only := func(key string, set, applies bool) {
		c.require(!set || applies, key, "does nothing to the kind %q: remove it", v.Kind)
	}
	u, swept := kindDefaults[v.Kind], v.Kind == SweptTone
	only("modulation_hz", v.ModulationHz != 0, u.ModulationHz != 0)
	only("depth", v.Depth != 0, u.Depth != 0)
	only("deviation_hz", v.DeviationHz != 0, u.DeviationHz != 0)
	only("width_hz", v.WidthHz != 0, u.WidthHz != 0)
	only("sweep_hz_per_s", v.SweepHzPerS != 0, swept)
	only("linewidth_hz", v.LinewidthHz != 0, v.Kind.Bare())
	only("four_level", v.FourLevel, v.Kind == Pager || v.Kind == GFSK)
	only("stereo", v.Stereo, v.Kind == BroadcastFM)
	only("music", v.Music, v.Kind == BroadcastFM)
	only("pause_s", v.PauseS != 0, v.Kind == BroadcastFM)
	only("offsets_hz", len(v.OffsetsHz) > 0, !swept)
	only("count", v.Count != 0, !swept)
	only("ramp_s", v.RampS != 0, !swept)
	only("flicker_db", v.FlickerDB != 0, !swept)
	only("uneven_db", v.UnevenDB != 0, !swept)
	only("drift_hz_per_s", v.DriftHzPerS != 0, !swept)
	only("warm_up_hz", v.WarmUpHz != 0, !swept)
	only("wander_hz", v.WanderHz != 0, !swept)
	only("load_step_hz", v.LoadStepHz != 0, !swept)
	only("burst_s", v.BurstS != 0, !swept)
}

func (c *checker) interferer(v Interferer) {
	c.require(v.Kind != "", "kind", "is missing: write one of %v", interfererKinds)
	c.require(slices.Contains(interfererKinds, v.Kind), "kind", "is %q: write one of %v", v.Kind, interfererKinds)
	c.frequency("frequency", v.FrequencyHz)
	c.within("start_s", v.StartS, 0, maxTimeS)
	c.within("duration_s", v.DurationS, 0, maxTimeS)
	c.within("ramp_s", v.RampS, 0, 100)
	c.within("cn0_dbhz", v.CN0DBHz, 1, maxCN0DBHz)
	c.within("flicker_db", v.FlickerDB, 0, 40)

	c.within("count", float64(v.Count), 0, maxLinesOfOne)
	c.within("spacing_hz", v.SpacingHz, 0, 1e8)
	if v.Count > 1 || v.Kind == Comb {
		c.within("count", float64(v.Count), 2, maxLinesOfOne)
		c.within("spacing_hz", v.SpacingHz, 1, 1e8)
	}
	c.require(v.SpacingHz == 0 || v.Count > 1, "spacing_hz", "does nothing alone: set count too")
	c.require(v.Kind != Cluster || len(v.OffsetsHz) > 0, "offsets_hz", "is missing: list the other lines, like [1300, 4100]")
	c.require(len(v.OffsetsHz) <= maxLinesOfOne, "offsets_hz", "has over %d lines: use fewer", maxLinesOfOne)
	for _, hz := range v.OffsetsHz {
		c.within("offsets_hz", hz, -1e8, 1e8)
	}
	c.within("uneven_db", v.UnevenDB, 0, 100)

	c.within("drift_hz_per_s", v.DriftHzPerS, -1e5, 1e5)
	c.within("warm_up_hz", v.WarmUpHz, -1e6, 1e6)
	c.require(v.Kind != WarmingClock || v.WarmUpHz != 0, "warm_up_hz", "is missing: set how far the clock drifts")
	c.paired("warm_up_s", v.WarmUpS, 0.01, maxTimeS, "warm_up_hz", v.WarmUpHz)
	c.within("wander_hz", v.WanderHz, 0, 1e6)
	c.paired("wander_s", v.WanderS, 0.05, maxTimeS, "wander_hz", v.WanderHz)
	c.within("load_step_hz", v.LoadStepHz, 0, 1e6)
	c.paired("load_step_s", v.LoadStepS, 0.05, maxTimeS, "load_step_hz", v.LoadStepHz)
	c.within("linewidth_hz", v.LinewidthHz, 0, 30)

	if v.Kind == Blip {
		c.require(cmp.Or(v.BurstS, v.DurationS) > 0, "duration_s", "is missing: set it, or burst_s and period_s")
	}
	if v.Kind == SweptTone {
		c.optional("period_s", v.PeriodS, 1e-3, maxTimeS)
		c.optional("sweep_hz_per_s", math.Abs(v.SweepHzPerS), 1e3, 1e9)
		c.optional("width_hz", v.WidthHz, 1e4, 1e10)
	} else {
		c.optional("burst_s", v.BurstS, 1e-3, maxTimeS)
		c.paired("period_s", v.PeriodS, v.BurstS, maxTimeS, "burst_s", v.BurstS)
		c.optional("width_hz", v.WidthHz, 1e3, 1e8)
	}
	c.optional("modulation_hz", v.ModulationHz, 1, 1e6)
	c.within("depth", v.Depth, 0, 1)
	c.within("deviation_hz", v.DeviationHz, 0, 1e6)
	c.optional("pause_s", v.PauseS, 0.05, 1e3)
}

// optional is within for a setting that may be left 0.
func (c *checker) optional(key string, v, low, high float64) {
	if v != 0 {
		c.within(key, v, low, high)
	}
}

// paired is within for a setting that is needed if another is set, and useless if not.
func (c *checker) paired(key string, v, low, high float64, otherKey string, other float64) {
	if other != 0 {
		c.within(key, v, low, high)
	} else {
		c.require(v == 0, key, "does nothing alone: set %s too", otherKey)
	}
}
