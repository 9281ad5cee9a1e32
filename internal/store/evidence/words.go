package evidence

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"sensed/detect/event"
)

// reasonWords says what each reason or class is, to someone who does not know sensed's names.
var reasonWords = map[event.Reason]string{
	event.Interference:      "a wide signal",
	event.Broadband:         "noise over all that the receiver was tuned to",
	event.ForeignModulation: "a signal that is not airband AM, such as FM or data",
	event.SteadyNoise:       "a steady band of noise",
	event.SteadyCarrier:     "a steady carrier",
	event.DriftingCarrier:   "a drifting carrier",
	event.ModulatedLine:     "a carrier with hum or video on it",
	event.Comb:              "a row of carriers that came up together",
	event.LongCarrier:       "a long unmodulated carrier, possibly a stuck microphone",
	event.Impulse:           "brief pulses, as from sparks",
	event.Sweep:             "a tone that sweeps across the band",
	event.DC:                "the receiver's own spike at the centre of its tuning",
	event.Image:             "the receiver's mirror image of a strong signal",
	event.Intermodulation:   "strong signals mixing in the receiver",
	event.Overload:          "overload of the receiver",
	event.Alias:             "a signal from outside the tuning, folded in by the receiver",
	event.Sideband:          "a sideband of a strong call nearby",
	event.Splatter:          "splatter from a strong call nearby",
	event.Blip:              "a brief, faint carrier, as receivers make",
	event.Ignored:           "a signal that the operator had chosen to ignore",
}

func inWords(r event.Reason) string { return cmp.Or(reasonWords[r], spaced(r)) }

func spaced(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") }

// capital is for the package's own words, which are ASCII.
func capital(text string) string {
	n := min(1, len(text))
	return strings.ToUpper(text[:n]) + text[n:]
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// length gives a time in its two largest units.
func length(s float64) string {
	two := func(smallS float64, perLarge int, large, small string) string {
		n := int(math.Round(s / smallS))
		return strings.TrimSuffix(fmt.Sprintf("%d\u00a0%s %d\u00a0%s", n/perLarge, large, n%perLarge, small), " 0\u00a0"+small)
	}
	switch {
	case s < 59.95:
		return strconv.FormatFloat(event.Round(s, 10), 'f', -1, 64) + "\u00a0s"
	case s < 3599.5:
		return two(1, 60, "min", "s")
	case s < 2*day.Seconds():
		return two(60, 60, "h", "min")
	}
	return two(3600, 24, "days", "h")
}

// percent never rounds some to none, or nearly all to all.
func percent(share float64) string {
	switch p := 100 * share; {
	case p > 0 && p < 0.05:
		return "under 0.1%"
	case p < 100 && p >= 99.95:
		return "over 99.9%"
	default:
		return strconv.FormatFloat(event.Round(min(p, 100), 10), 'f', -1, 64) + "%"
	}
}

func megahertz(hz float64) string {
	return strings.TrimSuffix(fmt.Sprintf("%.4f", hz/1e6), "0") + "\u00a0MHz"
}

func width(hz float64) string {
	if hz == 0 {
		return "one line"
	}
	return strconv.FormatFloat(event.Round(hz/1e3, 10), 'f', -1, 64) + "\u00a0kHz"
}
