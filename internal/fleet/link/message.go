package link

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/fusion"
)

const (
	// Version is the first byte of a message. Version 1 is still read: it lacks the boot, the
	// conditions, and a call's bandwidth, depth and its provisional and withdrawn flags.
	Version = 2
	// MaxBytes bounds a message.
	MaxBytes = 128 << 10
	// MaxParts bounds the parts that one station reports on.
	MaxParts = 64

	maxHz, maxUnixS, maxLengthS, maxVisitS = 1e11, 1e10, 1e9, 3600
)

// The ways in which Decode fails.
var (
	ErrMalformed = errors.New("malformed")
	ErrOversized = errors.New("oversized")
	ErrVersion   = errors.New("unknown_version")
)

// Message holds consecutive reports of one run of a station, cut down to one part of the spectrum.
// One with no reports only tells the time.
type Message struct {
	Station string
	// Run is drawn at random when a station starts. Previous is that of its last start, or 0.
	Run, Previous uint64
	Simulated     bool
	Part          int
	// All its times count from Boot, whose date is BootS, as in Reading. In version 1 both are 0, and the times are the wall clock's.
	Boot  uint64
	BootS float64
	// Earlier says that the boot is over, so that SentS was worked out from the wall clock.
	Earlier bool
	// SentS is the station's clock when it sent the message, and TripS how long its last exchange with the server took.
	SentS, TripS float64
	Reports      []Numbered
}

// Numbered is a report and its place in a run.
type Numbered struct {
	// Seq goes on from the station's last run, as far as its spool shows. In version 1, each run counts from 1.
	Seq uint64
	// Parts are all those under which the report is sent, ascending.
	Parts []int
	fusion.Report
}

// ForPart returns what the message says of one part.
func (m Message) ForPart(part int) Message {
	whole := m.Reports
	m.Part, m.Reports = part, nil
	for _, r := range whole {
		if !slices.Contains(r.Parts, part) {
			continue
		}
		spans := r.Spans
		r.Spans = nil
		for _, s := range spans {
			// The margin keeps a channel at the boundary out of the part below.
			if s.LowHz, s.HighHz = max(s.LowHz, float64(part)*PartHz), min(s.HighHz, float64(part+1)*PartHz-10); s.LowHz <= s.HighHz {
				r.Spans = append(r.Spans, s)
			}
		}
		r.Calls = slices.DeleteFunc(slices.Clone(r.Calls), func(c fusion.Call) bool { return PartOf(c.Channel.FrequencyHz) != part })
		r.Hints = slices.DeleteFunc(slices.Clone(r.Hints), func(h event.Hint) bool { return PartOf(h.FrequencyHz) != part })
		r.Conditions = slices.DeleteFunc(slices.Clone(r.Conditions), func(c fusion.Condition) bool { return PartOf(c.FrequencyHz) != part })
		m.Reports = append(m.Reports, r)
	}
	return m
}

// Encode rounds each figure to its step, and holds it within its bounds.
func (m Message) Encode() []byte {
	c := coder{data: []byte{Version}, version: Version}
	c.message(&m)
	return c.data
}

// Decode accepts only a whole message whose every figure is within bounds.
func Decode(data []byte) (m Message, err error) {
	switch {
	case len(data) > MaxBytes:
		return m, ErrOversized
	case len(data) == 0:
		return m, ErrMalformed
	case data[0] < 1 || data[0] > Version:
		return m, ErrVersion
	}
	c := coder{data: data[1:], version: data[0], reading: true}
	if c.message(&m); c.failed || len(c.data) > 0 || len(m.Reports) == 0 && m.Boot == 0 || CheckName(m.Station) != nil {
		return Message{}, ErrMalformed
	}
	return m, nil
}

// coder either decodes or encodes, so that the layout is written down only once.
type coder struct {
	data            []byte
	version         byte
	reading, failed bool
}

func (c *coder) message(m *Message) {
	name := []byte(m.Station)
	list(c, &name, maxNameBytes, func(b *byte) { varint(c, b, math.MaxUint8) })
	m.Station = string(name)
	varint(c, &m.Run, math.MaxUint64)
	varint(c, &m.Previous, math.MaxUint64)
	c.flags(&m.Simulated)
	varint(c, &m.Part, maxHz/PartHz)
	if c.version >= 2 {
		varint(c, &m.Boot, math.MaxUint64)
		c.number(&m.BootS, 0, 1e3, -maxUnixS, maxUnixS)
		c.flags(&m.Earlier)
	}
	c.number(&m.SentS, 0, 1e3, -maxUnixS, maxUnixS)
	c.number(&m.TripS, 0, 1e3, 0, 60)
	list(c, &m.Reports, 1024, func(r *Numbered) {
		varint(c, &r.Seq, 1<<48)
		list(c, &r.Parts, MaxParts, func(part *int) { varint(c, part, maxHz/PartHz) })
		if c.report(&r.Report); c.reading {
			r.Station = m.Station
		}
	})
}

func (c *coder) report(r *fusion.Report) {
	toS := c.number(&r.ToS, 0, 1e3, 0, maxUnixS)
	c.number(&r.FromS, toS, 1e3, -10, 0)
	located := r.Position != nil
	if c.flags(&located); located {
		if c.reading {
			r.Position = &fusion.Position{}
		}
		c.number(&r.Position.LatitudeDeg, 0, 1e5, -90, 90)
		c.number(&r.Position.LongitudeDeg, 0, 1e5, -180, 180)
		c.number(&r.Position.AltitudeM, 0, 1, -500, 50e3)
	}
	// Each frequency is coded as its difference from the one before.
	var lastHz float64
	frequency := func(hz *float64) { lastHz = c.number(hz, lastHz, 1, -lastHz, maxHz-lastHz) }
	list(c, &r.Spans, 4096, func(s *fusion.Span) {
		// Spans ascend, so that none is counted twice.
		lastHz = c.number(&s.LowHz, lastHz, 1, 0, maxHz-lastHz)
		lastHz = c.number(&s.HighHz, lastHz, 1, 0, maxHz-lastHz)
		if c.number(&s.RevisitS, 0, 100, 0, maxVisitS) > 0 {
			c.number(&s.ObservedS, 0, 100, 0, maxVisitS)
			c.number(&s.BusyS, 0, 100, 0, maxVisitS)
		}
	})
	list(c, &r.Calls, 4096, func(t *fusion.Call) {
		// Evidence does not change, so a long call leaves it out until its end.
		evident := t.Ended || t.DurationS < 2
		c.flags(&t.Ended, &t.Significant, &t.Verified, &t.Partial, &t.Cut, &t.Blocked, &evident, &t.Hopped)
		varint(c, &t.ID, math.MaxUint64)
		frequency(&t.Channel.FrequencyHz)
		startS := c.number(&t.StartS, toS, 1e3, -maxLengthS, 10)
		c.number(&t.DurationS, 0, 1e3, 0, math.Round(toS-startS)+11)
		c.number(&t.CN0DBHz, 0, 10, -300, 300)
		c.number(&t.PowerDBFS, 0, 10, -300, 300)
		c.number(&t.OffsetHz, 0, 1, -1e6, 1e6)
		c.number(&t.Confidence, 1, 1e4, -1, 0)
		kind := max(0, slices.Index(kinds[:], t.Kind))
		if varint(c, &kind, uint64(len(kinds)-1)); c.reading {
			t.Kind = kinds[kind]
		}
		for i := 0; evident && i < len(t.Evidence); i++ {
			v := float64(t.Evidence[i])
			if c.number(&v, 0, 100, -1e7, 1e7); c.reading {
				t.Evidence[i] = float32(v)
			}
		}
		if c.version >= 2 {
			c.flags(&t.Provisional, &t.Withdrawn, &t.HasDepth)
			if c.number(&t.BandwidthHz, 0, 1, 0, 1e8); t.HasDepth {
				c.number(&t.Depth, 0, 100, 0, 1)
			}
		}
	})
	list(c, &r.Hints, 1024, func(h *event.Hint) {
		frequency(&h.FrequencyHz)
		c.number(&h.EndS, toS, 100, -30, 10)
		c.number(&h.LengthS, 0, 50, 0, 10)
		c.number(&h.Sigmas, event.HintSigmas, 25, 0, 1000)
		c.number(&h.CN0DBHz, 0, 2, -300, 300)
	})
	if c.version < 2 {
		return
	}
	list(c, &r.Conditions, 1024, func(said *fusion.Condition) {
		frequency(&said.FrequencyHz)
		c.flags(&said.Spur, &said.Overloaded, &said.Jammed)
		c.number(&said.SensitivityDBHz, 0, 2, 0, 300)
	})
}

// A kind is sent as its index in kinds, so the order must never change.
var kinds = [...]event.Kind{event.KindUnknown, event.KindVoice, event.KindACARS, event.KindVDL2, event.KindELT, event.KindCarrier, event.KindFM, event.KindDigital}

// varint codes a count from 0 to most, as a varint.
func varint[T byte | int | uint64](c *coder, v *T, most uint64) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, min(uint64(*v), most))
		return
	}
	u, n := binary.Uvarint(c.data)
	if c.failed = c.failed || n <= 0 || u > most; !c.failed {
		*v, c.data = T(u), c.data[n:]
	}
}

// number codes how far v is from base, in steps of 1/scale, and returns v as a reader gets it.
func (c *coder) number(v *float64, base, scale, least, most float64) float64 {
	low, high := math.Round(least*scale), math.Round(most*scale)
	if !c.reading {
		steps := math.Round((*v - base) * scale)
		if math.IsNaN(steps) {
			steps = 0
		}
		steps = max(low, min(steps, high))
		c.data = binary.AppendVarint(c.data, int64(steps))
		return base + steps/scale
	}
	steps, n := binary.Varint(c.data)
	if c.failed = c.failed || n <= 0 || float64(steps) < low || float64(steps) > high; !c.failed {
		*v, c.data = base+float64(steps)/scale, c.data[n:]
	}
	return *v
}

func (c *coder) flags(flags ...*bool) {
	var bits uint64
	for i, on := range flags {
		if *on {
			bits |= 1 << i
		}
	}
	varint(c, &bits, 1<<len(flags)-1)
	for i := 0; c.reading && i < len(flags); i++ {
		*flags[i] = bits>>i&1 == 1
	}
}

func list[T any](c *coder, items *[]T, most int, each func(*T)) {
	n := min(len(*items), most)
	varint(c, &n, uint64(most))
	if c.failed = c.failed || c.reading && n > len(c.data); c.reading && !c.failed && n > 0 {
		*items = make([]T, n)
	}
	for i := 0; i < n && !c.failed; i++ {
		each(&(*items)[i])
	}
}
