package libconfig

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxIncludeDepth is libconfig's own limit. It also ends a file that includes itself.
const maxIncludeDepth = 10

// The kinds of token. A mark of punctuation is its own kind.
const (
	endToken    = 0
	wordToken   = 'w'
	stringToken = 's'
)

type token struct {
	kind byte
	text string
}

// file is what is left to read of a file. The first has no name.
type file struct {
	name, rest string
	line       int
}

// scanner cuts a file, and those that it includes, into tokens.
type scanner struct {
	files   []file
	include func(name string) (string, error)
}

func (s *scanner) top() *file { return &s.files[len(s.files)-1] }

func (s *scanner) take(bytes int) string {
	f := s.top()
	taken := f.rest[:bytes]
	f.rest, f.line = f.rest[bytes:], f.line+strings.Count(taken, "\n")
	return taken
}

// locate says where the scanner stands.
func (s *scanner) locate(err error) error {
	if f := s.top(); len(s.files) > 1 {
		err = fmt.Errorf("line %d of %.200q: %w", f.line, f.name, err)
	}
	return fmt.Errorf("line %d: %w", s.files[0].line, err)
}

func (s *scanner) next() (token, error) {
	const spaces, marks = " \t\n\f\v", "=:;,{}()[]"
	for {
		s.take(len(s.top().rest) - len(strings.TrimLeft(s.top().rest, spaces)))
		switch rest := s.top().rest; {
		case rest == "" && len(s.files) == 1:
			return token{kind: endToken}, nil
		case rest == "":
			s.files = s.files[:len(s.files)-1]
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			s.take(len(comment))
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return token{}, errors.New("a comment is never closed: add */")
			}
			s.take(len(comment) + len("/**/"))
		case strings.HasPrefix(rest, "@include"):
			if err := s.enter(); err != nil {
				return token{}, err
			}
		case rest[0] == '"':
			text, err := s.quoted()
			return token{stringToken, text}, err
		case strings.IndexByte(marks, rest[0]) >= 0:
			return token{kind: s.take(1)[0]}, nil
		default:
			// A word is a name, a number, true or false.
			length := strings.IndexAny(rest[1:], spaces+marks+`"#/`) + 1
			if length == 0 {
				length = len(rest)
			}
			return token{wordToken, s.take(length)}, nil
		}
	}
}

// enter follows an @include.
func (s *scanner) enter() error {
	after := strings.TrimLeft(s.top().rest[len("@include"):], " \t")
	if !strings.HasPrefix(after, `"`) {
		return errors.New(`@include names no file: write it like @include "channels.conf"`)
	}
	s.take(len(s.top().rest) - len(after))
	name, err := s.quoted()
	if err != nil {
		return err
	} else if len(s.files) > maxIncludeDepth {
		return fmt.Errorf("@include is nested over %d deep: look for a file that includes itself", maxIncludeDepth)
	}
	text, err := s.include(name)
	if err == nil {
		s.files = append(s.files, file{name, text, 1})
	}
	return err
}

// A backslash before anything else stands for itself.
var escape = regexp.MustCompile(`\\(?:[\\"fnrt]|x[0-9A-Fa-f]{2})`)

// quoted reads a string, which may run over several lines.
func (s *scanner) quoted() (string, error) {
	rest := s.top().rest
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			return escape.ReplaceAllStringFunc(s.take(i + 1)[1:i], func(code string) string {
				text, _ := strconv.Unquote(`"` + code + `"`) // Go has each of these escapes too.
				return text
			}), nil
		}
	}
	return "", errors.New("a string is never closed: add a straight quote")
}
