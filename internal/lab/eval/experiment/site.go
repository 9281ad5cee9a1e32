package experiment

import (
	"cmp"
	"context"
	"math"

	"sensed/detect/event"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/radio/band"
	"sensed/radio/sim"
)

const (
	longestSiteS = 60
	// A site needs shortestSiteS to hold a call.
	shortestSiteS = 3
	leastSiteDBHz = 36
	// Each site has the interference of a noisy suburb, and about 30 calls a minute.
	siteClutter, siteCallsPerS = 1, 0.5
)

// siteOutcome is what one detector made of one site.
type siteOutcome struct {
	score       siteScore
	mistakeRows [][]any
}

// sites scores each detector on random sites that are full of interference, and that training never sees.
func sites(ctx context.Context, c Config) (Result, error) {
	totalS := max(cmp.Or(c.Hours*3600, c.Effort*2*longestSiteS), shortestSiteS)
	// The margin keeps a rounding error in the hours from adding a site.
	count := math.Ceil(totalS/longestSiteS - 1e-9)
	trials := c.repeat("site", trial{rateHz: event.ReferenceSpanHz, durationS: totalS / count}, int(count), faulty)
	outcomes := make([][]siteOutcome, len(trials))
	err := inParallel(ctx, len(trials), func(ctx context.Context, i int) (err error) {
		t := trials[i]
		scene := sim.Site(t.seed, sim.SiteOptions{RateHz: t.rateHz, DurationS: t.durationS, LeastCN0DBHz: leastSiteDBHz, CallsPerS: siteCallsPerS, Clutter: siteClutter})
		outcomes[i], err = c.hearSite(ctx, t.seed, scene, func(samples int) { c.advance(float64(samples) / t.rateHz / totalS) })
		return err
	})
	if err != nil {
		return Result{}, err
	}
	verdicts, details, mistakes := newSiteTables()
	hours := totalS / 3600
	for i, d := range c.Detectors {
		var s siteScore
		for _, site := range outcomes {
			s.add(&site[i].score)
			mistakes.Rows = append(mistakes.Rows, site[i].mistakeRows...)
		}
		missed, phantoms := s.count(missedCall), s.count(phantomCall)
		once, perHour, kinds := s.once.Wilson(), eval.Rate(phantoms, hours), s.kinds.Wilson()
		verdicts.add(d.Name, hours, s.once.Trials, once.Value, once.Low, once.High, missed, s.count(splitCall),
			phantoms, perHour.Value, perHour.Low, perHour.High, missed+phantoms)
		details.add(d.Name, s.count(falseBeacon), kinds.Value, kinds.Low, kinds.High, s.count(wronglyBlocked), s.count(withdrawnStart),
			s.observedCallS/s.callS, quantile(s.occupancyErrors, 1), quantile(s.occupancyErrors, 0.99), s.worstPooledError(totalS))
	}
	return Result{Tables: []*Table{verdicts, details, mistakes}}, nil
}

func newSiteTables() (verdicts, details, mistakes *Table) {
	verdicts = &Table{Name: "site", Title: "Calls from 36 dB-Hz and phantoms in 2.4 MHz, at simulated sites", Columns: []rows.Column{
		{Name: "detector"}, {Name: "hours", Decimals: 3}, {Name: "calls"},
		{Name: "found_once", Decimals: 4}, {Name: "once_low", Decimals: 4}, {Name: "once_high", Decimals: 4}, {Name: "missed"}, {Name: "split"},
		{Name: "phantoms"}, {Name: "phantoms_per_hour", Decimals: 2}, {Name: "low_per_hour", Decimals: 2}, {Name: "high_per_hour", Decimals: 2},
		{Name: "wrong_verdicts"},
	}}
	details = &Table{Name: "site-measures", Title: "Kinds from 45 dB-Hz, and errors of a channel's occupancy at one site and pooled over all", Columns: []rows.Column{
		{Name: "detector"}, {Name: "false_beacons"},
		{Name: "kinds_right", Decimals: 4}, {Name: "kinds_low", Decimals: 4}, {Name: "kinds_high", Decimals: 4},
		{Name: "wrongly_blocked"}, {Name: "withdrawn"}, {Name: "call_time_observed", Decimals: 4},
		{Name: "occupancy_worst", Decimals: 4}, {Name: "occupancy_p99", Decimals: 4}, {Name: "occupancy_pooled", Decimals: 4},
	}}
	mistakes = &Table{Name: "site-mistakes", Title: "Every mistake", Detail: true, Columns: []rows.Column{
		{Name: "detector"}, {Name: "site_seed"}, {Name: "mistake"}, {Name: "frequency_hz"}, {Name: "offset_hz"}, {Name: "from_center_hz"},
		{Name: "start_s", Decimals: 3}, {Name: "duration_s", Decimals: 3}, {Name: "cn0_dbhz", Decimals: 1}, {Name: "kind"},
		{Name: "observed_share", Decimals: 2}, {Name: "interferer"}, {Name: "interferer_dbhz", Decimals: 1}, {Name: "interferer_within_hz"},
		{Name: "nearest_call_hz"}, {Name: "nearest_call_dbhz", Decimals: 1}, {Name: "note"},
	}}
	return verdicts, details, mistakes
}

// hearSite returns each detector's outcome.
func (c Config) hearSite(ctx context.Context, seed uint64, scene sim.Scene, advance func(samples int)) ([]siteOutcome, error) {
	settings := c.settings()
	a, err := newSensorBank(scene, settings)
	if err != nil {
		return nil, err
	}
	keepers := make([]*timekeeper, len(settings))
	for i := range keepers {
		keepers[i] = newTimekeeper(a.plan)
	}
	collect := func() {
		for i, l := range a.recorders {
			keepers[i].collect(l)
		}
	}
	if err := a.listen(ctx, func(samples int) { collect(); advance(samples) }); err != nil {
		return nil, err
	}
	collect()
	calls := eval.Truth(a.source.Truth(), scene.DurationS)
	outcomes := make([]siteOutcome, len(settings))
	for i, keeper := range keepers {
		s := &outcomes[i].score
		s.scoreCalls(calls, a.recorders[i])
		s.scoreOccupancy(keeper.occupancies(calls), scene.CenterHz, scene.DurationS)
		for _, call := range calls {
			s.callS, s.observedCallS = s.callS+call.DurationS, s.observedCallS+call.DurationS*keeper.observedShare(call)
		}
		for _, m := range s.mistakes {
			nearest := nearestCall(calls, m.Event)
			source, withinHz := nearestInterferer(&scene, m.Event)
			outcomes[i].mistakeRows = append(outcomes[i].mistakeRows, []any{
				c.Detectors[i].Name, seed, string(m.class), m.FrequencyHz, m.OffsetHz, m.FrequencyHz + m.OffsetHz - scene.CenterHz,
				m.StartS, m.DurationS, m.CN0DBHz, m.Kind,
				keeper.observedShare(m.Event), string(source.Kind), source.CN0DBHz, withinHz,
				nearest.FrequencyHz - m.FrequencyHz, nearest.CN0DBHz, m.note,
			})
		}
	}
	return outcomes, nil
}

// nearestInterferer searches ever further around e, up to a channel's width, and returns the distance that it took.
// Without an interferer, its figures are NaN.
func nearestInterferer(scene *sim.Scene, e eval.Event) (_ sim.Interferer, withinHz float64) {
	hz := scene.ReceivedHz(e.FrequencyHz+e.OffsetHz, e.StartS)
	for _, withinHz := range []float64{0, 100, 300, 1000, band.NarrowHz / 2, band.NarrowHz} {
		if source, ok := scene.InterfererNear(hz, withinHz, e.StartS, e.EndS()); ok {
			return source, withinHz
		}
	}
	return sim.Interferer{CN0DBHz: math.NaN()}, math.NaN()
}

// nearestCall returns the call nearest in frequency of the others that were on air with e. Without one, its figures are NaN.
func nearestCall(calls []eval.Event, e eval.Event) eval.Event {
	nearest, leastHz := eval.Event{FrequencyHz: math.NaN(), CN0DBHz: math.NaN()}, math.Inf(1)
	for _, call := range calls {
		if apartHz := math.Abs(call.FrequencyHz - e.FrequencyHz); call != e && call.OverlapS(e) > 0 && apartHz < leastHz {
			nearest, leastHz = call, apartHz
		}
	}
	return nearest
}
