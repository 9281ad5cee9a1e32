// Package annotate turns what a replay finds into annotations for a person to correct. Package truth reads them back.
package annotate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/radio/band"
	"sensed/radio/iqfile"
)

const (
	// MaxArtefacts keeps a noisy site's calls in sight: IQEngine builds a row of inputs for every annotation.
	// Leaving the rest out misleads nothing, since whatever has no annotation is no call.
	MaxArtefacts = 500
	// lineBoxHz makes the box of a bare line two pixels wide where 2.4 MHz is drawn in 1,024.
	lineBoxHz = 5000
)

// Collector gathers a replay's calls and artefacts. It is an event.Observer.
type Collector struct {
	rateHz    float64
	calls     []iqfile.Finding
	artefacts []ranked
	// Artefacts counts all that were seen, of which Findings gives at most MaxArtefacts.
	Artefacts int
	// correctionHz is what the latest call had added to its frequency for the receiver's error.
	correctionHz float64
}

// ranked is an artefact with its claim to a place in the file.
type ranked struct {
	iqfile.Finding
	rank float64
}

// NewCollector returns a Collector for a replay at a sample rate.
func NewCollector(rateHz float64) *Collector { return &Collector{rateHz: rateHz} }

// Observe implements event.Observer.
func (c *Collector) Observe(e event.Event) {
	u, ok := e.(*event.Update)
	if !ok {
		return
	}
	for i := range u.Calls {
		if u.Calls[i].Completes() {
			c.addCall(&u.Calls[i])
		}
	}
	for i := range u.Artefacts {
		if !u.Artefacts[i].Ongoing {
			c.addArtefact(&u.Artefacts[i])
		}
	}
}

// Findings returns every call, and then the artefacts that matter most.
func (c *Collector) Findings() []iqfile.Finding {
	c.prune()
	all := slices.Clone(c.calls)
	for _, a := range c.artefacts {
		all = append(all, a.Finding)
	}
	return all
}

func (c *Collector) addCall(call *event.Call) {
	if call.Reading.ChannelHz != 0 {
		c.correctionHz = call.Reading.CorrectionHz
	}
	// The box lies where the samples have the signal. It reaches out to the true frequency too, by which a report is scored.
	airHz := call.FrequencyHz + call.OffsetHz
	heardHz, halfHz := airHz-c.correctionHz, max(call.BandwidthHz, band.NarrowHz)/2
	a := c.box(call.StartS, call.DurationS, min(heardHz-halfHz, airHz-lineBoxHz/2), max(heardHz+halfHz, airHz+lineBoxHz/2))
	a.Label, a.Comment = string(call.Kind), fmt.Sprintf("Found by sensed on %s, at %.1f dB-Hz", call.Name, call.CN0DBHz)
	a.Extra = map[string]any{
		"channel": call.Name, "frequency_hz": call.FrequencyHz, "offset_hz": call.OffsetHz, "cn0_dbhz": call.CN0DBHz, "confidence": call.Confidence,
	}
	c.calls = append(c.calls, iqfile.Finding{Annotation: a, Class: "call"})
}

func (c *Collector) addArtefact(found *event.Artefact) {
	middleHz, widthHz := found.FrequencyHz, max(found.WidthHz, lineBoxHz)
	if n := len(found.Covered); n > 1 && found.Count > 1 {
		// The frequency of a comb, or of a signal found in pieces, is that of one line or piece.
		middleHz = (found.Covered[0].FrequencyHz+found.Covered[n-1].FrequencyHz)/2 - c.correctionHz
	}
	lowHz, highHz := min(middleHz-widthHz/2, found.FrequencyHz-lineBoxHz/2), max(middleHz+widthHz/2, found.FrequencyHz+lineBoxHz/2)
	extra := map[string]any{"count": found.Count}
	if found.FrequencyHz == 0 {
		// It covers the whole span, to which every box is cut when it is saved.
		lowHz, highHz = 0, math.Inf(1)
	} else {
		extra["cn0_dbhz"] = event.LevelOrZero(found.CN0DBHz)
	}
	a := c.box(found.StartS, found.DurationS, lowHz, highHz)
	a.Label, a.Comment, a.Extra = string(found.Reason), "Rejected by sensed", extra
	// What came in through the antenna goes before the receiver's own faults, and then the greater energy.
	const interferenceFirstDB = 1000
	rank := event.LevelOrZero(found.CN0DBHz) + 10*math.Log10(float64(a.Samples))
	if found.IsInterference() {
		rank += interferenceFirstDB
	}
	c.Artefacts++
	if c.artefacts = append(c.artefacts, ranked{iqfile.Finding{Annotation: a, Class: a.Label}, rank}); len(c.artefacts) >= 2*MaxArtefacts {
		c.prune()
	}
}

func (c *Collector) prune() {
	slices.SortStableFunc(c.artefacts, func(a, b ranked) int { return cmp.Compare(b.rank, a.rank) })
	c.artefacts = c.artefacts[:min(len(c.artefacts), MaxArtefacts)]
}

func (c *Collector) box(startS, durationS, lowHz, highHz float64) iqfile.Annotation {
	return iqfile.Annotation{
		First: int64(math.Round(startS * c.rateHz)), Samples: max(1, int64(math.Round(durationS*c.rateHz))),
		LowHz: math.Round(lowHz), HighHz: math.Round(highHz),
	}
}
