package rows

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"
)

type kind uint8

const (
	unknown kind = iota
	number
	boolean
	textual
	object
)

// cell is one value as text.
type cell struct {
	kind kind
	text string
}

func newCell(value any, decimals int) cell {
	v := reflect.Indirect(reflect.ValueOf(value))
	if !v.IsValid() {
		return cell{}
	}
	switch x := v.Interface().(type) {
	case time.Time:
		if x.IsZero() {
			return cell{}
		}
		return cell{textual, x.UTC().Format("2006-01-02T15:04:05.000Z")}
	case json.RawMessage:
		return cell{object, string(x)}
	case bool:
		return cell{boolean, strconv.FormatBool(x)}
	case int, int32, int64, uint, uint32, uint64:
		return cell{number, fmt.Sprint(x)}
	}
	if !v.CanFloat() {
		return cell{textual, fmt.Sprint(v.Interface())}
	}
	if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
		return cell{}
	}
	text := strconv.FormatFloat(v.Float(), 'f', decimals, v.Type().Bits())
	if strings.Trim(text, "-0.") == "" {
		text = strings.TrimPrefix(text, "-")
	}
	return cell{number, text}
}

func (c cell) json() string {
	switch c.kind {
	case unknown:
		return "null"
	case textual:
		return quote(c.text)
	}
	return c.text
}

func (c cell) csv() string {
	if c.kind == textual {
		return GuardFormula(printable(c.text))
	}
	return printable(c.text)
}

// GuardFormula puts an apostrophe before text that a spreadsheet would run as a formula. Such text that has
// apostrophes of its own gets one too, so that a reader can always take one off.
func GuardFormula(text string) string {
	if strings.IndexAny(strings.TrimLeft(strings.TrimSpace(text), "'"), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

func (c cell) table() string {
	if c.text == "" {
		return "-"
	}
	return printable(c.text)
}

// printable blanks the characters that would steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always marshals.
	// JSON leaves the C1 controls bare, and terminals obey them.
	var out strings.Builder
	for _, r := range string(quoted) {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
