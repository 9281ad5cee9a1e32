package notify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"sensed/detect/event"
)

const (
	testKind = "test"
	testMark = "[TEST] "
	// maxChatRunes keeps a text within Discord's 2,000 characters, even if each rune takes two and is followed by a break.
	maxChatRunes = 500
)

// notice is the API's alert, with its sender and a title.
type notice struct {
	event.Alert
	Station string `json:"station"`
	Test    bool   `json:"test"`
	// EventType is raised, cleared, stopped or test. Home Assistant's event entities look for this name.
	EventType string `json:"event_type"`
	Title     string `json:"title"`
}

func (o Origin) notice(a event.Alert, stopping bool) *notice {
	n := &notice{Alert: a, Station: o.Station, Test: o.Test}
	switch {
	case a.Kind == testKind:
		n.EventType = testKind
	case a.Active:
		n.EventType = "raised"
	case stopping:
		n.EventType = "stopped"
	default:
		n.EventType = "cleared"
	}
	if n.Title = n.title(o.Station); o.Test {
		// An automation may pass on the message alone.
		n.Message = testMark + n.Message
	}
	return n
}

// title has the time, because a notice may arrive long after it.
func (n *notice) title(station string) string {
	lead, at := strings.ToUpper(n.Severity), cmp.Or(n.End, n.Start)
	switch n.EventType {
	case "cleared":
		lead = "Cleared"
	case "stopped":
		lead = "No longer watched, as sensed stops"
	}
	if n.Test {
		lead = testMark + lead
	}
	return lead + ": " + strings.ReplaceAll(n.Kind, "_", " ") + " at " + station + ", " + at.UTC().Format(time.DateTime) + " UTC"
}

// rank rises from 0 with the severity.
func (n *notice) rank() int {
	return max(0, slices.Index([]string{"info", "warning", "critical"}, n.Severity))
}

// chatText is for services that read markup.
func (n *notice) chatText() string { return n.title(literal(n.Station)) + "\n" + literal(n.Message) }

var (
	// A backtick would end the code span. Slack and Mattermost act on <!channel> and <URL|text> even inside one.
	lookalikes = strings.NewReplacer("`", "'", "<", "‹", ">", "›")
	// mentionOrLink matches the place at which a zero-width space breaks a mention, a URL or a domain name.
	mentionOrLink = regexp.MustCompile(`@|:/|\.\pL`)
)

// literal makes one line of code of a text. The services escape markup in different ways, but all leave a code span alone.
func literal(text string) string {
	if runes := []rune(text); len(runes) > maxChatRunes {
		text = string(runes[:maxChatRunes]) + "…"
	}
	text = lookalikes.Replace(strings.Join(strings.Fields(text), " "))
	return "`" + mentionOrLink.ReplaceAllStringFunc(text, func(found string) string { return found[:1] + "\u200b" + found[1:] }) + "`"
}
