package truth

import (
	"strings"
	"unicode"

	"sensed/detect/event"
)

// Role is what a mark counts as.
type Role uint8

// The roles. What is Doubtful is left out of every score and of training.
const (
	Call Role = iota
	Interference
	Doubtful
)

func (r Role) String() string { return [...]string{"call", "interference", "doubtful"}[r] }

type meaning struct {
	role   Role
	kind   event.Kind
	reason event.Reason
}

// meanings holds every label that is understood, folded. Any other has the zero meaning: a call of no stated kind.
var meanings = func() map[string]meaning {
	all := map[string]meaning{}
	for role, words := range [...][]string{
		Call:         {"", "call", "transmission", "signal"},
		Interference: {"noise", "spur", "spurious", "birdie", "phantom", "artefact", "artifact", "interferer", "rfi", "qrm", "false alarm", "no call", "not a call"},
		Doubtful:     {"unsure", "not sure", "uncertain", "doubtful", "maybe", "ignore", "skip"},
	} {
		for _, word := range words {
			all[fold(word)] = meaning{role: Role(role)}
		}
	}
	for _, kind := range event.Kinds() {
		all[fold(string(kind))] = meaning{kind: kind}
	}
	// "unknown" says that the kind could not be told, so no detector's kind is wrong against it.
	all[string(event.KindUnknown)] = meaning{}
	for _, reason := range event.Reasons() {
		all[fold(string(reason))] = meaning{role: Interference, reason: reason}
	}
	return all
}()

// fold drops a label's case, spacing and punctuation.
func fold(label string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, label)
}
