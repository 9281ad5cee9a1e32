package band

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxListBytes is several times the size of OurAirports' whole file.
	maxListBytes = 8 << 20
	// maxListLines bounds the memory that short lines take.
	maxListLines = 200_000
	// maxLineBytes holds a table's row that names every channel of the band.
	maxLineBytes = 32 << 10
	// maxListCells bounds the time that a table of long rows takes. OurAirports has under half as many.
	maxListCells = 500_000
	// maxLabelRunes is where a label is cut.
	maxLabelRunes = 120
	// labelsBetween joins the labels of rows that share a frequency.
	labelsBetween = " / "
)

// List is a channel list as it was understood.
type List struct {
	// Rows are those in the airband, in the file's order.
	Rows []Channel
	// Outside counts the rows that are not in the airband.
	Outside int
	// Faults name the rows that were left out, or used only in part.
	Faults []Fault
	// HasAirports says that the list has a column of airports.
	HasAirports bool
}

// Fault is what is wrong with one row of a list.
type Fault struct {
	Line int
	Err  error
}

func (f Fault) String() string { return fmt.Sprintf("line %d: %v", f.Line, f.Err) }

// LoadList reads the list in a file. See readList.
func LoadList(path string, airports []string) (*List, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: give a channel list, or names like 121.500,132.835", err)
	}
	defer file.Close()
	list, err := readList(file, airports)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return list, nil
}

// readList reads a table (plain, OurAirports, CHIRP or GQRX) or SDR++ bookmarks.
// If airports are given and the list has a column for them, only their rows are
// read. A list that gives no channel is an error.
func readList(r io.Reader, airports []string) (*List, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, encoding.BOMOverride(encoding.UTF8.NewDecoder())), maxListBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%w: give a file that can be read", err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	list := &List{}
	switch {
	case strings.ContainsRune(text, 0):
		err = errors.New("it is not text: save it as CSV in UTF-8")
	case len(data) > maxListBytes || strings.Count(text, "\n") > maxListLines:
		err = fmt.Errorf("it is over %d MiB or %d lines: keep only the rows that you need", maxListBytes>>20, maxListLines)
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		err = list.readBookmarks(text)
	default:
		err = list.readTable(text, airports)
	}
	switch {
	case err != nil:
		return nil, err
	case len(list.Rows) > 0:
		return list, nil
	case len(list.Faults) > 0:
		return nil, fmt.Errorf("no row gives a channel: %v", list.Faults[0])
	case list.Outside > 0:
		return nil, fmt.Errorf("every row (%d) is outside the airband: list channels from 118.000 to 136.990", list.Outside)
	}
	return nil, errors.New("it lists no channel: write a row for each, like 118.500,Tower")
}

// channelAt reads a row's frequency. If that is no airband channel, it counts the row as Outside or as a Fault.
func (l *List) channelAt(line int, cell string, inHz bool) (Channel, bool) {
	n, err := parseNumber(cell, inHz)
	if err == nil && !InAirband(n.hz) {
		l.Outside++
		return Channel{}, false
	}
	var c Channel
	if err == nil {
		c, err = ParseChannel(n.text)
	}
	if err != nil {
		l.Faults = append(l.Faults, Fault{line, err})
	}
	return c, err == nil
}

// cleanLabel makes one short line of text.
func cleanLabel(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), " ")
	if runes := []rune(text); len(runes) > maxLabelRunes {
		return string(runes[:maxLabelRunes-1]) + "…"
	}
	return text
}

// Merge makes one listed channel of the rows that share a frequency, and sorts
// them. Labels are joined, and an 8.33 kHz name replaces a 25 kHz one.
func Merge(rows []Channel) []Channel {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b Channel) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) })
	var merged []Channel
	for _, row := range rows {
		if len(merged) == 0 || merged[len(merged)-1].FrequencyHz != row.FrequencyHz {
			merged = append(merged, Channel{FrequencyHz: row.FrequencyHz, Listed: true})
		}
		c := &merged[len(merged)-1]
		c.Name, c.WidthHz = max(c.Name, row.Name), max(c.WidthHz, row.WidthHz)
		c.Priority, c.Continuous = c.Priority || row.Priority, c.Continuous || row.Continuous
		if c.Label == "" {
			c.Label = row.Label
		} else if row.Label != "" && utf8.RuneCountInString(c.Label) < maxLabelRunes && !strings.Contains(labelsBetween+c.Label+labelsBetween, labelsBetween+row.Label+labelsBetween) {
			c.Label = cleanLabel(c.Label + labelsBetween + row.Label)
		}
	}
	return merged
}
