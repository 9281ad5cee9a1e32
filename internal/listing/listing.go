package listing

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"sensed/detect/event"
	"sensed/internal/cli/rows"
)

// Listing says how values are printed. Compare is set for those that come in no order.
type Listing[T any] struct {
	Columns []rows.Column
	Row     func(T) []any
	Compare func(a, b T) int
}

// with adds a last column.
func (l Listing[T]) with(column rows.Column, value func(T) any) Listing[T] {
	row := l.Row
	l.Columns, l.Row = append(slices.Clip(l.Columns), column), func(v T) []any { return append(row(v), value(v)) }
	return l
}

// dated shows the date in a table, in place of the seconds from some run's first sample.
func (l Listing[T]) dated() Listing[T] {
	l.Columns = slices.Clone(l.Columns)
	for i, c := range l.Columns {
		l.Columns[i].Detail = c.Name == "start_s" || c.Detail && c.Name != "start"
	}
	return l
}

// listCell is a list in JSON, and parted by semicolons elsewhere.
func listCell[T any](format string, values []T) any {
	if format == "jsonl" {
		list, _ := json.Marshal(append([]T{}, values...)) // Strings and rounded numbers always marshal.
		return json.RawMessage(list)
	}
	texts := make([]string, len(values))
	for i, v := range values {
		if any(v) != nil {
			texts[i] = fmt.Sprint(v)
		}
	}
	return strings.Join(texts, ";")
}

// coveredCell names only the first and the last channel in a table.
func coveredCell(format string, c event.Covered) any {
	if format == "table" {
		return c.String()
	}
	return listCell(format, c.Names())
}

// unlessZero is for a figure in which 0 stands for none.
func unlessZero(v float64) any {
	if v == 0 {
		return nil
	}
	return v
}

var uidColumn = rows.Column{Name: "uid", Detail: true}

// Print writes some values, and ends the output.
func (l Listing[T]) Print(w io.Writer, format string, values []T) error {
	out := rows.Flags{Format: format}.NewWriter(w, l.Columns...)
	for _, v := range values {
		if err := out.Write(l.Row(v)...); err != nil {
			return err
		}
	}
	return out.Close()
}
