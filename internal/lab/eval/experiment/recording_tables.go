package experiment

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/internal/lab/truth"
)

// recordingSweep is every playing of the recordings, scored at the settings of Config.sweep.
type recordingSweep struct {
	Config
	ratesPerHour []float64
	// configured is the index of the user's own rate.
	configured int
	playings   []playing
}

// setting returns the index of a detector's setting at the user's own rate.
func (s recordingSweep) setting(detector int) int { return detector*len(s.ratesPerHour) + s.configured }

// atConfigured keeps each detector's tally at the user's own rate.
func (s recordingSweep) atConfigured(groups []group) (kept []group) {
	for _, g := range groups {
		all := g.tallies
		g.tallies = nil
		for d := range s.Detectors {
			g.tallies = append(g.tallies, all[s.setting(d)])
		}
		kept = append(kept, g)
	}
	return kept
}

func (r Recordings) result(s recordingSweep, all []*recording) (result Result) {
	settings := len(s.Detectors) * len(s.ratesPerHour)
	by, calls := []rows.Column{{Name: "recording"}}, "annotated calls"
	key := func(name string, _ *recording) []any { return []any{name} }
	if r.Inject {
		by, calls = append(by, rows.Column{Name: "call_s", Decimals: -1}), "injected calls"
		key = func(name string, rec *recording) []any { return []any{name, rec.survey.CallS} }
	}
	var files []group
	for _, rec := range all {
		own := slices.DeleteFunc(slices.Clone(s.playings), func(p playing) bool { return p.recording != rec })
		files = append(files, group{key: key(rec.path, rec), tallies: tallyPlayings(own, settings)})
	}
	pooled := group{key("all", all[0]), "recordings", "The " + calls + " of the recordings", tallyPlayings(s.playings, settings)}
	groups := []group{pooled}
	switch {
	case len(all) == 1:
		groups[0].key = files[0].key
	case r.Inject && slices.ContainsFunc(all, func(rec *recording) bool { return rec.survey.CallS != all[0].survey.CallS }):
		// Calls of different lengths have no one sensitivity.
		groups = files
	case r.Inject:
		groups = append(slices.Clone(files), pooled)
	}

	if !r.Inject {
		result.Tables = append(result.Tables, s.countsTable())
	}
	rates, byFile, kinds := s.ratesTable("rates", calls, by, groups), s.ratesTable("files", calls, by, files), s.kindsTable()
	rates.Detail, byFile.Detail, kinds.Detail = !r.Curves, true, !r.Curves || r.Inject
	result.Tables = append(result.Tables, rates, byFile, kinds, s.annotationsTable(), s.phantomsTable())
	if r.Curves {
		result.join(s.detectionResult("C/N0 from which 90% of the "+calls+" are found", by, s.atConfigured(groups)))
	}
	if r.ROC {
		result.join(s.rocResult(calls, s.ratesPerHour, by, groups))
	}
	if hours := pooled.tallies[s.configured].hours; r.Curves && hours > 0 && hours*s.ratesPerHour[s.configured] < leastExpected {
		r.note("%.6f hours of 2.4 MHz were watched without a call, so a count of no phantoms shows only that the rate is under %.1f an hour", hours, eval.Rate(0, hours).High)
	}
	return result
}

// eachMark visits the marks of every playing, with a detector's score at the user's own rate.
func (s recordingSweep) eachMark(detector int, visit func(*mark, markScore)) {
	for _, p := range s.playings {
		for i := range p.marks {
			visit(&p.marks[i], p.scores[s.setting(detector)].marks[i])
		}
	}
}

func (s recordingSweep) eachPhantom(detector int, visit func(*recording, phantom)) {
	for _, p := range s.playings {
		for _, ph := range p.scores[s.setting(detector)].phantoms {
			visit(p.recording, ph)
		}
	}
}

func (s recordingSweep) countsTable() *Table {
	table := &Table{Name: "recording", Title: "Transmissions found, against the annotations", Columns: []rows.Column{
		{Name: "detector"}, {Name: "annotated"}, {Name: "found"}, {Name: "missed"}, {Name: "split"}, {Name: "phantoms"},
		{Name: "start_error_s", Decimals: 3}, {Name: "end_error_s", Decimals: 3}, {Name: "worst_edge_s", Decimals: 3},
		{Name: "kinds_labelled"}, {Name: "kinds_right"},
	}}
	for d, detector := range s.Detectors {
		var found, kinds eval.Share
		var startErrorsS, endErrorsS []float64
		split, phantoms := 0, 0
		s.eachPhantom(d, func(*recording, phantom) { phantoms++ })
		s.eachMark(d, func(m *mark, got markScore) {
			if m.Role != truth.Call {
				return
			}
			if found.Add(got.reports > 0); got.reports == 0 {
				return
			}
			split += min(got.reports-1, 1)
			startErrorsS, endErrorsS = append(startErrorsS, math.Abs(got.startErrorS)), append(endErrorsS, math.Abs(got.endErrorS))
			if m.Kind != "" {
				kinds.Add(got.kind == string(m.Kind))
			}
		})
		table.add(detector.Name, found.Trials, found.Hits, found.Trials-found.Hits, split, phantoms,
			quantile(startErrorsS, 0.5), quantile(endErrorsS, 0.5), quantile(slices.Concat(startErrorsS, endErrorsS), 1), kinds.Trials, kinds.Hits)
	}
	return table
}

func (s recordingSweep) ratesTable(name, calls string, by []rows.Column, groups []group) *Table {
	table := &Table{Name: name, Title: "Share of the " + calls + " found, and phantoms per hour and 2.4 MHz", Columns: slices.Concat(by, []rows.Column{
		{Name: "detector"}, {Name: "calls"}, {Name: "share", Decimals: 3}, {Name: "share_low", Decimals: 3}, {Name: "share_high", Decimals: 3},
		{Name: "hours", Decimals: 6}, {Name: "phantoms"}, {Name: "phantoms_per_hour", Decimals: 1}, {Name: "low_per_hour", Decimals: 1}, {Name: "high_per_hour", Decimals: 1},
	})}
	for _, g := range s.atConfigured(groups) {
		for d, t := range g.tallies {
			share, rate := t.found.Wilson(), t.perHour()
			table.add(g.row(s.Detectors[d].Name, t.found.Trials, share.Value, share.Low, share.High, t.hours, t.phantoms, rate.Value, rate.Low, rate.High)...)
		}
	}
	return table
}

// kindsTable is the confusion of kinds, with a row for each cell that is not empty.
func (s recordingSweep) kindsTable() *Table {
	const unmarked, unreported = "nothing", "nothing"
	table := &Table{Name: "kinds", Title: "What each kind of annotation was reported as", Columns: []rows.Column{
		{Name: "detector"}, {Name: "annotated"}, {Name: "reported"}, {Name: "count"},
		{Name: "share", Decimals: 3}, {Name: "share_low", Decimals: 3}, {Name: "share_high", Decimals: 3},
	}}
	for d, detector := range s.Detectors {
		cells, totals := map[[2]string]int{}, map[string]int{}
		count := func(annotated, reported string) {
			cells[[2]string{annotated, reported}]++
			totals[annotated]++
		}
		s.eachMark(d, func(m *mark, got markScore) {
			if m.Role != truth.Doubtful && got.leftOut == "" {
				count(cmp.Or(string(m.Kind), string(m.Reason), m.Role.String()), cmp.Or(got.kind, unreported))
			}
		})
		s.eachPhantom(d, func(_ *recording, p phantom) {
			if p.on == nil {
				count(unmarked, p.Kind)
			}
		})
		for _, cell := range slices.SortedFunc(maps.Keys(cells), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
			share := eval.Share{Hits: cells[cell], Trials: totals[cell[0]]}.Wilson()
			table.add(detector.Name, cell[0], cell[1], cells[cell], share.Value, share.Low, share.High)
		}
	}
	return table
}

// annotationsTable has a row for each mark, with the detectors side by side.
func (s recordingSweep) annotationsTable() *Table {
	table := &Table{Name: "annotations", Detail: true, Columns: []rows.Column{
		{Name: "recording"}, {Name: "annotation"}, {Name: "label"}, {Name: "role"}, {Name: "by_detector"},
		{Name: "start_s", Decimals: 4}, {Name: "duration_s", Decimals: 4}, {Name: "low_hz"}, {Name: "high_hz"}, {Name: "cn0_dbhz", Decimals: 1}, {Name: "cn0_from"},
	}}
	for _, d := range s.Detectors {
		// The name comes last, so that a model's path cannot begin a spreadsheet's formula.
		for _, column := range []string{"outcome", "reports", "kind", "start_error_s", "end_error_s"} {
			table.Columns = append(table.Columns, rows.Column{Name: column + ":" + d.Name, Decimals: 3})
		}
	}
	for _, p := range s.playings {
		for i, m := range p.marks {
			var lowHz, highHz any
			if m.HasEdges() {
				lowHz, highHz = m.LowHz, m.HighHz
			}
			row := []any{p.recording.path, m.Name, m.Label, m.Role, m.ByDetector, m.StartS, m.DurationS, lowHz, highHz, m.CN0DBHz.Pointer(), m.levelFrom}
			for d := range s.Detectors {
				got := p.scores[s.setting(d)].marks[i]
				if got.reports == 0 {
					got.startErrorS, got.endErrorS = math.NaN(), math.NaN()
				}
				row = append(row, got.outcome(m.Role), got.reports, got.kind, got.startErrorS, got.endErrorS)
			}
			table.add(row...)
		}
	}
	return table
}

func (got markScore) outcome(role truth.Role) string {
	words := map[truth.Role][2]string{truth.Call: {"missed", "found"}, truth.Interference: {"rejected", "phantom"}, truth.Doubtful: {"doubtful", "doubtful"}}
	return cmp.Or(got.leftOut, words[role][min(got.reports, 1)])
}

func (s recordingSweep) phantomsTable() *Table {
	table := &Table{Name: "phantoms", Detail: true, Columns: []rows.Column{
		{Name: "detector"}, {Name: "recording"}, {Name: "start_s", Decimals: 4}, {Name: "duration_s", Decimals: 4}, {Name: "frequency_hz"},
		{Name: "cn0_dbhz", Decimals: 1}, {Name: "kind"}, {Name: "annotation"},
	}}
	for d, detector := range s.Detectors {
		s.eachPhantom(d, func(rec *recording, p phantom) {
			table.add(detector.Name, rec.path, p.StartS, p.DurationS, p.FrequencyHz, p.CN0DBHz, p.Kind, cmp.Or(p.on, &mark{}).Name)
		})
	}
	return table
}
