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

// number is a frequency from a list.
type number struct {
	hz float64
	// text is a spelling that ParseChannel reads.
	text string
}

var (
	grouped = regexp.MustCompile(`^\d{1,3}(?:(,\d{3})+(?:\.\d+)|(\.\d{3})+(?:,\d+)|([,.]\d{3}){2,})[a-z]*$`)
	// In a narrow column a spreadsheet shows 118,500,000 as 1.19E+08, and saves what it shows.
	shortened = regexp.MustCompile(`^1\.\d\de\+08$`)
	textMarks = strings.NewReplacer("'", "", "’", "", `"`, "", "_", "")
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

// parseNumber takes a bare number as MHz, kHz or Hz by its size. With inHz, none is in kHz.
func parseNumber(cell string, inHz bool) (number, error) {
	if cell == "" {
		return number{}, errors.New("it has no frequency: write one like 118.500")
	}
	text := plainNumber(cell)
	if shortened.MatchString(text) {
		return number{}, fmt.Errorf("%q was rounded by a spreadsheet: write it in MHz, like 118.500", cell)
	}
	hz, err := ParseHz(text)
	if bare, bareErr := strconv.ParseFloat(text, 64); bareErr == nil && bare == 0 {
		return number{}, nil
	} else if err != nil || len(text) > 40 {
		return number{}, fmt.Errorf("%.40q is not a frequency: write it like 118.500", cell)
	} else if bareErr == nil && bare < 1e3 {
		return number{bare * 1e6, text}, nil
	} else if bareErr == nil && bare < 1e6 && !inHz {
		return number{bare * 1e3, text}, nil
	}
	return number{float64(hz), text}, nil
}

// parseWidth reads kHz or Hz. It returns zero for an empty cell.
func parseWidth(cell string) (float64, error) {
	text := plainNumber(cell)
	if isBlank(text) || text == "0" {
		return 0, nil
	}
	hz, err := ParseHz(text)
	if err != nil {
		return 0, fmt.Errorf("the width %.40q is ignored: write 25 or 8.33, in kHz", cell)
	}
	widthHz := float64(hz)
	if widthHz < 1e3 {
		widthHz *= 1e3
	}
	if math.Abs(widthHz-NarrowHz) < 50 {
		widthHz = NarrowHz
	}
	return math.Round(min(widthHz, WideHz)), nil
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
