package band

import (
	"bufio"
	"encoding/csv"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// maxRecordBytes bounds the search for a closing quote.
const maxRecordBytes = 4096

// record is a row of a table that is not blank.
type record struct {
	line  int
	cells []string
}

func (r record) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// isComment tells a comment from a spreadsheet's error value.
func (r record) isComment() bool {
	return strings.HasPrefix(r.cells[0], "#") && r.cells[0] != "#N/A" && r.cells[0] != "#VALUE!" && r.cells[0] != "#REF!"
}

// records splits text into rows. A stray quote, which people type and GQRX
// writes, is text: it never swallows the rows below. If literal is set, every quote is.
func records(text string, separator rune, literal bool) iter.Seq[record] {
	return func(yield func(record) bool) {
		buffer := bufio.NewReader(nil)
		for rest, line := text, 1; rest != ""; {
			first, _, _ := strings.Cut(rest, "\n")
			size := min(len(first)+1, len(rest))
			var cells []string
			if separator == ' ' {
				cells = splitAtFrequency(first)
			} else if literal {
				cells = strings.Split(first, string(separator))
			} else if strings.Contains(first, `"`) && !strings.HasPrefix(first, "#") {
				buffer.Reset(strings.NewReader(rest[:min(len(rest), max(size, maxRecordBytes))]))
				reader := csv.NewReader(buffer)
				reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
				if quoted, err := reader.Read(); err == nil {
					cells, size = quoted, int(reader.InputOffset())
				}
			}
			if cells == nil {
				cells = strings.Split(first, string(separator))
				for i, cell := range cells {
					if m := inQuotes.FindStringSubmatch(cell); m != nil {
						cells[i] = m[1]
					}
				}
			}
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			if slices.ContainsFunc(cells, func(c string) bool { return c != "" }) && !yield(record{line, cells}) {
				return
			}
			rest, line = rest[size:], line+strings.Count(rest[:size], "\n")
		}
	}
}

var (
	inQuotes      = regexp.MustCompile(`^\s*["“]([^"]*)["”]\s*$`)
	frequencyWord = regexp.MustCompile(`(?i)(?:^|\s)(?:(?:\d{2,}[.,]\d+|\d[.,]\d{3,}|\d{3,})(?:\s*[kmg]?hz|[kmg])?|\d+(?:[.,]\d+)?\s*[mg]hz)(?:[\s:]|$)`)
)

// splitAtFrequency reads a line such as "118.500 Tower" or "Tower: 118.5 MHz".
func splitAtFrequency(line string) []string {
	at := frequencyWord.FindStringIndex(line)
	if at == nil || strings.HasPrefix(line, "#") {
		return []string{line}
	}
	const joints = " \t:-–—=,"
	label := strings.Trim(line[:at[0]], joints) + " " + strings.TrimPrefix(strings.TrimSpace(line[at[1]:]), "- ")
	return []string{strings.Trim(line[at[0]:at[1]], joints), label}
}
