package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/level"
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
func (s Store) PPM(info radio.Info) (ppm float64, found bool) {
	var c calibration
	if !info.Live || !s.read(s.path(info, "calibration.json"), &c) || c.SetPPM != s.SetPPM {
		return 0, false
	}
	return c.PPM, true
}

// Levels returns a live radio's level calibration, which is empty if it has none.
func (s Store) Levels(info radio.Info) (t level.Table) {
	if !info.Live || !s.read(s.path(info, "levels.json"), &t) {
		return level.Table{}
	}
	return t
}

// SaveLevels replaces it, and returns the file's name.
func (s Store) SaveLevels(info radio.Info, t level.Table) (string, error) {
	path := s.path(info, "levels.json")
	return path, write(path, t)
}

// SavePPM stores the error of a live radio. It stores nothing for other sources.
func (s Store) SavePPM(info radio.Info, ppm float64) error {
	if s.Dir == "" || !info.Live {
		return nil
	}
	return write(s.path(info, "calibration.json"), calibration{s.SetPPM, ppm})
}

// Survey returns the lines that were marked for a source at its tuning. For a live radio, a survey
// within a channel of that centre and rate will do, as most lines do not move with the tuning.
func (s Store) Survey(info radio.Info) (linesHz []float64) {
	paths := []string{s.surveyPath(info)}
	if files, _ := os.ReadDir(filepath.Dir(paths[0])); info.Live && s.Dir != "" {
		for _, file := range files {
			var centerHz, rateHz int64
			_, err := fmt.Sscanf(file.Name()+"\n", "survey_%d_%d.json\n", &centerHz, &rateHz)
			if err == nil && math.Abs(float64(centerHz)-info.CenterHz) < band.NarrowHz && math.Abs(float64(rateHz)-info.RateHz) < band.NarrowHz {
				paths = append(paths, filepath.Join(filepath.Dir(paths[0]), file.Name()))
			}
		}
	}
	for _, path := range paths {
		var v survey
		if s.read(path, &v) && v.SetPPM == s.SetPPM {
			return v.LinesHz
		}
	}
	return nil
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

// read reports whether a file gave a value. A station must start without anyone there, so a file that
// cannot be used is only warned of. A damaged one is also set aside, where its owner can still mend it.
func (s Store) read(path string, into interface{ Validate() error }) (found bool) {
	if s.Dir == "" {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			slog.Warn("a state file cannot be read, so it is not used", "error", err)
		}
		return false
	}
	defer file.Close()
	decoder := json.NewDecoder(transform.NewReader(io.LimitReader(file, maxBytes), unicode.BOMOverride(transform.Nop)))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(into); err == nil {
		err = into.Validate()
	}
	if err == nil {
		return true
	}
	aside := path + time.Now().UTC().Format(".damaged-20060102T150405Z")
	if os.Rename(path, aside) != nil {
		aside = path
	}
	slog.Warn("a state file is damaged, so it is set aside", "file", aside, "error", err)
	return false
}

func (c *calibration) Validate() error {
	if math.Abs(c.PPM) > 1000 {
		return errors.New("no crystal is that far out")
	}
	return nil
}

func (*survey) Validate() error { return nil }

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
