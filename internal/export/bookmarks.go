package export

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"sensed/internal/cli/rows"
	"sensed/radio/band"
)

// writeGQRX writes the tags, an empty line, and the bookmarks. GQRX drops any bookmark that has not exactly five cells.
func writeGQRX(w io.Writer, entries []entry) error {
	var tagLines, bookmarkLines strings.Builder
	colours := map[string]string{}
	for _, e := range byFrequency(entries) {
		var tags []string
		tag := func(has bool, name, colour string) {
			if has {
				tags, colours[name] = append(tags, name), colour
			}
		}
		// A bookmark takes the colour of its first tag.
		tag(e.Priority, "Priority", "#f0b040")
		tag(e.Continuous, "Continuous", "#80c0e0")
		tag(true, e.origin(), "#c0c0c0")
		title := rows.GuardFormula(strings.ReplaceAll(e.Title(), ";", band.GQRXSemicolon))
		fmt.Fprintf(&bookmarkLines, "%12.0f; %-25s; %-20s; %10d; %s\n", e.FrequencyHz, title, e.mode().gqrx, e.filterHz(), strings.Join(tags, ","))
	}
	for _, name := range slices.Sorted(maps.Keys(colours)) {
		fmt.Fprintf(&tagLines, "%-20s; %s\n", name, colours[name])
	}
	_, err := fmt.Fprintf(w, "%-20s;  color\n%s\n%-12s; %-25s; %-20s; %10s; Tags\n%s",
		"# Tag name", &tagLines, "# Frequency", "Name", "Modulation", "Bandwidth", &bookmarkLines)
	return err
}

// writeSDRPP writes what the frequency manager imports. It ignores other keys than bookmarks.
func writeSDRPP(w io.Writer, entries []entry) error {
	type bookmark struct {
		Bandwidth int     `json:"bandwidth"`
		Frequency float64 `json:"frequency"`
		Mode      int     `json:"mode"`
	}
	file := struct {
		Simulated bool                `json:"simulated,omitempty"`
		Bookmarks map[string]bookmark `json:"bookmarks"`
	}{anySimulated(entries), map[string]bookmark{}}
	// A title is a key, so channels must not share one.
	uses := map[string]int{}
	for _, e := range entries {
		uses[e.Title()]++
		uses[e.UniqueTitle()]++
	}
	for _, e := range entries {
		title := e.Title()
		if uses[title] > 1 {
			title = e.UniqueTitle()
		}
		file.Bookmarks[title] = bookmark{e.filterHz(), e.FrequencyHz, e.mode().sdrpp}
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "    ")
	return out.Encode(file)
}

func writeSDRSharp(w io.Writer, entries []entry) error {
	type memoryEntry struct {
		IsFavourite     bool
		Name, GroupName string
		Frequency       int64
		DetectorType    string
		Shift           int64
		FilterBandwidth int
	}
	var file struct {
		XMLName     xml.Name `xml:"ArrayOfMemoryEntry"`
		MemoryEntry []memoryEntry
	}
	for _, e := range byFrequency(entries) {
		file.MemoryEntry = append(file.MemoryEntry, memoryEntry{e.Priority, e.Title(), e.origin(), int64(e.FrequencyHz), e.mode().sdrSharp, 0, e.filterHz()})
	}
	text, err := xml.MarshalIndent(file, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
