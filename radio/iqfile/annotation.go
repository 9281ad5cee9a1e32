package iqfile

import (
	"bytes"
	"encoding/json"
	"sort"
	"strings"
)

// namespace is the optional SigMF extension that holds sensed's own fields.
const namespace = "sensed"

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

// Annotations returns those of a SigMF recording that are well formed.
func (f *File) Annotations() []Annotation {
	list := json.NewDecoder(bytes.NewReader(f.annotations))
	if open, _ := list.Token(); open != json.Delim('[') {
		return nil
	}
	var all []Annotation
	for list.More() {
		var fields map[string]any
		if list.Decode(&fields) != nil {
			continue
		}
		start, ok := fields["core:sample_start"].(float64)
		if !ok {
			continue
		}
		index := int64(start) - f.origin
		seg := f.segmentAt(index)
		// Without a count, an annotation runs to the end of its capture.
		end := seg.index + seg.samples
		if n, ok := fields["core:sample_count"].(float64); ok {
			end = index + int64(n)
		}
		last := f.segmentAt(max(index, end-1))
		a := Annotation{First: index - seg.index + seg.first}
		a.Samples = max(0, end-last.index+last.first-a.First)
		a.LowHz, _ = fields["core:freq_lower_edge"].(float64)
		a.HighHz, _ = fields["core:freq_upper_edge"].(float64)
		a.Label, _ = fields["core:label"].(string)
		a.Comment, _ = fields["core:comment"].(string)
		for key, value := range fields {
			if key, ok := strings.CutPrefix(key, namespace+":"); ok {
				if a.Extra == nil {
					a.Extra = map[string]any{}
				}
				a.Extra[key] = value
			}
		}
		all = append(all, a)
	}
	return all
}

// segmentAt returns the segment that holds the file's sample at index, or the nearest.
func (f *File) segmentAt(index int64) segment {
	i := sort.Search(len(f.segments), func(i int) bool { return f.segments[i].index > index })
	return f.segments[max(0, i-1)]
}

// fields gives the annotation as SigMF, over the file's samples from start to end.
func (a Annotation) fields(start, end int64) map[string]any {
	fields := map[string]any{"core:sample_start": start, "core:sample_count": max(0, end-start)}
	if a.LowHz != 0 || a.HighHz != 0 {
		fields["core:freq_lower_edge"], fields["core:freq_upper_edge"] = a.LowHz, a.HighHz
	}
	if a.Label != "" {
		fields["core:label"] = a.Label
	}
	if a.Comment != "" {
		fields["core:comment"] = a.Comment
	}
	for key, value := range a.Extra {
		fields[namespace+":"+key] = value
	}
	return fields
}
