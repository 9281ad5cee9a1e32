package truth

import (
	"cmp"
	"fmt"
	"slices"
)

// maxAtOnce bounds the work of comparing marks. It is more than the channels of the whole airband.
const maxAtOnce = 5000

func (m *Mark) endS() float64 { return m.StartS + m.DurationS }

// covers reports whether m holds the middle frequency of other, and over half of its time.
// Boxes that only touch, as those of neighbouring channels or of a quick reply do, cover neither.
func (m *Mark) covers(other *Mark) bool {
	middleHz := (other.LowHz + other.HighHz) / 2
	return m.HighHz != 0 && other.HighHz != 0 && m.LowHz <= middleHz && middleHz <= m.HighHz &&
		min(m.endS(), other.endS())-max(m.StartS, other.StartS) > other.DurationS/2
}

// settleOverlaps drops the detector's marks that a person has drawn over, and notes the overlaps among a person's own.
func settleOverlaps(marks []Mark) (kept []Mark, notes []string, err error) {
	said, dropped := map[*Mark]string{}, map[*Mark]bool{}
	// agreed holds the detector's marks that only repeat a person's. They share one note.
	var agreed []*Mark
	judge := func(over, under *Mark) {
		switch {
		case over.ByDetector || dropped[under] || !over.covers(under):
		case under.ByDetector && over.corrected && !under.covers(over):
			// Relabelling a long or wide artefact says nothing of the calls that the detector found within it.
		case under.ByDetector && under.Role == over.Role:
			if agreed, dropped[under] = append(agreed, under), true; len(agreed) == 1 {
				said[under] = "is the detector's and repeats " + over.Name + ", so it is left out"
			}
		case under.ByDetector:
			said[under], dropped[under] = "is the detector's and lies under "+over.Name+", so it is left out", true
		case over.Role == Call && under.Role == Call && said[over] == "":
			said[under] = "overlaps " + over.Name + ", and each counts as a call: delete one if they are the same"
		case over.Role == Interference && under.Role == Call:
			said[under] = "overlaps " + over.Name + ", and counts as a call all the same"
		case over.Role == Call && under.Role == Interference && !under.covers(over):
			said[under] = "overlaps " + over.Name + ", which counts as a call all the same"
		}
	}
	var byStart, open []*Mark
	for i := range marks {
		byStart = append(byStart, &marks[i])
	}
	slices.SortStableFunc(byStart, func(a, b *Mark) int { return cmp.Compare(a.StartS, b.StartS) })
	for _, m := range byStart {
		open = slices.DeleteFunc(open, func(earlier *Mark) bool { return earlier.endS() <= m.StartS })
		if len(open) == maxAtOnce {
			return nil, nil, fmt.Errorf("%s overlaps %d others in time, which is the limit: remove some", m.Name, maxAtOnce)
		}
		for _, earlier := range open {
			if earlier.LowHz <= m.HighHz && m.LowHz <= earlier.HighHz {
				judge(earlier, m)
				judge(m, earlier)
			}
		}
		open = append(open, m)
	}
	if len(agreed) > 1 {
		said[agreed[0]] += fmt.Sprintf(" (with %d more like it)", len(agreed)-1)
	}
	for i := range marks {
		m := &marks[i]
		if said[m] != "" {
			notes = append(notes, m.Name+" "+said[m])
		}
		if !dropped[m] {
			kept = append(kept, *m)
		}
	}
	return kept, notes, nil
}
