package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sensed/radio"
)

// maxBytes bounds a file, and is far more than any survey needs.
const maxBytes = 1 << 20

// Store is a data directory. The zero value holds nothing.
type Store struct {
	Dir string
	// SetPPM is the correction that the radio is given. It moves every
	// frequency, so what was learnt under another does not apply.
	SetPPM float64
}

type calibration struct {
	SetPPM float64 `json:"set_ppm"`
	PPM    float64 `json:"ppm"`
}

type survey struct {
	SetPPM  float64   `json:"set_ppm"`
	LinesHz []float64 `json:"lines_hz"`
}

// PPM returns the stored error of a live radio.
func (s Store) PPM(info radio.Info) (ppm float64, found bool, err error) {
	if !info.Live {
		return 0, false, nil
	}
	var c calibration
	found, err = s.read(s.path(info, "calibration.json"), &c)
	if !found || c.SetPPM != s.SetPPM {
		return 0, false, err
	}
	return c.PPM, true, nil
}

// SavePPM stores the error of a live radio. It stores nothing for other sources.
func (s Store) SavePPM(info radio.Info, ppm float64) error {
	if s.Dir == "" || !info.Live {
		return nil
	}
	return write(s.path(info, "calibration.json"), calibration{s.SetPPM, ppm})
}

// Survey returns the lines that were marked for a source at its tuning.
func (s Store) Survey(info radio.Info) (linesHz []float64, err error) {
	var v survey
	if found, err := s.read(s.surveyPath(info), &v); !found || v.SetPPM != s.SetPPM {
		return nil, err
	}
	return v.LinesHz, nil
}

// SaveSurvey replaces the lines of a source at its tuning, and returns the file's name.
func (s Store) SaveSurvey(info radio.Info, linesHz []float64) (string, error) {
	path := s.surveyPath(info)
	return path, write(path, survey{s.SetPPM, append([]float64{}, linesHz...)})
}

func (s Store) surveyPath(info radio.Info) string {
	return s.path(info, fmt.Sprintf("survey_%.0f_%.0f.json", info.CenterHz, info.RateHz))
}

// path gives each live radio a folder. A recording does not say which radio
// made it, so recordings share one, and simulations another.
func (s Store) path(info radio.Info, name string) string {
	folder := "recordings"
	if info.Simulated {
		folder = "simulated"
	} else if info.Live {
		folder = filepath.Join("radios", url.QueryEscape(strings.NewReplacer(":", "_", ",", "_", "=", "-").Replace(info.Name)))
	}
	return filepath.Join(s.Dir, folder, name)
}

func (s Store) read(path string, into any) (found bool, err error) {
	if s.Dir == "" {
		return false, nil
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("%w: let this user read it, or set another --data-dir", err)
	}
	defer file.Close()
	decoder := json.NewDecoder(transform.NewReader(io.LimitReader(file, maxBytes), unicode.BOMOverride(transform.Nop)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return false, fmt.Errorf("%s: is damaged (%w): delete it", path, err)
	}
	return true, nil
}

func write(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = renameio.WriteFile(path, append(text, '\n'), 0o644, renameio.WithTempDir(filepath.Dir(path)))
	}
	if err != nil {
		return fmt.Errorf("%s was not written (%w): set --data-dir to a directory that this user can write to", path, err)
	}
	return nil
}
