package advice

import (
	"fmt"
	"slices"
	"strings"

	"sensed/detect/event"
)

func whyChosen(c *Candidate, free int) []string {
	probing := "probing has found none clearly better"
	if c.Place == 1 {
		probing = "it won the last median elimination"
	}
	quiet := fmt.Sprintf("the last %d minutes", int(c.QuietS/60))
	if c.QuietS < 120 {
		quiet = fmt.Sprintf("the last %d s", int(c.QuietS))
	}
	if c.QuietS < UsedForS {
		quiet += ", which is as long as it has been watched"
	}
	return []string{
		fmt.Sprintf("it is one of %d free channels: no call heard within 12.5 kHz in %s, and its class is %s", free, quiet, c.Class),
		fmt.Sprintf("it weighs %.3f: utilisation %.2f%% in %.0f s of listening, secondary users %d, capacity %.0f%%",
			c.Weight, 100*c.Utilisation, c.ObservedS, c.Users, 100*c.Capacity),
		probing,
		"quiet here does not mean unassigned",
	}
}

var barWords = [...]string{
	Guard: "guard", Listed: "listed", OutOfBand: "outside the airband", Used: "used lately",
	Unknown: "unknown or not yet watched for long enough", Adjacent: "beside a used, listed or unknown one",
	BusyClass: "classed as busy", Spur: "holding a spur",
}

func whyNothing(found *Advice, radios event.Radios) []string {
	var counts []string
	for bar, words := range barWords {
		if n := found.Bars[bar]; n > 0 && words != "" {
			counts = append(counts, fmt.Sprintf("%d %s", n, words))
		}
	}
	reasons := []string{"there is no channel to offer"}
	if !radios.AnyUp() {
		reasons = append(reasons, "no samples are flowing")
	}
	if slices.ContainsFunc(radios, func(r event.Radio) bool { return r.Overloaded }) {
		reasons = append(reasons, "a radio is overloaded")
	}
	if len(counts) > 0 {
		reasons = append(reasons, "of the channels, "+strings.Join(counts, "; "))
	}
	return reasons
}
