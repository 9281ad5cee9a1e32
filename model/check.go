package model

import (
	"fmt"
	"math"
	"slices"
)

const (
	// mostMagnitude keeps sums of weights far from overflow.
	mostMagnitude = 1e6
	notFinite     = "is not a finite number of at most a million"
)

func unusable[F float32 | float64](v F) bool { return !(math.Abs(float64(v)) <= mostMagnitude) }

func damaged(format string, args ...any) error {
	return fmt.Errorf("the model is damaged (%s): %s", fmt.Sprintf(format, args...), remedy)
}

// Check refuses a model that is damaged, or whose Network was trained on other features than these.
// The Verdict has features of its own, which its own Check compares.
func (f *File) Check(features []string) error {
	if err := f.validate(); err != nil {
		return err
	}
	return checkNames("the model", "feature", "measure", f.Features, features)
}

// Check refuses a classifier that is damaged, or was trained on other features or classes than these.
func (c *Classifier) Check(features, classes []string) error {
	if err := c.validate(); err != nil {
		return err
	}
	const subject = "the model's verdict network"
	if err := checkNames(subject, "feature", "measure", c.Features, features); err != nil {
		return err
	}
	return checkNames(subject, "class", "know", c.Classes, classes)
}

// checkNames names the first difference between a model's list and the one that is wanted.
func checkNames(subject, noun, verb string, have, want []string) error {
	for _, name := range have {
		if !slices.Contains(want, name) {
			return fmt.Errorf("%s needs the %s %q, which this sensed does not %s: %s", subject, noun, name, verb, remedy)
		}
	}
	for i, name := range want {
		if i >= len(have) || !slices.Contains(have, name) {
			return fmt.Errorf("%s lacks the %s %q: %s", subject, noun, name, remedy)
		}
		if have[i] != name {
			return fmt.Errorf("%s has the %s %q where %q belongs: %s", subject, noun, have[i], name, remedy)
		}
	}
	if len(have) > len(want) {
		return fmt.Errorf("%s lists the %s %q twice: %s", subject, noun, have[len(want)], remedy)
	}
	return nil
}

func (f *File) validate() error {
	if err := checkVersion(f.FormatVersion); err != nil {
		return err
	}
	switch n := &f.Network; {
	case len(f.Features) == 0:
		return damaged("features is empty")
	case len(n.Hidden) == 0:
		return damaged("network.hidden is empty")
	case unusable(n.Limit) || n.Limit < 1/mostMagnitude:
		return damaged("network.limit is not a positive, finite number")
	case unusable(f.Calibration):
		return damaged("calibration %s", notFinite)
	case f.Verdict == nil && f.VerdictProvenance != nil:
		return damaged("it has verdict_provenance and no verdict")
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
	if f.Veto != nil {
		if err := f.Veto.validate(); err != nil {
			return err
		}
	}
	if f.Verdict != nil {
		return f.Verdict.validate()
	}
	return nil
}

func (c *Classifier) validate() error {
	inputs := len(c.Features)
	if inputs < 1 || inputs > MostUnits {
		return damaged("verdict.features has %d names, and may have 1 to %d", inputs, MostUnits)
	}
	if len(c.Layers) == 0 {
		return damaged("verdict.layers is empty")
	}
	for i, layer := range c.Layers {
		units := len(layer.Weights)
		switch {
		case units < 1 || units > MostUnits:
			return damaged("verdict.layers[%d] has %d units, and may have 1 to %d", i, units, MostUnits)
		case len(layer.Biases) != units:
			return damaged("verdict.layers[%d] has %d biases for %d units", i, len(layer.Biases), units)
		case slices.ContainsFunc(layer.Biases, unusable):
			return damaged("a bias in verdict.layers[%d] %s", i, notFinite)
		}
		for j, row := range layer.Weights {
			if len(row) != inputs {
				return damaged("verdict.layers[%d].weights[%d] has %d weights for %d inputs", i, j, len(row), inputs)
			}
			if k := slices.IndexFunc(row, unusable); k >= 0 {
				return damaged("verdict.layers[%d].weights[%d][%d] %s", i, j, k, notFinite)
			}
		}
		inputs = units
	}
	if inputs != len(c.Classes) {
		return damaged("the last of verdict.layers has %d units for %d classes", inputs, len(c.Classes))
	}
	return nil
}
