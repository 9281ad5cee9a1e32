package fusion

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"sensed/detect/event"
	"sensed/model"
	"sensed/radio/band"
)

const (
	// defaultWaitS is how long a decision waits for a late station.
	defaultWaitS = 0.6
	// A station that has sent nothing for silentS is no longer waited for, and its calls on air are cut after lostS.
	silentS, lostS = 3, 10
	// mostCoverages bounds the history of which channels a station watched.
	mostCoverages = 256
)

// Rules lists the fusion rules, the default first.
func Rules() []string { return []string{"soft", "asa-nn", "ann-fa", "or", "and", "k-of-n"} }

// Config sets up a Combiner. Zero values give the defaults; only Plan is required.
type Config struct {
	Plan *band.Plan
	// Rule is one of Rules. K is for k-of-n, and defaults to a majority of those listening.
	Rule string
	K    int
	// FalseAlarmsPerHour, in each 2.4 MHz, sets the threshold of the rules that weigh evidence.
	FalseAlarmsPerHour float64
	WaitS              float64
	Transmitters       []Transmitter
	// Recorded says that the reports come from recordings, so their times of arrival say nothing about the clocks.
	Recorded bool
}

// Combiner fuses the reports of many stations. It serves one goroutine at a time.
type Combiner struct {
	config  Config
	network *model.File

	stations []*station
	byName   map[string]*station
	clusters map[string]int
	channels []fusedChannel
	ledger   []event.Tally
	// transmitters holds the known ones by channel.
	transmitters map[int][]Transmitter

	// nowS is the latest time given to Advance. Every prompt station has reported up to reportedToS.
	nowS, reportedToS, reviewedS float64
	// waiting holds the calls that have no track yet, and ended those that noteLoneCalls has yet to check.
	waiting, ended []*stationCall
	// active holds the tracks that can still change, and past the others, oldest first.
	active, past []*track
	pool         pool
	agreedCalls  int
	lastID       uint64
	flushing     bool
	// hintOnlyCalls has a bit for each remembered agreed call that no station declared and only pooled hints found.
	hintOnlyCalls uint64
}

// fusedChannel is what is kept for each channel of the plan.
type fusedChannel struct {
	// tracks are in order of creation.
	tracks []*track
	onAir  int
	// Observed time is credited up to observedToS. The latest report that covered it came from seenBy at seenS.
	observedToS, seenS float64
	seenBy             *station
	// observedS, busyS and stationBusyS (the stations' mean busy time) are not yet in the ledger. idleS is the observed
	// time not yet counted as busy, which keeps late reports from taking occupancy above 100%.
	observedS, busyS, stationBusyS, idleS float64
	// provisionalAtS is the latest Advance at which a station was waiting for a verdict there.
	provisionalAtS float64
	visits
	conditions
}

type station struct {
	name     string
	position *Position
	cluster  int
	// Its latest report ended at toS on its own clock, and arrived at seenS on the combiner's.
	toS, seenS float64
	coverage   []coverage
	watched    int
	onAir      map[uint64]*stationCall
	// provisional holds the channels of the calls in its latest report that may yet be withdrawn.
	provisional []int
	// latest holds its last call on each channel.
	latest map[int]*stationCall
	clock
	reputation
}

// coverage is an interval, on a station's own clock, in which it watched the same runs of channels.
type coverage struct {
	fromS, toS float64
	runs       [][2]int
}

// NewCombiner returns a Combiner with no stations yet.
func NewCombiner(config Config) (*Combiner, error) {
	config.Rule = cmp.Or(strings.ToLower(strings.TrimSpace(config.Rule)), Rules()[0])
	config.FalseAlarmsPerHour = cmp.Or(config.FalseAlarmsPerHour, event.DefaultFalseAlarmsPerHour)
	config.WaitS = cmp.Or(config.WaitS, defaultWaitS)
	switch {
	case config.Plan == nil || len(config.Plan.Channels) == 0:
		return nil, errors.New("there are no channels to fuse")
	case !slices.Contains(Rules(), config.Rule):
		return nil, fmt.Errorf("there is no rule %q: set --rule to one of %s", config.Rule, strings.Join(Rules(), ", "))
	case config.K < 0 || config.K > 0 && config.Rule != "k-of-n":
		return nil, fmt.Errorf("--k %d does not fit the rule %s: give 1 or more with --rule k-of-n, or leave it out", config.K, config.Rule)
	}
	if err := event.CheckFalseAlarms(config.FalseAlarmsPerHour); err != nil {
		return nil, err
	}
	count := len(config.Plan.Channels)
	c := &Combiner{
		config: config, byName: map[string]*station{}, transmitters: map[int][]Transmitter{},
		channels: make([]fusedChannel, count), ledger: make([]event.Tally, count),
		pool: pool{steps: map[int64]*step{}, voters: map[[2]int]int{}},
	}
	for i := range c.channels {
		c.channels[i].seenS, c.channels[i].provisionalAtS = math.Inf(-1), math.Inf(-1)
	}
	for _, t := range config.Transmitters {
		if i, ok := c.channelAt(t.FrequencyHz); ok {
			c.transmitters[i] = append(c.transmitters[i], t)
		}
	}
	if config.Rule == "asa-nn" || config.Rule == "ann-fa" {
		var err error
		if c.network, err = model.Embedded("fusion-" + config.Rule); err != nil {
			return nil, err
		}
		return c, c.network.Check(featureNames)
	}
	return c, nil
}

// poolsHints reports whether the rule adds up weak evidence (soft fusion), rather than counting votes.
func (c *Combiner) poolsHints() bool { return c.config.Rule == "soft" || c.network != nil }

func (c *Combiner) channelAt(frequencyHz float64) (int, bool) {
	plan := c.config.Plan
	i := plan.Nearest(frequencyHz)
	return i, math.Abs(plan.Channels[i].FrequencyHz-frequencyHz) <= plan.WidthHz(frequencyHz)/2+1
}

// Relist applies a new channel list's names and flags to the plan, and returns the new plan.
func (c *Combiner) Relist(listed []band.Channel) *band.Plan {
	c.config.Plan = c.config.Plan.Relist(listed)
	return c.config.Plan
}

// SetClusters limits whose weak evidence is combined. Stations that it does not name form one cluster.
func (c *Combiner) SetClusters(clusters map[string]int) {
	c.clusters = clusters
	for _, s := range c.stations {
		s.cluster = c.clusterOf(s.name)
	}
}

func (c *Combiner) clusterOf(name string) int {
	if cluster, ok := c.clusters[name]; ok {
		return cluster
	}
	return -1
}

// Add takes a report, which it does not keep. Each station's reports must come in order.
func (c *Combiner) Add(r Report) {
	s := c.byName[r.Station]
	if s == nil {
		s = &station{name: r.Station, cluster: c.clusterOf(r.Station), onAir: map[uint64]*stationCall{}, latest: map[int]*stationCall{}}
		s.health = Healthy
		c.byName[r.Station], c.stations = s, append(c.stations, s)
	}
	s.noteReport(r.FromS-s.toS, c.nowS-r.ToS)
	s.toS, s.seenS, s.position = r.ToS, c.nowS, nil
	if r.Position != nil {
		s.position = new(*r.Position)
	}
	c.addCoverage(s, &r)
	c.addCalls(s, &r)
	c.addConditions(s, &r)
	if c.poolsHints() {
		c.addHints(s, &r)
	}
}

// addCoverage records which channels a station watched, and credits observed time that no other station has covered.
func (c *Combiner) addCoverage(s *station, r *Report) {
	channels := c.config.Plan.Channels
	first := func(hz float64) int {
		i, _ := slices.BinarySearchFunc(channels, hz, func(c band.Channel, hz float64) int { return cmp.Compare(c.FrequencyHz, hz) })
		return i
	}
	var runs [][2]int
	s.watched = 0
	for _, span := range r.Spans {
		if run := [2]int{first(span.LowHz - 1), first(span.HighHz + 1)}; span.RevisitS > 0 {
			c.visit(s, run, span.Visit, r.ToS-s.offsetS)
		} else if run[0] < run[1] {
			runs, s.watched = append(runs, run), s.watched+run[1]-run[0]
		}
	}
	if last := len(s.coverage) - 1; last >= 0 && math.Abs(s.coverage[last].toS-r.FromS) < ReportS && slices.Equal(s.coverage[last].runs, runs) {
		s.coverage[last].toS = r.ToS
	} else {
		s.coverage = append(s.coverage[max(0, len(s.coverage)-mostCoverages+1):], coverage{r.FromS, r.ToS, runs})
	}
	if s.health != Healthy {
		return
	}
	fromS, toS := r.FromS-s.offsetS, r.ToS-s.offsetS
	if c.nowS > 0 {
		// A clock that runs ahead must not use up the time that others will report.
		aheadS := max(0, toS-c.nowS-silentS)
		fromS, toS = fromS-aheadS, toS-aheadS
	}
	for _, run := range runs {
		for i := run[0]; i < run[1]; i++ {
			if ch := &c.channels[i]; !c.inCoverage(s, i) {
				if ch.seenBy == s {
					ch.seenS = math.Inf(-1)
				}
			} else {
				ch.observedS += max(0, toS-max(fromS, ch.observedToS))
				if ch.observedToS = max(ch.observedToS, toS); c.nowS-toS < lostS {
					ch.seenS, ch.seenBy = cmp.Or(c.nowS, toS), s
				}
			}
		}
	}
}

// inCoverage reports whether a station could hear one of a channel's known transmitters, if there are any. Only then is its
// silence evidence that the channel is idle.
func (c *Combiner) inCoverage(s *station, channel int) bool {
	if s.position == nil || len(c.transmitters) == 0 {
		return true
	}
	known := c.transmitters[channel]
	return known == nil || slices.ContainsFunc(known, func(t Transmitter) bool { return t.Hypothesis(*s.position, false) == B0 })
}

// listened reports whether a station could have heard a channel at some time from fromS to toS.
func (c *Combiner) listened(s *station, channel int, fromS, toS float64) bool {
	for _, v := range slices.Backward(s.coverage) {
		if v.toS-s.offsetS < fromS {
			break
		}
		if v.fromS-s.offsetS <= toS && slices.ContainsFunc(v.runs, func(run [2]int) bool { return channel >= run[0] && channel < run[1] }) {
			return c.inCoverage(s, channel)
		}
	}
	return false
}

// Advance decides what can be decided at nowS, in Unix seconds. It returns the calls that started or ended, and each
// channel's state and time since the last Advance. That ledger is indexed as the plan, and the next Advance reuses it.
func (c *Combiner) Advance(nowS float64) ([]Call, []event.Tally) {
	c.reportedToS = nowS
	for _, s := range c.stations {
		// Reports may come before the first Advance.
		if s.seenS = cmp.Or(s.seenS, nowS); nowS-s.seenS < silentS {
			c.reportedToS = min(c.reportedToS, s.toS-s.offsetS)
		} else if nowS-s.seenS > lostS {
			s.cut()
		}
	}
	c.nowS, c.reportedToS = nowS, max(c.reportedToS, nowS-c.config.WaitS)
	c.review()
	for _, t := range c.active {
		if !t.closed && len(c.waiting) > 0 {
			c.measure(t)
		}
	}
	c.waiting = slices.DeleteFunc(c.waiting, c.assignTrack)
	c.weighHints()
	events := c.decide()
	c.noteLoneCalls()
	c.markProvisional()
	for i := range c.channels {
		ch, state := &c.channels[i], event.Unknown
		if ch.onAir > 0 || ch.provisionalAtS == nowS {
			state = event.Busy
		} else if nowS-ch.seenS < silentS || nowS < ch.idleToS {
			state = event.Idle
		}
		ch.idleS += ch.observedS
		busyS := max(0, min(ch.busyS, ch.idleS))
		observedS := ch.observedS + ch.visitedS
		c.ledger[i] = event.Tally{State: state, ObservedS: observedS, BusyS: busyS + ch.visitedBusyS, QuickBusyS: ch.stationBusyS + ch.visitedBusyS, LevelS: observedS}
		c.describeCondition(ch, &c.ledger[i])
		ch.visitedS, ch.visitedBusyS = 0, 0
		ch.idleS, ch.busyS, ch.observedS, ch.stationBusyS = ch.idleS-busyS, min(ch.busyS-busyS, lostS), 0, 0
	}
	return events, c.ledger
}

// markProvisional keeps a channel from reading idle while a station awaits its verdict on a call there. It applies only
// under the rules that accept a call from a single station.
func (c *Combiner) markProvisional() {
	if c.config.Rule != "or" && !c.poolsHints() {
		return
	}
	for _, s := range c.stations {
		if !s.distrusted() && c.current(s) {
			for _, channel := range s.provisional {
				c.channels[channel].provisionalAtS = c.nowS
			}
		}
	}
}

// Flush is Advance for when no more reports will come. It ends every transmission.
func (c *Combiner) Flush() ([]Call, []event.Tally) {
	c.flushing = true
	defer func() { c.flushing = false }()
	return c.Advance(c.nowS + 2*lostS + c.config.WaitS)
}
