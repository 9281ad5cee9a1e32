package fusion

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"sensed/detect/event"
)

const (
	// poolHz is how far apart stations may place one carrier.
	poolHz = 900
	// poolTrialsPerHour is the searches of an hour in 2.4 MHz: every poolHz, at three lengths, each step.
	poolTrialsPerHour = 3600 / event.HintStepS * 3 * event.ReferenceSpanHz / poolHz
	// declaredSigmas is what a call counts for that one station declared, but not clearly.
	declaredSigmas = 6.5
	// Noise seldom gives a hint of strongSigmas.
	strongSigmas = 5
	// A step is weighed again if more hints come within keepStepS, at most every reweighS.
	keepStepS, reweighS = 8, 1
	mostPooledHints     = 500_000
)

// pool holds the hints that may yet be matched, by step of time.
type pool struct {
	steps          map[int64]*step
	hints, dropped int
	// voters caches their number by cluster and channel, within a step.
	voters map[[2]int]int
	// best and sigmas are scratch.
	best   []pooled
	sigmas []float64
}

type step struct {
	hints            []pooled
	firstS, weighedS float64
	fresh            bool
}

type pooled struct {
	station                      *station
	frequencyHz, sigmas, cn0DBHz float64
	// cluster and steps, its length, part the hints that are weighed together.
	cluster, steps int32
}

// faint is what pooled hints have shown of a track.
type faint struct {
	surprise, frequencyHz, cn0DBHz float64
	// window is the most surprising, and middles spans the middles of the others.
	window, middles extent
}

func (f *faint) extent() extent { return f.window.union(f.middles) }

// DroppedHints counts the hints for which there was no room.
func (c *Combiner) DroppedHints() int { return c.pool.dropped }

func (c *Combiner) addHints(s *station, r *Report) {
	s.hints, s.hintChannelS = s.hints+float64(len(r.Hints)), s.hintChannelS+float64(s.watched)*(r.ToS-r.FromS)
	if s.lying() {
		return
	}
	for _, h := range r.Hints {
		if !(h.Sigmas >= event.HintSigmas && h.LengthS > 0) {
			continue
		}
		if c.pool.hints >= mostPooledHints {
			c.pool.dropped++
			continue
		}
		at := int64(math.Round((h.EndS - s.offsetS) / event.HintStepS))
		st := c.pool.steps[at]
		if st == nil {
			st = &step{firstS: c.nowS, weighedS: math.Inf(-1)}
			c.pool.steps[at] = st
		}
		steps := int32(1) << int(max(1, min(math.Round(math.Log2(h.LengthS/event.HintStepS)), 3)))
		st.hints = append(st.hints, pooled{s, h.FrequencyHz, min(h.Sigmas, declaredSigmas), h.CN0DBHz, int32(s.cluster), steps})
		st.fresh = true
		c.pool.hints++
	}
}

// weighHints weighs the steps that every prompt station has reported.
func (c *Combiner) weighHints() {
	for _, at := range slices.Sorted(maps.Keys(c.pool.steps)) {
		st, endS := c.pool.steps[at], float64(at)*event.HintStepS
		if st.fresh && endS+event.HintStepS/2 <= c.heardToS && c.nowS >= st.weighedS+reweighS {
			st.fresh, st.weighedS = false, c.nowS
			c.weighStep(st.hints, endS)
		}
		if c.nowS > st.firstS+keepStepS {
			c.pool.hints -= len(st.hints)
			delete(c.pool.steps, at)
		}
	}
}

func (c *Combiner) weighStep(hints []pooled, endS float64) {
	// Trying starts no closer than this keeps the cost linear in the stations.
	const strideHz = poolHz / 8
	clear(c.pool.voters)
	slices.SortFunc(hints, func(a, b pooled) int {
		if a.cluster != b.cluster || a.steps != b.steps {
			return cmp.Or(cmp.Compare(a.cluster, b.cluster), cmp.Compare(a.steps, b.steps))
		}
		if a.frequencyHz == b.frequencyHz {
			return cmp.Compare(a.station.name, b.station.name)
		}
		return cmp.Compare(a.frequencyHz, b.frequencyHz)
	})
	within := func(a, b pooled, hz float64) bool {
		return a.cluster == b.cluster && a.steps == b.steps && b.frequencyHz-a.frequencyHz <= hz
	}
	for i, h := range hints {
		// Two radios that share their noise are one witness.
		const echoHz, echoSigmas = 100, 0.15
		if g := hints[max(i-1, 0)]; g.station != h.station && within(g, h, echoHz) && math.Abs(g.sigmas-h.sigmas) < echoSigmas {
			if g.station.name > h.station.name {
				g.station.echoes++
			} else {
				h.station.echoes++
			}
		}
		if h.sigmas < strongSigmas {
			continue
		}
		// A station has at most a few hints in one place, so these searches are short.
		shared := false
		for j := i - 1; j >= 0 && !shared && within(hints[j], h, poolHz); j-- {
			shared = hints[j].station != h.station
		}
		for j := i + 1; j < len(hints) && !shared && within(h, hints[j], poolHz); j++ {
			shared = hints[j].station != h.station
		}
		if shared {
			h.station.sharedHints++
		} else {
			h.station.loneHints++
		}
	}
	for i, last, end := 0, -1, 0; i < len(hints); i++ {
		if last >= 0 && within(hints[last], hints[i], strideHz) {
			continue
		}
		before := end
		for end = max(end, i); end < len(hints) && within(hints[i], hints[end], poolHz); {
			end++
		}
		if last = i; end > before {
			c.weigh(hints[i:end], extent{endS - float64(hints[i].steps)*event.HintStepS, endS})
		}
	}
}

// weigh decides whether hints at one place and time are a call.
func (c *Combiner) weigh(hints []pooled, window extent) {
	best, cluster := c.pool.best[:0], int(hints[0].cluster)
	offer := func(h pooled) {
		if h.station.noisy {
			return
		}
		if i := h.station.slot; i < len(best) && best[i].station == h.station {
			if h.sigmas > best[i].sigmas {
				best[i] = h
			}
			return
		}
		h.station.slot, best = len(best), append(best, h)
	}
	var frequencyHz, cn0DBHz float64
	for _, h := range hints {
		offer(h)
		frequencyHz, cn0DBHz = frequencyHz+h.frequencyHz/float64(len(hints)), cn0DBHz+h.cn0DBHz/float64(len(hints))
	}
	if _, ok := c.channelAt(frequencyHz); !ok {
		return
	}
	channel := c.config.Plan.Covering(frequencyHz)
	if c.pool.best = best; len(best) < 2 && !c.channels[channel].lively() {
		return
	}
	t := c.overlapping(channel, window, false)
	if t != nil && t.retired {
		return
	}
	// A station gives no hints of what it has declared.
	if t != nil {
		for _, p := range t.pieces {
			if p.extent().overlapS(window) > 0 && math.Abs(p.Channel.FrequencyHz+p.OffsetHz-frequencyHz) < poolHz && !p.station.lying() {
				offer(pooled{station: p.station, sigmas: declaredSigmas, cn0DBHz: p.CN0DBHz})
			}
		}
	}
	sigmas := c.pool.sigmas[:0]
	for _, h := range best {
		sigmas = append(sigmas, h.sigmas)
	}
	c.pool.best, c.pool.sigmas = best, sigmas
	least := poolThreshold(c.config.FalseAlarmsPerHour / 2)
	if len(best) < 2 || score(sigmas) < least-networkLimit {
		return
	}
	surprise := Surprise(sigmas, max(len(best), c.poolVoters(cluster, channel, window)), c.network)
	if surprise < least {
		return
	}
	if t == nil {
		t = c.newTrack(channel, window)
	}
	if t.faint == nil {
		t.faint = &faint{middles: never}
	}
	// Over a call's many windows, noise would give a deaf station some weak hint.
	const tellingSigmas = 4.2
	for _, h := range best {
		if surprise > t.faint.surprise || h.sigmas > tellingSigmas {
			t.heard[h.station] = max(t.heard[h.station], h.cn0DBHz)
		}
	}
	f, middleS := t.faint, (window.fromS+window.toS)/2
	if surprise > f.surprise {
		f.surprise, f.frequencyHz, f.cn0DBHz, f.window = surprise, frequencyHz, cn0DBHz, window
	}
	if f.middles = f.middles.union(extent{middleS, middleS}); !t.closed && !t.sharp {
		t.extent, t.changedS = t.union(f.extent()), c.nowS
	}
}

// poolThreshold allows for a search that slides in time and frequency, whose
// extra chances grow with the threshold. The slope is fitted to counts in noise.
func poolThreshold(perHour float64) float64 {
	const slope, exactPerHour = 0.3, 3600
	return LeastSurprise(perHour) + slope*math.Log(exactPerHour/perHour)
}

// lively reports whether the channel's latest track can still change.
func (ch *fusedChannel) lively() bool {
	return len(ch.tracks) > 0 && !ch.tracks[len(ch.tracks)-1].retired
}

// poolVoters counts the stations of a cluster that could have given a hint.
func (c *Combiner) poolVoters(cluster, channel int, window extent) int {
	key := [2]int{cluster, channel}
	n, known := c.pool.voters[key]
	if !known {
		for _, s := range c.stations {
			if s.cluster == cluster && !s.lying() && !s.noisy && c.listened(s, channel, window.toS-event.HintStepS, window.toS) {
				n++
			}
		}
		c.pool.voters[key] = n
	}
	return n
}
