// Package train fits the detectors' networks to what the pipeline sees.
//
// A network corrects the CFAR evidence: log-odds = Offset + net(features). It is
// fitted with the classes balanced at every level of Offset, so it learns the
// likelihood ratio of the features given that evidence. Over noise such a ratio
// averages 1 at any level, which is why a calibration measured where false alarms
// can be counted carries over to rates where they cannot.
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
	// leastBalanced is the weight of balanced examples from which a dataset can stand alone.
	leastBalanced = 200
)

// Example is the best look at one event, and the truth about it.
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

// episode is the looks at one transmission, or at one excursion of anything else.
type episode struct {
	call  bool
	looks []classify.Example
}

func byOffset(a, b classify.Example) int { return cmp.Compare(a.Offset, b.Offset) }

func newDataset(events []episode, origin string) *Dataset {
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
		// An event is found or missed by its best look. The earlier ones at a
		// call that is found anyway would teach nothing about what to find.
		look := slices.MaxFunc(e.looks, byOffset)
		*part = append(*part, Example{look.Inputs, look.Offset, e.call})
	}
	return d
}

// Thin reports whether too few of the calls are weak enough to learn from. That
// is usual in recordings, since the weakest calls are the ones that nobody can mark.
func (d *Dataset) Thin() bool {
	_, total, err := balance(d.Training)
	return err != nil || total < leastBalanced
}

// Add takes in the examples of another dataset.
func (d *Dataset) Add(more *Dataset) {
	d.Training, d.HeldOut = append(d.Training, more.Training...), append(d.HeldOut, more.HeldOut...)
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
