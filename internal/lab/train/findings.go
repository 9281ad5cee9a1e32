package train

import (
	"fmt"
	"math"

	"sensed/model"
)

// One call in a hundred is about what the shipped model misses at a noisy site.
const mostLostShare = 0.01

// Findings says in words what a model gains over the shipped one and at what cost, and warns of harm that it does.
func Findings(site *model.Site) []string {
	findings := gains(site)
	// The parts are not pooled, since the user's few calls may be of just the sort that is lost.
	for _, part := range site.Parts() {
		if float64(part.Lost) > mostLostShare*float64(part.Calls) {
			findings = append(findings, fmt.Sprintf("it loses %d of %d calls (%s), so what it was taught to reject may resemble calls: annotate any that were left out, or use --ignore instead",
				part.Lost, part.Calls, part.Name))
		}
	}
	if exceeds(site.Simulated.After.Phantoms, site.Simulated.Before.Phantoms) {
		findings = append(findings, "it gives more phantoms at simulated sites: check that all that is annotated as a call is one")
	}
	return findings
}

// gains judges by the held-out data. It never calls a model better, since they come from the recordings that it learned.
func gains(site *model.Site) []string {
	const scoreIt = "score it on another day's recording with sensed eval"
	total := func(m model.Mistakes) int { return m.Missed + m.Phantoms + m.WrongKinds }
	before, after := total(site.HeldOut.Before), total(site.HeldOut.After)
	switch {
	case after < before:
		doubt := "it may have learned only an emitter's present level and frequency"
		if !exceeds(before, after) {
			doubt = "so small a gain could be chance"
		}
		return []string{fmt.Sprintf("it makes fewer mistakes on your held-out data (%d -> %d), and %s", before, after, cost(site)), doubt + ": " + scoreIt}
	case after > before:
		return []string{"it is worse than the shipped model on your held-out data: check the annotations, and keep to the shipped model"}
	case before > 0 || total(site.TrainedOn.After) >= total(site.TrainedOn.Before):
		return []string{"it is no better than the shipped model on your data"}
	case site.HeldOut.Seconds == 0:
		return []string{"no recording is long enough to hold a part out, so nothing shows that it is better: " + scoreIt}
	}
	return []string{"your held-out data have no mistake to mend, so nothing shows that it is better: " + scoreIt}
}

// cost counts the calls that are lost in all the data.
func cost(site *model.Site) string {
	lost, calls := 0, 0
	for _, part := range site.Parts() {
		lost, calls = lost+part.Lost, calls+part.Calls
	}
	text := fmt.Sprintf("loses %d of all %d calls", lost, calls)
	// No loss among n calls shows only that the share is under 3/n, at 95%.
	if lost == 0 && mostLostShare*float64(calls) < 3 {
		text += ", which are too few to rule out a loss of 1%"
	}
	return text
}

// exceeds reports whether one Poisson count lies two standard deviations above another.
func exceeds(count, other int) bool {
	return float64(count-other) > 2*math.Sqrt(float64(count+other))
}
