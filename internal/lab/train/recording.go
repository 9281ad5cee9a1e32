package train

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sensed/internal/lab/eval"
	"sensed/internal/lab/truth"
	"sensed/model"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
)

// recording is one of a user's, with its annotations.
type recording struct {
	path  string
	info  radio.Info
	marks []truth.Mark
	// The rest is known once the shipped model has heard it.
	split  split
	sha256 string
	before outcome
}

// readRecording refuses a recording whose annotations could not be trained on. The notes are for the user.
func readRecording(path string) (r *recording, notes []string, err error) {
	r = &recording{path: path}
	file, err := r.open()
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	r.info = file.Info()
	if r.marks, notes, err = truth.Read(file); err != nil {
		return nil, nil, err
	}
	switch {
	case len(r.marks) == 0 && len(notes) > 0:
		return nil, nil, fmt.Errorf("%s, and no annotation remains: check the annotations' times and frequencies", notes[0])
	case len(r.marks) == 0:
		// It is likelier to be unannotated than empty, and its calls would then be learned as interference.
		return nil, nil, fmt.Errorf("%s: there are no annotations: make them with sensed analyze --annotate and correct them, and if there is no call, keep one labelled interference", path)
	case !slices.ContainsFunc(r.marks, func(m truth.Mark) bool { return m.HasEdges() }):
		return nil, nil, fmt.Errorf("%s: no annotation has a frequency: give each core:freq_lower_edge and core:freq_upper_edge, as radio frequencies in Hz", path)
	}
	return r, notes, nil
}

func (r *recording) open() (*iqfile.File, error) { return iqfile.Open(r.path, radio.Settings{}) }

func (r *recording) lengthS() float64 { return float64(r.info.Samples) / r.info.RateHz }

// needsVerdict reports whether the shipped model made a mistake where a tuned verdict would be asked.
func (r *recording) needsVerdict() bool {
	return slices.ContainsFunc(r.before.mistakes(), func(e eval.Event) bool { return band.InAirband(e.FrequencyHz) && !band.NearGuard(e.FrequencyHz) })
}

// needsVeto reports whether it gave a phantom elsewhere, which is the only mistake that a veto can mend.
func (r *recording) needsVeto() bool {
	return slices.ContainsFunc(r.before.phantoms, func(e eval.Event) bool { return !band.InAirband(e.FrequencyHz) })
}

// describe names the recording for a model file. The annotations' hash covers only what training reads, so it is the
// same after an editor has merely saved the file again.
func (r *recording) describe() model.Recording {
	lines := make([]string, len(r.marks))
	for i, m := range r.marks {
		lines[i] = fmt.Sprintf("%.6f %.6f %.0f %.0f %s %s\n", m.StartS, m.DurationS, m.LowHz, m.HighHz, m.Role, cmp.Or(string(m.Kind), string(m.Reason)))
	}
	slices.Sort(lines)
	return model.Recording{
		Name: filepath.Base(r.path), SHA256: r.sha256, AnnotationsSHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "")))),
		Simulated: r.info.Simulated, HeldOutS: r.split.heldOut(),
	}
}
