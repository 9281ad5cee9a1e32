package band

import (
	"regexp"
	"strings"
)

// A receiver's bookmark has a frequency and a title, but no place for a channel's name. Where the frequency does not imply
// the name, as with 118.005, or there is no label, the title carries it: "Tower (118.005)" or "118.005".
var namedTitle = regexp.MustCompile(`^(?:(\d+\.\d{3,6})|(.+) \((\d+\.\d{3,6})\))$`)

// GQRXSemicolon stands for a semicolon in GQRX's bookmarks, which have no way to quote one. Unicode makes it the same character.
const GQRXSemicolon = "\u037e"

// OwnGroup begins the name of the group of the bookmarks that sensed exports.
const OwnGroup = "sensed"

// Title returns the title of a bookmark that loads back with c's name and label.
func (c Channel) Title() string {
	if read := ChannelAt(c.FrequencyHz).titled(c.Label); c.Label != "" && read.Name == c.Name && read.Label == cleanLabel(c.Label) {
		return read.Label
	}
	return c.UniqueTitle()
}

// UniqueTitle is a Title that no other channel's UniqueTitle equals.
func (c Channel) UniqueTitle() string {
	if label := cleanLabel(c.Label); label != "" {
		return label + " (" + c.Name + ")"
	}
	return c.Name
}

// titled returns c with the label, and any name, that a bookmark's title gives.
func (c Channel) titled(title string) Channel {
	title = strings.TrimSpace(title)
	if m := namedTitle.FindStringSubmatch(title); m != nil {
		if named, err := ParseChannel(m[1] + m[3]); err == nil && named.FrequencyHz == c.FrequencyHz {
			c.Name, title = max(c.Name, named.Name), m[2]
		}
	}
	c.Label = cleanLabel(title)
	return c
}

// addBookmark adds a receiver's bookmark, whose frequency is in hertz or MHz. It returns the new row, or nil.
func (l *List) addBookmark(line int, frequency, width, title string) *Channel {
	c, ok := l.channelAt(line, frequency, hertz)
	if !ok {
		return nil
	}
	// A filter's width that makes no sense says nothing of the channel.
	c.WidthHz, _ = parseWidth(width, hertz, c.FrequencyHz)
	l.Rows = append(l.Rows, c.titled(title))
	return &l.Rows[len(l.Rows)-1]
}
