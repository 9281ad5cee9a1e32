package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

// BenchmarkIndependentSites scores the built program on scenes from a generator
// that shares nothing with the simulator or the training.
func BenchmarkIndependentSites(b *testing.B) {
	const python = "/usr/bin/python3"
	if err := exec.Command(python, "-c", "import scipy").Run(); err != nil {
		b.Skipf("SciPy is absent: %v", err)
	}
	program, err := buildOnce()
	if err != nil {
		b.Fatal(err)
	}
	// One run scores them all, because a site takes longer to make than to analyze.
	detectors := []string{"asa-nn", "ann-fa", "cfar"}
	args := append([]string{"testdata/sites/sites.py", program, "--sites", "10", "--json", "--detector"}, detectors...)
	cmd := exec.CommandContext(b.Context(), python, args...)
	cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+b.TempDir())
	cmd.Stderr = os.Stderr
	var figures map[string]map[string]float64
	if err := json.Unmarshal(output(b, cmd), &figures); err != nil {
		b.Fatal(err)
	}
	for _, detector := range detectors {
		b.Run(detector, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			for unit, value := range figures[detector] {
				b.ReportMetric(value, unit)
			}
		})
	}
}
