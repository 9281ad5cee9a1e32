package fusion

import (
	"cmp"
	"math"
	"slices"
)

const (
	// mostSkewS is the largest clock error that is searched for.
	mostSkewS = 5
	// Two stations' measurements of one well-timed call differ in duration by less than sameLengthS.
	sameLengthS = 0.1
	// Clocks within alignedS of each other are taken to agree, so calls are matched by their times alone.
	alignedS = 0.3
	// clockSamples is the number of shared calls that an offset rests on.
	clockSamples = 5
	// After mostUnsharedCalls well-timed calls that no other station heard, a clock is accepted as it is.
	mostUnsharedCalls = 20
)

// clock estimates a station's clock error from the calls that it shares with other stations.
type clock struct {
	// offsetS is how far it is ahead of the others.
	offsetS  float64
	offsetsS []float64
	synced   bool
	// lagS tracks the smallest delay from the end of one of its reports to the combiner's time.
	lagS     float64
	unshared int
}

func (k *clock) settled() bool { return k.synced || k.unshared > mostUnsharedCalls }

// noteReport takes the step in the station's time since its previous report, and this report's apparent delay.
func (k *clock) noteReport(jumpS, lagS float64) {
	const creepS = 0.01
	if math.Abs(jumpS) > alignedS {
		// The clock may have been stepped, so the estimate starts again.
		k.offsetsS, k.synced, k.unshared, k.lagS = nil, false, 0, lagS
	}
	if k.lagS < -1e6 {
		// The previous delay was measured before the first Advance, when the combiner's time was still 0.
		k.lagS = lagS
	}
	k.lagS = min(k.lagS+creepS, lagS)
}

func (k *clock) addOffset(offsetS float64) {
	k.offsetsS = append(k.offsetsS[max(0, len(k.offsetsS)-clockSamples+1):], offsetS)
	middle, agreeing := median(slices.Clone(k.offsetsS)), 0
	for _, v := range k.offsetsS {
		if math.Abs(v-middle) < sameLengthS {
			agreeing++
		}
	}
	if k.synced = agreeing > 1; k.synced {
		k.offsetS = middle
	}
}

// median reorders values. Of two middle ones it returns that nearer zero.
func median(values []float64) float64 {
	slices.Sort(values)
	low, high := values[(len(values)-1)/2], values[len(values)/2]
	if math.Abs(low) < math.Abs(high) {
		return low
	}
	return high
}

// mayDiffer reports whether two stations' corrected clocks may still be apartS apart.
func (c *Combiner) mayDiffer(a, b *station, apartS float64) bool {
	// Prompt reports that arrive together and bear the same time come from clocks that nearly agree.
	const jitterS = 0.6
	together := !c.config.Recorded && a.lagS < silentS && math.Abs(a.lagS+a.offsetS-b.lagS-b.offsetS) < jitterS
	return !(a.settled() && b.settled()) && (!together || apartS < 2*jitterS)
}

// matchByDuration finds a call's track when the stations' clocks may disagree, by comparing durations, which clock offsets
// do not affect. It returns wait while a call is still on air and the durations may yet prove equal.
func (c *Combiner) matchByDuration(p *stationCall) (best *track, wait bool) {
	if !p.hasTrueEdges() {
		return nil, false
	}
	// Recordings are in no hurry, so wait for the call to end: its duration tells it from the calls around it.
	if c.config.Recorded && p.open() && p.DurationS < lostS && !p.station.settled() {
		return nil, true
	}
	e, bestS := p.interval(), float64(mostSkewS)
	for _, t := range c.channels[p.Index].tracks {
		apartS := math.Abs(e.fromS - t.fromS)
		if apartS > mostSkewS || t.absorbed {
			continue
		}
		if apartS < alignedS && (t.retired || t.strongest == nil || !p.Ended || !t.strongest.Ended || math.Abs(p.DurationS-t.strongest.DurationS) < sameLengthS) {
			if t.retired || t.has(p.station) {
				return nil, false
			}
			return t, false
		}
		if t.retired || t.strongest == nil || !t.strongest.hasTrueEdges() || t.has(p.station) || !c.mayDiffer(p.station, t.strongest.station, apartS) {
			continue
		}
		q := t.strongest
		longerS := p.DurationS - q.DurationS
		switch {
		case p.Ended && q.Ended && math.Abs(longerS) < sameLengthS, p.open() && q.open() && t.overlapS(e) > 0:
			if apartS < bestS {
				best, bestS = t, apartS
			}
		case p.open() && (q.open() || longerS < overrunS), q.open() && -longerS < overrunS:
			wait = true
		}
	}
	if best != nil {
		p.startsWith = cmp.Or(best.strongest.startsWith, best.strongest)
	}
	return best, wait && best == nil
}

// skewS returns the median correction to a track's start, which is otherwise on the clock of its first reporter.
func (t *track) skewS() float64 {
	var skews []float64
	for _, p := range t.calls {
		if p.hasTrueEdges() {
			skews = append(skews, p.StartS-p.station.offsetS-p.interval().fromS)
		}
	}
	if skews == nil {
		return 0
	}
	return median(skews)
}

// compareClocks learns offsets from the stations that heard the whole of a call.
func (c *Combiner) compareClocks(t *track) {
	var alike, synced []*stationCall
	for _, p := range t.calls {
		if p.hasTrueEdges() && math.Abs(p.DurationS-t.strongest.DurationS) < sameLengthS {
			if alike = append(alike, p); p.station.synced {
				synced = append(synced, p)
			}
		}
	}
	if len(alike) < 2 {
		for _, p := range alike {
			p.station.unshared++
		}
		return
	}
	if synced == nil {
		synced = alike
	}
	startS := func(p *stationCall) float64 { return p.StartS - p.station.offsetS }
	slices.SortFunc(synced, func(a, b *stationCall) int { return cmp.Compare(startS(a), startS(b)) })
	// The reference is the median start. Of two middle ones, it is that of the station nearer the combiner's own time.
	reference := slices.MinFunc(synced[(len(synced)-1)/2:len(synced)/2+1], func(a, b *stationCall) int {
		return cmp.Or(cmp.Compare(math.Round(math.Abs(a.station.lagS)), math.Round(math.Abs(b.station.lagS))), cmp.Compare(a.station.name, b.station.name))
	})
	trueS := startS(reference)
	for _, p := range alike {
		p.station.addOffset(p.StartS - trueS)
	}
}

// centreClocks shifts all offsets so that their median is zero, which keeps the common time from drifting.
func (c *Combiner) centreClocks() {
	var offsets []float64
	for _, s := range c.stations {
		if s.synced {
			offsets = append(offsets, s.offsetS)
		}
	}
	if len(offsets) == 0 {
		return
	}
	middle := median(offsets)
	for _, s := range c.stations {
		if s.synced {
			s.offsetS -= middle
			for i := range s.offsetsS {
				s.offsetsS[i] -= middle
			}
		}
	}
}
