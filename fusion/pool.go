package fusion

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"sensed/detect/event"
)

const (
	// poolWidthHz is how far apart two stations' estimates of one carrier's frequency may be.
	poolWidthHz = 900
	// poolTrialsPerHour counts the tests made in an hour of 2.4 MHz: one for each poolWidthHz, each of three window lengths
	// and each step of time.
	poolTrialsPerHour = 3600 / event.HintStepS * 3 * event.ReferenceSpanHz / poolWidthHz
	// declaredSigmas is the evidence credited to a station that declared the call itself. No hint counts for more.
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
	// best and sigmas are buffers that weigh reuses.
	best   []pooledHint
	sigmas []float64
}

type step struct {
	hints            []pooledHint
	firstS, weighedS float64
	fresh            bool
}

type pooledHint struct {
	station                      *station
	frequencyHz, sigmas, cn0DBHz float64
	// Hints are weighed together only if they share a cluster and a window length, which is given in steps.
	cluster, steps int32
}

// hintEvidence is what pooled hints have shown of a track.
type hintEvidence struct {
	surprisal, frequencyHz, cn0DBHz float64
	// window is the one with the greatest surprisal, and middles spans the midpoints of all windows that passed.
	window, middles interval
}

func (f *hintEvidence) interval() interval { return f.window.union(f.middles) }

// DroppedHints counts the hints for which there was no room.
func (c *Combiner) DroppedHints() int { return c.pool.dropped }

func (c *Combiner) addHints(s *station, r *Report) {
	s.hints, s.hintChannelS = s.hints+float64(len(r.Hints)), s.hintChannelS+float64(s.watched)*(r.ToS-r.FromS)
	if s.distrusted() {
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
		st.hints = append(st.hints, pooledHint{s, h.FrequencyHz, min(h.Sigmas, declaredSigmas), h.CN0DBHz, int32(s.cluster), steps})
		st.fresh = true
		c.pool.hints++
	}
}

// weighHints weighs the steps that every prompt station has reported.
func (c *Combiner) weighHints() {
	for _, at := range slices.Sorted(maps.Keys(c.pool.steps)) {
		st, endS := c.pool.steps[at], float64(at)*event.HintStepS
		if st.fresh && endS+event.HintStepS/2 <= c.reportedToS && c.nowS >= st.weighedS+reweighS {
			st.fresh, st.weighedS = false, c.nowS
			c.weighStep(st.hints, endS)
		}
		if c.nowS > st.firstS+keepStepS {
			c.pool.hints -= len(st.hints)
			delete(c.pool.steps, at)
		}
	}
}

func (c *Combiner) weighStep(hints []pooledHint, endS float64) {
	// The frequency window slides by at least strideHz, which keeps the cost linear in the number of stations.
	const strideHz = poolWidthHz / 8
	clear(c.pool.voters)
	slices.SortFunc(hints, func(a, b pooledHint) int {
		if a.cluster != b.cluster || a.steps != b.steps {
			return cmp.Or(cmp.Compare(a.cluster, b.cluster), cmp.Compare(a.steps, b.steps))
		}
		if a.frequencyHz == b.frequencyHz {
			return cmp.Compare(a.station.name, b.station.name)
		}
		return cmp.Compare(a.frequencyHz, b.frequencyHz)
	})
	within := func(a, b pooledHint, hz float64) bool {
		return a.cluster == b.cluster && a.steps == b.steps && b.frequencyHz-a.frequencyHz <= hz
	}
	for i, h := range hints {
		// Two radios that receive the same noise give nearly identical hints, which are not independent evidence.
		const duplicateHz, duplicateSigmas = 100, 0.15
		if g := hints[max(i-1, 0)]; g.station != h.station && within(g, h, duplicateHz) && math.Abs(g.sigmas-h.sigmas) < duplicateSigmas {
			if g.station.name > h.station.name {
				g.station.duplicateHints++
			} else {
				h.station.duplicateHints++
			}
		}
		if h.sigmas < strongSigmas {
			continue
		}
		// A station has at most a few hints in one place, so these searches are short.
		shared := false
		for j := i - 1; j >= 0 && !shared && within(hints[j], h, poolWidthHz); j-- {
			shared = hints[j].station != h.station
		}
		for j := i + 1; j < len(hints) && !shared && within(h, hints[j], poolWidthHz); j++ {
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
		for end = max(end, i); end < len(hints) && within(hints[i], hints[end], poolWidthHz); {
			end++
		}
		if last = i; end > before {
			c.weigh(hints[i:end], interval{endS - float64(hints[i].steps)*event.HintStepS, endS})
		}
	}
}

// weigh decides whether hints at one place and time are a call.
func (c *Combiner) weigh(hints []pooledHint, window interval) {
	best, cluster := c.pool.best[:0], int(hints[0].cluster)
	offer := func(h pooledHint) {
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
	if c.pool.best = best; len(best) < 2 && !c.channels[channel].hasActiveTrack() {
		return
	}
	t := c.overlapping(channel, window, false)
	if t != nil && t.retired {
		return
	}
	// A station sends no hints for a call that it has declared, so the call takes their place.
	if t != nil {
		for _, p := range t.calls {
			if p.interval().overlapS(window) > 0 && math.Abs(p.Channel.FrequencyHz+p.OffsetHz-frequencyHz) < poolWidthHz && !p.station.distrusted() {
				offer(pooledHint{station: p.station, sigmas: declaredSigmas, cn0DBHz: p.CN0DBHz})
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
	surprisal := Surprisal(sigmas, max(len(best), c.poolVoters(cluster, channel, window)), c.network)
	if surprisal < least {
		return
	}
	if t == nil {
		t = c.newTrack(channel, window)
	}
	if t.hinted == nil {
		t.hinted = &hintEvidence{middles: emptyInterval}
	}
	// Over a call's many windows, noise would give even a deaf station some weak hint. So a station is credited with
	// hearing the call only for a strong hint, or for one in the best window so far.
	const convincingSigmas = 4.2
	for _, h := range best {
		if surprisal > t.hinted.surprisal || h.sigmas > convincingSigmas {
			t.heard[h.station] = max(t.heard[h.station], h.cn0DBHz)
		}
	}
	f, middleS := t.hinted, (window.fromS+window.toS)/2
	if surprisal > f.surprisal {
		f.surprisal, f.frequencyHz, f.cn0DBHz, f.window = surprisal, frequencyHz, cn0DBHz, window
	}
	if f.middles = f.middles.union(interval{middleS, middleS}); !t.closed && !t.wellTimed {
		t.interval, t.changedS = t.union(f.interval()), c.nowS
	}
}

// poolThreshold raises SurprisalThreshold for a search that slides in time and frequency, and so makes more independent
// tests the higher the threshold is. The slope is fitted to counts of false alarms in noise.
func poolThreshold(perHour float64) float64 {
	const slope, exactPerHour = 0.3, 3600
	return SurprisalThreshold(perHour) + slope*math.Log(exactPerHour/perHour)
}

// hasActiveTrack reports whether the channel's latest track can still change.
func (ch *fusedChannel) hasActiveTrack() bool {
	return len(ch.tracks) > 0 && !ch.tracks[len(ch.tracks)-1].retired
}

// poolVoters counts the stations of a cluster that could have given a hint.
func (c *Combiner) poolVoters(cluster, channel int, window interval) int {
	key := [2]int{cluster, channel}
	n, known := c.pool.voters[key]
	if !known {
		for _, s := range c.stations {
			if s.cluster == cluster && !s.distrusted() && !s.noisy && c.listened(s, channel, window.toS-event.HintStepS, window.toS) {
				n++
			}
		}
		c.pool.voters[key] = n
	}
	return n
}
