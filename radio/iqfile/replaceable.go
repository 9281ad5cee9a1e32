package iqfile

import (
	"encoding/json"
	"os"
	"slices"

	"sensed/radio"
)

// Replaceable reports whether Create may write to path and lose nothing that cannot be made again:
// either nothing is there, or a simulated recording whose metadata nobody has changed.
func Replaceable(path string) bool {
	targets := Targets(path)
	if !slices.ContainsFunc(targets, func(target string) bool { stat, err := os.Stat(target); return err == nil && stat.Size() > 0 }) {
		return true
	}
	f, err := Open(targets[len(targets)-1], radio.Settings{})
	if err != nil {
		return false
	}
	defer f.Close()
	var sealed string
	if newDocument(f.metaText).global.get(sealKey, &sealed); sealed != "" {
		return sealed == sealMetadata(f.metaText)
	}
	// Earlier versions wrote no seal, but gave each annotation this comment.
	return f.simulated && !slices.ContainsFunc(f.Annotations(), func(a Annotation) bool { return a.Comment != "simulated" })
}

// sealMetadata is seal for a whole file.
func sealMetadata(text []byte) string {
	var parts map[string]any
	_ = json.Unmarshal(text, &parts) // What is not JSON matches no seal.
	if global, ok := parts["global"].(map[string]any); ok {
		delete(global, sealKey)
	}
	return seal(parts)
}
