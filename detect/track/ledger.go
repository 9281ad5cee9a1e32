package track

import (
	"sort"

	"sensed/detect/event"
	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
)

const (
	// quickSigmas is the threshold of the quick decision, which noise passes about once in a hundred.
	quickSigmas = 2.4
	// A channel is jammed where a call of jammedDBHz would be hidden, and free again from a little under that.
	jammedDBHz, freedDBHz = 45, 43
	// spurShare of a narrow artefact's power is the weakest call that is found beside it, 12 dB.
	spurShare = 1.0 / 16
	// besideSpurHz, 30 dB-Hz, is the weakest that is found beside one at least as strong.
	besideSpurHz = 1000
)

// Channel is a channel of the plan within the span.
type Channel struct {
	// Index is its place in the plan.
	Index int
	Bins  spectrogram.Bins
	// Owned says that this tuning is the one that reports on it.
	Owned bool
	// Watched says that a call there could be told from an alias.
	Watched bool
}

type channel struct {
	Channel
	call *call
	// Its latest transmission ended at busyUntilAt, which is busyUntilS in the stream.
	busyUntilAt, busyUntilS float64
	jammed, spur            bool
	sensitivityDBHz         float32
	// unseen counts the slices that it has just spent overloaded.
	unseen float64
	// These are slices not yet collected.
	busy, observed, quick, levels float64
	// idle is the collected slices that were observed and not busy.
	idle float64
}

// seat gives a channel a call that began at startAt, and which so shows what it was doing while it read unknown.
func (ch *channel) seat(c *call, startAt, nowAt float64) {
	ch.call, ch.observed, ch.unseen = c, ch.observed+min(ch.unseen, max(0, nowAt-startAt)), 0
}

// Ledger keeps each channel's state and time.
type Ledger struct {
	channels []channel
	gram     *spectrogram.Spectrogram
	search   *search.Search
	// quietDBHz is the weakest 2 s call that the detector finds in plain noise.
	quietDBHz float64
	// listening says that samples are coming. Otherwise away says that the radio is tuned elsewhere.
	listening, away, overloaded bool
}

// NewLedger returns a Ledger of the channels that s searches.
func NewLedger(channels []Channel, gram *spectrogram.Spectrogram, s *search.Search, quietDBHz float64) *Ledger {
	l := &Ledger{channels: make([]channel, len(channels)), gram: gram, search: s, quietDBHz: quietDBHz}
	for i, c := range channels {
		l.channels[i] = channel{Channel: c, sensitivityDBHz: float32(quietDBHz)}
	}
	return l
}

// Watch says whether the channel in a place of the ledger is watched.
func (l *Ledger) Watch(place int, watched bool) { l.channels[place].Watched = watched }

// Leave says that the radio is tuning elsewhere.
func (l *Ledger) Leave() { l.listening, l.away = false, true }

// placeOf returns the place of the channel that a signal at hz is on.
func (l *Ledger) placeOf(site Site, hz float64) int {
	index := site.Plan().Covering(site.AirHz(hz))
	return sort.Search(len(l.channels)-1, func(i int) bool { return l.channels[i].Index >= index })
}

func (l *Ledger) state(ch *channel) (event.State, event.UnknownReason) {
	switch {
	case ch.call != nil:
		return event.Busy, 0
	case !ch.Watched || l.away:
		return event.Unknown, event.NotTuned
	case !l.listening:
		return event.Unknown, event.NoSamples
	case l.overloaded:
		return event.Unknown, event.Overloaded
	case ch.jammed:
		return event.Unknown, event.Jammed
	}
	return event.Idle, 0
}

// observe counts the latest slice for every channel in which a call would have been heard.
func (l *Ledger) observe(overloaded bool) {
	l.listening, l.away, l.overloaded = true, false, overloaded
	for i := range l.channels {
		switch ch, e := &l.channels[i], &l.search.Energies[i]; {
		case !ch.Watched || ch.jammed:
		case overloaded && ch.call == nil:
			ch.unseen++
		default:
			ch.observed, ch.unseen, ch.levels = ch.observed+1, 0, ch.levels+float64(e.Level)
			if e.Level > e.Limit+quickSigmas*e.Spread {
				ch.quick++
			}
		}
	}
}

// survey works out what each channel could hear.
func (l *Ledger) survey(tracks []*Track, site Site) {
	// Most calls lie within two bins of their channel's centre.
	const reach = 2
	for i := range l.channels {
		ch := &l.channels[i]
		middle := spectrogram.Around(ch.Bins.Middle(), reach).Within(l.gram.All())
		hiddenDBHz := dsp.DB(l.search.Hidden(middle) * l.gram.BinHz * dsp.HannNoiseBins)
		ch.jammed = hiddenDBHz > jammedDBHz || ch.jammed && hiddenDBHz > freedDBHz
		ch.spur, ch.sensitivityDBHz = false, float32(max(l.quietDBHz, hiddenDBHz))
	}
	for _, t := range tracks {
		if (t.State == Artefact || t.State == Candidate && !t.Found.Keyed) && t.Line && !t.Missing {
			ch := &l.channels[l.placeOf(site, t.Hz)]
			ch.spur = true
			if spectrogram.Around(ch.Bins.Middle(), reach).Has(t.Bins.Lo) {
				ch.sensitivityDBHz = max(ch.sensitivityDBHz, float32(dsp.DB(max(spurShare*t.LevelHz, min(t.LevelHz, besideSpurHz)))))
			}
		}
	}
}

// Collect adds the time since the last Collect to the owned channels of
// tallies, which is indexed as the plan, and sets their states.
func (l *Ledger) Collect(tallies []event.Tally) {
	sliceS := l.gram.SliceS
	for i := range l.channels {
		ch := &l.channels[i]
		if !ch.Owned {
			continue
		}
		tally := &tallies[ch.Index]
		tally.State, tally.Reason = l.state(ch)
		if tally.Spur, tally.SensitivityDBHz = ch.spur, 0; ch.Watched && (l.listening && !l.overloaded || l.away) {
			tally.SensitivityDBHz = ch.sensitivityDBHz
		}
		if ch.call != nil && ch.call.Provisional {
			continue
		}
		// A call is credited from before it was found, but never for more than was observed.
		busy := max(0, min(ch.busy, ch.idle+ch.observed))
		tally.ObservedS += ch.observed * sliceS
		tally.BusyS += busy * sliceS
		tally.QuickBusyS += ch.quick * sliceS
		tally.LevelS += ch.levels * sliceS
		ch.idle += ch.observed - busy
		// An end that was placed a little too late is taken off the next call.
		ch.busy, ch.observed, ch.quick, ch.levels = min(ch.busy, 0), 0, 0, 0
	}
}
