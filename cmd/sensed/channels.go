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
	"sensed/internal/export"
	"sensed/internal/listing"
	"sensed/radio/band"
)

// maxFaultLines bounds the rows of one list that are named.
const maxFaultLines = 40

type channelsCmd struct {
	List    []string   `arg:"" optional:"" sep:"none" help:"A list file (CSV, OurAirports, RadioReference, SeeYou, CHIRP, GQRX, SDR++, SDR#, OpenWebRX or RTLSDR-Airband), or names such as 121.500,132.835. Without one, the channels in the history are ranked."`
	Airport []string   `placeholder:"IDENT" help:"Read only these airports from an OurAirports list, such as KJFK."`
	Merged  bool       `help:"Print a row for each frequency, with duplicates merged as run and analyze use them."`
	Heard   heardFlags `embed:""`
	Export  exportFlag `placeholder:"PROGRAM" help:"Print the channels as a file for another program: ${exports}."`
	Rows    rows.Flags `embed:""`
}

// exportFlag has no name if it was not given.
type exportFlag struct{ export.Format }

func (f *exportFlag) UnmarshalText(text []byte) (err error) {
	f.Format, err = export.Find(string(text))
	return err
}

func (c *channelsCmd) Run(ctx context.Context) error {
	switch {
	case c.Export.Name != "" && c.Rows.Format != "table" && c.Rows.Format != c.Export.Name:
		return config.Bad("format", errors.New("an export has a format of its own: leave out --format or --export"))
	case len(c.List) > 0 && c.Heard != heardFlags{}:
		return errors.New("a list cannot be given with --data-dir or a filter, which are for the channels heard: leave out one or the other")
	case len(c.List) > 0:
		return c.showList()
	case len(c.Airport) > 0:
		return config.Bad("airport", errNoAirports)
	}
	return c.showHeard(ctx)
}

func (c *channelsCmd) showList() error {
	listed, notes, err := readLists(c.List, c.Airport)
	if err != nil {
		return err
	}
	defer notes.print()
	if c.Export.Name != "" {
		return printFile(c.Export.List(band.Merge(listed)))
	} else if c.Merged {
		listed = band.Merge(listed)
	}
	return listing.Channels.Print(os.Stdout, c.Rows.Format, listed)
}

func printFile(file []byte, err error) error {
	if err == nil {
		_, err = os.Stdout.Write(file)
	}
	return err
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
	channelName   = regexp.MustCompile(`(?i)^[\d.\s]+(e\+?\d+)?\s*[kmg]?(hz)?$`)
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
			channel, err := band.ParseListItem(item)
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
	if list.Untunable > 0 {
		notes = append(notes, fmt.Sprintf("%s: rows skipped, as no radio has their frequency: %d", path, list.Untunable))
	}
	return notes
}
