package transmitter

import (
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/radio/band"
)

const (
	// A broadcast gives a sample every sampleS, which is about the length of a call.
	sampleS = 5
	// On a channel that is listed as continuous, a carrier is the broadcast's once it has lasted listedS. On another it
	// must have carried speech for foundS if it was found on air, or else for keyedS, which is longer than a stuck microphone runs.
	listedS, foundS, keyedS = 5, 15, 60
	// After a fade, a broadcast comes back within returnHz of where it was.
	returnHz = 50
	// A broadcast is off the air when it has not been heard for offAirS, which is longer than a hopping radio stays away.
	offAirS = 25
	// What was taken for the ground in fewer than trustedSamples is forgotten when it has missed absentCalls.
	trustedSamples, absentCalls = 12, 24
	// The carriers of an offset-carrier network lie 4 kHz or more apart, and few aircraft are off by half of that.
	outerHz = 2000
)

// path is one channel as one radio hears it.
type path struct {
	rx    *receiver
	radio int
	// record is nil until the ground transmitter is known.
	record *record
	roster
	programme
	visited visited
	// gathered holds a broadcast's readings since its last sample. The first began at fromS, and the last ended at toS.
	gathered   event.MeasurementSum
	fromS, toS float64
	untrusted  bool
}

// measurementOf returns a reading's figures. Of an offset-carrier network, the offset is known only if it is that of the carrier which is followed.
func (p *path) measurementOf(r *event.Reading) event.Measurement {
	known := func(v float64) event.Optional { return event.Optional{Value: v, Known: true} }
	m := event.Measurement{HeardS: r.HeardS, Figures: event.Figures{
		CN0DBHz: known(r.CN0DBHz), PowerDBFS: known(r.PowerDBFS), PowerDBm: r.PowerDBm, OffsetHz: known(r.RawOffsetHz + r.CorrectionHz), Depth: r.Depth,
	}}
	if rec := p.record; rec != nil && (rec.Network || r.Network) {
		m.OffsetHz.Known = math.Abs(r.RawOffsetHz-rec.Latest.RawOffsetHz) < outerHz
	}
	return m
}

// trustedOnly leaves out the levels that clipping or a change of gain may have spoilt.
func trustedOnly(f event.Figures, trusted bool) event.Figures {
	if !trusted {
		f.PowerDBFS, f.PowerDBm = event.Optional{}, event.Optional{}
	}
	return f
}

// sampleOf makes a sample of figures that were measured as r was.
func sampleOf(f event.Figures, r *event.Reading, startS, endS float64) sample {
	return sample{
		Signature: event.Signature{RawOffsetHz: f.OffsetHz.Value - r.CorrectionHz, LevelDB: f.PowerDBFS.Value - r.ReferenceGainDB, CN0DBHz: f.CN0DBHz.Value},
		startS:    startS, endS: endS, driftHzPerS: r.DriftHzPerS, trusted: r.Trusted, network: r.Network,
		figures: trustedOnly(f, r.Trusted), toUser: event.Signature{RawOffsetHz: r.CorrectionHz, LevelDB: r.ReferenceGainDB},
	}
}

// open makes sure that there is a record.
func (p *path) open(frequencyHz float64) *record {
	if p.record == nil {
		p.record = &record{Past: event.Past{FrequencyHz: frequencyHz, Radio: p.radio}}
		p.rx.records = append(p.rx.records, p.record)
	}
	return p.record
}

// close forgets what was wrongly taken for the ground.
func (p *path) close() {
	p.rx.records = slices.DeleteFunc(p.rx.records, func(r *record) bool { return r == p.record })
	p.record, p.ground = nil, nil
}

func (p *path) broadcasts() bool { return p.record != nil && p.record.Broadcast }

// isBroadcast reports whether a reading is of the channel's broadcast.
func (p *path) isBroadcast(c *band.Channel, r *event.Reading) bool {
	switch {
	case p.broadcasts() && math.Abs(r.RawOffsetHz-p.record.Latest.RawOffsetHz) < returnHz:
		return true
	case c.Continuous:
		return r.AgeS >= listedS
	case p.broadcasts():
		return r.AgeS >= foundS
	case p.record != nil || p.calls >= judgedCalls || band.NearGuard(c.FrequencyHz):
		return false
	}
	return p.spokenS() >= keyedS || !r.Keyed && p.calls < leastCalls && p.spokenS() >= foundS
}

// read takes a reading of a call on air, and reports whether that is the channel's broadcast.
func (p *path) read(c *band.Channel, r *event.Reading, nowS float64) bool {
	if r.AgeS < p.ageS && !p.broadcasts() {
		p.programme = programme{}
	}
	is := p.isBroadcast(c, r)
	if is || !p.broadcasts() {
		p.programme.add(r)
	}
	if !is {
		return false
	}
	if p.gathered == (event.MeasurementSum{}) || nowS-p.toS > offAirS {
		p.gathered, p.fromS, p.untrusted = event.MeasurementSum{}, nowS-min(r.HeardS, sampleS), false
	}
	p.gathered.Add(new(p.measurementOf(r)))
	if p.toS, p.groundAt, p.untrusted = nowS, p.calls, p.untrusted || !r.Trusted; nowS-p.fromS >= sampleS || p.record == nil {
		whole := *r
		whole.Trusted = !p.untrusted
		p.open(c.FrequencyHz).Broadcast = true
		p.rx.add(p.record, sampleOf(p.gathered.Total(0).Figures, &whole, p.fromS, nowS))
		p.gathered = event.MeasurementSum{}
	}
	return true
}

// end returns the sender of a call. If that is the ground, and the call has not been measured yet, it also returns its sample.
func (p *path) end(c *band.Channel, call *event.Call) (event.Sender, *sample) {
	r, last := &call.Reading, p.visited
	p.visited = visited{}
	switch {
	case p.isBroadcast(c, r):
		return event.Ground, nil
	case c.Continuous || call.Blocked || !call.Significant:
		return "", nil
	case last.HeardS > 0 && last.alike(r) && !last.mixed:
		return last.sender, nil
	case last.HeardS > 0 || r.Visit && (r.AgeS > 2*r.HeardS+leastVisitS || !isPure(r)):
		// It was heard on several visits, and may be several calls.
		return "", nil
	}
	r.Depth = event.Optional{Value: call.Depth, Known: call.HasDepth && call.Kind == event.KindVoice}
	sender := p.take(c, sampleOf(p.measurementOf(r).Figures, r, call.StartS, call.StartS+call.DurationS))
	if sender == event.Ground {
		return sender, &p.record.latest
	}
	return sender, nil
}

// take returns the sender of a sample, and gives it to the record if that is the ground.
func (p *path) take(c *band.Channel, s sample) event.Sender {
	h := p.identify(s)
	if rec := p.record; h.sender == event.Ground {
		p.credit(c.FrequencyHz, s, h)
	} else if rec != nil && p.calls-p.groundAt >= absentCalls && (rec.Samples < trustedSamples || rec.Broadcast) {
		p.close()
	}
	return h.sender
}

// identify asks the roster about a call, unless it is an offset-carrier network's, which only the ground can send.
func (p *path) identify(s sample) hearing {
	switch rec := p.record; {
	case s.network:
		p.calls++
		p.groundAt = p.calls
		return hearing{sender: event.Ground}
	case rec == nil:
	case rec.Network && p.calls-p.groundAt < judgedCalls:
		if p.calls++; math.Abs(s.figures.OffsetHz.Value) < outerHz {
			return hearing{sender: event.Aircraft}
		}
		return hearing{}
	case p.ground != nil:
		ppm, witnessed := p.rx.sharedPPM(rec, s.endS)
		p.ground.expectedHz = event.Optional{Value: rec.Usual.RawOffsetHz + rec.hz(ppm), Known: witnessed}
	}
	return p.hear(s)
}

// credit gives the record a call of the ground's. When a voice has just been found to be the ground, its earlier calls count too.
func (p *path) credit(frequencyHz float64, s sample, h hearing) {
	// A stranger takes over a past only if that rests on inheritedSamples. A shorter one may have been a parked aircraft's.
	const inheritedSamples = 5
	rec := p.open(frequencyHz)
	if rec.Broadcast || h.found != nil && (rec.Network || !h.kin && rec.Samples < inheritedSamples) {
		rec.forget()
		rec.Network = false
	}
	rec.Broadcast = false
	for i := 0; h.former != nil && i < leastCalls; i++ {
		p.rx.add(rec, *h.former)
	}
	for i := 1; h.found != nil && i < h.found.run; i++ {
		earlier := s
		earlier.startS = h.found.sinceS
		p.rx.add(rec, earlier)
	}
	p.rx.add(rec, s)
}
