package main

import (
	"fmt"
	"os"
	"path/filepath"

	"sensed/internal/cli/config"
	"sensed/internal/lab/annotate"
	"sensed/internal/lab/truth"
	"sensed/radio"
	"sensed/radio/iqfile"
)

// saveAnnotations writes what was found to --annotate, and says what train and eval will make of the file.
func (c *analyzeCmd) saveAnnotations(file *iqfile.File, found *annotate.Collector) error {
	detector := fmt.Sprintf("%s, %s", version, c.Detect.Detector)
	if c.Detect.Model != "" {
		detector += ", " + filepath.Base(c.Detect.Model)
	}
	done, err := file.Annotate(c.Annotate, detector, found.Findings())
	if err != nil {
		return config.Bad("annotate", err)
	}
	summary := fmt.Sprintf("%s: annotations written: %d, others kept: %d", c.Annotate, done.Written, done.Kept)
	if done.Withheld > 0 {
		summary += fmt.Sprintf(", left out as they were corrected or deleted before: %d", done.Withheld)
	}
	if found.Artefacts > annotate.MaxArtefacts {
		summary += fmt.Sprintf("; of %d artefacts only the chief %d are annotated, and --artefacts lists them all", found.Artefacts, annotate.MaxArtefacts)
	}
	saved, err := iqfile.Open(c.Annotate, radio.Settings{})
	if err != nil {
		return err
	}
	defer saved.Close()
	_, flaws, err := truth.Read(saved)
	for _, note := range append(flaws, done.Notes...) {
		fmt.Fprintln(os.Stderr, "sensed:", note)
	}
	fmt.Fprintln(os.Stderr, summary)
	return err
}
