package band

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// bookmarkFile is what SDR++ exports, or its frequency_manager_config.json, which holds several such lists.
type bookmarkFile struct {
	Bookmarks map[string]struct{ Frequency, Bandwidth json.Number }
	Lists     map[string]bookmarkFile
}

func (l *List) readBookmarks(text string) error {
	if strings.Count(text, ":") > maxListLines {
		return fmt.Errorf("it has over %d keys: keep only the bookmarks that you need", maxListLines)
	}
	var file bookmarkFile
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		where := ""
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			where = fmt.Sprintf("line %d: %v: ", lineAt(text, int(syntax.Offset)), err)
		}
		return fmt.Errorf("%sit is not a file of SDR++ bookmarks: export them again, or give a CSV file", where)
	}
	if file.Bookmarks == nil && file.Lists == nil {
		return errors.New("it has no SDR++ bookmarks: export them from the frequency manager, or give a CSV file")
	}
	lists := []bookmarkFile{file}
	for _, name := range slices.Sorted(maps.Keys(file.Lists)) {
		lists = append(lists, file.Lists[name])
	}
	lines := keyLines(text)
	for _, list := range lists {
		for _, name := range slices.Sorted(maps.Keys(list.Bookmarks)) {
			mark := list.Bookmarks[name]
			if c, ok := l.channelAt(lines[name], mark.Frequency.String(), true); ok {
				// A filter's width that makes no sense says nothing of the channel.
				c.WidthHz, _ = parseWidth(mark.Bandwidth.String())
				c.Label = cleanLabel(name)
				l.Rows = append(l.Rows, c)
			}
		}
	}
	return nil
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

// keyLines returns the line on which each string of valid JSON last stands.
func keyLines(text string) map[string]int {
	lines, line, counted := map[string]int{}, 1, 0
	decoder := json.NewDecoder(strings.NewReader(text))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if key, ok := token.(string); ok {
			offset := int(decoder.InputOffset())
			line, counted = line+strings.Count(text[counted:offset], "\n"), offset
			lines[key] = line
		}
	}
	return lines
}
