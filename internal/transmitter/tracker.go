package transmitter

import (
	"cmp"
	"slices"
	"sync"

	"sensed/detect/event"
	"sensed/radio/band"
)

const (
	// reportS is the stream's time between reports.
	reportS = 1
	// An unlisted channel with no known ground transmitter is tracked from regularCalls.
	regularCalls = 10
	// The present noise is smoothed over noiseReadings, which take a parked radio 10 s.
	noiseReadings = 20
)

// Tracker is an event.Observer that completes a station's updates, and passes every event on. It is safe for concurrent use.
type Tracker struct {
	next event.Observer

	mu        sync.Mutex
	receivers []*receiver
	plan      *band.Plan
	// channels are those that are listed or have had a call, ascending.
	channels        []*channel
	nowS, reportedS float64
	// report is reused.
	report event.Health
}

type channel struct {
	band.Channel
	// paths are indexed as the receivers, and may be nil. current is the one that heard the channel last.
	paths   []*path
	current *path
	// measured holds what has not been reported yet.
	measured event.MeasurementSum
	// noise was last known at noiseS.
	noise  event.Optional
	noiseS float64
}

// NewTracker returns a Tracker that reports to next.
func NewTracker(next event.Observer) *Tracker { return &Tracker{next: next} }

// AddRadio names the station's next radio. A Past goes to the radio in the same place, whatever its name is by then.
func (k *Tracker) AddRadio(name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.receivers = append(k.receivers, &receiver{name: name})
}

// Recall takes the ground transmitters of an earlier run.
func (k *Tracker) Recall(pasts []event.Past) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, past := range pasts {
		if past.Radio < 0 || past.Radio >= len(k.receivers) || !band.InAirband(past.FrequencyHz) {
			continue
		}
		p := k.path(k.channel(past.FrequencyHz), past.Radio)
		r := p.open(past.FrequencyHz)
		if r.heard {
			past.Latest, past.Broadcast = r.Latest, r.Broadcast
		}
		if r.Past = past; !past.Broadcast && !past.Network {
			p.restore(past.Latest, k.nowS)
		}
	}
}

// Observe sets the senders of an update's calls, and its Health if that is due.
func (k *Tracker) Observe(e event.Event) {
	if u, ok := e.(*event.Update); ok {
		k.update(u)
	}
	k.next.Observe(e)
}

func (k *Tracker) update(u *event.Update) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.nowS = max(k.nowS, u.ElapsedS); u.Plan != k.plan {
		k.adopt(u.Plan)
	}
	due := false
	if u.Readings != nil {
		k.read(u.Readings)
		due = k.nowS-k.reportedS >= reportS
	}
	for i := range u.Calls {
		if call := &u.Calls[i]; call.Completes() {
			k.end(call)
			// No later report is sure to come, as the input may end here.
			due = due || call.Sender == event.Ground
		}
	}
	if due {
		u.Health, k.reportedS = k.describe(), k.nowS
	}
}

func (k *Tracker) adopt(plan *band.Plan) {
	k.plan = plan
	for _, c := range k.channels {
		k.name(c)
	}
	for _, named := range plan.Channels {
		if named.Listed {
			k.channel(named.FrequencyHz)
		}
	}
}

// name takes a channel's name and flags from the plan. It has no name if it is not there.
func (k *Tracker) name(c *channel) {
	if c.Channel = (band.Channel{FrequencyHz: c.FrequencyHz}); k.plan != nil && len(k.plan.Channels) > 0 {
		if named := k.plan.Channels[k.plan.Nearest(c.FrequencyHz)]; named.FrequencyHz == c.FrequencyHz {
			c.Channel = named
		}
	}
}

// channel finds or adds one.
func (k *Tracker) channel(frequencyHz float64) *channel {
	i, found := slices.BinarySearchFunc(k.channels, frequencyHz, func(c *channel, hz float64) int { return cmp.Compare(c.FrequencyHz, hz) })
	if !found {
		k.channels = slices.Insert(k.channels, i, &channel{Channel: band.Channel{FrequencyHz: frequencyHz}})
		k.name(k.channels[i])
	}
	return k.channels[i]
}

// path finds or adds one.
func (k *Tracker) path(c *channel, radio int) *path {
	for len(c.paths) <= radio {
		c.paths = append(c.paths, nil)
	}
	if c.paths[radio] == nil {
		c.paths[radio] = &path{rx: k.receivers[radio], radio: radio}
	}
	c.current = cmp.Or(c.current, c.paths[radio])
	return c.paths[radio]
}

// heard returns the channel of a reading, with the reading's path as its current one. Outside the airband it returns nil.
func (k *Tracker) heard(r *event.Reading) *channel {
	radio := slices.IndexFunc(k.receivers, func(rx *receiver) bool { return rx.name == r.Radio })
	if radio < 0 || r.HeardS == 0 || !band.InAirband(r.ChannelHz) {
		return nil
	}
	c := k.channel(r.ChannelHz)
	c.current = k.path(c, radio)
	return c
}

func (k *Tracker) read(readings *event.Readings) {
	for i := range readings.Carriers {
		r := &readings.Carriers[i]
		if c := k.heard(r); c != nil && (c.current.read(&c.Channel, r, k.nowS) || r.Visit && c.current.visit(&c.Channel, r, k.nowS)) {
			m := c.current.measurementOf(r)
			m.Figures = trustedOnly(m.Figures, r.Trusted)
			c.measured.Add(&m)
		}
	}
	for _, c := range k.channels {
		if !c.tracked() {
			continue
		}
		if noise := readings.NoiseDBFSHz(c.FrequencyHz); noise.Known {
			c.measured.Add(&event.Measurement{Figures: event.Figures{NoiseDBFSHz: noise}})
			if c.noise.Known {
				noise.Value = c.noise.Value + (noise.Value-c.noise.Value)/noiseReadings
			}
			c.noise, c.noiseS = noise, k.nowS
		}
	}
}

// end sets the sender of a call. Data and beacons are left alone: several ground stations share a data channel.
func (k *Tracker) end(call *event.Call) {
	if call.Kind.IsData() || call.Kind == event.KindELT {
		return
	}
	c := k.heard(&call.Reading)
	if c == nil {
		return
	}
	var s *sample
	if call.Sender, s = c.current.end(&c.Channel, call); s != nil {
		c.measured.Add(&event.Measurement{Figures: s.figures, HeardS: call.Reading.HeardS, Calls: 1})
	} else if call.Sender == event.Ground {
		c.measured.Add(&event.Measurement{Calls: 1})
	}
}

func (c *channel) tracked() bool {
	p := c.current
	return c.Name != "" && (c.Listed || p != nil && (p.record != nil || p.calls >= regularCalls))
}
