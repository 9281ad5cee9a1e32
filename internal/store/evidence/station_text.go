package evidence

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sensed/internal/store/setup"
)

const notRecorded = "Not recorded"

// fact is one thing about the station, with each value that it had in the period.
type fact struct {
	Name   string
	Values []dated
	// LeftOut counts the values between the last of Values and the one before.
	LeftOut int
}

type dated struct {
	Text         string
	Since, Until time.Time
}

// Facts puts the spells in words. A fact that never changed has one value.
func (s station) Facts() (facts []*fact) {
	// A moving station would fill pages.
	const mostValues = 6
	for _, sp := range s.Spells {
		sp.describe(func(name, text string) {
			i := slices.IndexFunc(facts, func(f *fact) bool { return f.Name == name })
			if i < 0 {
				i, facts = len(facts), append(facts, &fact{Name: name})
			}
			switch f, n := facts[i], len(facts[i].Values); {
			case n > 0 && f.Values[n-1].Text == text:
				f.Values[n-1].Until = later(f.Values[n-1].Until, sp.Until)
			case n == mostValues:
				f.Values[n-1], f.LeftOut = dated{text, sp.Since, sp.Until}, f.LeftOut+1
			default:
				f.Values = append(f.Values, dated{text, sp.Since, sp.Until})
			}
		})
	}
	return facts
}

func (s spell) describe(say func(name, text string)) {
	if s.Setup == nil {
		for _, name := range []string{"Version of sensed", "Name", "Position", "Radio", "Gain", "Frequency calibration", "Level calibration", "Detection"} {
			say(name, notRecorded)
		}
		return
	}
	// recorded keeps what the first release never stored from reading as "none".
	recorded := func(text string) string {
		if s.IsEarly() {
			return notRecorded
		}
		return text
	}
	if say("Version of sensed", recorded(s.Version)); !s.IsHub() {
		name, position := cmp.Or(s.Station, "None was given"), s.positionText()
		if len(s.Withheld) > 0 {
			name = "Withheld, as this bundle came from a public address. The station's operator can supply it"
			position = name
		}
		say("Name", recorded(name))
		say("Position", recorded(position))
	}
	for i, r := range s.Radios {
		var of string
		if len(s.Radios) > 1 {
			of = fmt.Sprint(" ", i+1)
		}
		say("Radio"+of, radioText(r, s.Source))
		if of != "" {
			of = ", radio" + of
		}
		if r.GainDB != nil {
			say("Gain"+of, gainText(r))
		} else {
			say("Gain"+of, recorded(gainText(r)))
		}
		say("Frequency calibration"+of, frequencyText(r.Frequency))
		say("Level calibration"+of, recorded(levelsText(r)))
	}
	detection := fmt.Sprintf("Set for %g false calls an hour in each 2.4 MHz", s.FalseAlarmsPerHour)
	if s.Detector != "" {
		detection += ", with the detector " + s.Detector
	}
	if s.ModelSHA256 != "" {
		detection += fmt.Sprintf(" and the model %s (SHA-256 %.12s)", s.Model, s.ModelSHA256)
	}
	for _, r := range s.Ignore {
		detection += fmt.Sprintf(". Signals from %s to %s were ignored", megahertz(r.LowHz), megahertz(r.HighHz))
	}
	say("Detection", detection)
}

func (s spell) positionText() string {
	p := s.Position
	if p == nil && s.PositionFrom == setup.FromGPSD {
		return "The GPS receiver had no fix"
	} else if p == nil {
		return "None was given"
	}
	degrees := func(v float64, positive, negative string) string {
		if v < 0 {
			positive = negative
		}
		return fmt.Sprintf("%.5f° %s", math.Abs(v), positive)
	}
	from := "as the operator gave it"
	if s.PositionFrom == setup.FromGPSD {
		from = "from GPS"
	}
	return fmt.Sprintf("%s, %s, %.0f m above sea level, %s", degrees(p.LatDeg, "N", "S"), degrees(p.LonDeg, "E", "W"), p.AltM, from)
}

func radioText(r setup.Radio, source string) string {
	text := map[string]string{"file": "The recording ", "sim": "The simulator "}[source] + r.Name
	if n := len(r.Hopping); n > 0 {
		text += fmt.Sprintf(", hopping between %s and %s", megahertz(r.Hopping[0].LowHz), megahertz(r.Hopping[n-1].HighHz))
	} else if r.CenterHz != 0 {
		text += ", tuned to " + megahertz(r.CenterHz)
	}
	if r.RateHz == 0 {
		return text + ", which had not opened"
	}
	return text + fmt.Sprintf(", at %g MS/s", r.RateHz/1e6)
}

func gainText(r setup.Radio) string {
	text := "The source gave none"
	if r.AutoGain {
		text = "Automatic: calls.csv has the gain of each call"
	} else if r.GainDB != nil {
		text = fmt.Sprintf("Fixed at %.1f dB", *r.GainDB)
	}
	if r.ReferenceGainDB != nil {
		text += fmt.Sprintf(". Levels in dBFS are referred to %.1f dB", *r.ReferenceGainDB)
	}
	return text
}

func frequencyText(f *setup.Frequency) string {
	if f == nil {
		return notRecorded
	}
	text := "Not verified: too few transmitters agreed on the receiver's error"
	if f.Verified {
		text = fmt.Sprintf("Verified against the transmitters heard: the receiver's error was %+.2f ± %.2f ppm", f.PPM, f.UncertaintyPPM)
	}
	if f.SetPPM != 0 {
		text += fmt.Sprintf(", after the operator's correction of %+g ppm", f.SetPPM)
	}
	return text
}

func levelsText(r setup.Radio) string {
	t := r.Levels
	if t == nil {
		return "None, so levels are relative"
	}
	parts := []string{"Calibrated by the operator at " + count(len(t.Points), "point"), fmt.Sprintf("cable loss %g dB", t.CableLossDB), "no antenna factor"}
	if t.AntennaFactorDBM != nil {
		parts[2] = fmt.Sprintf("antenna factor %g dB/m", *t.AntennaFactorDBM)
	}
	return strings.Join(parts, ", ") + ". The table is in station.json"
}
