package event

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Filter picks a page of transmissions or of Records. Its zero fields pick all.
type Filter struct {
	FrequencyHz float64
	// Kind is that of a call or an alert, an artefact's reason, or a class of interference.
	Kind         string
	Since, Until time.Time
	// MinCN0DBHz and Blocked are only for transmissions.
	MinCN0DBHz float64
	Blocked    *bool
	// A page has up to Limit of those that come after Cursor. The newest come first, unless OldestFirst is set.
	Cursor      uint64
	Limit       int
	OldestFirst bool
}

// Picks reports whether a transmission began in the period, and has what else is asked for.
func (f *Filter) Picks(t *Transmission) bool {
	return (f.FrequencyHz == 0 || t.FrequencyHz == f.FrequencyHz) && f.picks(string(t.Kind), t.Start) && (f.Since.IsZero() || !t.Start.Before(f.Since)) &&
		(f.MinCN0DBHz == 0 || t.CN0DBHz >= f.MinCN0DBHz) && (f.Blocked == nil || t.Blocked == *f.Blocked)
}

// Touches reports whether any of a record lies in the period and on the channel, and it is of the kind.
func (f *Filter) Touches(e Extent) bool {
	return (f.FrequencyHz == 0 || e.Covered.Has(f.FrequencyHz)) && f.picks(e.Kind, e.Start) && (f.Since.IsZero() || e.Open || !e.End.Before(f.Since))
}

func (f *Filter) picks(kind string, start time.Time) bool {
	return (f.Kind == "" || strings.EqualFold(kind, f.Kind)) && (f.Until.IsZero() || !start.IsZero() && start.Before(f.Until))
}

// Record is an alert, an artefact or an interference event.
type Record interface{ Extent() Extent }

// Extent is what a Filter needs of a Record. Open says that it has not ended.
type Extent struct {
	ID         uint64
	UID, Kind  string
	Start, End time.Time
	Open       bool
	Covered    Covered
}

// TieBits orders what starts in the same millisecond. With 11, a place stays within JavaScript's exact integers until 2109.
const TieBits = 11

// Place orders records by their start, and serves as the cursor of pages. Those without a date go by their IDs.
func (e Extent) Place() int64 {
	if e.Start.IsZero() {
		return int64(e.ID)
	}
	return e.Start.UnixMilli()<<TieBits | int64(e.ID%(1<<TieBits))
}

// Page returns the page that a filter picks from some records, and the cursor of the next, or 0. Of those with one UID, it takes the first.
func Page[R Record](f Filter, records []R) (page []R, next uint64) {
	type placed struct {
		place  int64
		record R
	}
	order, seen := int64(-1), map[string]bool{}
	if f.OldestFirst {
		order = 1
	}
	var picked []placed
	for _, r := range records {
		e := r.Extent()
		if !seen[e.UID] && f.Touches(e) && (f.Cursor == 0 || order*(e.Place()-int64(f.Cursor)) > 0) {
			picked = append(picked, placed{e.Place(), r})
		}
		seen[e.UID] = true
	}
	slices.SortStableFunc(picked, func(a, b placed) int { return cmp.Compare(order*a.place, order*b.place) })
	if len(picked) > f.Limit {
		if picked = picked[:f.Limit]; f.Limit > 0 {
			next = uint64(picked[f.Limit-1].place)
		}
	}
	for _, p := range picked {
		page = append(page, p.record)
	}
	return page, next
}
