package band

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

var (
	// A plain list may begin with a title in square brackets.
	objectsStart = regexp.MustCompile(`^\s*\[\s*\{`)
	frequencyKey = regexp.MustCompile(`(^|[{,])\s*"frequency"\s*:`)
)

func isJSONArray(text string) bool {
	return objectsStart.MatchString(text) || strings.HasPrefix(strings.TrimSpace(text), "[") && json.Valid([]byte(text))
}

// readOpenWebRX reads the bookmarks of OpenWebRX and OpenWebRX+, and names any other JSON array.
func (l *List) readOpenWebRX(text string) error {
	var entries []json.RawMessage
	if err := decodeJSON(text, &entries, "OpenWebRX"); err != nil {
		return err
	}
	line, rest, known := 1, text, len(entries) == 0
	for _, entry := range entries {
		at := strings.Index(rest, string(entry))
		line, rest = line+strings.Count(rest[:at], "\n"), rest[at+len(entry):]
		var mark struct {
			Name, Description string
			Frequency         json.RawMessage
		}
		// A field of another type is left empty, and an entry without a frequency is then a fault.
		_ = json.Unmarshal(entry, &mark)
		l.addBookmark(line, strings.Trim(string(mark.Frequency), `"`), "", cmp.Or(mark.Name, mark.Description))
		line, known = line+strings.Count(string(entry), "\n"), known || mark.Name != "" && mark.Frequency != nil
	}
	if !known {
		return unsupported("JSON with no OpenWebRX bookmarks", "give its bookmarks.json, or a CSV file")
	}
	return nil
}
