package history

import (
	"encoding/binary"
	"errors"
	"math"

	"sensed/radio/band"
)

const minuteMS = 60_000

// Key identifies a channel: its place on the airband's raster, or elsewhere
// band.Count plus its frequency in hertz. Neighbours are then evenly spaced.
type Key int64

// KeyOf returns the key of the channel that is centred on frequencyHz.
func KeyOf(frequencyHz float64) Key {
	if band.InAirband(frequencyHz) {
		return Key(math.Round((frequencyHz - band.LowHz) / band.NarrowHz))
	}
	return band.Count + Key(math.Round(max(frequencyHz, 0)))
}

func (k Key) FrequencyHz() float64 {
	if k < band.Count {
		return math.Round(band.LowHz + float64(k)*band.NarrowHz)
	}
	return float64(k - band.Count)
}

// Minute is what one source saw in a minute of UTC. Several may have the same start, and then they add up.
type Minute struct {
	// StartMS is in Unix time. FromMS and ToMS count from it, and bound what was observed.
	StartMS, FromMS, ToMS int64
	Runs                  []Run
	Signals               []Signal
	// Jammed holds the listening time that interference made unknown, as ObservedMS.
	Jammed []Run
}

// Watch is the time for which a channel was observed, and the unseen time that this stands for.
type Watch struct {
	ObservedMS int64
	// UnseenMS is the time between a hopping radio's visits, and SquaresMS2 sums its squared lengths.
	UnseenMS, SquaresMS2 int64
}

// Channels are Count channels, Step apart.
type Channels struct{ First, Step, Count Key }

// Run is a row of channels that were watched alike.
type Run struct {
	Channels
	Watch
}

// Signal is a transmission's part in a minute.
type Signal struct {
	Key Key
	// LevelDeciDB is its C/N0 in tenths of a dB-Hz.
	LevelDeciDB int64
	// BusyMS was observed. UnseenBusyMS is its estimated share of Watch.UnseenMS.
	BusyMS, UnseenBusyMS int64
	// Began says that it began in this minute. If so, LengthMS is its duration, provided that all of it was heard.
	Began    bool
	LengthMS int64
	// Withdrawn takes back a call that began in this minute.
	Withdrawn bool
}

// These are stored in place of the length of a Signal that did not begin.
const continued, withdrawn = -1, -2

// appendRun adds a channel to runs, which ascend.
func appendRun(runs []Run, key Key, w Watch) []Run {
	if n := len(runs); n > 0 && runs[n-1].Watch == w {
		last := &runs[n-1]
		if last.Count == 1 && key > last.First {
			last.Step = key - last.First
		}
		if key == last.First+last.Step*last.Count {
			last.Count++
			return runs
		}
	}
	return append(runs, Run{Channels{key, 1, 1}, w})
}

// encode writes the fields in order, as varints, each list after its length. Jammed is left out if it is empty.
func (m *Minute) encode() (data []byte) {
	put := func(values ...int64) {
		for _, v := range values {
			data = binary.AppendVarint(data, v)
		}
	}
	putRuns := func(runs []Run) {
		put(int64(len(runs)))
		for _, r := range runs {
			put(int64(r.First), int64(r.Step), int64(r.Count), r.ObservedMS, r.UnseenMS, r.SquaresMS2)
		}
	}
	put(m.FromMS, m.ToMS)
	putRuns(m.Runs)
	put(int64(len(m.Signals)))
	for _, s := range m.Signals {
		length := int64(continued)
		if s.Began {
			length = s.LengthMS
		} else if s.Withdrawn {
			length = withdrawn
		}
		put(int64(s.Key), s.LevelDeciDB, s.BusyMS, s.UnseenBusyMS, length)
	}
	if len(m.Jammed) > 0 {
		putRuns(m.Jammed)
	}
	return data
}

var errMinute = errors.New("a minute's record cannot be read")

// decode reuses m's lists.
func (m *Minute) decode(data []byte) (err error) {
	next := func() int64 {
		v, n := binary.Varint(data)
		if n <= 0 {
			err = errMinute
			return 0
		}
		data = data[n:]
		return v
	}
	nextRuns := func(runs []Run) []Run {
		const mostChannels = 1 << 16
		for n := next(); n > 0 && err == nil; n-- {
			r := Run{Channels{Key(next()), Key(next()), Key(next())}, Watch{next(), next(), next()}}
			if runs = append(runs, r); r.First < 0 || r.Step < 1 || r.Step > math.MaxInt64/mostChannels/2 || r.Count > mostChannels {
				err = errMinute
			}
		}
		return runs
	}
	m.FromMS, m.ToMS = next(), next()
	m.Runs, m.Signals, m.Jammed = nextRuns(m.Runs[:0]), m.Signals[:0], m.Jammed[:0]
	for n := next(); n > 0 && err == nil; n-- {
		s := Signal{Key: Key(next()), LevelDeciDB: next(), BusyMS: next(), UnseenBusyMS: next()}
		if length := next(); length >= 0 {
			s.Began, s.LengthMS = true, length
		} else {
			s.Withdrawn = length == withdrawn
		}
		m.Signals = append(m.Signals, s)
	}
	if len(data) > 0 {
		if m.Jammed = nextRuns(m.Jammed); len(data) > 0 || len(m.Jammed) == 0 {
			return errMinute
		}
	}
	return err
}
