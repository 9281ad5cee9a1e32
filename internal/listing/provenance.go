package listing

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"sensed/internal/cli/rows"
	"sensed/internal/store/report"
)

// instrumentColumns end each row of a report, where a table has no room for them.
var instrumentColumns = []rows.Column{
	{Name: "version"}, {Name: "detector"}, {Name: "model"}, {Name: "model_hash"},
	{Name: "gain_db", Decimals: -1}, {Name: "set_ppm", Decimals: -1}, {Name: "ppm", Decimals: -1}, {Name: "calibration"},
}

// instrumentValues has nil for what is not known.
func instrumentValues(in report.Instrument) []any {
	// So many digits tell any two models apart, and keep a long report small.
	const hashDigits = 12
	text := func(s string) any {
		if s == "" {
			return nil
		}
		return s
	}
	number := func(v *float64) any {
		if v == nil {
			return nil
		}
		return *v
	}
	gain := number(in.GainDB)
	if in.AutoGain {
		gain = "auto"
	}
	return []any{
		text(in.Version), text(in.Detector), text(in.Model), text(in.ModelSHA256[:min(len(in.ModelSHA256), hashDigits)]),
		gain, number(in.SetPPM), number(in.PPM), text(in.Calibration),
	}
}

// joinedInstruments returns a value for each of instrumentColumns. Where there were several, it is their list as text.
func joinedInstruments(some []report.Provenance) []any {
	const mostValues = 8
	distinct := make([][]any, len(instrumentColumns))
	for _, p := range some {
		for i, v := range instrumentValues(p.Instrument) {
			if len(distinct[i]) <= mostValues && !slices.Contains(distinct[i], v) {
				distinct[i] = append(distinct[i], v)
			}
		}
	}
	joined := make([]any, len(distinct))
	for i, values := range distinct {
		var texts []string
		for _, v := range values {
			joined[i], texts = v, append(texts, fmt.Sprint(cmp.Or[any](v, "unknown")))
		}
		if len(texts) > mostValues {
			texts[mostValues] = "…"
		}
		if len(texts) > 1 {
			joined[i] = strings.Join(texts, " | ")
		}
	}
	return joined
}

// Setups has a row for each time in which a radio's provenance stayed the same.
var Setups = Listing[report.Provenance]{
	Columns: slices.Concat([]rows.Column{{Name: "since"}, {Name: "until"}}, instrumentColumns,
		[]rows.Column{{Name: "radio"}, {Name: "false_alarms_per_hour", Decimals: -1, Detail: true}, {Name: "model_sha256", Detail: true}}),
	Row: func(p report.Provenance) []any {
		return slices.Concat([]any{p.Since, p.Until}, instrumentValues(p.Instrument), []any{p.Radio, p.FalseAlarmsPerHour, p.ModelSHA256})
	},
}

// PrintProvenance follows a report's table with what its CSV has in each row.
func PrintProvenance(w io.Writer, some []report.Provenance) error {
	if _, err := fmt.Fprintln(w); err != nil {
		return err
	}
	out := rows.Flags{Format: "table"}.NewWriter(w, instrumentColumns...)
	return cmp.Or(out.Write(joinedInstruments(some)...), out.Close())
}
