package train

import (
	"fmt"
	"math"

	"sensed/model"
)

// Findings says in words whether a model is better than the shipped one, and warns of harm that it does.
func Findings(site *model.Site) (findings []string) {
	// One call in a hundred is about what the shipped model misses at a noisy site.
	const mostLostShare = 0.01
	total := func(m model.Mistakes) int { return m.Missed + m.Phantoms + m.WrongKinds }
	switch held := site.HeldOut; {
	case total(held.After) < total(held.Before):
		findings = append(findings, "it is better than the shipped model on your held-out data")
	case total(held.After) > total(held.Before):
		findings = append(findings, "it is worse than the shipped model on your held-out data: check the annotations, and keep to the shipped model")
	case total(held.Before) > 0 || total(site.TrainedOn.After) >= total(site.TrainedOn.Before):
		findings = append(findings, "it is no better than the shipped model on your data")
	default:
		findings = append(findings, "your held-out data have no mistake to mend, so nothing shows that it is better: score it on another recording with sensed eval")
	}
	lost, calls := 0, 0
	for _, c := range []model.Comparison{site.HeldOut, site.TrainedOn, site.Simulated} {
		lost, calls = lost+c.Lost, calls+c.Calls
	}
	// The user's own calls may be of just the sort that is lost, and would be drowned among the simulated ones.
	if held := site.HeldOut; held.Lost*calls > lost*held.Calls {
		lost, calls = held.Lost, held.Calls
	}
	if float64(lost) > mostLostShare*float64(calls) {
		findings = append(findings, fmt.Sprintf("it loses %d of %d calls, so what it was taught to reject may resemble calls: annotate any that were left out, or use --ignore instead", lost, calls))
	}
	// The counts are Poisson, and must differ by two standard deviations.
	if before, after := float64(site.Simulated.Before.Phantoms), float64(site.Simulated.After.Phantoms); after-before > 2*math.Sqrt(after+before) {
		findings = append(findings, "it gives more phantoms at simulated sites: check that all that is annotated as a call is one")
	}
	return findings
}
