package track

import (
	"math"
	"slices"

	"sensed/detect/classify"
	"sensed/detect/event"
	"sensed/detect/measure"
	"sensed/detect/spectrogram"
	"sensed/dsp"
	"sensed/radio/band"
)

// call is a transmission that is on air.
type call struct {
	event.Transmission
	// lead is the carrier that it is measured on. members are all that are on: only a network has several.
	lead    *Track
	members []*Track
	// place is its channel in the ledger, and places are all that it makes busy.
	place  int
	places spectrogram.Bins
	// It has been heard up to endAt, which is endS in the stream, and creditedAt of that has been counted.
	endAt, endS, creditedAt float64
	// pending is the busy time, in slices, that waits for the verdict.
	pending float64
	// shared says that a second carrier has joined it.
	shared bool
	// calibrated says that the frequency calibration has had its carrier.
	calibrated bool
}

// channelHz is where a track's channel is looked up: its network's centre, or else its own.
func (t *Track) channelHz() float64 {
	if t.network {
		return t.networkHz
	}
	return t.Hz
}

// Most transmitters lie within onChannelHz of their channel's centre.
const onChannelHz = 600

// offsetHz returns how far a track lies from the centre of the nearest channel.
func (k *Tracker) offsetHz(t *Track) float64 {
	hz, plan := k.site.AirHz(t.Hz), k.site.Plan()
	return math.Abs(hz - plan.Channels[plan.Covering(hz)].FrequencyHz)
}

// placeFor returns the place of the channel that a track would be a call on.
// A beacon may be 6 kHz off, so 121.5 takes all around it that is not plainly a neighbour's call.
func (k *Tracker) placeFor(t *Track) int {
	hz := t.channelHz()
	if airHz := k.site.AirHz(hz); band.NearGuard(airHz) && !t.network && (t.verdict.Kind == event.KindELT || k.offsetHz(t) > 3*onChannelHz) {
		hz += band.GuardHz - airHz
	}
	return k.placeOf(k.site, hz)
}

// reseat moves a call that has proved to be a beacon, to be in a network, or to be in none after all.
func (k *Tracker) reseat(t *Track) {
	c := t.call
	if c == nil {
		return
	}
	if other := k.channels[k.placeFor(t)].call; t.network && c.Provisional && !c.shared && other != nil && other != c && math.Abs(other.StartS-c.StartS) < longestLeadS {
		// It started before the pattern was whole, and now joins the others.
		k.leave(t)
		t.State = Candidate
		return
	}
	// Interference that comes up at the same time can pass for a partner, but does not stay in the call.
	alone := t.network && !c.shared && k.offsetHz(t) < onChannelHz && (t.Gone || t.DurationS() > 2*longestLeadS)
	if t.network = t.network && !alone; alone || t.network && c.shared || t.verdict.Kind == event.KindELT && band.NearGuard(c.Channel.FrequencyHz) {
		k.move(c, k.placeFor(t))
	}
}

// move puts a call on another channel, if that is free. One whose time has long
// been counted ends and begins again there, so that its row and its channel agree.
func (k *Tracker) move(c *call, place int) {
	// A network or a beacon is known for one within youngS.
	const youngS = 3
	switch to := &k.channels[place]; {
	case to.call != nil:
	case !c.Provisional && c.endS-c.StartS > youngS:
		k.end(c)
		c.StartS = c.endS
		k.announce(c, place)
	case to.Owned == k.channels[c.place].Owned:
		k.unseat(c)
		c.pending = min(c.pending, max(0, c.endAt-to.busyUntilAt))
		k.seat(c, place)
	}
}

// makeRoom returns the place for a new call. Of two that would share 121.5, the one that lies nearer to another channel goes there.
func (k *Tracker) makeRoom(t *Track) int {
	place := k.placeFor(t)
	c := k.channels[place].call
	// What is far weaker may be one of the other's sidebands.
	if c == nil || math.Abs(c.lead.Hz-t.Hz) < measure.RivalReachHz || t.CN0Hz()*measure.RivalRange < c.lead.CN0Hz() {
		return place
	}
	if own := k.placeOf(k.site, t.channelHz()); own != place {
		return own
	}
	if c.lead.verdict.Kind != event.KindELT && band.NearGuard(c.Channel.FrequencyHz) {
		k.move(c, k.placeOf(k.site, c.lead.channelHz()))
	}
	return place
}

// start gives a track a transmission, and reports whether it could.
func (k *Tracker) start(t *Track) bool {
	// What is left of a second carrier after the first has gone must last this long to be a call of its own.
	const leastRestS = 0.25
	place := k.makeRoom(t)
	if c := k.networkCall(t, place); c != nil {
		k.rouse(t)
		t.State, t.call, c.members, c.shared = c.members[0].State, c, append(c.members, t), true
		return true
	}
	if c := k.channels[place].call; c != nil && !k.displace(c, t) {
		return false
	}
	ch := &k.channels[place]
	if t.StartAt < ch.busyUntilAt && t.EndS-ch.busyUntilS < leastRestS && (t.Gone || t.StartS < ch.busyUntilS-leastRestS) {
		return false
	}
	t.BeginAt(ch.busyUntilAt, ch.busyUntilS)
	if pastS := t.DurationS() - backdateS; pastS > 0 {
		t.BeginAt(max(t.StartAt+1, t.EndAt-backdateS/k.gram.SliceS), t.StartS+pastS)
	}
	k.rouse(t)
	c := &call{lead: t, members: []*Track{t}, creditedAt: t.StartAt}
	c.StartS, c.Evidence, c.Provisional = t.StartS, t.Found.Evidence, true
	t.State, t.call, k.calls = Provisional, c, append(k.calls, c)
	k.announce(c, place)
	return true
}

// rouse gives a track a call's attention, and takes it off the list of artefacts.
func (k *Tracker) rouse(t *Track) {
	k.unlist(t)
	if !t.Gone {
		k.meter.Attend(t.Signal, measure.Close)
	}
}

// announce puts a call on its channel, and reports its start.
func (k *Tracker) announce(c *call, place int) {
	k.lastID++
	c.ID, c.Verified = k.lastID, k.site.Verified()
	k.seat(c, place)
	k.credit(c)
	if k.channels[place].Owned {
		k.observer.Observe(event.Call{Transmission: k.describe(c)})
	}
}

// seat makes a call the one on a channel and, outside the airband, on all that it covers.
func (k *Tracker) seat(c *call, place int) {
	index := k.channels[place].Index
	c.place, c.places, c.Index, c.Channel = place, spectrogram.Around(place, 0), index, k.site.Plan().Channels[index]
	if t := c.lead; !t.Line && !band.InAirband(c.Channel.FrequencyHz) {
		for direction := -1; direction <= 1; direction += 2 {
			for i := place + direction; i >= 0 && i < len(k.channels) && k.channels[i].call == nil && t.Bins.Has(k.channels[i].Bins.Middle()); i += direction {
				c.places = c.places.Join(spectrogram.Around(i, 0))
			}
		}
	}
	for i := c.places.Lo; i <= c.places.Hi; i++ {
		k.channels[i].seat(c, c.creditedAt, float64(k.gram.Now))
	}
}

func (k *Tracker) unseat(c *call) {
	for i := c.places.Lo; i <= c.places.Hi; i++ {
		k.channels[i].call = nil
	}
}

// longestLeadS is the most by which the sites of an offset-carrier network differ in keying up.
const longestLeadS = 0.5

// networkCall returns the call of the offset-carrier network that a track belongs to, if it has begun.
// Its first carrier may have come up alone, and been put down to the next channel.
func (k *Tracker) networkCall(t *Track, place int) *call {
	const reachHz = 8500
	for _, c := range k.calls {
		if seated := k.channels[place].call; seated != nil && seated != c {
			continue
		}
		if !t.network || !c.lead.Line || math.Abs(c.lead.Hz-t.networkHz) > reachHz || math.Abs(c.StartS-t.StartS) > longestLeadS && !(c.lead.network && c.place == place) {
			continue
		}
		c.lead.network, c.lead.networkHz = true, t.networkHz
		k.move(c, place)
		return c
	}
	return nil
}

// displace settles a second signal on a channel that has a call, and reports whether the channel is now free.
func (k *Tracker) displace(c *call, t *Track) bool {
	// Two carriers must be on together for overlapS to be heard as a whistle.
	const overlapS = 0.25
	first := c.lead
	switch {
	case !slices.ContainsFunc(c.members, func(m *Track) bool { return !m.Missing }) && t.StartAt > c.endAt-2:
		// This is the reply, so the pause was an end.
		for _, m := range slices.Clone(c.members) {
			k.meter.End(m.Signal)
			if m.State == Provisional && m.verdict.Call > finalChance {
				k.confirm(m)
			}
			k.leave(m)
			m.State, m.reason, m.explained = Artefact, "", true
		}
	case c.Provisional && !first.verdict.Proved && t.StartS > first.StartS+overlapS &&
		(t.verdict.Proved && !first.Modulation.Faintly() || t.verdict.Call > startChance && first.verdict.Call < finalChance):
		// A call outranks a bare or doubtful carrier, which waits for the channel again.
		for _, m := range slices.Clone(c.members) {
			k.leave(m)
			m.State = Candidate
		}
	default:
		ratio := t.CN0Hz() / first.CN0Hz()
		c.Blocked = c.Blocked || t.Line && first.Line && t.Locked() && !first.Missing && t.DurationS() > overlapS && !first.network &&
			(math.Abs(t.Hz-first.Hz) < measure.RivalReachHz || first.verdict.Kind == event.KindELT) && max(ratio, 1/ratio) < measure.RivalRange
		return false
	}
	return true
}

// confirm makes a provisional track, and so its transmission, a call.
func (k *Tracker) confirm(t *Track) {
	c := t.call
	for _, m := range c.members {
		m.State = Call
	}
	if !c.Provisional {
		return
	}
	c.Provisional = false
	k.credit(c)
	if k.channels[c.place].Owned {
		k.observer.Observe(event.Call{Transmission: k.describe(c)})
	}
}

// review draws what follows from a call's latest verdict.
func (k *Tracker) review(t *Track) {
	// Speech is plain, and a kind settled, after about this long. A beacon must first be heard to sweep a few times.
	const settledS, enoughSweeps, calibratingHz = 0.6, 3, 2000
	c := t.call
	if t.State != Call || c == nil {
		return
	}
	if t.spoke {
		k.site.Speaks(c.Channel)
	}
	// A bare carrier that has always been there may be a spur, which the crystal does not move.
	if !c.calibrated && t.Line && !t.network && t.Locked() && t.CN0Hz() > calibratingHz && (t.Found.Keyed || t.verdict.Proved && t.Modulation.Heard()) {
		c.calibrated = true
		k.site.Heard(t.MeanHz(), c.StartS, !t.Found.Keyed)
	}
	_, sweeping, _ := t.Modulation.Sweeps().Shares()
	if heardS := (t.EndAt - t.StartAt) * k.gram.SliceS; t.Line && !t.Gone && (heardS > settledS && t.spoke && sweeping < 0.4 ||
		t.Modulation.Sweeps().Runs >= enoughSweeps && t.verdict.Kind == event.KindELT || heardS > longestBareS) && !band.NearGuard(c.Channel.FrequencyHz) {
		k.meter.Attend(t.Signal, measure.Occasional)
	}
}

// leave takes a track out of its transmission, which ends with its last carrier.
func (k *Tracker) leave(t *Track) {
	c := t.call
	if c == nil {
		return
	}
	k.credit(c)
	t.call, c.members = nil, slices.DeleteFunc(c.members, func(m *Track) bool { return m == t })
	// A network's carriers share their audio, so one that has none and stays on was never a part of it.
	c.members = slices.DeleteFunc(c.members, func(m *Track) bool {
		stranger := t.Gone && t.Modulation.Heard() && !m.Missing && !m.Modulation.Faintly()
		if stranger {
			m.call, m.State = nil, Candidate
			k.reject(m, event.SteadyCarrier, false)
		}
		return stranger
	})
	if c.shared = c.shared && (t.Gone || len(c.members) > 1); len(c.members) > 0 {
		if !c.lead.Gone && c.lead.call == nil {
			// A carrier that was rejected says nothing more of the call.
			c.lead = c.members[0]
		}
		return
	}
	k.calls = slices.DeleteFunc(k.calls, func(other *call) bool { return other == c })
	k.end(c)
}

func (k *Tracker) end(c *call) {
	k.unseat(c)
	c.Withdrawn, c.Provisional = c.Provisional, false
	c.Partial = c.Partial || k.gram.TouchesAbsence(spectrogram.Between(int64(math.Ceil(c.endAt)), int64(c.endAt)+1)) || k.away && c.endAt >= float64(k.gram.Now)
	for i := c.places.Lo; i <= c.places.Hi && !c.Withdrawn; i++ {
		k.channels[i].busyUntilAt, k.channels[i].busyUntilS = c.endAt, c.endS
	}
	if k.channels[c.place].Owned {
		k.observer.Observe(event.Call{Transmission: k.describe(c), Ended: true})
	}
}

// credit counts the time that a call is known to have lasted. It is held back while the call is provisional.
func (k *Tracker) credit(c *call) {
	c.endAt, c.endS = c.lead.EndAt, c.lead.EndS
	for _, m := range c.members {
		c.endAt, c.endS = max(c.endAt, m.EndAt), max(c.endS, m.EndS)
		if m.EndAt > c.lead.EndAt && c.lead.call == nil {
			c.lead = m
		}
	}
	// Only the strong calls are heard through interference, so counting them would overstate the occupancy.
	if !k.channels[c.place].jammed {
		c.pending += c.endAt - c.creditedAt
	}
	c.creditedAt = c.endAt
	for i := c.places.Lo; i <= c.places.Hi && !c.Provisional; i++ {
		k.channels[i].busy += c.pending
	}
	if !c.Provisional {
		c.pending = 0
	}
}

// renameCalls moves each long call that the calibration has shown to be on another channel.
func (k *Tracker) renameCalls() {
	const longS, beyondEdge = 8, 0.6
	for _, c := range k.calls {
		t := c.lead
		if hz := k.site.AirHz(t.channelHz()); c.endS-c.StartS > longS && !c.Verified && !c.Provisional && t.Line &&
			math.Abs(hz-c.Channel.FrequencyHz) > beyondEdge*k.site.Plan().WidthHz(hz) {
			k.move(c, k.placeFor(t))
		}
	}
}

// significantSigmas is evidence that noise gives less than once a year, across the whole band.
const significantSigmas = 8.5

// confidence returns the chance that evidence which noise gives 10^log10Rate
// times an hour is a signal, where ten such faint calls an hour are expected.
func confidence(log10Rate float64) float64 { return 1 / (1 + math.Pow(10, log10Rate-1)) }

// describe returns a call's figures so far.
func (k *Tracker) describe(c *call) event.Transmission {
	// From measurableHz, 38 dB-Hz, a line that shows no modulation has none.
	const measurableHz = 6300
	g, t, out := k.gram, c.lead, c.Transmission
	out.DurationS, out.CN0DBHz, out.PowerDBFS = max(c.endS-c.StartS, 0), dsp.DB(t.CN0Hz()), t.PowerDBFS()
	out.OffsetHz = k.site.AirHz(t.MeanHz()) - c.Channel.FrequencyHz
	out.Kind, out.Partial = t.verdict.Kind, c.Partial || t.Partial
	// The FM of an old beacon makes its sidebands one-sided, as a second carrier is.
	out.Blocked = c.Blocked || t.Rival.Share > 0 && !t.network && out.Kind != event.KindELT && band.InAirband(c.Channel.FrequencyHz)
	density := t.CN0Hz() / g.BinHz / max(float64(t.Found.Bins.Len()), dsp.HannNoiseBins)
	evidence := max(t.Found.Sigmas, spectrogram.Sigmas(1+density, 1, (t.EndAt-t.StartAt+0.5)*g.UsualLooks, t.Found.Bins))
	if out.Significant, out.Confidence = evidence > significantSigmas, confidence(t.Log10Rate); out.Significant {
		out.Confidence = max(out.Confidence, confidence(classify.LineRate(evidence, g.BinHz)))
	}
	switch a := &t.Modulation; {
	case !t.Line:
		out.BandwidthHz = t.Texture.WidthHz
	case a.Segments > 0 && t.CN0Hz() >= measurableHz && band.InAirband(c.Channel.FrequencyHz):
		if out.BandwidthHz, out.HasDepth = a.WidthHz(), !a.Heard() || a.Depth > 0; a.Heard() {
			out.Depth = a.Depth
		}
	}
	return out
}

// OnAir appends to dst the figures so far of the transmissions that have started and not ended.
func (k *Tracker) OnAir(dst []event.Transmission) []event.Transmission {
	for _, c := range k.calls {
		if k.channels[c.place].Owned {
			dst = append(dst, k.describe(c))
		}
	}
	return dst
}
