package api

import (
	"strings"
)

// maxRecent bounds the transmissions kept in memory.
const maxRecent = 10_000

// recent keeps the transmissions that ended last, forgetting the oldest.
type recent struct {
	// list holds transmission number n, counted from 0, at n%maxRecent.
	list  []Transmission
	added uint64
}

func (f *TransmissionFilter) picks(t *Transmission) bool {
	return (f.FrequencyHz == 0 || t.FrequencyHz == f.FrequencyHz) &&
		(f.Kind == "" || strings.EqualFold(t.Kind, f.Kind)) &&
		(f.Since.IsZero() || !t.Start.Before(f.Since)) &&
		(f.Until.IsZero() || !t.Start.IsZero() && t.Start.Before(f.Until)) &&
		(f.MinCN0DBHz == 0 || t.CN0DBHz >= f.MinCN0DBHz)
}

func (r *recent) add(t Transmission) {
	if len(r.list) < maxRecent {
		r.list = append(r.list, t)
	} else {
		r.list[r.added%maxRecent] = t
	}
	r.added++
}

func (r *recent) forgotten() uint64 { return r.added - uint64(len(r.list)) }

// page returns up to f.Limit transmissions, last ended first, from f.Cursor (0
// for the newest), and the cursor of the next page (0 if there is none). New
// transmissions do not move a cursor.
func (r *recent) page(f TransmissionFilter) (page []Transmission, next uint64) {
	cursor := f.Cursor
	if cursor == 0 || cursor > r.added {
		cursor = r.added
	}
	page = []Transmission{}
	for ; cursor > r.forgotten(); cursor-- {
		if t := &r.list[(cursor-1)%maxRecent]; f.picks(t) {
			if len(page) == f.Limit {
				return page, cursor
			}
			page = append(page, *t)
		}
	}
	return page, 0
}
