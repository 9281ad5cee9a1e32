// Package truth reads a recording's annotations as what was really on the air, for training and scoring alike.
//
// The label decides what an annotation is, since it is the one field that every editor lets a person change.
// Whatever has no annotation is no call.
package truth

import (
	"fmt"
	"strings"

	"sensed/detect/event"
	"sensed/radio/iqfile"
)

// Mark is one annotation.
type Mark struct {
	// Name names the annotation in a message or a row: its place in the file, its label and its time.
	Name              string
	StartS, DurationS float64
	// LowHz and HighHz are radio frequencies. Both are zero where it lacks edges.
	LowHz, HighHz float64
	Role          Role
	// Kind is that of a call and Reason that of interference, if the label names one.
	Kind   event.Kind
	Reason event.Reason
	// CN0DBHz is sensed:cn0_dbhz, unless a detector wrote that.
	CN0DBHz event.Optional
	// ByDetector says that analyze --annotate made it, and that nobody has changed it since.
	ByDetector bool
	Label      string
	// corrected says that a person changed one of the detector's, rather than drew it.
	corrected bool
}

// Read returns a recording's marks, in the file's order, and none if it has no annotations.
// Each note names the file and an annotation, and says what was done with it.
func Read(file *iqfile.File) (marks []Mark, notes []string, err error) {
	entries, err := file.Entries()
	if err != nil {
		return nil, nil, err
	}
	info, strange := file.Info(), map[string]bool{}
	for i, e := range entries {
		m, known := newMark(i+1, e, info.RateHz)
		if e.Flaw != "" {
			notes = append(notes, fmt.Sprintf("%s %s, so %s", m.Name, e.Flaw, treatment(e)))
		}
		if e.Unusable {
			continue
		}
		// A mistyped "interference" would otherwise become a call in silence.
		if !known && !strange[m.Label] {
			strange[m.Label] = true
			notes = append(notes, m.Name+" has a label that names no kind of call or interference, so all with that label count as calls")
		}
		marks = append(marks, m)
	}
	marks, overlaps, err := settleOverlaps(marks)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", info.Name, err)
	}
	notes = append(notes, overlaps...)
	for i := range notes {
		notes[i] = info.Name + ": " + notes[i]
	}
	return marks, notes, nil
}

// newMark also reports whether the label was understood.
func newMark(place int, e iqfile.Entry, rateHz float64) (_ Mark, known bool) {
	m := Mark{
		StartS: float64(e.First) / rateHz, DurationS: float64(e.Samples) / rateHz,
		LowHz: e.LowHz, HighHz: e.HighHz, ByDetector: e.ByDetector, Label: e.Label, corrected: e.Corrected,
	}
	meant, known := meanings[fold(e.Label)]
	m.Role, m.Kind, m.Reason = meant.role, meant.kind, meant.reason
	// A detector's own reading is no truth: it is high wherever luck helped it to find the call.
	if cn0, ok := e.Extra["cn0_dbhz"].(float64); ok && !e.ByDetector && !e.Corrected {
		m.CN0DBHz = event.Decibels(cn0, true)
	}
	var about []string
	if e.Label != "" {
		about = append(about, fmt.Sprintf("%.40q", e.Label))
	}
	if !e.Untimed {
		about = append(about, fmt.Sprintf("at %.3f s", m.StartS))
	}
	if m.Name = fmt.Sprintf("annotation %d", place); len(about) > 0 {
		m.Name += " (" + strings.Join(about, " ") + ")"
	}
	return m, known
}

// treatment says what is done with a flawed entry.
func treatment(e iqfile.Entry) string {
	switch {
	case e.Unusable:
		return "it is left out"
	case e.LowHz == 0 && e.HighHz == 0:
		return "it matches any frequency in a score, and training leaves its time out"
	}
	return "what lies between its edges and within the file is used"
}
