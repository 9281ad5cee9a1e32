package clip

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"sensed/detect/event"
	"sensed/dsp/baseband"
	"sensed/radio"
)

const (
	// A clip runs from leadS before key-up to tailS after key-down, or for longestS.
	leadS, tailS, longestS = 0.5, 0.2, 40
	// widthHz holds any airband signal, at a rate that sensed can read again.
	widthHz = 0.8 * radio.MinRateHz
	// maxTakes bounds the calls that are cut at once.
	maxTakes = 8
	// Each radio's past is pastS, in which the faintest call is found, or pastBytes where that is less.
	pastS, pastBytes = 3.5, 32 << 20
)

// cutter keeps each radio's latest samples, and cuts calls from them. One goroutine uses it.
type cutter struct {
	finished func(*take)
	dropped  *atomic.Int64
	pasts    []*past
	takes    []*take
	decoded  []complex64
	// saved are the calls that outlasted their clip.
	saved []uint64
}

// past is one radio's latest blocks, oldest first.
type past struct {
	radio  string
	blocks []samples
	bytes  int
}

// take is a clip being made.
type take struct {
	call  event.Transmission
	ended bool
	// reason is empty while nobody has asked for it.
	reason string
	// source is as at position first, where the take began. iq[0] lies at time firstS, the converter's lead after that.
	source radio.Info
	first  int64
	firstS float64

	// shiftHz is the clip's centre above the channel's.
	shiftHz float64

	converter *baseband.DownConverter
	// centerHz is the radio's tuning that converter was made for, and next the position that it expects.
	centerHz float64
	next     int64
	// iq is zero where the radio was elsewhere or samples were lost. heard lists the rest.
	iq    []complex64
	heard []stretch
}

type stretch struct{ from, to int }

// add takes a block over, and returns a buffer that is free, or nil.
func (c *cutter) add(s samples) (free []byte) {
	i := slices.IndexFunc(c.pasts, func(p *past) bool { return p.radio == s.info.Name })
	if i < 0 {
		i, c.pasts = len(c.pasts), append(c.pasts, &past{radio: s.info.Name})
	}
	p := c.pasts[i]
	p.blocks, p.bytes = append(p.blocks, s), p.bytes+cap(s.Data)
	for len(p.blocks) > 1 && (p.bytes > pastBytes || s.timeS(s.First)-p.blocks[0].timeS(p.blocks[0].End()) > pastS) {
		free = p.blocks[0].Data
		p.blocks, p.bytes = slices.Delete(p.blocks, 0, 1), p.bytes-cap(free)
	}
	c.decoded = c.decoded[:0]
	for i := len(c.takes) - 1; i >= 0; i-- {
		if t := c.takes[i]; s.timeS(s.End()) < t.firstS+longestS {
			if c.feed(t, s); t.ended && t.hasTail(s) {
				c.finish(t)
			}
		} else if c.finish(t); t.reason != "" {
			const remembered = 64
			c.saved = append(c.saved[max(0, len(c.saved)+1-remembered):], t.call.ID)
		}
	}
	return free
}

// follow acts on the start or end of a call, or on a reason to keep it.
func (c *cutter) follow(e event.Call, reason string) {
	i := slices.IndexFunc(c.takes, func(t *take) bool { return t.call.ID == e.ID })
	switch {
	case i < 0 && !e.Ended && !slices.Contains(c.saved, e.ID):
		if !c.begin(e.Transmission, reason) && reason != "" {
			c.dropped.Add(1)
		}
	case i >= 0 && e.Ended:
		t := c.takes[i]
		t.call, t.ended = e.Transmission, true
		// A strong call's end is known at once, before its tail has been heard.
		if t.reason == "" || e.Cut || slices.ContainsFunc(c.pasts, func(p *past) bool { return t.hasTail(p.blocks[len(p.blocks)-1]) }) {
			c.finish(t)
		}
	case i >= 0:
		// An alert is the better reason, and may have come before the call's start.
		t := c.takes[i]
		if t.call = e.Transmission; t.reason == "" || t.reason == reasonChannel {
			t.reason = cmp.Or(reason, t.reason)
		}
	}
}

// begin starts a take as far back as it can, if there is room and a radio has heard the channel.
func (c *cutter) begin(call event.Transmission, reason string) bool {
	var nearest *past
	apartHz := math.Inf(1)
	for _, p := range c.pasts {
		for _, s := range p.blocks {
			if hz := math.Abs(call.FrequencyHz - s.info.CenterHz); hz < min(apartHz, s.info.RateHz/2) && s.timeS(s.End()) > call.StartS {
				nearest, apartHz = p, hz
			}
		}
	}
	if nearest == nil {
		return false
	}
	if len(c.takes) == maxTakes && !c.makeRoom(call, reason) {
		return false
	}
	t := &take{call: call, reason: reason}
	for _, s := range nearest.blocks {
		if s.timeS(s.End()) > call.StartS-leadS {
			c.decoded = c.decoded[:0]
			c.feed(t, s)
		}
	}
	if t.converter != nil {
		c.takes = append(c.takes, t)
	}
	return t.converter != nil
}

// makeRoom gives up a take that matters less than a call's, if there is one.
func (c *cutter) makeRoom(call event.Transmission, reason string) bool {
	if i := slices.IndexFunc(c.takes, func(t *take) bool { return t.ended }); i >= 0 {
		// It lacks only some of its tail.
		c.finish(c.takes[i])
		return true
	}
	var least *take
	// The newest that nobody has asked for is the least likely to be a stuck microphone.
	for _, t := range slices.Backward(c.takes) {
		if t.call.Provisional && !call.Provisional {
			least = t
			break
		}
		if least == nil && t.reason == "" && reason != "" {
			least = t
		}
	}
	if least != nil {
		c.finish(least)
	}
	return least != nil
}

// feed adds a block to a take, if it holds the channel. Takes share c.decoded, which is empty for a new block.
func (c *cutter) feed(t *take, s samples) {
	// The estimate of the crystal's error moves a little with every call.
	const retunedHz = 200
	if t.converter != nil && (s.info.Name != t.source.Name || s.info.RateHz != t.source.RateHz || s.First < t.next) {
		return
	}
	offsetHz := t.call.FrequencyHz - s.info.CenterHz
	if math.Abs(offsetHz) >= s.info.RateHz/2 || t.converter != nil && math.Abs(offsetHz+t.shiftHz) > (s.info.RateHz-widthHz)/2 {
		return
	}
	broken := s.Gap || s.First != t.next
	if t.converter == nil || math.Abs(s.info.CenterHz-t.centerHz) > retunedHz {
		// At the edge of the span, the clip's centre moves inwards.
		edgeHz := (s.info.RateHz-widthHz)/2 - 1
		if t.converter == nil {
			t.shiftHz = max(-edgeHz, min(offsetHz, edgeHz)) - offsetHz
		}
		converter, err := baseband.NewDownConverter(s.info.RateHz, offsetHz+t.shiftHz, widthHz)
		if err != nil {
			return
		}
		if t.converter == nil {
			t.source, t.first, t.firstS = s.info, s.First, s.timeS(s.First)+converter.LeadS
		}
		t.flush()
		t.converter, t.centerHz, broken = converter, s.info.CenterHz, true
	}
	if broken {
		t.flush()
		at := int(math.Round(min(float64(s.First-t.first)/s.info.RateHz, longestS) * t.converter.RateHz))
		t.iq = append(t.iq, make([]complex64, max(0, at-len(t.iq)))...)
		t.heard = append(t.heard, stretch{len(t.iq), len(t.iq)})
	}
	if len(c.decoded) == 0 {
		c.decoded = slices.Grow(c.decoded, s.Len())[:s.Len()]
		s.Format.Decode(c.decoded, s.Data)
	}
	t.iq, t.next = t.converter.Process(t.iq, c.decoded), s.End()
	t.heard[len(t.heard)-1].to = len(t.iq)
}

// flush ends the latest stretch with the samples that the converter still holds.
func (t *take) flush() {
	if len(t.heard) > 0 {
		t.iq = t.converter.Flush(t.iq)
		t.heard[len(t.heard)-1].to = len(t.iq)
	}
}

// endS is where the clip of a call that has ended stops.
func (t *take) endS() float64 { return t.call.StartS + t.call.DurationS + tailS }

// hasTail reports whether nothing after a block can add to the clip of a call that has ended.
// Another radio's block says so only much later, in case the take's own has stopped.
func (t *take) hasTail(s samples) bool {
	lateS := s.timeS(s.End()) - t.endS()
	return lateS >= 0 && s.info.Name == t.source.Name || lateS >= pastS
}

// trim drops what comes after a time.
func (t *take) trim(endS float64) {
	t.iq = t.iq[:max(0, min(len(t.iq), int((endS-t.firstS)*t.converter.RateHz)))]
	for i, h := range t.heard {
		t.heard[i] = stretch{min(h.from, len(t.iq)), min(h.to, len(t.iq))}
	}
}

func (c *cutter) finish(t *take) {
	c.takes = slices.DeleteFunc(c.takes, func(other *take) bool { return other == t })
	if t.flush(); t.ended {
		t.trim(t.endS())
	}
	if t.reason != "" && len(t.iq) > 0 {
		c.finished(t)
	}
}
