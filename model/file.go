package model

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// FormatVersion is the version of the files that are written and read.
	FormatVersion = 1
	// MostBytes is the size of the largest model file.
	MostBytes = 1 << 20
	// mostMagnitude keeps sums of weights far from overflow.
	mostMagnitude = 1e6

	remedy = "make a new one with sensed train"
)

// File is a trained network, with what is needed to use it and to make it again.
type File struct {
	FormatVersion int    `json:"format_version"`
	Name          string `json:"name"`
	// Features names the network's inputs, in order.
	Features []string `json:"features"`
	Network  Network  `json:"network"`
	// Calibration, in nats, is taken from the network's output to keep the rate of false alarms.
	Calibration float64    `json:"calibration"`
	Provenance  Provenance `json:"provenance"`
}

// Provenance says how a network was trained. It holds no date or path, so that
// the same training gives the same bytes.
type Provenance struct {
	Optimiser   string `json:"optimiser"`
	Seed        uint64 `json:"seed"`
	Evaluations int    `json:"evaluations"`
	// Data describes the training data in words.
	Data string `json:"data"`
	// Calls and Others count the training examples of each class.
	Calls       int     `json:"calls"`
	Others      int     `json:"others"`
	Loss        float64 `json:"loss"`
	HeldOutLoss float64 `json:"held_out_loss"`
}

//go:embed weights
var weights embed.FS

// Embedded returns the shipped model of a detector: "asa-nn" or "ann-fa".
func Embedded(name string) (*File, error) {
	data, err := weights.ReadFile("weights/" + name + ".json")
	if err != nil {
		return nil, fmt.Errorf("no model named %q is built in: run make models, or give --model", name)
	}
	f, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("built-in model %s: %w", name, err)
	}
	return f, nil
}

// Load reads and validates a model file.
func Load(path string) (*File, error) {
	data, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: give a model file made by sensed train", path, cause(err))
	}
	f, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MostBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MostBytes {
		return nil, fmt.Errorf("larger than the %d MiB that a model may be", MostBytes>>20)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// cause drops the operation and path from a file error, as the caller names the file.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func parse(data []byte) (*File, error) {
	// The version comes first, since another version may have another shape.
	var head struct {
		FormatVersion int `json:"format_version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset > 0 {
			at := syntax.Offset - 1
			err = fmt.Errorf("bad JSON in line %d, at %.8q", lineAt(data, at), data[at:])
		}
		return nil, fmt.Errorf("not a model file (%w): %s", err, remedy)
	}
	if err := checkVersion(head.FormatVersion); err != nil {
		return nil, err
	}
	var f File
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&f); err != nil {
		return nil, fmt.Errorf("the model is damaged (%w): %s", err, remedy)
	}
	// Many programs write NaN as null, which would be read as 0.
	for tokens := json.NewDecoder(bytes.NewReader(data)); ; {
		if token, err := tokens.Token(); err != nil {
			break
		} else if token == nil {
			return nil, fmt.Errorf("the model is damaged (null in line %d): %s", lineAt(data, tokens.InputOffset()), remedy)
		}
	}
	if err := f.validate(); err != nil {
		return nil, err
	}
	return &f, nil
}

func lineAt(data []byte, offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }

func checkVersion(version int) error {
	switch version {
	case FormatVersion:
		return nil
	case 0:
		return fmt.Errorf("not a model file, as it has no format_version: %s", remedy)
	}
	return fmt.Errorf("format_version is %d, and this sensed reads %d: upgrade sensed, or %s", version, FormatVersion, remedy)
}

func (f *File) validate() error {
	if err := checkVersion(f.FormatVersion); err != nil {
		return err
	}
	damaged := func(format string, args ...any) error {
		return fmt.Errorf("the model is damaged (%s): %s", fmt.Sprintf(format, args...), remedy)
	}
	unusable := func(v float64) bool { return !(math.Abs(v) <= mostMagnitude) }
	const notFinite = "is not a finite number of at most a million"
	switch n := &f.Network; {
	case len(f.Features) == 0:
		return damaged("features is empty")
	case len(n.Hidden) == 0:
		return damaged("network.hidden is empty")
	case unusable(n.Limit) || n.Limit < 1/mostMagnitude:
		return damaged("network.limit is not a positive, finite number")
	case unusable(f.Calibration):
		return damaged("calibration %s", notFinite)
	}
	for i, u := range f.Network.Hidden {
		if len(u.Weights) != len(f.Features) {
			return damaged("network.hidden[%d] has %d weights for %d features", i, len(u.Weights), len(f.Features))
		}
		if j := slices.IndexFunc(u.Weights, unusable); j >= 0 {
			return damaged("the weight of %q in network.hidden[%d] %s", f.Features[j], i, notFinite)
		}
		if unusable(u.Bias) || unusable(u.Output) {
			return damaged("the bias or output of network.hidden[%d] %s", i, notFinite)
		}
	}
	return nil
}

// Check refuses a model that is damaged, or was trained on other features than these.
func (f *File) Check(features []string) error {
	if err := f.validate(); err != nil {
		return err
	}
	for _, name := range f.Features {
		if !slices.Contains(features, name) {
			return fmt.Errorf("the model needs the feature %q, which this sensed does not measure: %s", name, remedy)
		}
	}
	for i, name := range features {
		if !slices.Contains(f.Features, name) {
			return fmt.Errorf("the model lacks the feature %q: %s", name, remedy)
		}
		if f.Features[i] != name {
			return fmt.Errorf("the model has the feature %q where %q belongs: %s", f.Features[i], name, remedy)
		}
	}
	if len(f.Features) > len(features) {
		return fmt.Errorf("the model lists the feature %q twice: %s", f.Features[len(features)], remedy)
	}
	return nil
}

// Save writes the model in one step. After an error, what was at path is intact.
func (f *File) Save(path string) error {
	if err := f.validate(); err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return save(path, f)
}

// save replaces path with a model as JSON, or leaves it as it was.
func save(path string, file any) error {
	data, err := json.MarshalIndent(file, "", " ")
	if err == nil {
		err = renameio.WriteFile(path, append(data, '\n'), 0o666, renameio.WithTempDir(filepath.Dir(path)))
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w: choose a file in a folder that you can write to", path, cause(err))
	}
	return nil
}
