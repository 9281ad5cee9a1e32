package netsim

import (
	"math"
	"math/rand/v2"

	"sensed/fusion/advice"
	"sensed/model"
)

// selectionLayout has the sizes of Velmurugan and others (2023). The primaries' range and traffic are ours.
var selectionLayout = layout{
	sideM: 1000, rangeM: 200, primaryRangeM: 400, primaries: 10, nodes: 90,
	idleS: 2, busyS: 3, stepS: 0.1, warmUpS: 60,
}

const (
	selectionS, slotS = 131, 0.01
	packetsPerS       = 30
	mostQueued        = 50
	mostTries         = 4
	// Sensing misses a primary, or raises a false alarm, with these chances in each step.
	missChance, falseAlarmChance = 0.05, 0.01
	// A packet is lost if Rayleigh fading takes the SNR under leastSNR.
	leastSNR             = 2
	sendingW, listeningW = 0.66, 0.04
	fullChannelUsers     = 4
)

// channelState is what a link knows of a channel.
type channelState struct {
	channelHistory
	users    int
	capacity float64
}

// Policy rates a free channel. A link moves to the best when it senses a primary on its own.
type Policy struct {
	Name string
	rate func(channelState) float64
}

// Policies lists the fuzzy weight that channel advice uses, and simpler choices. Ties are broken by chance.
func Policies() []Policy {
	return []Policy{
		{"fuzzy", func(p channelState) float64 {
			return model.FuzzyWeight(1-p.idleS/p.observedS, float64(p.users)/fullChannelUsers, p.capacity)
		}},
		{"idle-prediction", func(p channelState) float64 { return p.meanIdleS() }},
		{"q-learning", func(p channelState) float64 { return p.q }},
		{"fewest-users", func(p channelState) float64 { return -float64(p.users) }},
		{"random", func(channelState) float64 { return 0 }},
	}
}

// Selection is how a policy did in one run.
type Selection struct {
	// Delivery is a share of the packets that were delivered or dropped.
	Delivery, DelayS, Drops float64
	// BitsPerS is for one link.
	BitsPerS float64
	// Efficiency is the share of all energy that sent packets which arrived.
	Efficiency, JoulesPerPacket float64
}

type link struct {
	from, to int
	near     []*link
	// channel is -1 while none is free.
	channel  int
	sensed   mask
	history  [channels]channelHistory
	readyAtS float64
	// queue holds the times at which the waiting packets came.
	queue  []float64
	tries  int
	sentAt int
}

// pairUp links each node to the nearest in range that is still single.
func pairUp(w *world) (links []*link) {
	taken := make([]bool, w.nodes)
	for i := range w.all {
		nearest, least := -1, w.rangeM
		for j := i + 1; j < w.nodes && !taken[i]; j++ {
			if d := w.all[i].distanceM(w.all[j].point); !taken[j] && d <= least {
				nearest, least = j, d
			}
		}
		if nearest < 0 {
			continue
		}
		taken[nearest] = true
		l := &link{from: i, to: nearest, channel: -1, history: w.all[i].history}
		for _, other := range links {
			if w.inRange(l.from, other.from) || w.inRange(l.from, other.to) || w.inRange(l.to, other.from) {
				l.near, other.near = append(l.near, other), append(other.near, l)
			}
		}
		links = append(links, l)
	}
	return links
}

func (l *link) free(w *world) mask { return w.all[l.from].free & w.all[l.to].free }

func (l *link) sense(w *world, airRand *rand.Rand) {
	free, before := l.free(w), l.sensed
	l.sensed = 0
	for c := range channels {
		if u := airRand.Float64(); free.has(c) && u >= falseAlarmChance || !free.has(c) && u < missChance {
			l.sensed |= 1 << c
		}
		l.history[c].add(l.sensed.has(c), before.has(c), w.stepS)
	}
}

func (l *link) choose(w *world, p Policy, nowS float64, choiceRand *rand.Rand) {
	if l.channel >= 0 && l.sensed.has(l.channel) {
		return
	}
	l.channel, l.readyAtS = -1, nowS+advice.SwitchS
	best := math.Inf(-1)
	for _, c := range choiceRand.Perm(channels) {
		seen := channelState{channelHistory: l.history[c], capacity: capacity(w.all[l.to].snr[c])}
		for _, other := range l.near {
			if other.channel == c {
				seen.users++
			}
		}
		if rating := p.rate(seen); l.sensed.has(c) && rating > best {
			l.channel, best = c, rating
		}
	}
}

// maySend is carrier sensing: links near each other take turns on a channel.
func (l *link) maySend(slot int, nowS float64) bool {
	for _, other := range l.near {
		if other.sentAt == slot && other.channel == l.channel {
			return false
		}
	}
	return len(l.queue) > 0 && l.channel >= 0 && nowS >= l.readyAtS
}

// RunSelection plays 131 s of packets over single hops. Policies meet the same primaries, packets and sensing errors.
func RunSelection(p Policy, seed, run uint64) Selection {
	w := newWorld(selectionLayout, seed, run)
	airRand, choiceRand := rand.New(rand.NewPCG(w.random.Uint64(), 0)), rand.New(rand.NewPCG(w.random.Uint64(), 0))
	links := pairUp(w)
	turns := append([]*link(nil), links...)
	var sent, delivered, dropped, delayS float64
	for slot := 1; slot <= selectionS/slotS; slot++ {
		nowS := float64(slot) * slotS
		if (slot-1)%int(math.Round(w.stepS/slotS)) == 0 {
			w.step()
			for _, l := range links {
				l.sense(w, airRand)
				l.choose(w, p, nowS, choiceRand)
			}
		}
		for _, l := range links {
			if came := airRand.Float64() < packetsPerS*slotS; came && len(l.queue) < mostQueued {
				l.queue = append(l.queue, nowS)
			} else if came {
				dropped++
			}
		}
		choiceRand.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
		for _, l := range turns {
			if !l.maySend(slot, nowS) {
				continue
			}
			l.sentAt, l.tries, sent = slot, l.tries+1, sent+1
			if l.free(w).has(l.channel) && choiceRand.ExpFloat64()*w.all[l.to].snr[l.channel] >= leastSNR {
				delivered, delayS = delivered+1, delayS+nowS+slotS-l.queue[0]
			} else if l.tries < mostTries {
				continue
			} else {
				dropped++
			}
			l.queue, l.tries = l.queue[1:], 0
		}
	}
	linkS := selectionS * float64(len(links))
	joules := sent*slotS*sendingW + (linkS-sent*slotS)*listeningW
	return Selection{
		Delivery: delivered / (delivered + dropped), DelayS: delayS / delivered, Drops: dropped,
		BitsPerS: delivered * packetBits / linkS, Efficiency: delivered * slotS * sendingW / joules, JoulesPerPacket: joules / delivered,
	}
}
