package experiment

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/internal/lab/eval"
	"sensed/internal/lab/truth"
)

// mark is an annotation or an injected call.
type mark struct {
	truth.Mark
	// levelFrom says where its C/N0 came from, if it has one.
	levelFrom string
}

const levelStated, levelMeasured, levelInjected = "annotation", "samples", "injection"

// eventsAmong returns the events of the marks in any of some roles, and their places among the marks.
func eventsAmong(marks []mark, roles ...truth.Role) (events []eval.Event, places []int) {
	for i := range marks {
		if slices.Contains(roles, marks[i].Role) {
			events, places = append(events, marks[i].Event()), append(places, i)
		}
	}
	return events, places
}

// markScore is one setting's reports of one mark.
type markScore struct {
	reports int
	// The kind is that of the longest report, and the edges are those of the outermost. A late edge is positive.
	kind                   string
	startErrorS, endErrorS float64
	// leftOut says why a call cannot be counted in a share.
	leftOut string
}

// phantom is a report of no call. on is the interference that it was marked as, if any.
type phantom struct {
	eval.Event
	on *mark
}

// playScore is one setting's result on one playing of a recording.
type playScore struct {
	marks    []markScore
	phantoms []phantom
	// hours of 2.4 MHz were watched, and had no mark that would have claimed a report.
	hours float64
}

// scoreMarks offers each report to the calls, then to what is doubtful, and then to the interference.
func scoreMarks(marks []mark, h hearing) playScore {
	score, reports := playScore{marks: make([]markScore, len(marks))}, h.reports
	for _, role := range []truth.Role{truth.Call, truth.Doubtful, truth.Interference} {
		events, places := eventsAmong(marks, role)
		match := eval.Match(events, reports)
		for i, own := range match.Reports {
			if len(own) == 0 {
				continue
			}
			startS, endS := math.Inf(1), math.Inf(-1)
			for _, r := range own {
				startS, endS = min(startS, reports[r].StartS), max(endS, reports[r].EndS())
				if role == truth.Interference {
					score.phantoms = append(score.phantoms, phantom{reports[r], &marks[places[i]]})
				}
			}
			score.marks[places[i]] = markScore{
				reports: len(own), kind: reports[match.Longest(i, reports)].Kind, startErrorS: startS - events[i].StartS, endErrorS: endS - events[i].EndS(),
			}
		}
		var rest []eval.Event
		for _, r := range match.Phantoms {
			rest = append(rest, reports[r])
		}
		reports = rest
	}
	for _, r := range reports {
		score.phantoms = append(score.phantoms, phantom{Event: r})
	}
	slices.SortStableFunc(score.phantoms, func(a, b phantom) int { return cmp.Compare(a.StartS, b.StartS) })
	return score
}

func (h hearing) channelsHz() []float64 { return slices.Sorted(maps.Keys(h.channels)) }

// watches reports whether any of an event's frequencies could have been reported.
func (h hearing) watches(e eval.Event) bool {
	for hz, c := range h.channels {
		if math.Abs(hz-e.FrequencyHz) <= max(e.ToleranceHz, c.widthHz/2) {
			return true
		}
	}
	return false
}

// idleHours returns the hours of 2.4 MHz that were watched, less those that the events cover.
func (h hearing) idleHours(events []eval.Event) (hours float64) {
	events = slices.SortedFunc(slices.Values(events), func(a, b eval.Event) int { return cmp.Compare(a.StartS, b.StartS) })
	for _, hz := range h.channelsHz() {
		c, untilS := h.channels[hz], 0.0
		for _, e := range events {
			// A box may cover only a part of a channel, and often parts of two.
			covered := min(hz+c.widthHz/2, e.FrequencyHz+e.ToleranceHz) - max(hz-c.widthHz/2, e.FrequencyHz-e.ToleranceHz)
			if covered > 0 && e.EndS() > untilS {
				c.watchedS -= (e.EndS() - max(e.StartS, untilS)) * covered / c.widthHz
			}
			if covered > c.widthHz/2 {
				untilS = max(untilS, e.EndS())
			}
		}
		hours += max(c.watchedS, 0) / 3600 * c.widthHz / event.ReferenceSpanHz
	}
	return hours
}

// playing is one playing of a recording, with each setting's score.
type playing struct {
	recording *recording
	marks     []mark
	scores    []playScore
}

// tallyPlayings counts the calls and the phantoms of each setting.
func tallyPlayings(playings []playing, settings int) []tally {
	var levelsDBHz []float64
	for _, p := range playings {
		for _, m := range p.marks {
			if m.Role == truth.Call && m.CN0DBHz.Known {
				levelsDBHz = append(levelsDBHz, m.CN0DBHz.Value)
			}
		}
	}
	meansDBHz, binOf := binLevels(levelsDBHz)
	tallies := make([]tally, settings)
	for s := range tallies {
		t := &tallies[s]
		t.levelsDBHz, t.byLevel = meansDBHz, make([]eval.Share, len(meansDBHz))
		for _, p := range playings {
			score := p.scores[s]
			t.phantoms, t.hours = t.phantoms+len(score.phantoms), t.hours+score.hours
			for i, m := range p.marks {
				if got := score.marks[i]; m.Role == truth.Call && got.leftOut == "" {
					if t.found.Add(got.reports > 0); m.CN0DBHz.Known {
						t.byLevel[binOf[m.CN0DBHz.Value]].Add(got.reports > 0)
					}
				}
			}
		}
		t.falseAlarms = t.phantoms
	}
	return tallies
}

// binLevels sorts levels into bins of 1 dB, or of 2 or 4 dB where there are too few calls for that. It returns the mean
// level of each bin that has any, ascending, and the bin of each level.
func binLevels(levelsDBHz []float64) (meansDBHz []float64, binOf map[float64]int) {
	const leastMeanCalls = 5
	var bins map[float64][]float64
	for _, widthDB := range []float64{1, 2, 4} {
		bins = map[float64][]float64{}
		for _, level := range levelsDBHz {
			key := math.Round(level / widthDB)
			bins[key] = append(bins[key], level)
		}
		if len(levelsDBHz) >= leastMeanCalls*len(bins) {
			break
		}
	}
	binOf = map[float64]int{}
	for i, key := range slices.Sorted(maps.Keys(bins)) {
		sum := 0.0
		for _, level := range bins[key] {
			sum, binOf[level] = sum+level, i
		}
		meansDBHz = append(meansDBHz, event.Round(sum/float64(len(bins[key])), 10))
	}
	return meansDBHz, binOf
}
