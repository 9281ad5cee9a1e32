package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"sensed/internal/cli/config"
	"sensed/internal/cli/rows"
	"sensed/radio/band"
)

// maxFaultLines bounds the rows of one list that are named.
const maxFaultLines = 40

type channelsCmd struct {
	List    []string   `arg:"" sep:"none" help:"A list file (CSV, OurAirports, CHIRP, GQRX or SDR++), or names such as 121.500,132.835."`
	Airport []string   `placeholder:"IDENT" help:"Read only these airports from an OurAirports list, such as KJFK."`
	Merged  bool       `help:"Print a row for each frequency, with duplicates merged as run and analyze use them."`
	Rows    rows.Flags `embed:""`
}

func (c *channelsCmd) Run(context.Context) error {
	listed, notes, err := readLists(c.List, c.Airport)
	if err != nil {
		return err
	}
	if c.Merged {
		listed = band.Merge(listed)
	}
	out := c.Rows.NewWriter(os.Stdout, rows.Column{Name: "channel"}, rows.Column{Name: "frequency_hz"}, rows.Column{Name: "label"},
		rows.Column{Name: "width_hz"}, rows.Column{Name: "priority"}, rows.Column{Name: "continuous"})
	for _, ch := range listed {
		var widthHz any
		if ch.WidthHz > 0 {
			widthHz = ch.WidthHz
		}
		if err := out.Write(ch.Name, ch.FrequencyHz, ch.Label, widthHz, ch.Priority, ch.Continuous); err != nil {
			return err
		}
	}
	defer notes.print()
	return out.Close()
}

// listFlags say which channels are listed.
type listFlags struct {
	Channels []string `sep:"none" placeholder:"LIST" help:"A channel list file, or names such as 121.500,132.835. The other channels are still watched."`
	Airport  []string `placeholder:"IDENT" help:"Read only these airports from an OurAirports list, such as KJFK."`

	// notes are those of the latest load.
	notes listNotes
}

// load reads the lists, and merges their duplicates.
func (f *listFlags) load() ([]band.Channel, error) {
	listed, notes, err := readLists(f.Channels, f.Airport)
	if errors.Is(err, errNoAirports) {
		return nil, config.Bad("airport", err)
	} else if err != nil {
		return nil, config.Bad("channels", err)
	}
	f.notes = notes
	return band.Merge(listed), nil
}

// listNotes tell of the rows that were not used.
type listNotes []string

func (n listNotes) print() {
	for _, note := range n {
		fmt.Fprintln(os.Stderr, "sensed:", note)
	}
}

var (
	errNoAirports = errors.New("no list has a column of airports: give OurAirports' airport-frequencies.csv, or leave --airport out")
	channelName   = regexp.MustCompile(`(?i)^[\d.\s]+(e\+?\d+)?\s*[km]?(hz)?$`)
)

// readLists returns the rows of each argument: a file, or files and names with commas between.
func readLists(arguments, airports []string) (listed []band.Channel, notes listNotes, err error) {
	var idents []string
	for _, a := range airports {
		idents = append(idents, strings.Fields(strings.ToUpper(a))...)
	}
	slices.Sort(idents)
	idents = slices.Compact(idents)
	filtered := false
	for _, item := range listItems(arguments) {
		if channelName.MatchString(item) && !isFile(item) {
			channel, err := band.ParseChannel(item)
			if err != nil {
				return nil, nil, err
			}
			listed = append(listed, channel)
			continue
		}
		list, err := band.LoadList(item, idents)
		if err != nil {
			return nil, nil, err
		}
		listed, notes, filtered = append(listed, list.Rows...), append(notes, notesOn(item, list)...), filtered || list.HasAirports
	}
	if len(idents) > 0 && !filtered {
		return nil, nil, errNoAirports
	}
	return listed, notes, nil
}

func listItems(arguments []string) (items []string) {
	for _, argument := range arguments {
		if isFile(argument) {
			items = append(items, argument)
			continue
		}
		for item := range strings.SplitSeq(argument, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func notesOn(path string, list *band.List) (notes listNotes) {
	for _, fault := range list.Faults[:min(len(list.Faults), maxFaultLines)] {
		notes = append(notes, fmt.Sprintf("%s, %v", path, fault))
	}
	if more := len(list.Faults) - maxFaultLines; more > 0 {
		notes = append(notes, fmt.Sprintf("%s: further faults, not shown: %d", path, more))
	}
	if list.Outside > 0 {
		notes = append(notes, fmt.Sprintf("%s: rows skipped as outside the airband: %d", path, list.Outside))
	}
	return notes
}
