package measure

import (
	"math"

	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// watch is what is kept on a sleeping line.
type watch struct {
	// locked says that the line's frequency came from a zoom, at zoomedS.
	locked               bool
	zoomedS, driftHzPerS float64
	// stirredAt is the latest slice in which the search found more of it.
	stirredAt int64
	// toneHz is its strength by the zoom, if another line is near enough to put power in its bins. Otherwise it is 0.
	toneHz float64
	// misses counts the zooms in a row that have not shown it.
	misses int
	// fresh says that it has only just fallen asleep.
	fresh bool
	// usual is what zooms around usualBin have lately held. It is nil for a line too faint to hide a call.
	usual    *[zoomPoints]float32
	usualBin int
	// sidebands is the usual excess beside it, over so many refreshes.
	sidebands float64
	refreshes int
}

const (
	// refreshSlices is the time between a sleeping line's refreshes, 80 ms.
	refreshSlices = 4
	// From hidingHz, 35 dB-Hz, a line's own margin could hide a call of 33 dB-Hz from the search.
	hidingHz = 3200
)

// followAsleep advances a sleeping signal by the latest slice.
func (m *Meter) followAsleep(s *Signal) {
	g := m.gram
	if s.Gone {
		return
	}
	if s.Line && !s.watch.fresh && m.search.Covered(spectrogram.Around(s.middle, 0)) {
		// It cannot be seen under another signal.
		s.presence, s.pending = presence{}, sums{}
		if !s.Missing {
			m.endAt(s, float64(g.Now+1))
		}
		s.Gone = s.Missing && (float64(g.Now)-s.EndAt)*g.SliceS > pauseHangoverS
		return
	}
	m.sum(s, g.Now)
	m.followPower(s, g.Now)
	if m.checkEnd(s, g.Now); s.Gone {
		return
	}
	if !s.Line {
		m.shade(s)
	} else if s.watch.fresh || m.turn(s, refreshSlices) && (!s.Missing || s.LevelHz > faintHz) {
		if s.Repeat = m.repeats(s); s.Repeat {
			s.Gone = true
		} else {
			m.refresh(s)
		}
	}
}

// shade tells the search of a dormant region, and draws in its edges where it has left them.
func (m *Meter) shade(s *Signal) {
	const leastBins, leastShade = 6, 1.3
	if s.Missing {
		s.presence.returnAt = float64(m.gram.Now + 1)
		return
	}
	since := int64(max(s.StartAt+1, s.presence.returnAt))
	// Its skirts hold faint lines of their own.
	m.search.Shade(s.Bins.Widen(3+s.Bins.Len()/4), since)
	if s.Bins.Len() > leastBins && m.gram.Now > since+m.gram.SlicesIn(pauseHangoverS) {
		if m.search.ShadeAt(s.Bins.Lo) < leastShade {
			s.Bins.Lo++
		}
		if m.search.ShadeAt(s.Bins.Hi) < leastShade {
			s.Bins.Hi--
		}
	}
}

// repeats reports whether a dormant line has come to follow the same emitter as an older one.
func (m *Meter) repeats(s *Signal) bool {
	for _, other := range m.Near(s.Hz, m.gram.BinHz) {
		if other.ID < s.ID && other.Line && other.Dormant() && !other.Missing &&
			(!s.Locked() || !other.Locked() || math.Abs(other.Hz-s.Hz) < m.filterHz) {
			// The older one may have changed its level.
			other.LevelHz = max(min(m.wholeHz(other, m.gram.Now), s.LevelHz), other.LevelHz)
			if s.Locked() && !other.Locked() {
				// It had lost its line, and the newer one has found it.
				w := &other.watch
				other.Hz, w.locked, w.zoomedS, w.toneHz, w.misses = s.Hz, true, s.watch.zoomedS, 0, 0
				m.center(other)
			}
			return true
		}
	}
	return false
}

// Stir says that the search has found more of a dormant line in some bins.
func (m *Meter) Stir(s *Signal, f *search.Finding) {
	if s.Dormant() {
		s.Stirred = true
		m.search.Expect(f.Bins.Widen(1), f.Slices, func(int) float64 { return m.mostLevel(s) }, false)
		s.watch.stirredAt = m.gram.Now
		m.search.Dismiss(f.Bins)
	}
}

// mostLevel is the most that a line could put in any bin.
func (m *Meter) mostLevel(s *Signal) float64 {
	return 2*m.search.ShadeAt(s.middle) + intruderRatio*s.LevelHz/m.gram.BinHz
}

// mostAt is the most that a line could have put in one bin over some slices. A pure line's
// sidebands come in pairs, so what has come up on one side alone is left for the search.
func (m *Meter) mostAt(s *Signal, bin int, over slices) float64 {
	// The margins allow for noise, and for a drift of slackBins.
	const twinRatio, noise, slackBins = 1.3, 0.2, 0.2
	g, most := m.gram, m.mostLevel(s)
	at := g.Bin(s.Hz)
	apart, twin := math.Abs(float64(bin)-at), int(2*at)-bin
	if !s.watch.locked || s.watch.fresh || apart < 1 || twin < 0 || twin+1 >= g.Bins {
		return most
	}
	twinLevel := max(g.Mean(over, spectrogram.Around(twin, 0)), g.Mean(over, spectrogram.Around(twin+1, 0)))
	if apart < 2 {
		// The other side of its main lobe says nothing of this one.
		twinLevel = min(twinLevel, max(1, s.watch.sidebands)*m.search.ShadeAt(s.middle))
	}
	return min(most, twinRatio*twinLevel+noise+most*math.Pow(dsp.HannResponse(apart-slackBins), 2))
}

// turn spreads the work on sleeping lines over the slices.
func (m *Meter) turn(s *Signal, every int64) bool { return (m.gram.Now+int64(s.ID%64))%every == 0 }

// refresh makes a line part of the background, and notes whether it has grown sidebands.
func (m *Meter) refresh(s *Signal) {
	// Noise passes stirSigmas about once in ten minutes. memory is in refreshes.
	const stirSigmas, memory = 3.7, 24
	g, w := m.gram, &s.watch
	over, reach := g.Latest(refreshSlices), 2
	// The background lags, so that the search has time to find a call that comes up here.
	learned := slices{Lo: over.Lo - search.LearnLag, Hi: over.Hi - search.LearnLag}
	if w.fresh {
		over = slices{Lo: max(min(int64(s.StartAt)+1, g.Now), g.Oldest()), Hi: g.Now}
		learned = over
	}
	if s.LevelHz > sidebandsShowHz {
		reach = g.BinsIn(search.SidebandHz)
		lower, upper := bins{Lo: s.middle - 4, Hi: s.middle - 2}, bins{Lo: s.middle + 2, Hi: s.middle + 4}
		// A carrier beside it raises only one side.
		level := min(g.Mean(over, lower), g.Mean(over, upper))
		if w.refreshes++; w.refreshes > 2 && level-w.sidebands > stirSigmas*g.Spread(lower)/math.Sqrt(2*refreshSlices)*max(w.sidebands, 1) {
			s.Stirred = true
		}
		w.sidebands += (level - w.sidebands) / float64(min(w.refreshes, memory))
		if w.sidebands < 1.1 && g.Now > w.stirredAt+g.Kept() {
			reach = 3
		}
	}
	if w.fresh || float64(learned.Lo) > s.StartAt {
		m.search.Expect(spectrogram.Around(s.middle, reach), learned, func(bin int) float64 { return m.mostAt(s, bin, learned) }, w.fresh)
	}
	w.fresh = false
}

// Scan zooms in on the sleeping lines whose turn it is. It keeps their
// frequencies fine, and passes found each new carrier that has come up beside one.
func (m *Meter) Scan(found func(Tone)) {
	// Under leastHz, 24 dB-Hz, a zoom is unsure. faintEvery is half a second.
	const leastHz, faintEvery = 250, 24
	m.due = m.due[:0]
	for _, s := range m.Signals {
		if s.Dormant() && s.Line && !s.Missing && s.LevelHz > leastHz &&
			(s.LevelHz > hidingHz && m.turn(s, refreshSlices) || m.turn(s, faintEvery)) && !m.search.Covered(spectrogram.Around(s.middle, 0)) {
			m.due = append(m.due, s)
		}
	}
	for _, s := range m.due {
		if tone := m.scan(s); tone.sure() {
			found(tone)
		}
	}
}

// accompanied reports whether another line puts much power in a line's bins.
func (m *Meter) accompanied(s *Signal) bool {
	// A line's main lobe reaches two bins, and the strength is summed over one to each side.
	const reachBins, leastShare = 3, 0.2
	for _, other := range m.Near(s.Hz, reachBins*m.gram.BinHz) {
		if other != s && other.Line && !other.Missing && other.LevelHz > leastShare*s.LevelHz {
			return true
		}
	}
	return false
}

func (m *Meter) scan(s *Signal) (beside Tone) {
	const (
		// A line is pure if a zoom gathers this share of its power.
		pureShare = 0.4
		// One that has company shares its bins, so less will do.
		sharedShare = 0.1
		// A new carrier stands this far above what was usual, and above the line's own sideband across from it.
		overUsual, overTwin = 4, 4
		// It is at least 30 dB-Hz, and within 18 dB of the line.
		leastHz, leastShare = 1000, 1.0 / 64
		// It is learned as usual over this many zooms.
		memory     = 8
		mostMisses = 3
	)
	g, w := m.gram, &s.watch
	// A call that has just ended here must not be found again.
	first := max(m.Recent.Oldest, m.frameAt(float64(max(m.search.QuietSince(s.middle), g.Oldest()))))
	if m.Recent.Next-first < shortPoints/2 {
		return Tone{}
	}
	z, _ := m.zoom(s.middle, first, m.Recent.Next)
	flank, reachHz := m.flank(s, g.Now), m.slackHz(s)+z.lobeHz
	leastOwnHz, accompanied := pureShare*s.LevelHz, m.accompanied(s)
	if accompanied {
		leastOwnHz = sharedShare * s.LevelHz
	}
	m.maskKnown(z, s)
	own := z.strongest(s.Hz-reachHz, s.Hz+reachHz, flank)
	if own.CN0Hz > 2*intruderRatio*s.LevelHz {
		// A stronger carrier has come up on it, and the search will find that.
		return Tone{}
	}
	if !own.sure() || own.CN0Hz < leastOwnHz {
		// A spark or a burst on top of it spoils a zoom or two.
		w.misses++
		w.locked = w.locked && w.misses < mostMisses
		return Tone{}
	}
	if w.locked, w.misses, w.toneHz = true, 0, 0; accompanied {
		w.toneHz = own.CN0Hz
	}
	s.Hz, w.zoomedS = own.Hz, g.TimeS(float64(g.Now))
	if math.Abs(g.Bin(s.Hz)-float64(s.middle)) > 0.6 {
		m.center(s)
		return Tone{}
	}
	if s.LevelHz < hidingHz {
		return Tone{}
	}
	if w.usual == nil || w.usualBin != s.middle {
		if w.usual == nil {
			w.usual = new([zoomPoints]float32)
		}
		*w.usual, w.usualBin = z.power, s.middle
		return Tone{}
	}
	z.mask(s.Hz, s.LevelHz, m.slackHz(s))
	for j := 1; j < zoomPoints-1; j++ {
		z.leak[j] += overUsual * max(w.usual[j-1], w.usual[j], w.usual[j+1])
	}
	beside = z.strongest(z.lowHz, z.lowHz+zoomPoints*z.stepHz, flank)
	if twin := z.step(2*s.Hz - beside.Hz); beside.CN0Hz < max(leastHz*flank, leastShare*s.LevelHz) ||
		twin > 0 && twin < zoomPoints-1 && float32(beside.CN0Hz) < overTwin*max(z.power[twin-1], z.power[twin], z.power[twin+1]) {
		beside = Tone{}
	}
	for j, power := range z.power {
		// A call that has only half entered the zoom must not be learned before the next.
		w.usual[j] += (min(power, 2*w.usual[j]+float32(2*z.noiseHz)) - w.usual[j]) / memory
	}
	if beside.sure() {
		// The window has hidden part of a young carrier, and the latest frames show all of it.
		if z, ok := m.zoom(s.middle, m.Recent.Next-shortPoints/2, m.Recent.Next); ok {
			if latest := z.strongest(beside.Hz-z.lobeHz/2, beside.Hz+z.lobeHz/2, flank); latest.CN0Hz > beside.CN0Hz {
				beside.CN0Hz = latest.CN0Hz
			}
		}
		// A burst of data on top of the line has peaks too, and they hold little of its power.
		around := spectrogram.Around(s.middle, 5)
		if newHz := (g.Mean(g.Latest(search.SettleSlices), around) - m.search.Base(around)) * float64(around.Len()) * g.BinHz; beside.CN0Hz < (newHz-s.LevelHz/2)/4 {
			return Tone{}
		}
	}
	return beside
}
