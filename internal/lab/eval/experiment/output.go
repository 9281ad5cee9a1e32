package experiment

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
)

// Printer prints the tables of one result after another.
type Printer struct {
	Out     io.Writer
	Rows    rows.Flags
	started bool
}

// Print leaves out the detailed tables. For people, a table stands under its
// title; for programs, each row begins with its table's name.
func (p *Printer) Print(r Result) error {
	for _, t := range r.Tables {
		if t.Detail {
			continue
		}
		heading := ""
		if p.started && p.Rows.Format != "jsonl" {
			heading = "\n"
		}
		p.started = true
		if p.Rows.Format == "table" {
			heading += t.Title + "\n"
		} else {
			t = t.named()
		}
		if _, err := io.WriteString(p.Out, heading); err != nil {
			return err
		}
		if err := t.write(p.Out, p.Rows); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) named() *Table {
	named := &Table{Columns: slices.Concat([]rows.Column{{Name: "table"}}, t.Columns)}
	for _, row := range t.Rows {
		named.add(slices.Concat([]any{t.Name}, row)...)
	}
	return named
}

func (t *Table) write(out io.Writer, format rows.Flags) error {
	w := format.NewWriter(out, t.Columns...)
	for _, row := range t.Rows {
		if err := w.Write(row...); err != nil {
			return err
		}
	}
	return w.Close()
}

// Save writes each table as CSV, and each figure as PNG and SVG. A file is replaced whole or not at all.
func (r Result) Save(dir string) error {
	save := func(name string, write func(io.Writer) error) error {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return renameio.WriteFile(filepath.Join(dir, name), content.Bytes(), 0o666)
	}
	for _, t := range r.Tables {
		if err := save(t.Name+".csv", func(w io.Writer) error { return t.write(w, rows.Flags{Format: "csv"}) }); err != nil {
			return err
		}
	}
	for _, f := range r.Figures {
		for _, format := range []chart.Format{chart.PNG, chart.SVG} {
			if err := save(f.Name+"."+string(format), func(w io.Writer) error { return f.Chart.Write(w, format) }); err != nil {
				return err
			}
		}
	}
	return nil
}
