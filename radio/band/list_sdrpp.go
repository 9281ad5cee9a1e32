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

// decodeJSON reads the bookmarks of some program.
func decodeJSON(text string, into any, program string) error {
	if strings.Count(text, ":") > maxListLines || strings.Count(text, ",") > maxListCells {
		return fmt.Errorf("it has over %d keys or %d values: keep only the bookmarks that you need", maxListLines, maxListCells)
	}
	err := json.Unmarshal([]byte(text), into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %v: it is not a file of %s bookmarks: export them again, or give a CSV file", lineAt(text, int(syntax.Offset)), err, program)
	} else if err != nil {
		return unsupported("JSON that is not laid out as "+program+" bookmarks are", "export them again, or give a CSV file")
	}
	return nil
}

// readSDRPP reads SDR++'s bookmarks, and names any other JSON object.
func (l *List) readSDRPP(text string) error {
	var file bookmarkFile
	if err := decodeJSON(text, &file, "SDR++"); err != nil {
		return err
	}
	if file.Bookmarks == nil && file.Lists == nil {
		return unsupported("JSON with no SDR++ bookmarks", "export them from the frequency manager, or give OpenWebRX's bookmarks.json or a CSV file")
	}
	lists := []bookmarkFile{file}
	for _, name := range slices.Sorted(maps.Keys(file.Lists)) {
		lists = append(lists, file.Lists[name])
	}
	lines := keyLines(text)
	for _, list := range lists {
		for _, name := range slices.Sorted(maps.Keys(list.Bookmarks)) {
			mark := list.Bookmarks[name]
			l.addBookmark(lines[name], mark.Frequency.String(), mark.Bandwidth.String(), name)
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
