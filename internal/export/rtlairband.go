package export

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"sensed/radio/band"
)

const (
	// dongleRateHz is RTLSDR-Airband's default.
	dongleRateHz = 2_560_000
	// clearOfDCHz keeps a dongle's DC spike out of a channel. RTLSDR-Airband's window spreads it over 7 bins of 5 kHz on each side.
	clearOfDCHz = 40e3
)

// writeRTLAirband configures one dongle. It receives all the channels at once if they fit in its span, and otherwise scans them.
// Frequencies are whole hertz, since RTLSDR-Airband truncates those in MHz.
func writeRTLAirband(w io.Writer, entries []entry) error {
	entries = byFrequency(entries)
	var text strings.Builder
	text.WriteString("# Written by sensed. Set the dongle's gain and correction, and the directory for the recordings.\n")
	if anySimulated(entries) {
		text.WriteString("# These channels were simulated, not heard.\n")
	}
	fmt.Fprintf(&text, "devices: ({\n  type = \"rtlsdr\";\n  index = 0;\n  gain = 25;\n  correction = 0;\n  sample_rate = %d;\n", dongleRateHz)
	if centerHz, fits := centerFor(entries); fits {
		writeMultichannel(&text, entries, centerHz)
	} else {
		writeScan(&text, entries)
	}
	text.WriteString("});\n")
	_, err := io.WriteString(w, text.String())
	return err
}

// centerFor returns a tuning that has all of some ascending channels in its span, and none on its DC spike. The nearest to their middle is best.
func centerFor(entries []entry) (centerHz float64, fits bool) {
	const stepHz = 5e3
	lowHz, highHz := entries[0].FrequencyHz, entries[len(entries)-1].FrequencyHz
	middleHz := math.Round((lowHz+highHz)/2/stepHz) * stepHz
	for awayHz := 0.0; awayHz+(highHz-lowHz)/2 <= band.AliasFreeShare*dongleRateHz/2; awayHz += stepHz {
		for _, centerHz := range []float64{middleHz + awayHz, middleHz - awayHz} {
			if !slices.ContainsFunc(entries, func(e entry) bool { return math.Abs(e.FrequencyHz-centerHz) < clearOfDCHz }) {
				return centerHz, true
			}
		}
	}
	return 0, false
}

func writeMultichannel(text *strings.Builder, entries []entry, centerHz float64) {
	channels := joined(entries, func(e entry) string {
		modulation := ""
		if e.mode() != am {
			modulation = "\n      modulation = " + quoted(e.mode().rtlAirband) + ";"
		}
		return fmt.Sprintf("    {\n      freq = %.0f;%s\n      label = %s;\n      %s\n    }", e.FrequencyHz, modulation, quoted(e.Title()), outputs(e.Name))
	})
	fmt.Fprintf(text, "  mode = \"multichannel\";\n  centerfreq = %.0f;\n  channels: (\n%s\n  );\n", centerHz, channels)
}

func writeScan(text *strings.Builder, entries []entry) {
	list := func(name string, item func(entry) string) {
		fmt.Fprintf(text, "    %s = (\n%s\n    );\n", name, joined(entries, func(e entry) string { return "      " + item(e) }))
	}
	text.WriteString("  # One dongle cannot receive these channels at once, so it scans them.\n  mode = \"scan\";\n  channels: ({\n")
	list("freqs", func(e entry) string { return fmt.Sprintf("%.0f", e.FrequencyHz) })
	list("labels", func(e entry) string { return quoted(e.Title()) })
	if slices.ContainsFunc(entries, func(e entry) bool { return e.mode() != am }) {
		list("modulations", func(e entry) string { return quoted(e.mode().rtlAirband) })
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return e.unscannable }) && slices.ContainsFunc(entries, func(e entry) bool { return !e.unscannable }) {
		text.WriteString("    # 0 is the automatic squelch. -1 dBFS keeps it shut, so that a broadcast or data does not hold the scan.\n")
		list("squelch_threshold", func(e entry) string {
			if e.unscannable {
				return "-1 /* " + e.Name + " */"
			}
			return "0"
		})
	}
	fmt.Fprintf(text, "    %s\n  });\n", outputs("scan"))
}

// outputs records each call in a file. RTLSDR-Airband refuses a channel without an output. No label may become part of a path.
func outputs(fileName string) string {
	return fmt.Sprintf(`outputs: ({ type = "file"; directory = "."; filename_template = %s; split_on_transmission = true; include_freq = true; });`, quoted(fileName))
}

func joined(entries []entry, item func(entry) string) string {
	var items []string
	for _, e := range entries {
		items = append(items, item(e))
	}
	return strings.Join(items, ",\n")
}

// A title has no control characters, so only these need an escape.
var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quoted(text string) string { return `"` + escapes.Replace(text) + `"` }
