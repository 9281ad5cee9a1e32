package band

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	// Rows are in the file's order.
	Rows []Channel
	// Untunable counts the rows whose frequency no radio has, such as the 0 that stands for none.
	Untunable int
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
	list, err := readList(file, filepath.Dir(path), airports)
	// CHIRP's older images hold only the radio's memory, so only their names tell.
	if errors.Is(err, errNotText) && strings.EqualFold(filepath.Ext(path), ".img") {
		err = refuseBinary([]byte(chirpMark))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return list, nil
}

// readText returns the text of a file, with a line feed at the end of each line.
func readText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxListBytes+1))
	if err != nil {
		return "", fmt.Errorf("%w: give a file that can be read", err)
	} else if err := refuseBinary(data); err != nil {
		return "", err
	}
	// The decoders replace what they cannot read, and never fail.
	decoded, _, _ := transform.Bytes(encoding.BOMOverride(encoding.UTF8.NewDecoder()), data)
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	switch {
	case strings.ContainsRune(text, 0):
		return "", errNotText
	case len(data) > maxListBytes || strings.Count(text, "\n") > maxListLines:
		return "", fmt.Errorf("it is over %d MiB or %d lines: keep only the rows that you need", maxListBytes>>20, maxListLines)
	}
	return text, nil
}

// readList reads a list in any of the formats, which it tells by their content. dir is where the files that it includes are.
// If airports are given and the list has a column for them, only their rows are read. A list that gives no channel is an error.
func readList(r io.Reader, dir string, airports []string) (*List, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	list := &List{}
	switch foreign := refuseText(text); {
	case isRTLAirband(text):
		err = list.readRTLAirband(text, dir)
	case foreign != nil:
		err = foreign
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		err = list.readSDRPP(text)
	case isJSONArray(text):
		err = list.readOpenWebRX(text)
	case xmlStart.MatchString(text):
		err = list.readSDRSharp(text)
	case hasLine(text, frequencyKey, `"frequency"`):
		err = errors.New("it is JSON with other text before it: remove all that stands before the first bracket")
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
	case list.Untunable > 0:
		return nil, fmt.Errorf("no row (of %d) has a radio's frequency: write them in MHz, like 118.500", list.Untunable)
	}
	return nil, errors.New("it lists no channel: write a row for each, like 118.500,Tower")
}

// channelAt reads a row's frequency. If that is no channel, it counts the row as Untunable or as a Fault.
func (l *List) channelAt(line int, cell string, in unit) (Channel, bool) {
	hz, err := parseNumber(cell, in)
	if err == nil && !tunable(hz) {
		l.Untunable++
		return Channel{}, false
	}
	var c Channel
	if err == nil {
		c, err = channelNamed(hz, plainNumber(cell))
	}
	if err != nil {
		l.Faults = append(l.Faults, Fault{line, err})
	}
	return c, err == nil
}

// cleanLabel makes one short line of text.
func cleanLabel(text string) string {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\ufffd"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), " ")
	if runes := []rune(text); len(runes) > maxLabelRunes {
		return string(runes[:maxLabelRunes-1]) + "…"
	}
	return text
}

// takes reports whether a row, which lies no lower, means the channel c. Outside the airband, people round a frequency in several ways.
func (c *Channel) takes(row Channel) bool {
	const roundedHz = 1e3
	return row.FrequencyHz-c.FrequencyHz < roundedHz && InAirband(row.FrequencyHz) == InAirband(c.FrequencyHz)
}

// Merge makes one listed channel of the rows that share a frequency, and sorts
// them. Labels are joined, and an 8.33 kHz name replaces a 25 kHz one.
func Merge(rows []Channel) []Channel {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, byFrequency)
	var merged []Channel
	for _, row := range rows {
		if len(merged) == 0 || !merged[len(merged)-1].takes(row) {
			merged = append(merged, Channel{Name: row.Name, FrequencyHz: row.FrequencyHz, Listed: true})
		}
		c := &merged[len(merged)-1]
		if c.WidthHz = max(c.WidthHz, row.WidthHz); c.FrequencyHz == row.FrequencyHz {
			c.Name = max(c.Name, row.Name)
		}
		c.Priority, c.Continuous = c.Priority || row.Priority, c.Continuous || row.Continuous
		if c.Label == "" {
			c.Label = row.Label
		} else if row.Label != "" && utf8.RuneCountInString(c.Label) < maxLabelRunes && !strings.Contains(labelsBetween+c.Label+labelsBetween, labelsBetween+row.Label+labelsBetween) {
			c.Label = cleanLabel(c.Label + labelsBetween + row.Label)
		}
	}
	return merged
}
