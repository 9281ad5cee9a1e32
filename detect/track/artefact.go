package track

import (
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
	"sensed/radio/band"
)

const (
	// artefactGapS without a repeat ends an artefact.
	// A pager or a sensor sends less often, and is given foreignGapS.
	artefactGapS, foreignGapS = 2, 10
	// A wide signal that ends within splatterS is a key click.
	splatterS = 0.3
	// An artefact that goes on is listed after provenS. Before that it may yet prove to be a call.
	provenS = 1
	// mostArtefacts bounds the list. Past it, the faintest gives way.
	mostArtefacts = 512
)

// listing is an ongoing artefact.
type listing struct {
	event.Artefact
	bins   spectrogram.Bins
	lastAt int64
	// bodyS is the latest end of a track for which hasBody holds.
	bodyS float64
	// first is the track that gives it its frequency and level.
	first *Track
	// ended says that it has left the list.
	ended bool
}

type artefactLog struct {
	listings []*listing
	lastID   uint64
	spurs    spurLog
}

// Artefacts appends the ongoing artefacts to dst.
func (k *Tracker) Artefacts(dst []event.Artefact) []event.Artefact {
	for _, l := range k.log.listings {
		dst = append(dst, l.Artefact)
	}
	return dst
}

// NoteSpanWide lists count events that affected the whole span in the latest slice, such as impulses or overload.
func (k *Tracker) NoteSpanWide(reason event.Reason, count int) {
	g := k.gram
	if reason == event.Impulse && slices.ContainsFunc(k.log.listings, func(l *listing) bool { return l.Reason == event.Sweep }) {
		// A swept tone looks like an impulse in each part of the span, so impulses join an ongoing sweep.
		reason = event.Sweep
	}
	a := event.Artefact{Reason: reason, StartS: g.TimeS(float64(g.Now)), DurationS: g.SliceS, Count: count}
	if i := slices.IndexFunc(k.log.listings, func(l *listing) bool { return l.Reason == reason }); i >= 0 {
		l := k.log.listings[i]
		l.Count += count
		k.extend(l, a.StartS+a.DurationS)
	} else {
		k.open(&listing{Artefact: a})
	}
}

// list brings a track's artefact up to date, and begins one or joins one if it has none.
func (k *Tracker) list(t *Track) {
	// Clipping makes hundreds of products, and is listed once as a whole.
	if t.State != Artefact || t.reason == "" || t.Repeat || t.reason == event.Overload || !t.Gone && t.DurationS() < provenS {
		return
	}
	if k.partOfCall(t) || t.reason == event.Sideband && t.cause != nil && math.Abs(t.cause.Hz-t.Hz) < search.SidebandHz {
		k.unlist(t)
		return
	}
	if t.Found.Wide() && band.InAirband(k.tuning.FrequencyHz(t.Hz)) {
		t.widen()
	}
	if o := t.over; o != nil {
		if k.extend(o.beneath, t.EndS); !o.follow(t, k.calls) {
			return
		}
	}
	startS, cn0Hz := t.listedAs()
	if t.Gone && t.reason == event.Interference && t.DurationS() < splatterS {
		t.reason = event.Splatter
	}
	if t.Gone && t.reason == event.ModulatedLine && t.Found.Keyed && t.listing == nil {
		// Hum and video do not come in bursts.
		t.reason = event.ForeignModulation
	}
	slot := k.slotOf(k.tuning, t.Hz)
	if l := t.listing; l == nil || l.ended {
		if !k.channels[slot].Owned {
			return
		}
		if t.listing = k.matchingListing(t); t.listing != nil {
			t.listing.join(t)
		}
	}
	l := t.listing
	if l == nil {
		l = &listing{Artefact: event.Artefact{Reason: t.reason, StartS: startS, Count: 1, Keyed: t.Found.Keyed || t.over != nil}, bins: t.Bins, first: t}
		if l.IsBareLine() && k.log.spurs.has(k.tuning.FrequencyHz(t.Hz), dsp.DB(cn0Hz)) {
			l.Reason, l.Keyed = event.SteadyCarrier, false
		} else if l.Reason == event.SteadyCarrier && math.Abs(startS-k.channels[slot].busyUntilS) < uncoveredS {
			l.Keyed = false
		}
		defer k.open(l)
		t.listing = l
	}
	body, endS := l.hasBody(t), t.EndS
	switch {
	case body:
		l.bodyS = max(l.bodyS, t.EndS)
	case t.EndS > l.bodyS+piecesS:
		// It lay beneath a foreign signal, and gets an artefact of its own once this one has ended.
		return
	case !t.Gone:
		// It may yet prove to have done so.
		endS = l.bodyS
	}
	if body && l.first.Gone && !t.Gone && !mayBeCall(l.Reason) && t.Bins.Len() >= l.first.Bins.Len() {
		l.first = t
	}
	if l.first == t {
		// A track follows its drift, and measures it better as time goes on.
		l.FrequencyHz, l.CN0DBHz, l.Surveyed = k.tuning.FrequencyHz(t.Hz), dsp.DB(cn0Hz), t.Line && k.tuning.Surveyed(t.Hz)
		l.AtEdge = math.Abs(t.Hz) > band.AliasFreeShare*k.gram.RateHz/2
		l.Channel, l.WidthHz = k.tuning.Plan().Channels[k.channels[slot].Index], max(l.WidthHz, t.Found.WidthHz)
	}
	if l.Reason == event.Comb || l.Reason == event.ForeignModulation || l.Reason == event.Interference {
		l.Covered = l.Covered.With(k.covered(t))
		if l.bins = l.bins.Join(t.Bins); l.Count > 1 {
			l.WidthHz = float64(l.bins.Len()) * k.gram.BinHz
		}
	} else if l.bins = t.Bins; l.first == t || l.first.Gone {
		l.Covered = k.covered(t)
	}
	k.extend(l, endS)
}

// covered returns the channels that a track lies in.
func (k *Tracker) covered(t *Track) event.Covered {
	plan, halfHz := k.tuning.Plan(), 0.0
	if !t.Line {
		halfHz = t.Found.WidthHz / 2
	}
	first := plan.Covering(k.tuning.AirHz(t.Hz - halfHz))
	return plan.Channels[first : max(first, plan.Covering(k.tuning.AirHz(t.Hz+halfHz)))+1]
}

// partOfCall reports whether a track is only a sideband of a call, found in the moment before that call was.
func (k *Tracker) partOfCall(t *Track) bool {
	return t.Line && t.reason == event.Splatter && slices.ContainsFunc(k.calls, func(c *call) bool {
		return c.lead.Line && math.Abs(c.lead.Hz-t.Hz) < search.SidebandHz && c.lead.RecentCN0Hz > t.RecentCN0Hz
	})
}

// mayBeCall reports whether a signal rejected for this reason may be a real call, whose sidebands then belong to the
// same artefact.
func mayBeCall(reason event.Reason) bool { return reason == event.Ignored || reason == event.Alias }

// reasonRank ranks the reasons that parts of one foreign signal may be given, so that their artefact takes the most
// general. It is 0 for other reasons.
func reasonRank(reason event.Reason) int {
	return 1 + slices.Index([]event.Reason{event.Splatter, event.SteadyNoise, event.ForeignModulation, event.Interference}, reason)
}

// join adds a track to an artefact as a repeat. A track that overlaps a rejected call in time is part of that call
// instead, and the stronger of the two represents it.
func (l *listing) join(t *Track) {
	if !mayBeCall(l.Reason) || t.StartS >= l.StartS+l.DurationS {
		l.Count++
	}
	if startS, _ := t.listedAs(); startS < l.StartS {
		l.StartS, l.DurationS = startS, l.DurationS+l.StartS-startS
	}
	if mayBeCall(l.Reason) && t.CN0Hz() > l.first.CN0Hz() {
		l.first = t
	}
	if reasonRank(l.Reason) > 0 && reasonRank(t.reason) > reasonRank(l.Reason) {
		l.Reason, l.first = t.reason, t
	}
}

// matchingListing returns the artefact that a track is a repeat or a part of, if any.
func (k *Tracker) matchingListing(t *Track) (broadest *listing) {
	// The lines of a comb start within togetherS of each other. The tones of a pager lie 9 kHz apart.
	const togetherS, foreignHz, repeatHz = 0.5, 12e3, 1000
	startS, _ := t.listedAs()
	for _, l := range k.log.listings {
		wide := l.Reason == event.Interference || l.Reason == event.ForeignModulation
		within := func(hz float64) bool { return l.bins.Widen(k.gram.BinsIn(hz)).Overlaps(t.Bins) }
		switch {
		case l.first == nil, t.reason == event.Interference && (reasonRank(l.Reason) == 0 || l.predates(startS)), t.over != nil && l == t.over.beneath:
		case mayBeCall(l.Reason) && t.reason == l.Reason && within(search.SidebandHz),
			l.Reason == event.Comb && t.Found.Keyed && (!t.explained || t.reason == event.Alias) && t.Line && math.Abs(l.StartS-t.StartS) < togetherS,
			reasonRank(l.Reason) > 0 && reasonRank(t.reason) > 0 && within(foreignHz),
			wide && (t.StartS > l.StartS+togetherS/10 || t.reason != event.SteadyCarrier) && within(foreignHz),
			l.Reason == t.reason && within(repeatHz) && (l.first.Gone || l.Reason != event.SteadyCarrier):
			if broadest == nil || reasonRank(l.Reason) > reasonRank(broadest.Reason) {
				broadest = l
			}
		}
	}
	return broadest
}

func (k *Tracker) extend(l *listing, endS float64) {
	l.DurationS, l.lastAt = max(l.DurationS, endS-l.StartS), k.gram.Now
}

func (k *Tracker) open(l *listing) {
	log := &k.log
	if l.lastAt = k.gram.Now; len(log.listings) == mostArtefacts {
		var faintest *listing
		for _, other := range log.listings {
			if other.first != nil && (faintest == nil || other.CN0DBHz < faintest.CN0DBHz) {
				faintest = other
			}
		}
		// The margin keeps two artefacts of equal strength from evicting each other in turn.
		const marginDB = 3
		if l.first != nil && l.CN0DBHz < faintest.CN0DBHz+marginDB {
			l.ended = true
			return
		}
		k.close(func(other *listing) bool { return other == faintest })
	}
	log.lastID++
	l.ID, l.Ongoing, log.listings = log.lastID, true, append(log.listings, l)
	k.observer.Observe(l.Artefact)
}

// close ends the artefacts that are over.
func (k *Tracker) close(over func(*listing) bool) {
	k.log.listings = slices.DeleteFunc(k.log.listings, func(l *listing) bool {
		if l.ended = over(l); l.ended {
			l.Ongoing = false
			k.log.spurs.note(&l.Artefact)
			k.observer.Observe(l.Artefact)
		}
		return l.ended
	})
}

// unlist ends the artefact of a track that has proved to be a call.
func (k *Tracker) unlist(t *Track) {
	if own := t.listing; own != nil && own.first == t && own.Count == 1 {
		k.close(func(l *listing) bool { return l == own })
	}
	t.listing, t.reason = nil, ""
}

const listingPasses = 3

// listingPass puts regions first, so that the lines within them join them. Explained lines come last, so that they can join a comb.
func (t *Track) listingPass() int {
	switch {
	case !t.Line:
		return 0
	case !t.explained:
		return 1
	}
	return 2
}

// reviewArtefacts brings the list up to date. With final, it ends them all.
func (k *Tracker) reviewArtefacts(final bool) {
	for pass := range listingPasses {
		for _, t := range k.Tracks {
			if t.listingPass() == pass {
				k.list(t)
			}
		}
	}
	k.close(func(l *listing) bool {
		gapS := float64(artefactGapS)
		if l.Reason == event.ForeignModulation {
			gapS = foreignGapS
		}
		return final || k.gram.Now-l.lastAt > k.gram.SlicesIn(gapS)
	})
}
