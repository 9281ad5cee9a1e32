package iqfile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sensed/radio"
	"sensed/radio/band"
)

// nameFacts is what a file's name says. A list longer than one is a contradiction.
type nameFacts struct {
	centersHz, ratesHz []float64
	start              time.Time
	audio              bool
}

// lowestTuningHz is where an RTL-SDR's range begins. A lower figure without a
// unit is far more often a rate than a centre.
const lowestTuningHz = 24e6

var (
	gqrxName = regexp.MustCompile(`(?i)gqrx_\d{8}_\d{6}_(\d+)_(\d+)_fc`)
	// Universal Radio Hacker writes _ for the point, and may add the bandwidth: RTL-SDR-20260131_120000-433_920MHz-2MSps-1MHz.
	urhName   = regexp.MustCompile(`(?:-\d{8}_\d{6}-|^(?:RTL-SDR|RTL-TCP|[A-Za-z]+)-)(\d+(?:_\d+)?[KMG]?Hz)-(\d+(?:_\d+)?[KMG]?Sps)`)
	separator = regexp.MustCompile(`[-_ ()@=]+`)
	// figure matches 433.92M, 1M6, 250ksps and 127000000Hz.
	figure = regexp.MustCompile(`^(\d+(?:\.\d+)?)(?:([kmg])(\d*))?(hz|sps)?$`)

	nameTimes = []struct {
		pattern *regexp.Regexp
		layout  string
		zone    *time.Location
	}{
		{regexp.MustCompile(`gqrx_(\d{8}_\d{6})_`), "20060102_150405", time.UTC},
		{regexp.MustCompile(`_(\d{8}_\d{6})Z`), "20060102_150405", time.UTC},
		{regexp.MustCompile(`Hz_(\d\d-\d\d-\d\d_\d\d-\d\d-\d{4})`), "15-04-05_02-01-2006", time.Local},
	}
)

// readName reads a file's name. The centre and rate known from elsewhere, or
// zero, help to tell which is which.
func readName(name string, centerHz, rateHz float64) nameFacts {
	var facts nameFacts
	for _, t := range nameTimes {
		if m := t.pattern.FindStringSubmatch(name); m != nil {
			// A date that does not exist leaves the time unknown.
			facts.start, _ = time.ParseInLocation(t.layout, m[1], t.zone)
		}
	}
	if m := gqrxName.FindStringSubmatch(name); m != nil {
		center, _ := strconv.ParseFloat(m[1], 64)
		rate, _ := strconv.ParseFloat(m[2], 64)
		facts.centersHz, facts.ratesHz = []float64{center}, []float64{rate}
		return facts
	}
	if m := urhName.FindStringSubmatch(name); m != nil {
		name = strings.ReplaceAll(m[1]+"-"+m[2], "_", ".") + ".complex"
	}

	stem := strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name)))
	facts.audio = strings.HasSuffix(stem, "hz_af")
	// Figures low enough to be a rate are ambiguous. Those written with "Hz" go in lowHz, and those with no unit in bare.
	var lowHz, bare []float64
	for _, word := range separator.Split(stem, -1) {
		switch v, unit := readFigure(word); {
		case v == 0:
		case unit == "sps":
			facts.ratesHz = add(facts.ratesHz, v)
		case v > radio.MaxRateHz:
			facts.centersHz = add(facts.centersHz, v)
		case unit == "" && v != centerHz && v >= radio.MinRateHz:
			bare = add(bare, v)
		case unit == "hz" && v != rateHz:
			lowHz = add(lowHz, v)
		}
	}
	if len(facts.centersHz) == 0 {
		facts.centersHz = lowHz
	}
	if len(facts.centersHz) == 0 && len(bare) > 0 {
		// As in 27.12M_250k, the centre comes first and is the larger.
		tunable := bare[0] >= lowestTuningHz
		pair := len(bare) == 2 && bare[0] > bare[1] && (tunable || centerHz == 0)
		lone := len(bare) == 1 && (len(facts.ratesHz) > 0 || tunable && rateHz != 0 && bare[0] != rateHz)
		if pair || lone {
			facts.centersHz, bare = bare[:1], bare[1:]
		}
	}
	for _, v := range bare {
		facts.ratesHz = add(facts.ratesHz, v)
	}
	return facts
}

// readFigure returns a word's value and its unit ("hz", "sps" or none), or
// zero for other words, plain numbers among them.
func readFigure(word string) (float64, string) {
	m := figure.FindStringSubmatch(word)
	if m == nil || m[2]+m[4] == "" {
		return 0, ""
	}
	if m[3] != "" {
		m[1] += "." + m[3]
	}
	v, err := band.ParseHz(m[1] + m[2])
	if err != nil {
		return 0, ""
	}
	return float64(v), m[4]
}

func add(set []float64, v float64) []float64 {
	if slices.Contains(set, v) {
		return set
	}
	return append(set, v)
}
