package train

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"sensed/detect/classify"
)

const (
	// One event in heldOutEvery is held out.
	heldOutEvery = 4
	// leastBalanced is the total weight, after balancing the classes, that a dataset needs to be enough on its own.
	leastBalanced = 200
)

// Example is the strongest observation of one event, and the truth about it.
type Example struct {
	// Inputs follow classify.NoiseFeatures.
	Inputs []float64
	// Offset is the CFAR evidence, in nats.
	Offset float64
	Call   bool
}

// Dataset is examples to learn from, and others to judge by.
type Dataset struct {
	Training, HeldOut []Example
	// Origin describes the data in words, without paths.
	Origin string
}

// labelledEvent is the detector's observations of one transmission, or of one peak of noise or interference.
type labelledEvent struct {
	call         bool
	observations []classify.Example
}

func byOffset(a, b classify.Example) int { return cmp.Compare(a.Offset, b.Offset) }

func newDataset(events []labelledEvent, origin string) *Dataset {
	d := &Dataset{Origin: origin}
	var calls, others int
	for _, e := range events {
		count, part := &others, &d.Training
		if e.call {
			count = &calls
		}
		if *count++; *count%heldOutEvery == 0 {
			part = &d.HeldOut
		}
		// The strongest observation decides whether an event is found. The weaker ones of a call that is found anyway would
		// teach nothing about where to put the threshold.
		observation := slices.MaxFunc(e.observations, byOffset)
		*part = append(*part, Example{observation.Inputs, observation.Offset, e.call})
	}
	return d
}

// Thin reports whether too few of the calls are weak enough to learn from. That
// is usual in recordings, since the weakest calls are the ones that nobody can mark.
func (d *Dataset) Thin() bool {
	_, total, err := balance(d.Training)
	return err != nil || total < leastBalanced
}

// Add takes in simulated examples, and then holds out only those, so that no loss mixes the two. Study.Compare judges
// the recordings.
func (d *Dataset) Add(more *Dataset) {
	d.Training, d.HeldOut = slices.Concat(d.Training, d.HeldOut, more.Training), more.HeldOut
	d.Origin += ", and " + more.Origin
}

func (d *Dataset) validate() error {
	names := classify.NoiseFeatures()
	notFinite := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	for _, part := range [][]Example{d.Training, d.HeldOut} {
		for _, e := range part {
			if len(e.Inputs) != len(names) {
				return fmt.Errorf("an example has %d inputs for %d features", len(e.Inputs), len(names))
			}
			if i := slices.IndexFunc(e.Inputs, notFinite); i >= 0 {
				return fmt.Errorf("the feature %s is not finite in an example: check the recordings' sample format", names[i])
			}
			if notFinite(e.Offset) {
				return errors.New("the evidence is not finite in an example: check the recordings' sample format")
			}
		}
		if calls := countCalls(part); calls == 0 || calls == len(part) {
			return errors.New("the examples are all of one class: training needs both transmissions and quiet time")
		}
	}
	return nil
}

func countCalls(examples []Example) (calls int) {
	for _, e := range examples {
		if e.Call {
			calls++
		}
	}
	return calls
}
