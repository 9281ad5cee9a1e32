package iqfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/cespare/xxhash/v2"

	"sensed/radio/band"
)

// namespace is the optional SigMF extension that holds sensed's own fields.
const namespace = "sensed"

// The keys of an annotation.
const (
	startKey, countKey   = "core:sample_start", "core:sample_count"
	lowKey, highKey      = "core:freq_lower_edge", "core:freq_upper_edge"
	labelKey, commentKey = "core:label", "core:comment"
	generatorKey         = "core:generator"
	sealKey              = namespace + ":seal"
)

// Annotation marks a region of time and frequency in a SigMF recording.
type Annotation struct {
	// First and Samples are positions in the stream, as in an iq.Block.
	First, Samples int64
	// LowHz and HighHz are radio frequencies, or both zero.
	LowHz, HighHz  float64
	Label, Comment string
	// Extra holds the fields of the sensed: extension, without that prefix.
	// Numbers are read back as float64.
	Extra map[string]any
}

// Entry is one item of a recording's list of annotations, sound or not.
type Entry struct {
	Annotation
	// Flaw says what is wrong with it, if anything, to follow its name in a sentence.
	Flaw string
	// Unusable says that it marks nothing in the recording. Any other flaw has been worked round.
	Unusable bool
	// Untimed says that not even its start is known.
	Untimed bool
	// ByDetector says that it is still as the detector wrote it.
	ByDetector bool
	// Corrected says that the detector wrote it, and a person has changed it.
	Corrected bool
}

// Entries returns the annotations in the file's order. Their edges move with a centre or rate that the user has corrected.
func (f *File) Entries() ([]Entry, error) {
	list, err := splitAnnotations(f.annotations)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.info.Name, err)
	}
	entries := make([]Entry, len(list))
	for i, text := range list {
		entries[i] = f.entry(text)
	}
	return entries, nil
}

func splitAnnotations(text []byte) (list []json.RawMessage, err error) {
	if len(text) > 0 && json.Unmarshal(text, &list) != nil {
		return nil, errors.New("in the metadata, annotations is not a list: put it in square brackets")
	}
	if len(list) > maxAnnotations {
		return nil, fmt.Errorf("the metadata has over %d annotations: split the recording", maxAnnotations)
	}
	return list, nil
}

// Annotations returns those of a SigMF recording that mark something in it.
func (f *File) Annotations() (usable []Annotation) {
	entries, _ := f.Entries() // A list that cannot be read has none.
	for _, e := range entries {
		if !e.Unusable {
			usable = append(usable, e.Annotation)
		}
	}
	return usable
}

func (f *File) entry(text json.RawMessage) (e Entry) {
	var fields map[string]any
	if json.Unmarshal(text, &fields) != nil {
		return Entry{Flaw: "is not a JSON object", Unusable: true, Untimed: true}
	}
	e.Label, _ = fields[labelKey].(string)
	e.Comment, _ = fields[commentKey].(string)
	e.ByDetector = fields[sealKey] != nil && fields[sealKey] == seal(fields)
	madeBy, _ := fields[generatorKey].(string)
	e.Corrected = !e.ByDetector && strings.HasPrefix(madeBy, generator)
	for key, value := range fields {
		if key, ok := strings.CutPrefix(key, namespace+":"); ok {
			if e.Extra == nil {
				e.Extra = map[string]any{}
			}
			e.Extra[key] = value
		}
	}
	if index := f.placeInTime(&e, text); !e.Unusable {
		f.placeInFrequency(&e, fields[lowKey], fields[highKey], f.segmentAt(index))
	}
	return e
}

func (e *Entry) addFlaw(flaw string) {
	if e.Flaw != "" {
		e.Flaw += ", and "
	}
	e.Flaw += flaw
}

// position is an index of a sample. One drawn in an editor may have a fraction, or lie before the start.
type position int64

func (p *position) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, (*int64)(p)) == nil {
		return nil
	}
	var v float64
	err := json.Unmarshal(text, &v)
	*p = position(math.Round(max(-1<<62, min(v, 1<<62))))
	return err
}

// placeInTime returns the index in the file of the entry's first sample.
func (f *File) placeInTime(e *Entry, text json.RawMessage) (index int64) {
	// Positions are read apart from the other fields, as a float64 cannot hold every index after a large core:offset.
	var at struct {
		Start *position `json:"core:sample_start"`
		Count *position `json:"core:sample_count"`
	}
	if json.Unmarshal(text, &at) != nil || at.Start == nil {
		e.Flaw, e.Unusable, e.Untimed = "needs a number for "+startKey+", and for any "+countKey, true, true
		return 0
	}
	index = max(-maxPosition, min(max(int64(*at.Start), f.origin-maxPosition)-f.origin, maxPosition))
	seg := f.segmentAt(index)
	// Without a count, an annotation runs to the end of its capture.
	end := seg.index + seg.samples
	if at.Count != nil {
		end = index + max(0, min(int64(*at.Count), 2*maxPosition))
	}
	e.First = index - seg.index + seg.first
	switch samples := f.samples(); {
	case index >= samples || index < 0 && end <= 0:
		e.Flaw, e.Unusable = fmt.Sprintf("lies outside the file, which holds samples %d to %d", f.origin, f.origin+samples-1), true
		return 0
	case end == index:
		e.Flaw, e.Unusable = "covers no samples", true
		return 0
	case index < 0 || end > samples:
		e.Flaw, e.First = "lies partly outside the file", max(0, e.First)
		index, end = max(0, index), min(end, samples)
	}
	last := f.segmentAt(end - 1)
	e.Samples = end - last.index + last.first - e.First
	return index
}

func (f *File) placeInFrequency(e *Entry, low, high any, seg segment) {
	lowHz, hasLow := low.(float64)
	highHz, hasHigh := high.(float64)
	if !hasLow || !hasHigh || lowHz == 0 && highHz == 0 {
		e.addFlaw("lacks a frequency edge (" + lowKey + " and " + highKey + ", in Hz)")
		return
	}
	if lowHz > highHz {
		lowHz, highHz = highHz, lowHz
		e.addFlaw("has its upper edge below its lower one")
	}
	statedRateHz := cmp.Or(f.rateHz, f.info.RateHz)
	within := func(centerHz, rateHz float64) bool { return lowHz <= centerHz+rateHz/2 && highHz >= centerHz-rateHz/2 }
	from := func(centerHz float64) (float64, float64) {
		stretch := f.info.RateHz / statedRateHz
		return seg.centerHz + (lowHz-centerHz)*stretch, seg.centerHz + (highHz-centerHz)*stretch
	}
	switch statedHz := seg.centerHz - f.segments[0].centerHz + f.statedCenterHz; {
	case f.statedCenterHz != 0 && within(statedHz, statedRateHz):
		// A viewer draws the box by the header's tuning, so it stays on its signal when that is corrected.
		e.LowHz, e.HighHz = from(statedHz)
	case within(seg.centerHz, f.info.RateHz):
		e.LowHz, e.HighHz = lowHz, highHz
	case within(0, statedRateHz):
		// A writer that did not know the centre frequency gives the edges as offsets from it.
		e.LowHz, e.HighHz = from(0)
	default:
		e.Unusable = true
		e.Flaw = fmt.Sprintf("lies outside the file, which spans %v to %v", band.Hz(seg.centerHz-f.info.RateHz/2), band.Hz(seg.centerHz+f.info.RateHz/2))
	}
}

// seal is a digest of an annotation's other fields, as any JSON library reads them, so it survives an editor's saving but not a change.
func seal(fields map[string]any) string {
	hash := xxhash.New()
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if value := fields[key]; key != sealKey && value != nil && value != "" {
			fmt.Fprintf(hash, "%s=%v\n", key, value)
		}
	}
	return fmt.Sprintf("%08x", uint32(hash.Sum64()))
}

// samples counts those in the file, without any that were lost.
func (f *File) samples() int64 {
	last := f.segments[len(f.segments)-1]
	return last.index + last.samples
}

// segmentAt returns the segment that holds the file's sample at index, or the nearest.
func (f *File) segmentAt(index int64) segment {
	i := sort.Search(len(f.segments), func(i int) bool { return f.segments[i].index > index })
	return f.segments[max(0, i-1)]
}

// fields gives the annotation as SigMF, over the file's samples from start to end.
func (a Annotation) fields(start, end int64) map[string]any {
	fields := map[string]any{startKey: start, countKey: max(0, end-start)}
	if a.LowHz != 0 || a.HighHz != 0 {
		fields[lowKey], fields[highKey] = a.LowHz, a.HighHz
	}
	if a.Label != "" {
		fields[labelKey] = a.Label
	}
	if a.Comment != "" {
		fields[commentKey] = a.Comment
	}
	for key, value := range a.Extra {
		fields[namespace+":"+key] = value
	}
	return fields
}
