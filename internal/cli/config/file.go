package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 1 << 20
	// maxValueBytes holds the names of every channel of the band.
	maxValueBytes = 32 << 10
)

// File remembers where a file gave the settings that are in force.
type File struct {
	path  string
	lines map[string]int
}

// Load sets the selected command's flags from the file at path. A key is a
// flag's name, with underscores for dashes. Flags on the command line win.
// The file may belong to one of the commands named as owners, whose other keys are passed over.
func Load(path string, command *kong.Context, owners ...string) (*File, error) {
	text, err := read(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, lines: map[string]int{}}
	flags := map[string]*kong.Flag{}
	var keys []string
	for _, flag := range command.Selected().Flags {
		if flag.Name != "config" {
			flags[flag.Name] = flag
			keys = append(keys, key(flag.Name))
		}
	}
	seen := map[string]int{}
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		entry := parser.Expression()
		name, line := keyOf(&parser, entry)
		flag := flags[strings.ReplaceAll(name, "_", "-")]
		switch {
		case entry.Kind != unstable.KeyValue:
			return nil, f.errorAt(line, "["+name+"]", errors.New("the file has no tables: remove this line"))
		case flag == nil && hasFlag(command.Model.Children, owners, name):
			continue
		case flag == nil:
			return nil, f.errorAt(line, name, fmt.Errorf("no such setting: use one of %s", strings.Join(keys, ", ")))
		case seen[flag.Name] != 0:
			return nil, f.errorAt(line, name, fmt.Errorf("already set on line %d: remove one", seen[flag.Name]))
		}
		seen[flag.Name] = line
		value, err := decode(flag, entry.Value())
		if err != nil {
			return nil, f.errorAt(line, name, err)
		}
		if !slices.ContainsFunc(command.Path, func(p *kong.Path) bool { return p.Flag == flag }) {
			flag.Apply(value)
			f.lines[flag.Name] = line
		}
	}
	// The decoder is stricter than the parser, and knows where the fault is.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		return nil, f.syntaxError(text, err)
	}
	return f, nil
}

// hasFlag reports whether one of the named commands has the flag for a key.
func hasFlag(commands []*kong.Node, names []string, keyName string) bool {
	return slices.ContainsFunc(commands, func(c *kong.Node) bool {
		return slices.Contains(names, c.Name) && slices.ContainsFunc(c.Flags, func(f *kong.Flag) bool { return key(f.Name) == key(keyName) })
	})
}

// Locate rewrites a SettingError to name the key and line that caused it, if
// the file did.
func (f *File) Locate(err error) error {
	if bad, ok := errors.AsType[*SettingError](err); ok && f.lines[bad.Flag] != 0 {
		return f.errorAt(f.lines[bad.Flag], key(bad.Flag), bad.Err)
	}
	return err
}

func (f *File) errorAt(line int, key string, err error) error {
	if quoted := fmt.Sprintf("%.40q", key); quoted != `"`+key+`"` {
		key = quoted
	}
	return fmt.Errorf("%s, line %d: %s: %w", f.path, line, key, err)
}

func (f *File) syntaxError(text []byte, err error) error {
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	line, _ := bad.Position()
	lines := strings.Split(string(text), "\n")
	name, _, _ := strings.Cut(lines[min(line, len(lines))-1], "=")
	// A line with no equals sign may hold a URL that is a secret.
	name, _, _ = strings.Cut(name, "://")
	return f.errorAt(line, strings.TrimSpace(name),
		fmt.Errorf(`%s: write key = value, with plain spaces and straight quotes, like center = "127M"`, strings.TrimPrefix(err.Error(), "toml: ")))
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: give --config a TOML file", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%w: give --config a TOML file", err)
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is over 1 MiB: give --config a TOML file of settings", path)
	}
	return text, nil
}

func key(flagName string) string { return strings.ReplaceAll(flagName, "-", "_") }

func keyOf(parser *unstable.Parser, entry *unstable.Node) (name string, line int) {
	var parts []string
	for part := entry.Key(); part.Next(); {
		// Finding a line number scans from the top of the file, so it is done only for a key's first part.
		if parts = append(parts, string(part.Node().Data)); line == 0 {
			line = parser.Shape(part.Node().Raw).Start.Line
		}
	}
	return strings.Join(parts, "."), line
}

// decode parses a value as the flag would from the command line. Numbers keep
// their spelling, which for a channel is its name.
func decode(flag *kong.Flag, node *unstable.Node) (reflect.Value, error) {
	value := reflect.New(flag.Target.Type()).Elem()
	items := []*unstable.Node{node}
	if node.Kind == unstable.Array && flag.IsSlice() {
		items = nil
		for item := node.Children(); item.Next(); {
			items = append(items, item.Node())
		}
	}
	for _, item := range items {
		text := string(item.Data)
		switch item.Kind {
		case unstable.String, unstable.Bool:
		case unstable.Integer, unstable.Float:
			text = strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+")
		default:
			return value, errors.New("wrong kind of value: give one number, quoted text, true or false")
		}
		if len(text) > maxValueBytes {
			return value, errors.New("the value is over 32 KiB: look for a missing quote, or put a long list in a file")
		}
		if err := flag.Parse(kong.ScanAsType(kong.FlagValueToken, text), value); err != nil {
			// The outer error only adds the flag's name.
			return value, errors.Unwrap(err)
		}
	}
	return value, nil
}
