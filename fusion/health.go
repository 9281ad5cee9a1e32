package fusion

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// Health says whether a station's word is taken.
type Health string

// A deaf station's silence counts for nothing. Nothing counts of one that is stuck, inverted or inventing.
const (
	Healthy   Health = "healthy"
	Deaf      Health = "deaf"
	Stuck     Health = "stuck"
	Inverted  Health = "inverted"
	Inventing Health = "inventing"
)

const (
	// Stations are judged on the last keptLabels agreed calls, if they could have heard leastLabels.
	keptLabels, leastLabels = 64, 10
	// loneS is how long a call that nobody else heard is held against a station.
	loneS = 300
	// Stations further apart than this may rightly hear different things.
	peerDistanceM, peerHeightM = 100e3, 500
	reviewS                    = 2
)

// Station describes one station.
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
	// Group numbers its optimised group from 1, or is 0.
	Group int
	// RedundantWith names a better station that tells the same.
	RedundantWith string
}

// record is a station's standing.
type record struct {
	health Health
	reason string
	// asked and found have a bit for each kept label, and gains its level over the hearers' mean, in dB.
	asked, found uint64
	gains        [keptLabels]float64
	// lone holds when it last had each channel to itself.
	lone map[int]float64
	// stuckS is when it last called most channels busy.
	stuckS float64
	// These fade. A noisy station gives far more hints than the others, strong ones that they do not share, or echoes of theirs.
	hints, hintChannelS, loneHints, sharedHints, echoes float64
	noisy                                               bool
	group                                               int
	redundantWith                                       string
	// slot is its place among the hints being weighed.
	slot int
}

// Lying reports whether nothing that the station says counts.
func (h Health) Lying() bool { return h != Healthy && h != Deaf }

func (r *record) lying() bool { return r.health.Lying() }

// deafTo reports whether it heard no more of these labels than chance would give.
func (r *record) deafTo(labels uint64) bool {
	// The AUC is (1 + share − chance)/2, and must be two standard errors above a half.
	const chance = 0.05
	asked := float64(bits.OnesCount64(labels))
	share := float64(bits.OnesCount64(r.found&labels)) / max(asked, 1)
	return asked >= leastLabels && share-chance <= 2*math.Sqrt(max(share, chance)*(1-share)/asked)
}

// echoing reports whether most of its hints repeat another station's.
func (r *record) echoing() bool {
	const leastEchoes = 5
	return r.echoes > r.hints/2+leastEchoes
}

// Stations describes every station that has reported, by name.
func (c *Combiner) Stations() []Station {
	list := make([]Station, len(c.stations))
	for i, s := range c.stations {
		list[i] = Station{
			s.name, s.position, s.health, s.reason, s.offsetS,
			bits.OnesCount64(s.asked), bits.OnesCount64(s.found), s.group, s.redundantWith,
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

// label scores every station on a call that most of them heard.
func (c *Combiner) label(t *track) {
	if !t.started || len(t.heard) < 2 {
		return
	}
	nearest := slices.MaxFunc(slices.Collect(maps.Keys(t.heard)), func(a, b *station) int {
		return cmp.Or(cmp.Compare(t.heard[a], t.heard[b]), cmp.Compare(a.name, b.name))
	})
	var asked []*station
	var healthy, hearers, sumDB float64
	for _, s := range c.stations {
		if !peers(s, nearest) || !t.has(s) && !c.listened(s, t.channel, t.fromS, t.toS) {
			continue
		}
		if asked = append(asked, s); s.health == Healthy {
			if healthy++; t.has(s) {
				hearers, sumDB = hearers+1, sumDB+t.heard[s]
			}
		}
	}
	if hearers < 2 || hearers <= healthy/2 {
		return
	}
	at := c.labels % keptLabels
	c.labels++
	if c.faintLabels &^= 1 << at; t.lead == nil {
		c.faintLabels |= 1 << at
	}
	for _, s := range c.stations {
		s.asked, s.found, s.gains[at] = s.asked&^(1<<at), s.found&^(1<<at), 0
	}
	for _, s := range asked {
		s.asked |= 1 << at
		if p := s.latest[t.channel]; t.has(s) {
			s.found, s.gains[at] = s.found|1<<at, t.heard[s]-sumDB/hearers
		} else if s.lying() && p != nil && p.extent().overlapS(t.extent) > t.lengthS()/2 {
			s.found |= 1 << at
		}
	}
}

// judgeCalls notes the clear calls that two listening peers both missed.
func (c *Combiner) judgeCalls() {
	c.ended = slices.DeleteFunc(c.ended, func(p *piece) bool {
		s, e := p.station, p.extent()
		if s.lying() {
			if c.nowS < e.toS+silentS {
				return false
			}
			p.shared = c.overlapping(p.Index, e, false) != nil
		} else if t := c.overlapping(p.Index, e, p.sharp()); t != nil && !t.retired && len(t.heard) < 2 && c.nowS < e.toS+silentS {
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
					if s.lone == nil {
						s.lone = map[int]float64{}
					}
					s.lone[p.Index] = c.nowS
					break
				}
			}
		}
		return true
	})
}

// review judges the stations, and now and then regroups them.
func (c *Combiner) review() {
	var calm int
	for _, s := range c.stations {
		if s.watched > 0 && s.parkedOnAir() <= s.watched/4 {
			calm++
		}
	}
	due := c.nowS-c.reviewedS >= reviewS
	if due {
		c.reviewedS = c.nowS
		c.centreClocks()
		c.compareHints()
	}
	for _, s := range c.stations {
		const leastStuck = 8
		if calm > 1 && s.parkedOnAir() >= max(leastStuck, s.watched*2/3) {
			s.stuckS = c.nowS
			c.judge(s, true)
		} else if due && c.nowS-s.seenS < silentS && c.nowS-s.stuckS > lostS {
			c.judge(s, false)
		}
	}
	if due {
		c.regroup()
	}
}

func (c *Combiner) judge(s *station, stuck bool) {
	// Real traffic keeps to a few channels, and a better site hears the agreed calls more strongly too.
	const scattered, lately, latelyS, betterSiteDB = 24, 12, 30, 3
	recent := 0
	for channel, atS := range s.lone {
		if c.nowS-atS > loneS {
			delete(s.lone, channel)
		} else if c.nowS-atS < latelyS {
			recent++
		}
	}
	asked, found, lone := bits.OnesCount64(s.asked), bits.OnesCount64(s.found), len(s.lone)
	deaf, louder := s.deafTo(s.asked), 0
	for _, gainDB := range s.gains {
		if gainDB > betterSiteDB {
			louder++
		}
	}
	many := min(scattered, max(leastLabels, s.watched*2/3))
	wasLying := s.lying()
	if wasLying {
		many /= 2
	}
	missed := fmt.Sprintf("heard %d of %d calls that the others agreed on", found, asked)
	switch {
	case deaf && (stuck || lone >= many*2/3 || recent >= lately):
		s.health, s.reason = Inverted, fmt.Sprintf("%s, yet reports calls on %d channels where they hear none", missed, max(lone, len(s.onAir)))
	case stuck:
		s.health, s.reason = Stuck, fmt.Sprintf("reports %d of its %d channels busy at once, and the others do not", len(s.onAir), s.watched)
	case (lone >= many || recent >= lately) && louder <= asked/2:
		s.health, s.reason = Inventing, fmt.Sprintf("reported clear calls on %d channels of which no other station had a trace", lone)
	// A station whose hints are not used cannot be seen to hear the calls that only hints found.
	case deaf && (!s.noisy || s.deafTo(s.asked&^c.faintLabels)):
		s.health, s.reason = Deaf, missed
	case s.echoing():
		s.health, s.reason = Healthy, "hears the same noise as another, so only its calls count"
	case s.noisy:
		s.health, s.reason = Healthy, "gives many hints that the others do not share, so only its calls count"
	default:
		s.health, s.reason = Healthy, ""
	}
	if s.lying() && !wasLying {
		for _, p := range s.onAir {
			p.dropped = true
		}
	}
}

// compareHints finds the stations whose hints are too many to be noise and shared calls.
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
		s.loneHints, s.sharedHints, s.echoes = s.loneHints*keep, s.sharedHints*keep, s.echoes*keep
		s.noisy = s.echoing() || s.hints > mostRatio*usual*s.hintChannelS+leastHints || len(rates) > 2 && s.loneHints > mostRatio*s.sharedHints+leastHints
	}
}
