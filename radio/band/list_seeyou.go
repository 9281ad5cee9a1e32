package band

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// A waypoint's fourth and fifth cells are its position, such as 5117.983N,00657.383E.
	latitudeCell = regexp.MustCompile(`^\d{4}\.\d+[NS]$`)
	tasksLine    = regexp.MustCompile(`(?im)^\W*-+ *Related Tasks`)
)

// findWaypoints notes whether the table is a SeeYou file. Without a header its columns have fixed places, and a runway's
// direction must not be taken for a frequency.
func (t *layout) findWaypoints(text string, evidence map[int]int) {
	if t.named > 0 {
		has := func(names ...string) bool {
			return slices.ContainsFunc(t.header.cells, func(cell string) bool { return slices.Contains(names, letters(cell)) })
		}
		if t.waypoints = has("style") && has("lat", "latitude"); t.waypoints {
			// A width is a runway's.
			t.columns[widthColumn] = -1
		}
		return
	}
	const latitudeAt, frequencyAt, firstLines = 3, 9, 20
	for r := range records(text, t.separator, false) {
		if t.waypoints = latitudeCell.MatchString(r.cell(latitudeAt)); t.waypoints || r.line > firstLines {
			break
		}
	}
	if t.waypoints {
		// Newer files have the runway's width before the frequency.
		if t.frequency = frequencyAt; evidence[frequencyAt+1] > evidence[frequencyAt] {
			t.frequency++
		}
		t.columns[nameColumn], t.columns[frequencyColumn], t.named = 0, t.frequency, 2
	}
}

// withoutTasks cuts off the tasks, which follow the waypoints.
func withoutTasks(text string) string { return tasksLine.Split(text, 2)[0] }

// isSilentWaypoint reports whether r is a comment, or one of the many places that have no radio.
func (t *layout) isSilentWaypoint(r record) bool {
	return t.waypoints && (isBlank(strings.Trim(r.cell(t.frequency), "0.,")) || strings.HasPrefix(r.cells[0], "*") && t.evidenceOf(r.cell(t.frequency)) == 0)
}
