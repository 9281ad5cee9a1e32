package band

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// unit is what a list's format or heading says of its bare frequencies, in hertz.
type unit float64

const (
	unstated  unit = 0
	hertz     unit = 1
	kilohertz unit = 1e3
	megahertz unit = 1e6
)

// unitOf returns the unit that a heading ends with, once it has only its letters.
func unitOf(heading string) unit {
	switch {
	case strings.HasSuffix(heading, "mhz"):
		return megahertz
	case strings.HasSuffix(heading, "khz"):
		return kilohertz
	case strings.HasSuffix(heading, "hz"):
		return hertz
	}
	return unstated
}

var (
	grouped = regexp.MustCompile(`^\d{1,3}(?:(,\d{3})+(?:\.\d+)|(\.\d{3})+(?:,\d+)|([,.]\d{3}){2,})[a-z]*$`)
	// In a narrow column a spreadsheet shows 118,500,000 as 1.19E+08, and saves what it shows.
	shortened = regexp.MustCompile(`^\d\.\d\de\+(0[6-9]|10)$`)
	// A comma before three digits may be a decimal one, or divide thousands.
	commaInDoubt = regexp.MustCompile(`^\D*(\d{1,3}),\d{3}\D*$`)
	textMarks    = strings.NewReplacer("'", "", "’", "", `"`, "", "_", "")
)

// plainNumber undoes digit grouping, a decimal comma and the marks that keep a spreadsheet from changing a number.
func plainNumber(cell string) string {
	text := strings.ToLower(strings.Join(strings.Fields(width.Fold.String(cell)), ""))
	text = textMarks.Replace(strings.TrimLeft(text, "=+"))
	if m := grouped.FindStringSubmatch(text); m != nil {
		text = strings.ReplaceAll(text, (m[1] + m[2] + m[3])[:1], "")
	}
	return strings.Replace(text, ",", ".", 1)
}

// parseNumber returns a cell's frequency in hertz.
func parseNumber(cell string, in unit) (float64, error) {
	if cell == "" {
		return 0, errors.New("it has no frequency: write one like 118.500")
	}
	text := plainNumber(cell)
	if shortened.MatchString(text) {
		return 0, fmt.Errorf("%q was rounded by a spreadsheet: write it in MHz, like 118.500", cell)
	}
	typed, err := ParseHz(text)
	bare, bareErr := strconv.ParseFloat(text, 64)
	if bareErr == nil && bare == 0 {
		return 0, nil
	} else if err != nil || len(text) > 40 {
		return 0, fmt.Errorf("%.40q is not a frequency: write it like 118.500", cell)
	}
	hz := float64(typed)
	switch {
	case bareErr != nil:
		in = unitOf(strings.TrimSuffix(text, "hz") + "hz")
	case InAirband(bare), InAirband(bare*1e3) && in != hertz, InAirband(bare * 1e6):
		// No other band's numbers look like the airband's, so these beat a wrong heading.
		return ParseFrequency(text)
	case in == kilohertz, in == megahertz && bare < mostRadioHz/1e6:
		hz = bare * float64(in)
	case in == hertz && bare < leastRadioHz:
		// Some programs take MHz in the same field.
		hz = bare * 1e6
	case in != hertz:
		if hz, err = ParseFrequency(text); err != nil {
			return 0, err
		}
	}
	// Thousands of kHz are usual, and so are a few thousand MHz.
	if m := commaInDoubt.FindStringSubmatch(cell); m != nil && (in == kilohertz || len(m[1]) == 1) {
		return 0, fmt.Errorf("the comma in %.40q could mark decimals or thousands: write a decimal point, or no comma", cell)
	}
	return hz, nil
}

// parseWidth reads the width of the channel at frequencyHz, in kHz or Hz. It returns zero for an empty cell.
func parseWidth(cell string, in unit, frequencyHz float64) (float64, error) {
	text := plainNumber(cell)
	if isBlank(text) || text == "0" {
		return 0, nil
	}
	hz, err := ParseHz(text)
	if err != nil {
		return 0, fmt.Errorf("the width %.40q is ignored: write it in kHz, like 25 or 8.33", cell)
	}
	widthHz, widestHz := float64(hz), MaxSpacingHz
	if InAirband(frequencyHz) {
		widestHz = WideHz
	}
	// Only outside the airband is any filter narrower than a kilohertz.
	if statedInHz := in == hertz || strings.HasSuffix(text, "hz"); widthHz < 1e3 && (InAirband(frequencyHz) || !statedInHz) {
		widthHz *= 1e3
	}
	if math.Abs(widthHz-NarrowHz) < 50 {
		widthHz = NarrowHz
	}
	return math.Round(min(widthHz, widestHz)), nil
}

var guardedFormula = regexp.MustCompile(`^'+[-=+@]`)

// withoutFormulaGuard takes off the apostrophe that keeps a spreadsheet from running a label.
func withoutFormulaGuard(cell string) string {
	if guardedFormula.MatchString(cell) {
		return cell[1:]
	}
	return cell
}

func isBlank(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "–", "—", "n/a", "na", "null", "none":
		return true
	}
	return false
}

// parseMark reads a cell of the yes-or-no column called name.
func parseMark(name, cell string) (bool, error) {
	switch text := strings.ToLower(cell); text {
	case name, "yes", "y", "true", "t", "on", "1", "1.0", "1,0", "x", "*", "✓", "✔", "high", "ja", "oui", "si", "sí", "wahr", "vrai", "verdadero":
		return true, nil
	case "no", "n", "false", "f", "off", "0", "0.0", "0,0", "low", "normal", "nein", "non", "falsch", "faux", "falso":
		return false, nil
	}
	if isBlank(cell) {
		return false, nil
	}
	return false, fmt.Errorf("%s %.40q is taken as no: write yes or no", name, cell)
}
