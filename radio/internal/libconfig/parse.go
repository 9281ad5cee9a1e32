package libconfig

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// These bound the stack and the memory that a file can take. A device with a thousand channels has about 15,000 values.
const maxDepth, maxValues = 64, 200_000

// Value is a scalar, a group or a list. The zero Value stands for a setting that is absent.
type Value struct {
	// Line is that in the first file, so for an included value it is that of the @include.
	Line int
	// Text is a string, a number in decimal, "true" or "false".
	Text string
	// Settings are those of a group, and Items those of a list or an array.
	Settings map[string]Value
	Items    []Value
}

type parser struct {
	scanner
	token  token
	values int
	// err is the first error. After it every token is the end.
	err error
}

// Parse returns the group that text is. include gives the text of a file that is named by @include. Lines end in a line feed.
func Parse(text string, include func(name string) (string, error)) (Value, error) {
	p := &parser{scanner: scanner{[]file{{rest: text, line: 1}}, include}}
	p.advance()
	root := Value{Line: 1, Settings: p.settings(endToken, 0)}
	return root, p.err
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = p.locate(err)
	}
	p.token = token{kind: endToken}
}

func (p *parser) advance() {
	if p.err != nil {
		return
	}
	var err error
	if p.token, err = p.next(); err != nil {
		p.fail(err)
	}
}

// accept passes over the token if it is one of some kinds.
func (p *parser) accept(kinds string) bool {
	found := strings.IndexByte(kinds, p.token.kind) >= 0
	if found {
		p.advance()
	}
	return found
}

// expected fails, as the token is not what must come next.
func (p *parser) expected(what string) {
	if p.token.kind == endToken {
		p.fail(errors.New("the file ends too soon: close every bracket"))
	}
	p.fail(fmt.Errorf("%s is expected here: check the brackets, commas and quotes", what))
}

var (
	settingName = regexp.MustCompile(`^[A-Za-z*][-\w*]*$`)
	decimal     = regexp.MustCompile(`^\+?(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)L{0,2}$`)
)

// settings reads up to the token that closes a group.
func (p *parser) settings(closing byte, depth int) map[string]Value {
	settings := map[string]Value{}
	for p.err == nil && p.token.kind != closing {
		name := p.token.text
		if p.token.kind != wordToken || !settingName.MatchString(name) {
			p.expected("a setting's name")
		} else if _, twice := settings[name]; twice {
			p.fail(errors.New("this setting is given twice: remove one"))
		}
		if p.advance(); !p.accept("=:") {
			p.expected(`"="`)
		}
		settings[name] = p.value(depth)
		p.accept(";,")
	}
	return settings
}

// items reads up to the token that closes a list. A comma after the last is let pass.
func (p *parser) items(closing byte, depth int) (items []Value) {
	for p.err == nil && p.token.kind != closing {
		if items = append(items, p.value(depth)); !p.accept(",") && p.token.kind != closing {
			p.expected(fmt.Sprintf(`"," or "%c"`, closing))
		}
	}
	return items
}

func (p *parser) value(depth int) Value {
	if p.values++; depth > maxDepth || p.values > maxValues {
		p.fail(fmt.Errorf("it has over %d values, or brackets over %d deep: keep only the channels that you need", maxValues, maxDepth))
	}
	v := Value{Line: p.files[0].line}
	switch {
	case p.accept("{"):
		v.Settings = p.settings('}', depth+1)
	case p.accept("("):
		v.Items = p.items(')', depth+1)
	case p.accept("["):
		v.Items = p.items(']', depth+1)
	case p.token.kind == stringToken:
		// Strings that stand side by side are one.
		var text strings.Builder
		for ; p.token.kind == stringToken; p.advance() {
			text.WriteString(p.token.text)
		}
		v.Text = text.String()
		return v
	default:
		v.Text = p.word()
	}
	p.advance()
	return v
}

// word returns the token as a number or a truth value.
func (p *parser) word() string {
	text := p.token.text
	if lower := strings.ToLower(text); lower == "true" || lower == "false" {
		return lower
	} else if m := decimal.FindStringSubmatch(text); m != nil {
		return m[1]
	} else if whole, err := strconv.ParseUint(strings.TrimRight(text, "L"), 0, 64); err == nil {
		return strconv.FormatUint(whole, 10)
	}
	p.expected("a value")
	return ""
}
