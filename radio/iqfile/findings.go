package iqfile

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// generator begins the core:generator of each of the detector's annotations.
	generator = "sensed analyze"

	// The global lists of what the detector wrote last, and of what a person has since deleted or changed.
	writtenKey, correctedKey = namespace + ":written", namespace + ":corrected"
)

// Finding is something that the detector found.
type Finding struct {
	Annotation
	// Class is one word. Deleting a finding keeps only those of its class out of that place.
	Class string
}

// Annotated says what Annotate did.
type Annotated struct {
	// Written counts the findings in the file, and Withheld those that a person had deleted or changed.
	Written, Withheld int
	// Kept counts the annotations that are not the detector's.
	Kept  int
	Notes []string
}

// Annotate saves findings in the SigMF metadata at path, which then opens as this recording with its present tuning.
// They replace those of an earlier call that nobody has changed. All else in the file stays, and a new file begins as
// a copy of the recording's own metadata. detector is named in each annotation.
func (f *File) Annotate(path, detector string, findings []Finding) (done Annotated, err error) {
	// The file is read only now, as a person may have saved it during the analysis.
	s, err := f.openSidecar(path)
	if err != nil {
		return done, fmt.Errorf("%s: %w", path, err)
	}
	corrected := s.keepPeoplesWork()
	done.Kept = len(s.annotations)
	var written []trace
	for _, found := range findings {
		start, end := f.fit(&found.Annotation)
		t := trace{found.Class, found.First, found.Samples, found.LowHz, found.HighHz, ""}
		if slices.ContainsFunc(corrected, t.repeats) {
			done.Withheld++
		} else if start < end && found.LowHz < found.HighHz {
			fields := found.fields(f.origin+start, f.origin+end)
			fields[generatorKey] = generator + " " + detector
			var reread map[string]any
			if err := json.Unmarshal(encode(fields), &reread); err != nil {
				return done, fmt.Errorf("%s: a finding at sample %d has a figure that is no number: check the sample format", path, start)
			}
			t.seal = seal(reread)
			fields[sealKey] = t.seal
			s.annotations, written = append(s.annotations, encode(fields)), append(written, t)
		}
	}
	done.Written = len(written)
	s.setTraces(writtenKey, written)
	s.setTraces(correctedKey, corrected)
	if err := s.save(f); err != nil {
		return done, fmt.Errorf("%s: %w", path, err)
	}
	if s.copied {
		done.Notes = s.viewerNotes(f)
	}
	return done, nil
}

// fit cuts an annotation's edges to the span, and returns the file's samples that it covers.
func (f *File) fit(a *Annotation) (start, end int64) {
	start, end = indexOf(f.segments, a.First), indexOf(f.segments, a.First+a.Samples)
	// A time in seconds may round to just before a retune, and a viewer would place the box by the capture there.
	seg := f.segmentAt((start + end) / 2)
	if f.segmentAt(start).centerHz != seg.centerHz {
		start = seg.index
	}
	a.LowHz, a.HighHz = max(a.LowHz, seg.centerHz-f.info.RateHz/2), min(a.HighHz, seg.centerHz+f.info.RateHz/2)
	return start, end
}

// keepPeoplesWork removes the detector's untouched annotations, and returns the traces of those that were deleted or changed.
func (s *sidecar) keepPeoplesWork() (corrected []trace) {
	var kept []json.RawMessage
	untouched := map[any]bool{}
	for _, text := range s.annotations {
		e := s.reader.entry(text)
		if e.ByDetector {
			untouched[e.Extra["seal"]] = true
			continue
		}
		if s.copied && s.reader.retuned() && !e.Unusable && e.HighHz != 0 {
			fields := fieldsOf(text)
			fields.set(lowKey, e.LowHz)
			fields.set(highKey, e.HighHz)
			text = encode(fields)
		}
		kept = append(kept, text)
	}
	s.annotations = kept
	return append(s.traces(correctedKey), slices.DeleteFunc(s.traces(writtenKey), func(t trace) bool { return untouched[t.seal] })...)
}

// retuned reports whether the user has corrected a centre or rate that the header states.
func (f *File) retuned() bool {
	return f.statedCenterHz != 0 && f.statedCenterHz != f.segments[0].centerHz || f.rateHz != 0 && f.rateHz != f.info.RateHz
}

// trace is what the metadata remembers of a finding. Without it, a deleted annotation would look like one that was never found.
type trace struct {
	class          string
	first, samples int64
	lowHz, highHz  float64
	seal           string
}

// repeats reports whether t is an earlier finding again, or a piece of it: its middle frequency and over half of its time lie within.
func (t trace) repeats(earlier trace) bool {
	middleHz := (t.lowHz + t.highHz) / 2
	return earlier.lowHz <= middleHz && middleHz <= earlier.highHz && t.class == earlier.class &&
		2*(min(t.first+t.samples, earlier.first+earlier.samples)-max(t.first, earlier.first)) > t.samples
}

func (s *sidecar) traces(key string) (all []trace) {
	var lines []string
	s.global.get(key, &lines)
	for _, line := range lines {
		var t trace
		if _, err := fmt.Fscan(strings.NewReader(line), &t.class, &t.first, &t.samples, &t.lowHz, &t.highHz, &t.seal); err == nil {
			var moved Entry
			s.reader.placeInFrequency(&moved, t.lowHz, t.highHz, s.reader.segmentAt(indexOf(s.reader.segments, t.first)))
			t.lowHz, t.highHz = moved.LowHz, moved.HighHz
			all = append(all, t)
		}
	}
	return all
}

// setTraces writes each as one string, which every editor saves on one line.
func (s *sidecar) setTraces(key string, all []trace) {
	var lines []string
	for _, t := range all {
		lines = append(lines, fmt.Sprintf("%s %d %d %.0f %.0f %s", t.class, t.first, t.samples, math.Floor(t.lowHz), math.Ceil(t.highHz), t.seal))
	}
	if delete(s.global, key); len(lines) > 0 {
		s.global.set(key, lines)
	}
}
