package train

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"sensed/detect/classify"
	"sensed/internal/lab/eval"
	"sensed/internal/lab/truth"
)

const (
	// A box that a person draws may miss its call's edges by slackS. In frequency, guardHz allows for that and for a crystal's error.
	slackS = 0.5
	// The tracker confirms no call before decisiveS, unless it has ended.
	decisiveS = 0.2
	// A signal keeps at most mostCases, and always the first earlyCases, which cover the seconds in which it is decided.
	mostCases, earlyCases = 96, 24
	// These bound the memory of a pass over all the recordings: the signals kept of each sort, and those still open in one.
	mostSignals, mostOpen = 1000, 4000
)

// heardCase is one question that the tracker asked.
type heardCase struct {
	inputs   classify.Inputs
	atS      float64
	decisive bool
	last     bool
}

// heardSignal is a signal in a user's recording, with the cases on which it was judged.
type heardSignal struct {
	key signalKey
	eval.Event
	airband bool
	cn0Hz   float64
	cases   []heardCase
	// passed says that a verdict that counts took it for a call.
	passed bool
}

// signalKey tells signals apart even across the captures of a recording, in each of which the IDs start again.
type signalKey struct {
	id      uint64
	foundHz float64
}

// listener is a classify.Judge that lets a network decide, as it would in use, and sorts the signals by the annotations.
// Signals are labelled whole, since a rough box says little about any one moment.
type listener struct {
	judge classify.Judge
	// shipped, if it is not the judge, is asked too. A phantom stays a lesson once the judge has learned it.
	shipped classify.Judge
	marks   []truth.Mark
	// boxes holds an event for each mark.
	boxes []eval.Event
	open  map[signalKey]*heardSignal
	// calls holds the signal that best fits each mark of a call.
	calls map[int]*heardSignal
	// phantoms are no calls and passed for some. rejected are no calls and did not.
	phantoms, rejected reservoir
}

func newListener(judge, shipped classify.Judge, marks []truth.Mark, random *rand.Rand, room int) *listener {
	l := &listener{
		judge: judge, shipped: shipped, marks: marks, open: map[signalKey]*heardSignal{}, calls: map[int]*heardSignal{},
		phantoms: reservoir{random: random, room: room}, rejected: reservoir{random: random, room: room},
	}
	for _, m := range marks {
		l.boxes = append(l.boxes, m.Event())
	}
	return l
}

// Judge implements classify.Judge.
func (l *listener) Judge(c *classify.Case) classify.Verdict {
	v := l.judge.Judge(c)
	key := signalKey{c.ID, c.Found.Hz}
	s := l.open[key]
	if s == nil {
		if len(l.open) == mostOpen {
			l.closeOldest(mostOpen / 2)
		}
		s = &heardSignal{key: key, airband: c.Airband, Event: eval.Event{StartS: c.StartS}}
		l.open[key] = s
	}
	s.FrequencyHz, s.DurationS, s.cn0Hz = c.FrequencyHz, max(c.EndS-s.StartS, 1e-3), c.CN0Hz()
	heard := heardCase{atS: c.EndS, decisive: c.Gone || c.HeardS > decisiveS, last: c.Gone}
	c.Inputs(&heard.inputs)
	s.add(heard)
	s.passed = s.passed || heard.decisive && (v.Call > 0.5 || l.shipped != nil && l.shipped.Judge(c).Call > 0.5)
	if c.Gone {
		l.close(s)
	}
	return v
}

func (s *heardSignal) add(c heardCase) {
	if len(s.cases) == mostCases {
		for i := range (mostCases - earlyCases) / 2 {
			s.cases[earlyCases+i] = s.cases[earlyCases+2*i]
		}
		s.cases = s.cases[:(mostCases+earlyCases)/2]
	}
	s.cases = append(s.cases, c)
}

// closeOldest closes the signals that were judged longest ago. Those that physics explains get no last verdict.
func (l *listener) closeOldest(count int) {
	var signals []*heardSignal
	for _, s := range l.open {
		signals = append(signals, s)
	}
	slices.SortFunc(signals, func(a, b *heardSignal) int {
		return cmp.Or(cmp.Compare(a.EndS(), b.EndS()), cmp.Compare(a.key.id, b.key.id), cmp.Compare(a.key.foundHz, b.key.foundHz))
	})
	for _, s := range signals[:count] {
		l.close(s)
	}
}

// close sorts a signal. One that may be a call, but is not the best fit to any, is left out: it may be a sideband, a
// second call in one box, or interference.
func (l *listener) close(s *heardSignal) {
	delete(l.open, s.key)
	doubtful := false
	for i, box := range l.boxes {
		m := &l.marks[i]
		if m.Role == truth.Interference || math.Abs(s.FrequencyHz-box.FrequencyHz) > box.ToleranceHz+guardHz {
			continue
		}
		near := func(atS float64) bool { return atS > box.StartS-slackS && atS < box.EndS()+slackS }
		if !near(s.StartS) && box.OverlapS(s.Event) < s.DurationS/2 {
			// A lasting emitter is no call, but a call on top of it spoils its measurements.
			s.cases = slices.DeleteFunc(s.cases, func(c heardCase) bool { return near(c.atS) })
			continue
		}
		doubtful = true
		if best := l.calls[i]; m.Role == truth.Call && m.HasEdges() && box.Meets(s.Event) && (best == nil || s.fit(box) > best.fit(box)) {
			l.calls[i] = s
		}
	}
	switch {
	case doubtful:
	case s.passed:
		l.phantoms.add(s)
	default:
		l.rejected.add(s)
	}
}

// fit is greater the stronger a signal is, and far greater the better its time agrees with a box.
func (s *heardSignal) fit(box eval.Event) float64 {
	agreement := box.OverlapS(s.Event) / (max(box.EndS(), s.EndS()) - min(box.StartS, s.StartS))
	return s.cn0Hz * math.Pow(agreement, 4)
}

// reservoir keeps a uniform sample of the signals that it is given.
type reservoir struct {
	random     *rand.Rand
	room, seen int
	signals    []*heardSignal
}

func (r *reservoir) add(s *heardSignal) {
	if r.seen++; len(r.signals) < r.room {
		r.signals = append(r.signals, s)
	} else if i := r.random.IntN(r.seen); i < r.room {
		r.signals[i] = s
	}
}

// lessons are the examples that recordings give.
type lessons struct {
	// corrections are of signals on which the annotations contradict a network. The rest need only stay as they are.
	corrections, calls, others []VerdictExample
}

// These stand for a Class where an annotation says only which side of classify.Calls a signal is on.
const anyCall, anyInterference = -1, -2

func (l *lessons) add(more *lessons) {
	l.corrections, l.calls, l.others = append(l.corrections, more.corrections...), append(l.calls, more.calls...), append(l.others, more.others...)
}

// syllabus has the lessons of the verdict network, which are from the airband, and those of the veto.
type syllabus struct{ verdict, veto lessons }

func (y *syllabus) of(s *heardSignal) *lessons {
	if s.airband {
		return &y.verdict
	}
	return &y.veto
}

// finish ends the listening, and returns the signals that are not held out.
func (l *listener) finish(r *recording) (y syllabus) {
	l.closeOldest(len(l.open))
	for i, box := range l.boxes {
		switch s := l.calls[i]; {
		case s == nil || !r.split.trains(box.StartS):
		case s.airband && (slices.Contains(r.before.missed, box) || slices.Contains(r.before.misnamed, box)):
			s.appendTo(&y.verdict.corrections, classNamed(box.Kind, anyCall), r.split)
		default:
			s.appendTo(&y.of(s).calls, anyCall, r.split)
		}
	}
	for _, s := range l.phantoms.signals {
		s.appendTo(&y.of(s).corrections, l.reasonFor(s), r.split)
	}
	for _, s := range l.rejected.signals {
		// A veto starts by passing everything, and need not be held to that on interference.
		if s.airband {
			s.appendTo(&y.verdict.others, anyInterference, r.split)
		}
	}
	return y
}

// reasonFor returns the class of interference that a person has given a signal.
func (l *listener) reasonFor(s *heardSignal) int {
	for i, m := range l.marks {
		if m.Role == truth.Interference && !m.ByDetector && l.boxes[i].Meets(s.Event) {
			return classNamed(string(m.Reason), anyInterference)
		}
	}
	return anyInterference
}

func classNamed(name string, otherwise int) int {
	if class := slices.Index(classify.Classes(), name); class >= 0 {
		return class
	}
	return otherwise
}

// appendTo gives every signal the same weight, however long it lasts.
func (s *heardSignal) appendTo(dst *[]VerdictExample, class int, part split) {
	// Before a verdict counts it can only start a provisional call, and nothing can correct the last one.
	const earlyWeight, lastWeight = 0.3, 3
	var own []VerdictExample
	for i := range s.cases {
		c := &s.cases[i]
		e := VerdictExample{Inputs: c.inputs[:], Class: class, Weight: 1}
		if c.last {
			e.Weight = lastWeight
		} else if !c.decisive {
			e.Weight = earlyWeight
		}
		if part.trains(s.StartS) && !part.holdsOut(c.atS) {
			own = append(own, e)
		}
	}
	total := float32(totalWeight(own))
	for _, e := range own {
		e.Weight /= total
		*dst = append(*dst, e)
	}
}
