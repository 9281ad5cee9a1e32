package rows

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Flags is the --format flag. A command embeds it.
type Flags struct {
	Format string `help:"Output format: table, or csv or jsonl, which have every column." enum:"table,csv,jsonl" default:"table"`
}

// Column describes one value of every row.
type Column struct {
	Name string
	// Decimals is the number of decimals that floats are rounded to. If it is
	// negative they keep all their digits.
	Decimals int
	// Detail is left out of a table, which is for people.
	Detail bool
}

// pageRows is how many rows a table holds back to size its columns.
const pageRows = 256

// Writer prints rows. It prints nothing before the first row or Close, so a
// command that fails early leaves its output empty.
type Writer struct {
	format  string
	columns []Column
	// shown holds the indices of the columns that are printed.
	shown   []int
	out     *bufio.Writer
	csv     *csv.Writer
	started bool

	page    [][]string
	widths  []int
	numeric []bool
}

func (f Flags) NewWriter(out io.Writer, columns ...Column) *Writer {
	buffered := bufio.NewWriter(out)
	var shown []int
	for i, c := range columns {
		if !c.Detail || f.Format == "csv" || f.Format == "jsonl" {
			shown = append(shown, i)
		}
	}
	return &Writer{
		shown:   shown,
		format:  f.Format,
		columns: columns,
		out:     buffered,
		csv:     csv.NewWriter(buffered),
		widths:  make([]int, len(columns)),
		numeric: make([]bool, len(columns)),
	}
}

// Write prints a row with one value per column: a string, number, bool,
// time.Time or json.RawMessage, or a pointer to one. Nil, NaN, infinity and the
// zero time stand for an unknown value.
func (w *Writer) Write(values ...any) error {
	if len(values) != len(w.columns) {
		return fmt.Errorf("a row has %d values for %d columns", len(values), len(w.columns))
	}
	if err := w.start(); err != nil {
		return err
	}
	texts := make([]string, len(w.shown))
	for i, from := range w.shown {
		c := newCell(values[from], w.columns[from].Decimals)
		switch w.format {
		case "jsonl":
			texts[i] = quote(w.columns[from].Name) + ":" + c.json()
		case "csv":
			texts[i] = c.csv()
		default:
			texts[i] = c.table()
			w.numeric[i] = w.numeric[i] || c.kind == number
		}
	}
	return w.line(texts)
}

// Flush prints the rows that are held back.
func (w *Writer) Flush() error {
	for _, texts := range w.page {
		var line strings.Builder
		for i, text := range texts {
			width := -w.widths[i]
			if w.numeric[i] {
				width = -width
			}
			fmt.Fprintf(&line, "%*s  ", width, text)
		}
		fmt.Fprintln(w.out, strings.TrimRight(line.String(), " "))
	}
	w.page = w.page[:0]
	w.csv.Flush()
	return w.out.Flush()
}

// Close ends the output. A table or CSV without rows still gets its header.
func (w *Writer) Close() error {
	if err := w.start(); err != nil {
		return err
	}
	return w.Flush()
}

func (w *Writer) start() error {
	if w.started || w.format == "jsonl" {
		return nil
	}
	w.started = true
	names := make([]string, len(w.shown))
	for i, from := range w.shown {
		names[i] = w.columns[from].Name
	}
	return w.line(names)
}

func (w *Writer) line(texts []string) error {
	switch w.format {
	case "jsonl":
		_, err := fmt.Fprintf(w.out, "{%s}\n", strings.Join(texts, ","))
		return err
	case "csv":
		return w.csv.Write(texts)
	}
	for i, text := range texts {
		w.widths[i] = max(w.widths[i], utf8.RuneCountInString(text))
	}
	if w.page = append(w.page, texts); len(w.page) >= pageRows {
		return w.Flush()
	}
	return nil
}
