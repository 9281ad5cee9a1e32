package band

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func unsupported(format, remedy string) error {
	return fmt.Errorf("it is %s, which is not supported: %s", format, remedy)
}

const (
	saveAsCSV = "save it as CSV in UTF-8"
	copyRows  = "copy its frequencies and labels into a CSV file"
	unpack    = "unpack it, and give the list that it holds"
	zipStart  = "PK\x03\x04"
	chirpMark = "\x00\xffchirp\xeeimg\x00\x01"
)

var errNotText = errors.New("it is not text, and its format is not supported: " + saveAsCSV)

// binaryFormats are known by how a file starts and what it holds. The first that fits is the one.
var binaryFormats = []struct{ start, holds, name, remedy string }{
	{zipStart, "xl/workbook", "an Excel workbook (xlsx)", saveAsCSV},
	{zipStart, "opendocument.spreadsheet", "an OpenDocument spreadsheet (ods)", saveAsCSV},
	{zipStart, "word/document", "a Word document (docx)", copyRows},
	{zipStart, "", "a zip archive", unpack},
	{"\x1f\x8b", "", "a gzip archive", unpack},
	{"\xd0\xcf\x11\xe0", "", "an old Excel or Word file (xls or doc)", saveAsCSV},
	{"%PDF-", "", "a PDF document", copyRows},
	{"SQLite format 3\x00", "", "an SQLite database", "export its table as CSV or, for sensed's history, use sensed channels --data-dir"},
	{"", chirpMark, "a CHIRP radio image (img)", "export it from CHIRP as CSV"},
}

// refuseBinary names a format that is not text, before its bytes are taken for some.
func refuseBinary(data []byte) error {
	for _, f := range binaryFormats {
		if bytes.HasPrefix(data, []byte(f.start)) && bytes.Contains(data, []byte(f.holds)) {
			return unsupported("not text but "+f.name, f.remedy)
		}
	}
	return nil
}

// textFormats are known by a line, which holds a word. Read as tables, they would give their frequencies the wrong labels.
var textFormats = []struct {
	word string
	line *regexp.Regexp
	name string
}{
	{`{\rtf`, regexp.MustCompile(`^\{\\rtf`), "an RTF document"},
	{"<", regexp.MustCompile(`(?i)^\s*<(!doctype html|html|table)\b`), "a web page (HTML)"},
	{"f=", regexp.MustCompile(`^f=\d{6,}(,|$)`), "a PortaPack frequency file"},
	{"DP ", regexp.MustCompile(`^DP +\d+:\d+[:.\d]* *[NS]`), "an OpenAir airspace file"},
	{"freq", regexp.MustCompile(`^[-\s]*freq\w*\s*[:=]\s*["']?\d[\w.]*["']?$`), "a settings file (YAML, TOML or INI)"},
}

func refuseText(text string) error {
	for _, f := range textFormats {
		if hasLine(text, f.line, f.word) {
			return unsupported(f.name, copyRows)
		}
	}
	return nil
}

// hasLine reports whether a line matches. Only those that hold one of some words are tried, as that is far quicker.
func hasLine(text string, pattern *regexp.Regexp, words ...string) bool {
	for line := range strings.Lines(text) {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) }) &&
			pattern.MatchString(strings.TrimRight(line[:min(len(line), maxRecordBytes)], " \t\n")) {
			return true
		}
	}
	return false
}
