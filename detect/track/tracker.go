package track

import (
	"math"
	"slices"

	"sensed/detect/classify"
	"sensed/detect/event"
	"sensed/detect/explain"
	"sensed/detect/measure"
	"sensed/detect/spectrogram"
	"sensed/radio/band"
)

// State is a Track's state in the state machine.
type State uint8

// The states.
const (
	Candidate State = iota
	Provisional
	Call
	Artefact
)

// These are the chances of a call at which a track changes state. Between them it waits for more evidence.
const (
	// From startChance a start is reported, and under withdrawChance it is taken back.
	startChance, withdrawChance = 0.9, 0.03
	// finalChance applies when no more evidence will come. It is well above a half, because a site has hundreds of
	// ambiguous artefacts for each ambiguous call.
	finalChance = 0.85
	// From sureChance, a bare carrier on a channel that is known to be in use is a call.
	sureChance = 0.98
	// A call of promptCN0Hz, 48 dB-Hz, or more must be reported within 150 ms, so after promptS it needs only
	// promptChance.
	promptCN0Hz, promptS, promptChance = 63e3, 0.085, 0.25
	// Under rejectChance, a candidate is an artefact.
	// Under hopelessChance, it gets no other verdict until it is old enough for that.
	rejectChance, hopelessChance = 0.01, 0.001
)

// Times of listening, in seconds.
const (
	// A classifier's verdict is not final before leastS, a syllable or two. An explanation takes effect at once.
	leastS = 0.2
	// A dormant line is listened to for probeS at a time.
	probeS = 0.5
	// A bare carrier on a known channel is confirmed after bareS.
	bareS = 1
	// After patienceS, a candidate must become either a call or an artefact.
	patienceS = 2.5
	// A call's start is never put more than backdateS into the past.
	backdateS = 30
)

// Track is a signal, and what has been decided about it.
type Track struct {
	*measure.Signal
	State State
	// Log10Rate is how often noise gives the evidence on which it was found, per hour and 2.4 MHz.
	Log10Rate float64
	Precedent classify.Precedent

	verdict classify.Verdict
	// spoke says that it has been proved to carry speech.
	spoke bool
	// vouched says of a faint track that the spectrogram's track of the same carrier has ended as a call would.
	vouched bool
	// product says of a spectrogram's track that the faint track of the same carrier has ended as a product would.
	product bool
	// network is set once it has been seen in an offset-carrier network, centred on networkHz.
	network   bool
	networkHz float64
	// dueAt is the slice of its next verdict, and awakeAt that in which the present listening began.
	dueAt, awakeAt int64
	// An artefact is listened to again from mayWakeAt if its sidebands have grown, and from mustWakeAt in any case.
	mayWakeAt, mustWakeAt int64
	// explained says that reason came from physics, not from a verdict. cause is the signal that makes it, if any.
	cause     *measure.Signal
	explained bool
	reason    event.Reason
	call      *call
	listing   *listing
	over      *overlay
}

// Tuning is what a Tracker must know of the radio's tuning. Frequencies named hz count from the centre.
type Tuning interface {
	// FrequencyHz returns where the radio hears hz, and AirHz where it really is.
	FrequencyHz(hz float64) float64
	AirHz(hz float64) float64
	Plan() *band.Plan
	// Verified reports whether the receiver's frequency error is known.
	Verified() bool
	// Surveyed reports whether the antenna-off survey found a line at hz.
	Surveyed(hz float64) bool
	// HasSpeech reports whether a channel has carried speech, and NoteSpeech notes that one has.
	HasSpeech(channel band.Channel) bool
	NoteSpeech(channel band.Channel)
	// NoteCarrier passes on a call's carrier, from which the receiver's frequency error is learned.
	NoteCarrier(hz, timeS float64, continuous bool)
}

// Tracker holds the tracks of one tuning.
type Tracker struct {
	Tracks []*Track
	*Ledger

	tuning   Tuning
	observer event.Observer
	gram     *spectrogram.Spectrogram
	meter    *measure.Meter
	calls    []*call
	log      artefactLog
	history  history
	lastID   uint64
	due      []*Track
}

// New returns a Tracker that reports to observer.
func New(tuning Tuning, ledger *Ledger, meter *measure.Meter, observer event.Observer) *Tracker {
	return &Tracker{Ledger: ledger, tuning: tuning, observer: observer, gram: ledger.gram, meter: meter, history: newHistory(ledger.gram)}
}

// Add takes a new signal as a candidate.
func (k *Tracker) Add(s *measure.Signal, log10Rate float64) {
	k.Tracks = append(k.Tracks, &Track{
		Signal: s, Log10Rate: log10Rate, Precedent: k.history.precedent(s, k.Tracks), awakeAt: int64(s.StartAt), verdict: classify.Verdict{Kind: event.KindUnknown},
	})
}

// InUse reports whether a track is on a channel that calls are expected on.
func (k *Tracker) InUse(t *Track) bool {
	channel := k.tuning.Plan().Channels[k.channels[k.slotFor(t)].Index]
	return channel.Listed || band.NearGuard(channel.FrequencyHz) || k.tuning.HasSpeech(channel)
}

// BesideBeacon reports whether a track lies near 121.5 MHz, where a stronger one has the verdict of a beacon.
func (k *Tracker) BesideBeacon(t *Track) bool {
	onGuard := func(t *Track) bool { return band.NearGuard(k.tuning.AirHz(t.Hz)) }
	return onGuard(t) && slices.ContainsFunc(k.Tracks, func(other *Track) bool {
		return other != t && other.State == Call && other.verdict.Kind == event.KindELT && onGuard(other) && other.CN0Hz() > t.CN0Hz()
	})
}

// Due lists the tracks that need a verdict now. With all, that is every one that is being listened to.
func (k *Tracker) Due(all bool) []*Track {
	k.due = k.due[:0]
	for _, t := range k.Tracks {
		if t.State == Artefact && !t.Gone {
			k.wake(t)
		}
		switch {
		case t.State == Artefact && t.Gone, t.Repeat:
			// A carrier with no observed key-up gets a last verdict, since the way that it ends may show that it was a
			// call.
			if !t.explained && !t.product && !t.Repeat && t.DurationS() < event.LongestBareS {
				k.due = append(k.due, t)
			}
		case t.Gone, t.Attention != measure.Asleep && (all || k.gram.Now >= t.dueAt):
			k.due = append(k.due, t)
		}
	}
	// The earliest signal gets the first claim on its channel.
	slices.SortStableFunc(k.due, func(a, b *Track) int { return int(math.Ceil(a.StartAt)) - int(math.Ceil(b.StartAt)) })
	return k.due
}

// wake resumes listening to a rejected line, in case it is a broadcast that was in a pause. The waits grow with its
// age, so an old spur costs almost nothing.
func (k *Tracker) wake(t *Track) {
	// Speech can be detected within half a second from weakestCN0Hz, 33 dB-Hz.
	const weakestCN0Hz = 2000
	if t.cause != nil && !t.Missing && explain.Lapsed(t.Signal, explain.Explanation{Reason: t.reason, Cause: t.cause}) {
		t.explained, t.cause, t.mustWakeAt = false, nil, 0
	}
	if now := k.gram.Now; t.Attention == measure.Asleep && !t.explained && !t.Missing && t.RecentCN0Hz > weakestCN0Hz && (t.Line && t.Locked() || k.meter.Guard(t.Hz)) &&
		(now >= t.mustWakeAt || t.SidebandsGrew && now >= t.mayWakeAt) {
		k.meter.Attend(t.Signal, measure.Probing)
		// It is listened to for some time whatever is heard, so only a beacon is worth an earlier verdict.
		if t.awakeAt, t.dueAt = now, now+k.gram.SlicesIn(k.leastListeningS(t)); k.meter.Guard(t.Hz) {
			t.dueAt = now + k.gram.SlicesIn(leastS)
		}
	}
}

// Apply advances a track's state by an explanation or, if there is none, by a verdict.
func (k *Tracker) Apply(t *Track, why explain.Explanation, v classify.Verdict, n measure.Neighbours) {
	g := k.gram
	awake := g.Now + 1 - t.awakeAt
	awakeS := float64(awake) * g.SliceS
	// Verdicts come less often as a signal ages, down to one a second.
	t.dueAt = g.Now + max(2, min(awake/4, g.SlicesIn(1)))
	if t.State == Candidate && why.Reason == "" && v.Call < hopelessChance {
		t.dueAt = max(t.dueAt, t.awakeAt+g.SlicesIn(leastS))
	}
	if n.Network && !t.network {
		t.network, t.networkHz = true, n.NetworkHz
	}
	if why.Reason == "" && k.isBroadcast(t) {
		v.Call, v.Proved = 1, true
	}
	if t.vouched && t.State == Provisional {
		v.Call = max(v.Call, startChance)
	}
	// The earlier kind is kept if speech has only paused, or if a confirmed call's new verdict names no kind or says
	// that it is no call.
	if spoke := t.spoke && v.Kind == event.KindCarrier; v.Kind == "" || t.State == Call && (v.Kind == event.KindUnknown || v.Call < withdrawChance) || spoke {
		v.Kind = t.verdict.Kind
	}
	t.verdict, t.spoke = v, t.spoke || v.Proved && v.Kind == event.KindVoice && (awakeS > leastS || k.away)
	if n.CombLines > 0 && n.Coincident > 1 && !t.network {
		v.Reason = event.Comb
	}
	t.Doubted = t.State == Candidate && v.Call < promptChance
	k.reassign(t)
	switch {
	case t.State == Call && (v.Kind == event.KindACARS || v.Kind == event.KindVDL2) && !t.spoke && v.Call < rejectChance && awakeS > patienceS && !t.Gone:
		// No burst of data lasts this long, so it was interference, which must not keep the channel busy.
		k.reject(t, v.Reason, false)
	case t.State == Call:
	case why.Reason != "":
		k.reject(t, why.Reason, true)
		t.cause = why.Cause
	case t.State == Provisional:
		k.applyProvisional(t, v, awakeS)
	// A signal with no observed key-up starts a call only once its modulation proves it, or once it has ended like one.
	case v.Call > startChance && (v.Proved || t.Gone),
		t.State == Candidate && t.Found.Keyed && (v.Call > startChance || v.Call > finalChance && (t.Gone || awakeS > patienceS) ||
			v.Call > promptChance && awakeS > promptS && !t.Missing && t.CN0Hz() > promptCN0Hz):
		if k.start(t) {
			k.applyProvisional(t, v, awakeS)
		}
	case t.Gone, awakeS > patienceS, v.Call < rejectChance && awakeS > k.leastListeningS(t):
		k.reject(t, v.Reason, false)
	}
	if t.Faint != nil && t.Gone && t.State == Call && t.call != nil && v.Call > finalChance {
		k.trimTo(t)
	}
	k.review(t)
}

func (k *Tracker) leastListeningS(t *Track) float64 {
	// From plainCN0Hz, 45 dB-Hz, a single syllable shows, and wakes the line again if it was missed.
	const plainCN0Hz = 32e3
	switch {
	case k.meter.Guard(t.Hz):
		// A beacon takes this long to sweep a few times.
		return patienceS
	case t.State == Artefact && t.RecentCN0Hz > plainCN0Hz:
		return leastS
	case t.Dormant():
		return probeS
	}
	return leastS
}

func (k *Tracker) applyProvisional(t *Track, v classify.Verdict, awakeS float64) {
	inUse, lastedS := k.InUse(t), t.DurationS()
	if t.call.faint != nil {
		// The coherent search may have heard the carrier long before this track began.
		lastedS = t.EndS - t.call.StartS
	}
	switch {
	case t.Gone && v.Call < finalChance, v.Call < withdrawChance && awakeS > k.leastListeningS(t),
		!t.Found.Keyed && !v.Proved && !t.Gone && t.DurationS() > patienceS && v.Call < startChance:
		k.reject(t, v.Reason, false)
	case t.Gone && !v.Proved && !inUse && t.call.vouch():
	case t.Gone, (v.Proved || t.spoke && v.Call > startChance) && (awakeS > leastS || k.away), inUse && v.Call > sureChance && (awakeS > bareS || k.away):
		k.confirm(t)
	case lastedS > event.LongestBareS && inUse && v.Call > finalChance:
		k.confirm(t)
	case lastedS > event.LongestBareS:
		k.reject(t, event.LongCarrier, false)
	}
}

// isBroadcast reports whether a line lies on a channel that the user has listed as never falling silent.
func (k *Tracker) isBroadcast(t *Track) bool {
	// A ground station may be 20 ppm off. A line under weakestCN0Hz, 27 dB-Hz, is as likely a spur.
	const reachHz, weakestCN0Hz = 2700, 500
	hz := k.tuning.AirHz(t.Hz)
	channel := &k.tuning.Plan().Channels[k.tuning.Plan().Covering(hz)]
	return t.Line && channel.Continuous && math.Abs(hz-channel.FrequencyHz) < reachHz && t.Locked() && t.CN0Hz() > weakestCN0Hz &&
		t.DurationS() > bareS && !k.tuning.Surveyed(t.Hz)
}

// reject makes a track an artefact, and takes it out of its transmission if it has one.
func (k *Tracker) reject(t *Track, reason event.Reason, explained bool) {
	const leastWaitS, longestWaitS, longestSleepS, restlessWaits = 0.3, 8, 300, 4
	k.leave(t)
	// What only the coherent search finds disturbs no call, and a real site has hundreds, so it is given no reason to be listed by.
	if t.Faint == nil && (t.State != Artefact || explained) {
		t.reason = reason
	}
	t.State, t.explained, t.SidebandsGrew = Artefact, explained, false
	g, ageS := k.gram, t.DurationS()
	waitS := max(leastWaitS, ageS/16)
	if reason != event.SteadyCarrier && t.verdict.Call < hopelessChance {
		// A broadcast in a pause is a steady carrier. Other lines' sidebands come and go all the time.
		waitS *= restlessWaits
	}
	t.mayWakeAt = g.Now + g.SlicesIn(min(waitS, longestWaitS))
	t.mustWakeAt = g.Now + g.SlicesIn(max(1, min(ageS, longestSleepS)))
	t.dueAt = g.Now + g.SlicesIn(leastS)
	k.meter.Attend(t.Signal, measure.Asleep)
}

// Step ends the latest slice. Every track that has gone must have had its last verdict.
func (k *Tracker) Step(overloaded bool) {
	const reviewSlices = 16
	k.DropGone()
	for _, c := range k.calls {
		k.widen(c)
		k.credit(c)
	}
	k.countSlice(overloaded)
	if k.gram.Now%reviewSlices == 0 {
		k.updateSensitivity(k.Tracks, k.tuning)
		k.reviewArtefacts(false)
		k.renameCalls()
	}
}

// DropGone ends and forgets the tracks that have gone.
func (k *Tracker) DropGone() {
	for _, t := range k.Tracks {
		if t.Gone && t.Faint != nil && t.Faint.Product {
			k.markProduct(t)
		}
	}
	k.Tracks = slices.DeleteFunc(k.Tracks, func(t *Track) bool {
		if t.Gone {
			k.leave(t)
			k.list(t)
			k.history.note(t)
			k.meter.Drop(t.Signal)
		}
		return t.Gone
	})
}

// Stop ends every track and artefact, since listening stops. Those that are being listened to must have had a verdict.
func (k *Tracker) Stop() {
	for _, t := range k.Tracks {
		if t.call != nil {
			t.call.Cut = t.call.Cut || !t.Missing
		}
		// No more evidence will come, so the latest verdict is final.
		if t.State == Candidate && t.Found.Keyed && t.verdict.Call > finalChance && k.start(t) {
			t.call.Cut = !t.Missing
		}
		if t.State == Provisional && t.verdict.Call > finalChance {
			k.confirm(t)
		} else if t.State == Provisional || t.State == Candidate && (t.verdict.Call <= finalChance || !t.Found.Keyed) {
			k.reject(t, t.verdict.Reason, false)
		}
	}
	for _, t := range k.Tracks {
		t.Gone = true
	}
	k.DropGone()
	k.reviewArtefacts(true)
	k.listening, k.away = false, false
}
