package sim

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/band"
)

const maxFileBytes = 1 << 20

// Load returns the built-in scene of that name, or else the scene in that TOML file.
func Load(spec string) (Scene, error) {
	if build, ok := builtins[spec]; ok {
		scene := build()
		scene.Name = spec
		return scene, nil
	}
	file, err := os.Open(spec)
	if errors.Is(err, fs.ErrNotExist) {
		return Scene{}, fmt.Errorf("there is no scene %q: name a TOML file or one of %s", spec, strings.Join(Names(), ", "))
	} else if err != nil {
		return Scene{}, fmt.Errorf("%w: name a scene file that can be read", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileBytes+1))
	if err != nil {
		return Scene{}, fmt.Errorf("%w: name a scene file that can be read", err)
	}
	if len(text) > maxFileBytes {
		return Scene{}, fmt.Errorf("%s is over 1 MiB, too large for a scene: name a TOML scene file", spec)
	}
	scene, err := parse(text)
	if err != nil {
		return Scene{}, fmt.Errorf("%s: %w", spec, err)
	}
	scene.Name = spec
	return scene, nil
}

// sceneFile adds to Scene the settings that users write with units or as names.
type sceneFile struct {
	Scene
	Center band.Hz `toml:"center"`
	Rate   band.Hz `toml:"rate"`
	Low    band.Hz `toml:"low"`
	High   band.Hz `toml:"high"`
	Format string  `toml:"format"`
	Signal []struct {
		Signal
		Frequency band.Hz `toml:"frequency"`
	} `toml:"signal"`
	Traffic []struct {
		Traffic
		Channels []band.Hz `toml:"channels"`
	} `toml:"traffic"`
	Interferer []struct {
		Interferer
		Frequency band.Hz `toml:"frequency"`
	} `toml:"interferer"`
	Receiver struct {
		Receiver
		Spur []struct {
			Spur
			Frequency band.Hz `toml:"frequency"`
		} `toml:"spur"`
		Hump []struct {
			Hump
			Center band.Hz `toml:"center"`
			Width  band.Hz `toml:"width"`
		} `toml:"hump"`
	} `toml:"receiver"`
}

func (f *sceneFile) scene() Scene {
	s := f.Scene
	s.CenterHz, s.RateHz, s.Receiver = float64(f.Center), float64(f.Rate), f.Receiver.Receiver
	s.LowHz, s.HighHz = float64(f.Low), float64(f.High)
	s.CenterHz = radio.Settings{CenterHz: s.CenterHz, LowHz: s.LowHz, HighHz: s.HighHz}.FirstCenterHz()
	// An unknown name ends past the last format, which validation refuses.
	for s.Format <= iq.CF32 && s.Format.String() != normalised(f.Format) {
		s.Format++
	}
	for _, v := range f.Signal {
		v.Kind, v.FrequencyHz = normalised(v.Kind), float64(v.Frequency)
		s.Signals = append(s.Signals, v.Signal)
	}
	for _, v := range f.Traffic {
		v.Kind = normalised(v.Kind)
		for _, hz := range v.Channels {
			v.ChannelsHz = append(v.ChannelsHz, float64(hz))
		}
		s.Traffic = append(s.Traffic, v.Traffic)
	}
	for _, v := range f.Interferer {
		v.Kind, v.FrequencyHz = normalised(v.Kind), float64(v.Frequency)
		s.Interferers = append(s.Interferers, v.Interferer)
	}
	for _, v := range f.Receiver.Spur {
		v.FrequencyHz = float64(v.Frequency)
		s.Receiver.Spurs = append(s.Receiver.Spurs, v.Spur)
	}
	for _, v := range f.Receiver.Hump {
		v.CenterHz, v.WidthHz = float64(v.Center), float64(v.Width)
		s.Receiver.Humps = append(s.Receiver.Humps, v.Hump)
	}
	return s
}

func normalised[T ~string](name T) T { return T(strings.ToLower(strings.TrimSpace(string(name)))) }

func parse(text []byte) (Scene, error) {
	if err := checkSize(text); err != nil {
		return Scene{}, err
	}
	file := sceneFile{Scene: Scene{Seed: 1}, Rate: 2.4e6, Format: "cu8"}
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&file)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return Scene{}, fmt.Errorf("line %d: %.60q is not a setting: see docs/recordings.md for the keys", line, strings.Join(unknown.Errors[0].Key(), "."))
	} else if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		problem := strings.TrimPrefix(bad.Error(), "toml: ")
		if strings.HasPrefix(problem, "cannot ") {
			problem = "the value has the wrong type: numbers take no quotes, and names need them"
		}
		written := bytes.TrimSpace(bytes.Split(text, []byte("\n"))[line-1])
		return Scene{}, fmt.Errorf("line %d: %#.60q: %s (docs/recordings.md has examples)", line, written, problem)
	} else if err != nil {
		return Scene{}, err
	}
	scene := file.scene()
	err = scene.validate()
	if bad, ok := errors.AsType[*settingError](err); ok {
		if line := lineOf(text, bad.key); line > 0 {
			err = fmt.Errorf("line %d: %w", line, err)
		}
	}
	return scene, err
}

// lineOf returns the line that sets the key at a path like signal[2].depth,
// else that of the nearest table around it, else 0.
func lineOf(text []byte, path string) (line int) {
	var parser unstable.Parser
	parser.Reset(text)
	counts, table, longest := map[string]int{}, "", 0
	for parser.NextExpression() {
		node := parser.Expression()
		var here string
		if node.Kind == unstable.KeyValue {
			here = table
		}
		var at unstable.Range
		for key := node.Key(); key.Next(); {
			here, at = here+strings.ToLower(string(key.Node().Data)), key.Node().Raw
			if node.Kind == unstable.ArrayTable && key.IsLast() {
				counts[here]++
			}
			if n := counts[here]; n > 0 {
				here += fmt.Sprintf("[%d]", n)
			}
			here += "."
		}
		if node.Kind != unstable.KeyValue {
			table = here
		}
		inside := strings.HasPrefix(path+".", here) || strings.HasPrefix(path, strings.TrimSuffix(here, ".")+"[")
		if inside && len(here) > longest {
			line, longest = parser.Shape(at).Start.Line, len(here)
		}
	}
	return line
}

// The TOML decoder takes a kilobyte for each table, and a time that grows with the square of a table's keys.
const (
	maxTables   = 20_000
	maxKeys     = 200
	maxKeyParts = 8
)

// checkSize refuses what would be costly to decode. It leaves bad syntax to the decoder.
func checkSize(text []byte) error {
	var parser unstable.Parser
	var size sceneSize
	keys := 0
	for parser.Reset(text); parser.NextExpression(); {
		entry := parser.Expression()
		if keys++; entry.Kind == unstable.ArrayTable {
			keys = 0
		}
		size.keys = max(size.keys, keys)
		if size.add(entry); size.tables > maxTables || size.keys > maxKeys || size.keyParts > maxKeyParts {
			key := entry.Key()
			key.Next()
			return fmt.Errorf("line %d: the scene has over %d tables, %d keys in one or %d parts in a key: make many calls with [[traffic]]",
				parser.Shape(key.Node().Raw).Start.Line, maxTables, maxKeys, maxKeyParts)
		}
	}
	return nil
}

// sceneSize holds the count of tables, and the most keys in a table and parts in a key.
type sceneSize struct{ tables, keys, keyParts int }

func (s *sceneSize) add(node *unstable.Node) {
	if node.Kind == unstable.InlineTable || node.Kind == unstable.ArrayTable {
		s.tables++
	}
	keys, parts := 0, 0
	for children := node.Children(); children.Next(); {
		switch child := children.Node(); child.Kind {
		case unstable.Key:
			parts++
		case unstable.KeyValue:
			keys++
			fallthrough
		default:
			s.add(child)
		}
	}
	s.keys, s.keyParts = max(s.keys, keys), max(s.keyParts, parts)
}
