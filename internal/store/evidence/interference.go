package evidence

import (
	"cmp"
	"context"
	"hash/maphash"
	"io"
	"slices"

	"sensed/detect/event"
	"sensed/internal/interference"
	"sensed/internal/listing"
	"sensed/internal/store/history"
	"sensed/internal/store/spectrogram"
	"sensed/radio/band"
)

// mostGrouped of the latest events are grouped into emitters. They take about 2 MB.
const mostGrouped = 4000

// jamming sums up the interference events that covered the channel.
type jamming struct {
	Count, Grouped int
	// Shown has those that cost the most listening time, and then those that were on longest. Worst is the first of them.
	Shown []event.InterferenceEvent
	Worst *event.InterferenceEvent
	// Emitters has the first of EmitterCount.
	Emitters     []interference.Emitter
	EmitterCount int

	// reach holds the frequencies of all that have edges.
	reach band.Range
	// uids holds every event's as a hash, which is a tenth of the size.
	uids map[uint64]struct{}
	seed maphash.Seed
}

func (j *jamming) has(uid string) bool {
	_, found := j.uids[maphash.String(j.seed, uid)]
	return found
}

func (j *jamming) add(e event.InterferenceEvent) {
	j.Count++
	j.uids[maphash.String(j.seed, e.UID)] = struct{}{}
	j.Shown = keepFirst(j.Shown, e, func(a, b event.InterferenceEvent) bool {
		return cmp.Or(cmp.Compare(a.LostS, b.LostS), cmp.Compare(a.OnS, b.OnS)) > 0
	})
	if e.FrequencyHz != 0 && e.Class != event.Broadband {
		j.reach = band.Range{LowHz: min(j.reach.LowHz, e.FrequencyHz-e.WidthHz/2), HighHz: max(j.reach.HighHz, e.FrequencyHz+e.WidthHz/2)}
	}
}

func (b *Bundle) addInterference(ctx context.Context, a *archive) error {
	b.Interference = jamming{reach: spectrogram.Around(b.FrequencyHz), uids: map[uint64]struct{}{}, seed: maphash.MakeSeed()}
	l, j := listing.Interference("csv"), &b.Interference
	var latest []event.InterferenceEvent
	// Events that covered the same channels share one list, as the lists would otherwise take most of the memory.
	lists := map[string]event.Covered{}
	err := addRows(ctx, b, a, "interference.csv", l.Columns, withRecent(b.sources.Interference, (*history.Reader).Interference), func(e event.InterferenceEvent) []any {
		row := l.Row(e)
		j.add(e)
		b.Timeline.mark(b.Timeline.events, e.Extent())
		e.Covered = share(lists, e.Covered)
		latest = append(latest[max(0, len(latest)+1-mostGrouped):], e)
		return row
	}, b.pagesOf(recordsPerPage))
	if err != nil {
		return err
	}
	if j.Count > 0 {
		j.Worst = new(j.Shown[0])
	}
	slices.SortFunc(j.Shown, func(a, b event.InterferenceEvent) int { return a.Start.Compare(b.Start) })
	slices.Reverse(latest)
	emitters := interference.Emitters(latest)
	j.Grouped, j.EmitterCount, j.Emitters = len(latest), len(emitters), slices.Clone(emitters[:min(len(emitters), mostEmitters)])
	return a.add("emitters.csv", func(w io.Writer) error { return listing.Emitters("csv").Print(w, "csv", emitters) })
}

// mostEmitters fill two pages of the summary.
const mostEmitters = 8

// share returns an equal list that it has seen before, or else c.
func share(lists map[string]event.Covered, c event.Covered) event.Covered {
	const mostLists = 200
	key := c.String()
	if known := lists[key]; slices.Equal(known, c) {
		return known
	}
	if len(lists) == mostLists {
		clear(lists)
	}
	lists[key] = c
	return c
}
