package band

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Match is a channel that a search has found. Exact says that the text is its name, its frequency or its whole label.
type Match struct {
	Channel
	Exact bool
}

// Search returns the channels that a person may mean by text: the one that it names, then those whose label it is, then
// those whose label holds all its words. A frequency that names no channel gives those within 12.5 kHz or their own width.
func Search(channels []Channel, text string) []Match {
	number := strings.ReplaceAll(strings.TrimSpace(text), ",", ".")
	// A text that cannot be parsed gives 0 Hz, which is near no channel.
	namedHz, _ := ParseAnyChannel(number)
	aboutHz, err := ParseFrequency(number)
	if err != nil {
		// What is ambiguous is looked for in MHz, since only a channel that is there can be found.
		aboutHz, _ = ParseFrequency(number + "M")
	}
	isNamed := slices.ContainsFunc(channels, func(c Channel) bool { return c.FrequencyHz == namedHz })
	wanted := fold(text)
	words := strings.Fields(wanted)
	var exact, whole, partial []Match
	for _, c := range channels {
		switch label := fold(c.Label); {
		case c.FrequencyHz == namedHz:
			exact = append(exact, Match{c, true})
		case len(words) == 0:
		case label == wanted || slices.Contains(strings.Split(label, labelsBetween), wanted):
			// A name always means its own channel, even where another has it as a label.
			whole = append(whole, Match{c, !isNamed})
		case !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(label, word) }),
			!isNamed && math.Abs(c.FrequencyHz-aboutHz) <= max(WideHz, c.WidthHz)/2:
			partial = append(partial, Match{c, false})
		}
	}
	return slices.Concat(exact, whole, partial)
}

// plainLetters spells the letters that Unicode does not take apart into a letter and an accent.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ħ", "h", "ı", "i", "ς", "σ", "’", "'")

// fold takes the case, the accents and the spare spaces out of a text.
func fold(text string) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
	return plainLetters.Replace(strings.Join(strings.Fields(bare), " "))
}
