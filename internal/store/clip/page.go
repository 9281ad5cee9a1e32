package clip

import (
	"slices"

	"sensed/detect/event"
	"sensed/radio/band"
)

// Page returns those that a filter touches, the last saved first, and the cursor of the next page, or 0. With causeUID,
// it returns only those of one call or interference event.
func (s *Store) Page(f event.Filter, causeUID string) (page []Clip, next uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var last uint64
	for _, c := range slices.Backward(s.clips) {
		if f.Cursor != 0 && uint64(c.number) >= f.Cursor || causeUID != "" && c.CauseUID != causeUID {
			continue
		}
		end := c.Start.Add(event.Duration(c.DurationS))
		if !f.Touches(event.Extent{Kind: c.Reason, Start: c.Start, End: end, Covered: event.Covered{band.Channel{FrequencyHz: c.FrequencyHz}}}) {
			continue
		}
		if len(page) == f.Limit {
			return page, last
		}
		page, last = append(page, c.Clip), uint64(c.number)
	}
	return page, 0
}
