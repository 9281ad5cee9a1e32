package fusion

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"sensed/detect/event"
)

const (
	// These bound what a Memory holds of each station's coverage, and of the calls that lack only another station's word.
	keptCoverages, keptUndecided = 8, 256
	// A gap in a channel's observed time is kept for keepGapS after every known station has passed it, in case a new one fills it.
	keepGapS = 86400
)

// Memory is what a Combiner needs, besides Config.Recall, to go on after a restart. It is stored as JSON. Hints are too many to
// keep, so the reports from HintsPlace on are to be given to Reread.
type Memory struct {
	NowS     float64
	Stations []StationMemory
	Channels []ChannelMemory
	// OnAir have been announced and credited, Undecided have not passed the rule, and Waiting have no track yet.
	OnAir, Undecided, Waiting []Call
	HintsPlace                uint64
	UnweighedSteps            []int64
	AgreedCalls               int
	HintOnlyCalls             uint64
}

// StationMemory holds the fields of a station, its clock and its reputation.
type StationMemory struct {
	Name               string
	Position           *Position
	FirstS, ToS, SeenS float64
	Coverage           []ChannelMemory
	OffsetS, LagS      float64
	OffsetsS           []float64
	Synced             bool
	Unshared           int
	Health             Health
	Reason             string
	Expected, Detected uint64
	LevelsDB           []byte
	LoneCallAtS        map[int]float64
	Hints              [5]float64
}

// ChannelMemory holds the times at which a run of channels was observed, and those that visits stand for.
type ChannelMemory struct {
	LowHz, HighHz     float64
	Observed, Visited [][2]float64
}

func (s timeSet) pairs() (pairs [][2]float64) {
	for _, e := range s {
		pairs = append(pairs, [2]float64{event.Round(e.fromS, 1e4), event.Round(e.toS, 1e4)})
	}
	return pairs
}

func setOf(pairs [][2]float64) (s timeSet) {
	for _, pair := range pairs {
		s = s.with(interval{pair[0], pair[1]})
	}
	return s
}

func (s timeSet) closedBefore(atS float64) timeSet {
	if len(s) > 1 && s[1].fromS < atS {
		return s.with(s[0].union(s[1]))
	}
	return s
}

// Remember returns the state as of the latest Advance. No report may have been added since.
func (c *Combiner) Remember() *Memory {
	m := &Memory{NowS: c.nowS, AgreedCalls: c.agreedCalls, HintOnlyCalls: c.hintOnlyCalls, UnweighedSteps: slices.Collect(maps.Keys(c.pool.fresh))}
	channels := c.config.Plan.Channels
	for _, s := range c.stations {
		kept := StationMemory{
			s.name, s.position, s.firstS, s.toS, s.seenS, nil, s.offsetS, s.lagS, slices.Clone(s.offsetsS), s.synced, s.unshared, s.health, s.reason,
			s.expected, s.detected, nil, maps.Clone(s.loneCallAtS), [...]float64{s.hints, s.hintChannelS, s.loneHints, s.sharedHints, s.duplicateHints},
		}
		for _, levelDB := range s.levelsDB {
			kept.LevelsDB = append(kept.LevelsDB, byte(int8(max(-127, min(math.Round(2*levelDB), 127)))))
		}
		for _, v := range s.coverage[max(0, len(s.coverage)-keptCoverages):] {
			for _, run := range v.runs {
				kept.Coverage = append(kept.Coverage, ChannelMemory{channels[run[0]].FrequencyHz, channels[run[1]-1].FrequencyHz, [][2]float64{{v.fromS, v.toS}}, nil})
			}
		}
		m.Stations = append(m.Stations, kept)
	}
	for i := range c.channels {
		ch, hz := &c.channels[i], channels[i].FrequencyHz
		ch.observed, ch.visited = ch.observed.closedBefore(c.allToS-keepGapS), ch.visited.closedBefore(c.allToS-keepGapS)
		if i == 0 || !slices.Equal(ch.observed, c.channels[i-1].observed) || !slices.Equal(ch.visited, c.channels[i-1].visited) {
			m.Channels = append(m.Channels, ChannelMemory{hz, hz, ch.observed.pairs(), ch.visited.pairs()})
		}
		m.Channels[len(m.Channels)-1].HighHz = hz
	}
	keep := func(list *[]Call, e Call) {
		// JSON has no infinity, and no reader takes this for a level.
		e.PowerDBFS = max(e.PowerDBFS, -300)
		*list = append(*list, e)
	}
	for _, t := range c.active {
		if !t.started {
			keep(&m.Undecided, c.describeCut(t))
		} else if !t.closed {
			keep(&m.OnAir, c.describeCut(t))
		}
	}
	for _, t := range slices.Backward(c.retired) {
		if t.retired && !t.started && !t.absorbed && t.toS > c.allToS && len(m.Undecided) < keptUndecided {
			keep(&m.Undecided, *t.summary)
		}
	}
	for _, p := range c.waiting {
		e := p.Call
		e.Hearers, e.UID = []event.Hearer{{Station: p.station.name}}, p.uid()
		keep(&m.Waiting, e)
	}
	for _, st := range c.pool.steps {
		m.HintsPlace = min(cmp.Or(m.HintsPlace, st.place), st.place)
	}
	return m
}

// describeCut describes a track as it would end if its stations fell silent now.
func (c *Combiner) describeCut(t *track) Call {
	cut, evidence := *t, evidence{heard: map[*station]float64{}, hinted: t.hinted}
	for _, p := range t.calls {
		kept := *p
		kept.abandoned, evidence.calls = !p.Ended, append(evidence.calls, &kept)
	}
	cut.evidence = &evidence
	c.measure(&cut)
	return c.describe(&cut)
}

// Resume takes up an earlier Combiner's state, whose plan may have differed. Its calls on air are revised as cut, until
// their stations report them again.
func (c *Combiner) Resume(m *Memory) {
	c.nowS, c.forgottenToS, c.agreedCalls, c.hintOnlyCalls = m.NowS, m.NowS+lostS, m.AgreedCalls, m.HintOnlyCalls
	for _, kept := range m.Stations {
		s := c.enrol(kept.Name, kept.FirstS)
		s.position, s.toS, s.seenS, s.clock = kept.Position, kept.ToS, kept.SeenS, clock{kept.OffsetS, kept.OffsetsS, kept.Synced, kept.LagS, kept.Unshared}
		s.health, s.reason, s.expected, s.detected, s.loneCallAtS = cmp.Or(kept.Health, Healthy), kept.Reason, kept.Expected, kept.Detected, kept.LoneCallAtS
		s.hints, s.hintChannelS, s.loneHints, s.sharedHints, s.duplicateHints = kept.Hints[0], kept.Hints[1], kept.Hints[2], kept.Hints[3], kept.Hints[4]
		for i := range min(len(kept.LevelsDB), len(s.levelsDB)) {
			s.levelsDB[i] = float64(int8(kept.LevelsDB[i])) / 2
		}
		for _, v := range kept.Coverage {
			if run := c.channelRun(v.LowHz, v.HighHz); run[0] < run[1] && len(v.Observed) == 1 {
				if n := len(s.coverage); n == 0 || s.coverage[n-1].fromS != v.Observed[0][0] {
					s.coverage = append(s.coverage, coverage{v.Observed[0][0], v.Observed[0][1], nil})
				}
				last := &s.coverage[len(s.coverage)-1]
				last.runs = append(last.runs, run)
			}
		}
	}
	for _, v := range m.Channels {
		for run := c.channelRun(v.LowHz, v.HighHz); run[0] < run[1]; run[0]++ {
			c.channels[run[0]].observed, c.channels[run[0]].visited = setOf(v.Observed), setOf(v.Visited)
		}
	}
	for i, e := range slices.Concat(m.OnAir, m.Undecided) {
		if channel, planned := c.channelAt(e.Channel.FrequencyHz); !planned {
			continue
		} else if t := c.restore(channel, e, i < len(m.OnAir)); t.started {
			c.revisions = append(c.revisions, Revision{*t.summary, *t.summary})
		} else {
			c.thaw(t)
		}
	}
	for _, e := range m.Waiting {
		if channel, planned := c.channelAt(e.Channel.FrequencyHz); planned && len(e.Hearers) == 1 && c.byName[e.Hearers[0].Station] != nil {
			p := &stationCall{Call: e, station: c.byName[e.Hearers[0].Station], abandoned: !e.Ended}
			p.Index, p.Hearers, c.waiting = channel, nil, append(c.waiting, p)
		}
	}
	for _, at := range m.UnweighedSteps {
		c.pool.fresh[at] = true
	}
}

// Reread takes the hints of a report that was added before the Memory was made.
func (c *Combiner) Reread(r Report) {
	if s := c.byName[r.Station]; s != nil && c.poolsHints() {
		c.addHints(s, &r, false)
	}
}
