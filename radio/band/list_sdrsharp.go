package band

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var xmlStart = regexp.MustCompile(`^\s*<[?!A-Za-z]`)

// readSDRSharp reads SDR#'s frequencies.xml, and names any other XML.
func (l *List) readSDRSharp(text string) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The text has been decoded, whatever its declaration says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for inRoot := false; ; {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		switch element, opens := token.(xml.StartElement); {
		case errors.Is(err, io.EOF):
			return nil
		case !opens:
		case !inRoot && element.Name.Local != "ArrayOfMemoryEntry":
			return unsupported(fmt.Sprintf("XML of the kind %.40q", element.Name.Local), "give SDR#'s frequencies.xml, or a CSV file")
		case !inRoot:
			inRoot = true
		case element.Name.Local != "MemoryEntry":
			err = decoder.Skip()
		default:
			// Shift is that of a converter, and Frequency is already the one on the air.
			var entry struct{ Name, GroupName, IsFavourite, Frequency, FilterBandwidth string }
			err = decoder.DecodeElement(&entry, &element)
			if c := l.addBookmark(line, strings.TrimSpace(entry.Frequency), entry.FilterBandwidth, entry.Name); c != nil {
				// People make most of their entries favourites, so it means priority only in what sensed has exported.
				c.Priority = entry.IsFavourite == "true" && strings.HasPrefix(entry.GroupName, OwnGroup)
			}
		}
		if err != nil {
			return fmt.Errorf("%.200v: save it again from SDR#, or give a CSV file", err)
		}
	}
}
