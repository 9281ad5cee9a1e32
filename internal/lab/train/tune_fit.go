package train

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"sensed/detect/classify"
	"sensed/model"
)

// These were settled on four simulated emitters, which are not among those that docs/methods.md reports on.
const (
	tuningRate = 0.002
	// A minibatch has so many rows of each sort, and the rest are simulated cases of anything.
	correctionRows, ownCallRows, ownOtherRows, movedCallRows, endangeredRows, spurRows = 12, 6, 6, 24, 20, 16
	// The calls that are endangered are found again after every reviewSteps.
	reviewSteps = 250
)

// placeFeatures describe where a signal is and what was there before, and not the signal itself.
var placeFeatures = []string{"offset_hz", "verified", "nearness_to_dc", "clutter", "line_before", "emitter_before", "stronger_before", "in_use"}

// tuner moves a copy of a verdict network to learn corrections. On all other cases it is held to the answers of the
// original, which says far more than a few sites' truth could (distillation).
type tuner struct {
	random  *rand.Rand
	scaling standardiser
	network *minibatchNetwork
	// original and student take standardised inputs. The student shares the network's weights.
	original, student *model.Classifier
	simulated         *exampleStream
	simulatedCalls    []VerdictExample
	// spurs, if set, are simulated ones that the original passes and the student must not.
	spurs *exampleStream
	place []int
	// targets holds the answer wanted for each row of the minibatch.
	targets [minibatchSize]classify.Chances
}

// newVerdictTuner starts from the shipped verdict.
func newVerdictTuner(random *rand.Rand, shipped *model.Classifier, simulated []VerdictExample) *tuner {
	return newTuner(random, shipped, simulated, withClass(simulated, func(c classify.Class) bool { return c < classify.JustNoise }))
}

// newVetoTuner starts from the shipped verdict's hidden layers, under a last one that passes everything. It is held to
// that on calls, and on the FM and data that are calls outside the airband.
func newVetoTuner(random *rand.Rand, shipped *model.Classifier, simulated []VerdictExample) *tuner {
	// This leaves interference a chance of 1 in 300, with foreign modulation as its likeliest reason.
	const passLogit, foreignLogit = 8, 1
	from := copyNetwork(random, shipped).classifier(shipped.Features, shipped.Classes)
	last := from.Layers[len(from.Layers)-1]
	for _, row := range last.Weights {
		clear(row)
	}
	clear(last.Biases)
	last.Biases[classify.Voice], last.Biases[classify.Foreign] = passLogit, foreignLogit
	calls := withClass(simulated, func(c classify.Class) bool { return c < classify.Calls || c == classify.Foreign })
	t := newTuner(random, from, calls, calls)
	// Without a verdict network, a spur beside a strong signal seems modulated. Once an emitter no longer holds its channel,
	// the spur would, for minutes.
	if spurs := withClass(simulated, func(c classify.Class) bool { return c == classify.Steady }); len(spurs) > 0 {
		t.spurs = newExampleStream(random, spurs)
	}
	return t
}

func withClass(examples []VerdictExample, wanted func(classify.Class) bool) []VerdictExample {
	return slices.DeleteFunc(slices.Clone(examples), func(e VerdictExample) bool { return !wanted(classify.Class(e.Class)) })
}

func newTuner(random *rand.Rand, from *model.Classifier, simulated, calls []VerdictExample) *tuner {
	t := &tuner{random: random, scaling: newStandardiser(simulated), simulated: newExampleStream(random, simulated), simulatedCalls: calls}
	for k, scale := range t.scaling.scale {
		// A feature that is constant in a few sites must keep the weight that it has.
		if scale == 0 {
			t.scaling.scale[k] = 1
		}
	}
	t.original = copyNetwork(random, from).classifier(from.Features, from.Classes)
	t.scaling.unfoldFrom(&t.original.Layers[0])
	t.student = t.original
	for _, name := range placeFeatures {
		t.place = append(t.place, slices.Index(from.Features, name))
	}
	return t
}

func copyNetwork(random *rand.Rand, from *model.Classifier) *minibatchNetwork {
	widths := []int{len(from.Features)}
	for _, l := range from.Layers {
		widths = append(widths, len(l.Biases))
	}
	n := newMinibatchNetwork(random, widths)
	for i, l := range from.Layers {
		copy(n.layers[i].weights.values.Data, slices.Concat(l.Weights...))
		copy(n.layers[i].Biases, l.Biases)
	}
	return n
}

// unfoldFrom is the inverse of foldInto.
func (s standardiser) unfoldFrom(first *model.Layer) {
	for unit, row := range first.Weights {
		bias := float64(first.Biases[unit])
		for k := range row {
			bias += float64(row[k]) * float64(s.mean[k])
			row[k] /= s.scale[k]
		}
		first.Biases[unit] = float32(bias)
	}
}

// fit takes so many steps more, and returns the network as it then is. The lessons must hold a correction.
func (t *tuner) fit(ctx context.Context, l *lessons, steps int, stepped func()) (*model.Classifier, error) {
	streamOf := func(examples []VerdictExample) *exampleStream {
		if len(examples) == 0 {
			return t.simulated
		}
		return newExampleStream(t.random, examples)
	}
	corrections, ownCalls, ownOthers, calls := streamOf(l.corrections), streamOf(l.calls), streamOf(l.others), streamOf(t.simulatedCalls)
	// Adam starts afresh, as its schedule does.
	t.network = copyNetwork(t.random, t.student)
	t.student = t.network.classifier(t.original.Features, t.original.Classes)
	endangered, endangeredThere := calls, calls
	moveToEmitter := func(inputs []float32) { t.move(inputs, corrections.next()) }
	for step := 1; step <= steps; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if step%reviewSteps == 0 && step < steps {
			all := slices.Concat(t.simulatedCalls, l.calls)
			endangered = streamOf(t.endangered(all, func([]float32) {}))
			endangeredThere = streamOf(t.endangered(all, moveToEmitter))
		}
		row := 0
		fill := func(rows int, set func(row int)) {
			for end := row + rows; row < end; row++ {
				set(row)
			}
		}
		fill(correctionRows, func(row int) { t.correct(row, corrections.next()) })
		fill(ownCallRows, func(row int) { t.keep(row, ownCalls.next()) })
		if t.spurs != nil {
			fill(spurRows, func(row int) { t.correct(row, t.spurs.next()) })
		} else {
			fill(ownOtherRows, func(row int) { t.keep(row, ownOthers.next()) })
		}
		fill(endangeredRows, func(row int) { t.keep(row, endangered.next()) })
		fill(movedCallRows, func(row int) {
			t.keep(row, endangeredThere.next())
			moveToEmitter(matrixRow(t.network.inputs, row))
		})
		fill(minibatchSize-row, func(row int) { t.keep(row, t.simulated.next()) })
		t.network.backpropagateLoss(func(row int, slopes, logits []float64) float64 { return targetLoss(slopes, logits, &t.targets[row]) })
		t.network.descend(step, steps, tuningRate, 0)
		stepped()
	}
	tuned := copyNetwork(t.random, t.student).classifier(t.student.Features, t.student.Classes)
	t.scaling.foldInto(&tuned.Layers[0])
	if err := tuned.Check(t.student.Features, t.student.Classes); err != nil {
		return nil, fmt.Errorf("training diverged: %w", err)
	}
	return tuned, nil
}

// load puts an example in a row. Half are augmented, as all were in the original's training.
func (t *tuner) load(row int, e *VerdictExample) []float32 {
	inputs := matrixRow(t.network.inputs, row)
	if t.scaling.apply(inputs, e.Inputs); t.random.IntN(2) == 0 {
		augment(inputs, t.random)
	}
	return inputs
}

// keep asks for the original's answer.
func (t *tuner) keep(row int, e *VerdictExample) {
	t.original.Probabilities(t.targets[row][:], t.load(row, e))
}

// correct asks for the example's class. Where only its side is known, the network's own choice on that side stands.
func (t *tuner) correct(row int, e *VerdictExample) {
	inputs, target := t.load(row, e), t.targets[row][:]
	if e.Class >= 0 {
		clear(target)
		target[e.Class] = 1
		return
	}
	t.student.Logits(target, inputs)
	side := target[classify.Calls:]
	if e.Class == anyCall {
		side = target[:classify.JustNoise]
	}
	class := slices.Index(side, slices.Max(side))
	clear(target)
	side[class] = 1
}

// move gives a call's standardised inputs some of the place of a correction.
// Otherwise the network would learn the emitter's channel.
func (t *tuner) move(inputs []float32, to *VerdictExample) {
	for _, k := range t.place {
		if t.random.IntN(4) > 0 {
			inputs[k] = (model.BoundInput(to.Inputs[k]) - t.scaling.mean[k]) * t.scaling.scale[k]
		}
	}
}

// endangered weighs calls by how much less the student believes in them, after a change, than the original did before it.
// Those that resemble an emitter are few, and would be outweighed by it.
func (t *tuner) endangered(calls []VerdictExample, change func(inputs []float32)) (found []VerdictExample) {
	// Every call keeps this much weight, in case none has suffered.
	const leastLoss = 0.002
	inputs := make([]float32, len(t.original.Features))
	var was, is classify.Chances
	for _, e := range calls {
		t.scaling.apply(inputs, e.Inputs)
		t.original.Probabilities(was[:], inputs)
		change(inputs)
		t.student.Probabilities(is[:], inputs)
		e.Weight = float32(max(callChance(&was)-callChance(&is), 0) + leastLoss)
		found = append(found, e)
	}
	return found
}

func callChance(p *classify.Chances) (chance float64) {
	for _, v := range p[:classify.Calls] {
		chance += float64(v)
	}
	return chance
}

// targetLoss is verdictLoss, averaged over classes that have these chances.
func targetLoss(slopes, logits []float64, target *classify.Chances) (loss float64) {
	var own, scratch [len(target)]float64
	clear(slopes)
	for class, chance := range target {
		// Most classes are all but ruled out, and would only cost time.
		if chance > 1e-4 {
			copy(scratch[:], logits)
			loss += float64(chance) * verdictLoss(own[:], scratch[:], class, int(classify.Calls))
			for k, slope := range own {
				slopes[k] += float64(chance) * slope
			}
		}
	}
	return loss
}
