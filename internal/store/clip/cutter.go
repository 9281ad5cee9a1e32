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
	// maxExcerpts bounds the calls that are cut at once.
	maxExcerpts = 8
	// Each radio's samples are kept for lookBackS, the time that the faintest call takes to be found, or lookBackBytes if that is less.
	lookBackS, lookBackBytes = 3.5, 32 << 20
)

// cutter keeps each radio's latest samples, and cuts calls from them. One goroutine uses it.
type cutter struct {
	finished  func(*excerpt)
	dropped   *atomic.Int64
	lookBacks []*lookBack
	excerpts  []*excerpt
	decoded   []complex64
	// outlasted holds the IDs of calls that went on beyond longestS, so that they get no second clip.
	outlasted []uint64
}

// lookBack is one radio's latest blocks, oldest first.
type lookBack struct {
	radio  string
	blocks []samples
	bytes  int
}

// excerpt is a call's narrowband IQ, while it is being gathered. It is saved as a clip only if it has a reason.
type excerpt struct {
	call   event.Transmission
	ended  bool
	reason string
	// It began at position first of source. iq[0] lies at time firstS, which is later by the converter's lead.
	source radio.Info
	first  int64
	firstS float64

	// shiftHz is the clip's centre above the channel's.
	shiftHz float64

	converter *baseband.DownConverter
	// centerHz is the radio's tuning that converter was made for, and next the position that it expects.
	centerHz float64
	next     int64
	// iq is zero where the radio was elsewhere or samples were lost. segments lists the rest.
	iq       []complex64
	segments []segment
}

type segment struct{ from, to int }

// add takes ownership of a block, and returns a buffer that is free, or nil.
func (c *cutter) add(s samples) (free []byte) {
	i := slices.IndexFunc(c.lookBacks, func(p *lookBack) bool { return p.radio == s.info.Name })
	if i < 0 {
		i, c.lookBacks = len(c.lookBacks), append(c.lookBacks, &lookBack{radio: s.info.Name})
	}
	p := c.lookBacks[i]
	p.blocks, p.bytes = append(p.blocks, s), p.bytes+cap(s.Data)
	for len(p.blocks) > 1 && (p.bytes > lookBackBytes || s.timeS(s.First)-p.blocks[0].timeS(p.blocks[0].End()) > lookBackS) {
		free = p.blocks[0].Data
		p.blocks, p.bytes = slices.Delete(p.blocks, 0, 1), p.bytes-cap(free)
	}
	c.decoded = c.decoded[:0]
	for i := len(c.excerpts) - 1; i >= 0; i-- {
		if ex := c.excerpts[i]; s.timeS(s.End()) < ex.firstS+longestS {
			if c.feed(ex, s); ex.ended && ex.hasTail(s) {
				c.finish(ex)
			}
		} else if c.finish(ex); ex.reason != "" {
			const remembered = 64
			c.outlasted = append(c.outlasted[max(0, len(c.outlasted)+1-remembered):], ex.call.ID)
		}
	}
	return free
}

// follow acts on the start or end of a call, or on a reason to keep it.
func (c *cutter) follow(e event.Call, reason string) {
	i := slices.IndexFunc(c.excerpts, func(ex *excerpt) bool { return ex.call.ID == e.ID })
	switch {
	case i < 0 && !e.Ended && !slices.Contains(c.outlasted, e.ID):
		if !c.begin(e.Transmission, reason) && reason != "" {
			c.dropped.Add(1)
		}
	case i >= 0 && e.Ended:
		ex := c.excerpts[i]
		ex.call, ex.ended = e.Transmission, true
		// A strong call's end is known at once, before its tail has been heard.
		if ex.reason == "" || e.Cut || slices.ContainsFunc(c.lookBacks, func(p *lookBack) bool { return ex.hasTail(p.blocks[len(p.blocks)-1]) }) {
			c.finish(ex)
		}
	case i >= 0:
		// An alert is the better reason, and may have come before the call's start.
		ex := c.excerpts[i]
		if ex.call = e.Transmission; ex.reason == "" || ex.reason == reasonChannel {
			ex.reason = cmp.Or(reason, ex.reason)
		}
	}
}

// begin starts an excerpt as far back as it can, if there is room and a radio has heard the channel.
func (c *cutter) begin(call event.Transmission, reason string) bool {
	var nearest *lookBack
	apartHz := math.Inf(1)
	for _, p := range c.lookBacks {
		for _, s := range p.blocks {
			if hz := math.Abs(call.FrequencyHz - s.info.CenterHz); hz < min(apartHz, s.info.RateHz/2) && s.timeS(s.End()) > call.StartS {
				nearest, apartHz = p, hz
			}
		}
	}
	if nearest == nil {
		return false
	}
	if len(c.excerpts) == maxExcerpts && !c.makeRoom(call, reason) {
		return false
	}
	ex := &excerpt{call: call, reason: reason}
	for _, s := range nearest.blocks {
		if s.timeS(s.End()) > call.StartS-leadS {
			c.decoded = c.decoded[:0]
			c.feed(ex, s)
		}
	}
	if ex.converter != nil {
		c.excerpts = append(c.excerpts, ex)
	}
	return ex.converter != nil
}

// makeRoom finishes an excerpt that matters less than the new call's, if there is one.
func (c *cutter) makeRoom(call event.Transmission, reason string) bool {
	if i := slices.IndexFunc(c.excerpts, func(ex *excerpt) bool { return ex.ended }); i >= 0 {
		// It lacks only some of its tail.
		c.finish(c.excerpts[i])
		return true
	}
	var least *excerpt
	// The newest that nobody has asked for is the least likely to be a stuck microphone.
	for _, ex := range slices.Backward(c.excerpts) {
		if ex.call.Provisional && !call.Provisional {
			least = ex
			break
		}
		if least == nil && ex.reason == "" && reason != "" {
			least = ex
		}
	}
	if least == nil && reason != "" && isEmergency(call.FrequencyHz, reason) {
		// A routine clip is cut short, and saved.
		if i := slices.IndexFunc(c.excerpts, func(ex *excerpt) bool { return !isEmergency(ex.call.FrequencyHz, ex.reason) }); i >= 0 {
			least = c.excerpts[i]
		}
	}
	if least != nil {
		c.finish(least)
	}
	return least != nil
}

// feed adds a block to an excerpt, if the block covers its channel. Excerpts share c.decoded, which is empty for a new block.
func (c *cutter) feed(ex *excerpt, s samples) {
	// The estimate of the crystal's error moves a little with every call, which must not count as a retune.
	const retunedHz = 200
	if ex.converter != nil && (s.info.Name != ex.source.Name || s.info.RateHz != ex.source.RateHz || s.First < ex.next) {
		return
	}
	offsetHz := ex.call.FrequencyHz - s.info.CenterHz
	if math.Abs(offsetHz) >= s.info.RateHz/2 || ex.converter != nil && math.Abs(offsetHz+ex.shiftHz) > (s.info.RateHz-widthHz)/2 {
		return
	}
	broken := s.Gap || s.First != ex.next
	if ex.converter == nil || math.Abs(s.info.CenterHz-ex.centerHz) > retunedHz {
		// At the edge of the span, the clip's centre moves inwards.
		edgeHz := (s.info.RateHz-widthHz)/2 - 1
		if ex.converter == nil {
			ex.shiftHz = max(-edgeHz, min(offsetHz, edgeHz)) - offsetHz
		}
		converter, err := baseband.NewDownConverter(s.info.RateHz, offsetHz+ex.shiftHz, widthHz)
		if err != nil {
			return
		}
		if ex.converter == nil {
			ex.source, ex.first, ex.firstS = s.info, s.First, s.timeS(s.First)+converter.LeadS
		}
		ex.flush()
		ex.converter, ex.centerHz, broken = converter, s.info.CenterHz, true
	}
	if broken {
		ex.flush()
		at := int(math.Round(min(float64(s.First-ex.first)/s.info.RateHz, longestS) * ex.converter.RateHz))
		ex.iq = append(ex.iq, make([]complex64, max(0, at-len(ex.iq)))...)
		ex.segments = append(ex.segments, segment{len(ex.iq), len(ex.iq)})
	}
	if len(c.decoded) == 0 {
		c.decoded = slices.Grow(c.decoded, s.Len())[:s.Len()]
		s.Format.Decode(c.decoded, s.Data)
	}
	ex.iq, ex.next = ex.converter.Process(ex.iq, c.decoded), s.End()
	ex.segments[len(ex.segments)-1].to = len(ex.iq)
}

// flush ends the latest segment with the samples that the converter still holds.
func (ex *excerpt) flush() {
	if len(ex.segments) > 0 {
		ex.iq = ex.converter.Flush(ex.iq)
		ex.segments[len(ex.segments)-1].to = len(ex.iq)
	}
}

// endS is where the clip of a call that has ended stops.
func (ex *excerpt) endS() float64 { return ex.call.StartS + ex.call.DurationS + tailS }

// hasTail reports whether nothing after a block can add to the clip of a call that has ended.
// A much later block from another radio also counts, in case the excerpt's own radio has stopped.
func (ex *excerpt) hasTail(s samples) bool {
	lateS := s.timeS(s.End()) - ex.endS()
	return lateS >= 0 && s.info.Name == ex.source.Name || lateS >= lookBackS
}

func (ex *excerpt) trim(endS float64) {
	ex.iq = ex.iq[:max(0, min(len(ex.iq), int((endS-ex.firstS)*ex.converter.RateHz)))]
	for i, seg := range ex.segments {
		ex.segments[i] = segment{min(seg.from, len(ex.iq)), min(seg.to, len(ex.iq))}
	}
}

func (c *cutter) finish(ex *excerpt) {
	c.excerpts = slices.DeleteFunc(c.excerpts, func(other *excerpt) bool { return other == ex })
	if ex.flush(); ex.ended {
		ex.trim(ex.endS())
	}
	if ex.reason != "" && len(ex.iq) > 0 {
		c.finished(ex)
	}
}
