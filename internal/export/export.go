package export

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sensed/internal/listing"
	"sensed/internal/store/report"
	"sensed/radio/band"
)

// Format is the file of one program. Its fileName is the one that the program expects, where it expects one.
type Format struct {
	Name, Program, MediaType, fileName string
	// write is nil for CSV, whose columns depend on what is exported.
	write func(io.Writer, []entry) error
}

// Formats lists them all.
func Formats() []Format {
	return []Format{
		{"csv", "CSV", "text/csv", "channels.csv", nil},
		{"chirp", "CHIRP", "text/csv", "chirp.csv", writeCHIRP},
		{"gqrx", "GQRX", "text/csv", "bookmarks.csv", writeGQRX},
		{"sdrpp", "SDR++", "application/json", "sdrpp-bookmarks.json", writeSDRPP},
		{"sdrsharp", "SDR#", "application/xml", "frequencies.xml", writeSDRSharp},
		{"rtl-airband", "RTLSDR-Airband", "text/plain", "rtl_airband.conf", writeRTLAirband},
	}
}

// Names lists the formats' names, with commas between.
func Names() string {
	var names []string
	for _, f := range Formats() {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}

// Find returns the format with a name, or that of a program.
func Find(name string) (Format, error) {
	for _, f := range Formats() {
		if text := strings.TrimSpace(name); strings.EqualFold(strings.ReplaceAll(text, "_", "-"), f.Name) || strings.EqualFold(text, f.Program) {
			return f, nil
		}
	}
	return Format{}, fmt.Errorf("there is no format %.40q: give one of %s", name, Names())
}

// FileName returns a name for a download.
func (f Format) FileName(simulated bool) string {
	if simulated {
		return "simulated-" + f.fileName
	}
	return f.fileName
}

// ErrEmpty refuses to export nothing. CHIRP and RTLSDR-Airband would refuse the file.
var ErrEmpty = errors.New("no channel that fits was heard, so there is nothing to export: give a longer period, or fewer filters")

// entry is a channel to be written.
type entry struct {
	band.Channel
	// unscannable says that it would hold a scanner for ever, or stop it for what nobody can listen to.
	unscannable, simulated bool
}

// constantOccupancy marks a broadcast that no list names. A voice channel is reckoned saturated well below it.
// constantS keeps one call in a short recording from counting as one.
const constantOccupancy, constantS = 0.95, 60

// Discoveries returns the file of some channels that were heard, in their order where the format has none of its own.
func (f Format) Discoveries(heard []report.Discovery) ([]byte, error) {
	return render(f, heard, listing.Discoveries, func(d report.Discovery) entry {
		isData, isConstant := d.Kind.IsData(), d.Occupancy >= constantOccupancy && d.BusyS >= constantS
		// A scanner must stop for a beacon, however long it has been on.
		return entry{d.Entry(), d.Continuous || isData || isConstant && !band.NearGuard(d.FrequencyHz), d.Simulated}
	})
}

// List returns the file of a channel list, in which no frequency comes twice.
func (f Format) List(channels []band.Channel) ([]byte, error) {
	return render(f, channels, listing.Channels, func(c band.Channel) entry { return entry{Channel: c, unscannable: c.Continuous} })
}

func render[T any](f Format, values []T, asCSV listing.Listing[T], entryOf func(T) entry) (_ []byte, err error) {
	var entries []entry
	for _, v := range values {
		entries = append(entries, entryOf(v))
	}
	var file bytes.Buffer
	switch {
	case len(values) == 0:
		return nil, ErrEmpty
	case f.write == nil:
		err = asCSV.Print(&file, "csv", values)
	default:
		err = f.write(&file, entries)
	}
	return file.Bytes(), err
}

// filterHz is the width of a receiver's filter.
func (e entry) filterHz() int { return int(cmp.Or(e.WidthHz, e.mode().filterHz)) }

// origin names where the channel came from, as a tag or a group.
func (e entry) origin() string {
	if e.simulated {
		return band.OwnGroup + " (simulated)"
	}
	return band.OwnGroup
}

func anySimulated(entries []entry) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.simulated })
}

func byFrequency(entries []entry) []entry {
	return slices.SortedFunc(slices.Values(entries), func(a, b entry) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) })
}
