package model_test

import (
	"strings"
	"testing"

	"sensed/model"
)

func TestAVetoThatCoversNothingIsRefused(t *testing.T) {
	shipped, err := model.Embedded("asa-nn")
	if err != nil {
		t.Fatal(err)
	}
	for want, veto := range map[string]model.Veto{
		"veto.ranges_hz is empty": {Network: *shipped.Verdict},
		"veto.ranges_hz[1]":       {RangesHz: [][2]float64{{1e8, 2e8}, {447e6, 446e6}}, Network: *shipped.Verdict},
		"in veto.network":         {RangesHz: [][2]float64{{446e6, 447e6}}},
	} {
		file := *shipped
		file.Veto = &veto
		if err := file.Check(file.Features); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
