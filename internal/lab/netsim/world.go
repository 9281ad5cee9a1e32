package netsim

import (
	"fmt"
	"math"
	"math/rand/v2"

	"sensed/fusion/cluster"
)

const (
	channels   = 10
	packetBits = 512 * 8
	// goodSNR is 15 dB, the link whose capacity counts as 1.
	goodSNR = 31.6
)

// layout describes a square of primaries, which own the channels, and nodes, which borrow them.
type layout struct {
	sideM, rangeM, primaryRangeM float64
	primaries, nodes             int
	// A primary's mean silence is log-uniform from idleS to ten times that. Its mean call is busyS.
	idleS, busyS   float64
	fastestMPerS   float64
	stepS, warmUpS float64
}

type point struct{ x, y float64 }

func (p point) distanceM(q point) float64 {
	return math.Sqrt((p.x-q.x)*(p.x-q.x) + (p.y-q.y)*(p.y-q.y))
}

type primary struct {
	point
	channel int
	idleS   float64
	on      bool
}

// mask has a bit for each channel.
type mask uint16

const allChannels mask = 1<<channels - 1

func (m mask) has(channel int) bool { return m>>channel&1 == 1 }

// channelHistory is what a node has learnt of a channel.
type channelHistory struct {
	observedS, idleS, calls float64
	// q is the Q-learning value.
	q float64
}

func (m *channelHistory) add(idle, wasIdle bool, stepS float64) {
	m.observedS += stepS
	m.q -= 0.1 * m.q
	if idle {
		m.idleS, m.q = m.idleS+stepS, m.q+0.1
	} else if wasIdle {
		m.calls++
	}
}

func (m *channelHistory) meanIdleS() float64 { return m.idleS / (m.calls + 1) }

type node struct {
	point
	name     string
	velocity point
	snr      [channels]float64
	free     mask
	history  [channels]channelHistory
}

func capacity(snr float64) float64 { return math.Log2(1+snr) / math.Log2(1+goodSNR) }

// world is one simulated network. No scheme affects how it evolves, so runs with the same seed are paired comparisons.
type world struct {
	layout
	random       *rand.Rand
	primaryUsers []primary
	all          []node
}

func newWorld(l layout, seed, run uint64) *world {
	r := rand.New(rand.NewPCG(seed, run))
	w := &world{layout: l, random: r}
	anywhere := func() point { return point{r.Float64() * l.sideM, r.Float64() * l.sideM} }
	for i := range l.primaries {
		w.primaryUsers = append(w.primaryUsers, primary{point: anywhere(), channel: i % channels, idleS: l.idleS * math.Pow(10, r.Float64())})
	}
	for i := range l.nodes {
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		speed := l.fastestMPerS * r.Float64()
		n := node{point: anywhere(), name: fmt.Sprintf("%04d", i), velocity: point{speed * cos, speed * sin}}
		// The location costs a good link up to 5 dB, and each channel's noise up to 5 dB more.
		siteDB := 5 * r.Float64()
		for c := range n.snr {
			n.snr[c] = goodSNR * math.Pow(10, -(siteDB+5*r.Float64())/10)
		}
		w.all = append(w.all, n)
	}
	for range int(l.warmUpS / l.stepS) {
		w.step()
	}
	return w
}

func (w *world) step() {
	for i := range w.primaryUsers {
		p, meanS := &w.primaryUsers[i], w.primaryUsers[i].idleS
		if p.on {
			meanS = w.busyS
		}
		p.on = p.on != (w.random.Float64() < w.stepS/meanS)
	}
	bounce := func(at, speed *float64) {
		if *at += *speed * w.stepS; *at < 0 || *at > w.sideM {
			*speed = -*speed
		}
	}
	for i := range w.all {
		n := &w.all[i]
		bounce(&n.x, &n.velocity.x)
		bounce(&n.y, &n.velocity.y)
		free := allChannels
		for _, p := range w.primaryUsers {
			if p.on && p.distanceM(n.point) <= w.primaryRangeM {
				free &^= 1 << p.channel
			}
		}
		for c := range n.history {
			n.history[c].add(free.has(c), n.free.has(c), w.stepS)
		}
		n.free = free
	}
}

func (w *world) inRange(i, j int) bool { return w.all[i].distanceM(w.all[j].point) <= w.rangeM }

// reports returns the nodes as a hub would know them, on the equator.
func (w *world) reports() []cluster.Node {
	const degreeM, longIdleS = 6371e3 * math.Pi / 180, 120
	nodes := make([]cluster.Node, len(w.all))
	for i := range w.all {
		n := &w.all[i]
		r := cluster.Node{Name: n.name, Located: true, LatitudeDeg: n.y / degreeM, LongitudeDeg: n.x / degreeM, Free: make([]int, 0, channels)}
		for c := range channels {
			r.Capacity += capacity(n.snr[c]) / channels
			if n.free.has(c) {
				r.Free = append(r.Free, c)
				r.Quality += min(n.history[c].meanIdleS()/longIdleS, 1) / channels
			}
		}
		nodes[i] = r
	}
	return nodes
}
