package fusion

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// Health says how far a station's reports are trusted.
type Health string

// A deaf station's calls count, but its silence does not. A stuck, inverted or inventing station is ignored altogether.
const (
	Healthy   Health = "healthy"
	Deaf      Health = "deaf"
	Stuck     Health = "stuck"
	Inverted  Health = "inverted"
	Inventing Health = "inventing"
)

const (
	// An agreed call is one that most of the listening healthy peers heard, and stands in for the truth. A station is
	// scored on the last keptAgreedCalls, once it was listening for at least leastAgreedCalls of them.
	keptAgreedCalls, leastAgreedCalls = 64, 10
	// loneCallMemoryS is how long a call that nobody else heard is held against a station.
	loneCallMemoryS = 300
	// Stations further apart than this may rightly hear different things.
	peerDistanceM, peerHeightM = 100e3, 500
	reviewS                    = 2
)

// Station is the combiner's assessment of one station.
type Station struct {
	Name     string
	Position *Position
	Health   Health
	// Reason says why it is not healthy, or why its hints are not used.
	Reason string
	// ClockOffsetS is how far its clock is ahead.
	ClockOffsetS float64
	// Agreed counts the recent calls that others agreed on while it listened, and Heard those that it heard.
	Agreed, Heard int
	// Group numbers, from 1, a set of stations that together hear nearly all agreed calls. It is 0 for none.
	Group int
	// RedundantWith names a better station whose call levels follow this one's closely.
	RedundantWith string
}

// reputation is the evidence on which a station's Health is decided.
type reputation struct {
	health Health
	reason string
	// expected and detected have a bit for each remembered agreed call: whether the station was listening, and whether it
	// heard the call. levelsDB holds its level of that call over the mean of the stations that heard it.
	expected, detected uint64
	levelsDB           [keptAgreedCalls]float64
	// loneCallAtS holds, by channel, when it last reported a significant call that its peers missed.
	loneCallAtS map[int]float64
	// stuckS is when it last called most channels busy.
	stuckS float64
	// These sums decay at each review. A station is noisy if it sends far more hints than the others, strong hints that
	// they do not share, or duplicates of theirs.
	hints, hintChannelS, loneHints, sharedHints, duplicateHints float64
	noisy                                                       bool
	group                                                       int
	redundantWith                                               string
	// slot is its index in pool.best while hints are being weighed.
	slot int
}

// Lying reports whether the station is ignored altogether.
func (h Health) Lying() bool { return h != Healthy && h != Deaf }

func (r *reputation) distrusted() bool { return r.health.Lying() }

// deafTo reports whether the station detected no more of the given agreed calls than chance would explain.
func (r *reputation) deafTo(calls uint64) bool {
	// The area under its ROC curve is (1 + share − chance)/2, which must be two standard errors above one half.
	const chance = 0.05
	expected := float64(bits.OnesCount64(calls))
	share := float64(bits.OnesCount64(r.detected&calls)) / max(expected, 1)
	return expected >= leastAgreedCalls && share-chance <= 2*math.Sqrt(max(share, chance)*(1-share)/expected)
}

// duplicatesHints reports whether most of its hints repeat another station's.
func (r *reputation) duplicatesHints() bool {
	const leastDuplicates = 5
	return r.duplicateHints > r.hints/2+leastDuplicates
}

// Stations describes every station that has reported, by name.
func (c *Combiner) Stations() []Station {
	list := make([]Station, len(c.stations))
	for i, s := range c.stations {
		list[i] = Station{
			s.name, s.position, s.health, s.reason, s.offsetS,
			bits.OnesCount64(s.expected), bits.OnesCount64(s.detected), s.group, s.redundantWith,
		}
	}
	slices.SortFunc(list, func(a, b Station) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// peers reports whether two stations should hear much the same.
func peers(a, b *station) bool {
	if a.position == nil || b.position == nil {
		return a.cluster == b.cluster
	}
	return math.Abs(a.position.AltitudeM-b.position.AltitudeM) < peerHeightM && a.position.DistanceM(*b.position) < peerDistanceM
}

// scoreStations records which stations heard a finished track, if enough heard it to make it an agreed call.
func (c *Combiner) scoreStations(t *track) {
	if !t.started || len(t.heard) < 2 {
		return
	}
	nearest := slices.MaxFunc(slices.Collect(maps.Keys(t.heard)), func(a, b *station) int {
		return cmp.Or(cmp.Compare(t.heard[a], t.heard[b]), cmp.Compare(a.name, b.name))
	})
	var expected []*station
	var healthy, hearers, sumDB float64
	for _, s := range c.stations {
		if !peers(s, nearest) || !t.has(s) && !c.listened(s, t.channel, t.fromS, t.toS) {
			continue
		}
		if expected = append(expected, s); s.health == Healthy {
			if healthy++; t.has(s) {
				hearers, sumDB = hearers+1, sumDB+t.heard[s]
			}
		}
	}
	if hearers < 2 || hearers <= healthy/2 {
		return
	}
	at := c.agreedCalls % keptAgreedCalls
	c.agreedCalls++
	if c.hintOnlyCalls &^= 1 << at; t.strongest == nil {
		c.hintOnlyCalls |= 1 << at
	}
	for _, s := range c.stations {
		s.expected, s.detected, s.levelsDB[at] = s.expected&^(1<<at), s.detected&^(1<<at), 0
	}
	for _, s := range expected {
		s.expected |= 1 << at
		if p := s.latest[t.channel]; t.has(s) {
			s.detected, s.levelsDB[at] = s.detected|1<<at, t.heard[s]-sumDB/hearers
		} else if s.distrusted() && p != nil && p.interval().overlapS(t.interval) > t.lengthS()/2 {
			s.detected |= 1 << at
		}
	}
}

// noteLoneCalls holds against a station each significant call that two listening peers both missed.
func (c *Combiner) noteLoneCalls() {
	c.ended = slices.DeleteFunc(c.ended, func(p *stationCall) bool {
		s, e := p.station, p.interval()
		if s.distrusted() {
			if c.nowS < e.toS+silentS {
				return false
			}
			p.shared = c.overlapping(p.Index, e, false) != nil
		} else if t := c.overlapping(p.Index, e, p.wellTimed()); t != nil && !t.retired && len(t.heard) < 2 && c.nowS < e.toS+silentS {
			return false
		} else if t != nil && !t.retired {
			p.shared = len(t.heard) > 1
		}
		if p.shared || !p.Significant {
			return true
		}
		silent := 0
		for _, other := range c.stations {
			if other != s && other.health == Healthy && c.listened(other, p.Index, e.fromS, e.toS) && peers(s, other) {
				if silent++; silent == 2 {
					if s.loneCallAtS == nil {
						s.loneCallAtS = map[int]float64{}
					}
					s.loneCallAtS[p.Index] = min(c.nowS, e.toS+silentS)
					break
				}
			}
		}
		return true
	})
}

// review checks for stuck stations every time, and updates clocks, health and groups once in reviewS.
func (c *Combiner) review() {
	var quietStations int
	for _, s := range c.stations {
		if s.watched > 0 && s.parkedOnAir() <= s.watched/4 {
			quietStations++
		}
	}
	due := c.nowS-c.reviewedS >= reviewS
	if due || c.pool.hints > mostPooledHints/2 {
		c.dropSteps()
	}
	if due {
		c.reviewedS = c.nowS
		c.centreClocks()
		c.compareHints()
	}
	for _, s := range c.stations {
		const leastStuck = 8
		if quietStations > 1 && s.parkedOnAir() >= max(leastStuck, s.watched*2/3) {
			s.stuckS = c.nowS
			c.updateHealth(s, true)
		} else if due && c.nowS-s.seenS < silentS && c.nowS-s.stuckS > lostS {
			c.updateHealth(s, false)
		}
	}
	if due {
		c.regroup()
	}
}

func (c *Combiner) updateHealth(s *station, stuck bool) {
	// Lone calls are suspect only on many channels, since real traffic keeps to a few. They are excused at a better site,
	// which shows itself by hearing the agreed calls more strongly too.
	const manyChannels, manyRecentChannels, recentS, betterSiteDB = 24, 12, 30, 3
	recent := 0
	for channel, atS := range s.loneCallAtS {
		if c.nowS-atS > loneCallMemoryS {
			delete(s.loneCallAtS, channel)
		} else if c.nowS-atS < recentS {
			recent++
		}
	}
	expected, detected, lone := bits.OnesCount64(s.expected), bits.OnesCount64(s.detected), len(s.loneCallAtS)
	deaf, louder := s.deafTo(s.expected), 0
	for _, gainDB := range s.levelsDB {
		if gainDB > betterSiteDB {
			louder++
		}
	}
	many := min(manyChannels, max(leastAgreedCalls, s.watched*2/3))
	wasDistrusted := s.distrusted()
	if wasDistrusted {
		many /= 2
	}
	missed := fmt.Sprintf("heard %d of %d calls that the others agreed on", detected, expected)
	switch {
	case deaf && (stuck || lone >= many*2/3 || recent >= manyRecentChannels):
		s.health, s.reason = Inverted, fmt.Sprintf("%s, yet reports calls on %d channels where they hear none", missed, max(lone, len(s.onAir)))
	case stuck:
		s.health, s.reason = Stuck, fmt.Sprintf("reports %d of its %d channels busy at once, and the others do not", len(s.onAir), s.watched)
	case (lone >= many || recent >= manyRecentChannels) && louder <= expected/2:
		s.health, s.reason = Inventing, fmt.Sprintf("reported clear calls on %d channels of which no other station had a trace", lone)
	// A noisy station's hints are ignored, so it is not blamed for missing the calls that only hints found.
	case deaf && (!s.noisy || s.deafTo(s.expected&^c.hintOnlyCalls)):
		s.health, s.reason = Deaf, missed
	case s.duplicatesHints():
		s.health, s.reason = Healthy, "hears the same noise as another, so only its calls count"
	case s.noisy:
		s.health, s.reason = Healthy, "gives many hints that the others do not share, so only its calls count"
	default:
		s.health, s.reason = Healthy, ""
	}
	if s.distrusted() && !wasDistrusted {
		for _, p := range s.onAir {
			p.abandoned = true
		}
	}
}

// compareHints marks as noisy the stations that send more hints than noise and shared calls can explain.
func (c *Combiner) compareHints() {
	const keep, mostRatio, leastHints = 0.9, 3, 50
	var rates []float64
	for _, s := range c.stations {
		if s.hints, s.hintChannelS = s.hints*keep, s.hintChannelS*keep; s.hints > 0 && s.hintChannelS > 0 {
			rates = append(rates, s.hints/s.hintChannelS)
		}
	}
	usual := math.Inf(1)
	if len(rates) > 2 {
		usual = median(rates)
	}
	for _, s := range c.stations {
		s.loneHints, s.sharedHints, s.duplicateHints = s.loneHints*keep, s.sharedHints*keep, s.duplicateHints*keep
		s.noisy = s.duplicatesHints() || s.hints > mostRatio*usual*s.hintChannelS+leastHints || len(rates) > 2 && s.loneHints > mostRatio*s.sharedHints+leastHints
	}
}
