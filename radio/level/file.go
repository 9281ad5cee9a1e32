package level

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sensed/radio/band"
)

const (
	maxFileBytes = 256 << 10
	wantHeader   = "begin with the line gain_db,frequency_mhz,dbm,dbfs"
)

var (
	notLetters   = regexp.MustCompile(`[^a-z]`)
	decibels     = regexp.MustCompile(`(?i)\s*db(m|fs)?$`)
	decimalComma = regexp.MustCompile(`^([^,.]*\d),(\d+[^,.]*)$`)
	// Such a cell begins as a comment does.
	spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])$`)
	typography       = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\r\n", "\n", "\r", "\n")
	// columnNames maps a heading's letters to the column that it means.
	columnNames = map[string]string{
		"gaindb": "gain", "gain": "gain", "dbm": "dbm", "powerdbm": "dbm", "inputdbm": "dbm", "dbfs": "dbfs", "powerdbfs": "dbfs",
		"frequencymhz": "frequency", "frequencyhz": "frequency", "frequency": "frequency",
	}
)

// LoadPoints reads a table that a user has typed. Each row says that at a gain and a frequency, a carrier of so many dBm read so many dBFS.
func LoadPoints(path string) ([]Point, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: give a CSV file of levels", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%w: give a CSV file of levels", err)
	} else if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is over 256 KiB: give a CSV file of levels", path)
	}
	points, err := readPoints(typography.Replace(string(data)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return points, nil
}

// readPoints takes the separator that splits some line into the four headings. What lies above that line is a title.
func readPoints(text string) (points []Point, err error) {
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
		var header []string
		for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
			line, _ := reader.FieldPos(0)
			if strings.HasPrefix(cells[0], "#") && !spreadsheetError.MatchString(cells[0]) {
				continue
			} else if names := headings(cells); names != nil {
				header = names
			} else if header != nil && strings.TrimSpace(strings.Join(cells, "")) != "" {
				p, err := readPoint(header, cells)
				if err == nil && slices.ContainsFunc(points, func(q Point) bool { return q != p && q.GainDB == p.GainDB && q.FrequencyHz == p.FrequencyHz }) {
					err = errors.New("an earlier row gives another level for this gain and frequency: keep one")
				}
				if err != nil {
					return nil, fmt.Errorf("line %d: %w", line, err)
				}
				points = append(points, p)
			}
		}
		if header != nil && len(points) == 0 {
			return nil, errors.New("it has no rows: write one for each gain, like 29.7,127,-70,-31.5")
		} else if header != nil {
			return points, nil
		}
	}
	return nil, errors.New("it has no line of headings: " + wantHeader)
}

// headings returns the column that each cell names, or nil unless all four are there.
func headings(cells []string) (names []string) {
	for _, cell := range cells {
		names = append(names, columnNames[notLetters.ReplaceAllString(strings.ToLower(cell), "")])
	}
	for _, needed := range []string{"gain", "frequency", "dbm", "dbfs"} {
		if !slices.Contains(names, needed) {
			return nil
		}
	}
	return names
}

func readPoint(header, cells []string) (Point, error) {
	if len(cells) > len(header) && strings.TrimSpace(strings.Join(cells[len(header):], "")) != "" {
		return Point{}, errors.New("it has more cells than there are headings: write decimals with a point")
	}
	values := map[string]float64{}
	for i, name := range header {
		if name == "" {
			continue
		}
		var text string
		if i < len(cells) {
			text = decimalComma.ReplaceAllString(strings.TrimSpace(cells[i]), "$1.$2")
		}
		value, err := strconv.ParseFloat(decibels.ReplaceAllString(text, ""), 64)
		if name == "frequency" {
			hz, hzErr := band.ParseHz(text)
			// No radio is calibrated below 10 kHz, so a smaller number is in megahertz.
			if value, err = float64(hz), hzErr; value < 10e3 {
				value *= 1e6
			}
		}
		if err != nil {
			return Point{}, fmt.Errorf("%.40q is not a number: fill in its %s", text, name)
		}
		values[name] = value
	}
	if values["dbfs"] > 0 {
		return Point{}, errors.New("a reading above 0 dBFS cannot be: check its sign")
	}
	p := Point{GainDB: values["gain"], FrequencyHz: values["frequency"], FullScaleDBm: values["dbm"] - values["dbfs"]}
	return p, p.validate()
}
