package band

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// WatchedShare is the part of a rate that is of use. Nearer the edges of the
// span, signals from outside it alias in.
const WatchedShare = 0.96

// Plan is an ascending, immutable list of channels.
type Plan struct {
	Channels []Channel
	Grid
}

func byFrequency(a, b Channel) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) }

// Has reports whether a channel is centred on frequencyHz.
func (p *Plan) Has(frequencyHz float64) bool {
	return len(p.Channels) > 0 && p.Channels[p.Nearest(frequencyHz)].FrequencyHz == frequencyHz
}

// Nearest returns the index of the channel closest to frequencyHz.
func (p *Plan) Nearest(frequencyHz float64) int {
	i := sort.Search(len(p.Channels)-1, func(i int) bool { return p.Channels[i].FrequencyHz >= frequencyHz })
	if i > 0 && frequencyHz-p.Channels[i-1].FrequencyHz < p.Channels[i].FrequencyHz-frequencyHz {
		return i - 1
	}
	return i
}

// WidthHz returns the width of the channel that frequencyHz is on.
func (p *Plan) WidthHz(frequencyHz float64) float64 {
	if c := p.claimantAt(frequencyHz); c != nil {
		return p.ChannelWidthHz(*c)
	}
	return p.StepHz(frequencyHz)
}

// OffsetHz returns how far a frequency, which may lie beyond the plan, is above the centre of its channel.
func (p *Plan) OffsetHz(frequencyHz float64) float64 {
	if c := p.claimantAt(frequencyHz); c != nil {
		return frequencyHz - c.FrequencyHz
	}
	return p.StepOffsetHz(frequencyHz)
}

// claimantAt returns the listed channel outside the airband that holds frequencyHz, or nil.
func (p *Plan) claimantAt(frequencyHz float64) *Channel {
	if InAirband(frequencyHz) || len(p.Channels) == 0 {
		return nil
	}
	if c := &p.Channels[p.Covering(frequencyHz)]; c.claims() && p.extent(*c).Contains(frequencyHz) {
		return c
	}
	return nil
}

// Edges returns the frequencies that belong to channel i. They always hold its centre.
func (p *Plan) Edges(i int) Range {
	edges := p.extent(p.Channels[i])
	if InAirband(p.Channels[i].FrequencyHz) {
		return edges
	}
	if hz, shared := p.border(i - 1); shared {
		edges.LowHz = hz
	}
	if hz, shared := p.border(i); shared {
		edges.HighHz = hz
	}
	return edges
}

// border returns where channel i meets the next, if either has a place of its own. That one keeps its width, and what
// is left of the channels that it has displaced goes to the grid.
func (p *Plan) border(i int) (hz float64, shared bool) {
	if i < 0 || i+1 >= len(p.Channels) || !p.Channels[i].claims() && !p.Channels[i+1].claims() {
		return 0, false
	}
	lower, upper := p.Channels[i], p.Channels[i+1]
	endHz, beginHz := p.extent(lower).HighHz, p.extent(upper).LowHz
	switch {
	case lower.claims() && upper.claims():
		hz = max(min(endHz, beginHz), min((lower.FrequencyHz+upper.FrequencyHz)/2, max(endHz, beginHz)))
	case InAirband(upper.FrequencyHz), upper.claims() && !InAirband(lower.FrequencyHz):
		hz = beginHz
	default:
		hz = endHz
	}
	return max(lower.FrequencyHz, min(hz, upper.FrequencyHz)), true
}

// Relist returns the same channels in the same order, with the names and flags of a new channel list.
// A list that moves the channels, as SameChannels tells, needs a new plan.
func (p *Plan) Relist(listed []Channel) *Plan {
	next := &Plan{Channels: slices.Clone(p.Channels), Grid: p.Grid}
	for i, c := range next.Channels {
		if c.Listed {
			next.Channels[i] = ChannelAt(c.FrequencyHz)
		}
	}
	for _, c := range Merge(listed) {
		if next.Has(c.FrequencyHz) {
			next.Channels[next.Nearest(c.FrequencyHz)] = c
		}
	}
	return next
}

// SameChannels reports whether two plans have the same centres and edges.
func (p *Plan) SameChannels(other *Plan) bool {
	same := len(p.Channels) == len(other.Channels)
	for i := 0; same && i < len(p.Channels); i++ {
		a, b := p.Edges(i), other.Edges(i)
		same = p.Channels[i].FrequencyHz == other.Channels[i].FrequencyHz && math.Abs(a.LowHz-b.LowHz) <= 1 && math.Abs(a.HighHz-b.HighHz) <= 1
	}
	return same
}

// Covering returns the index of the channel that a carrier at frequencyHz is on. In the airband that is the nearest,
// unless it is unlisted and a wide channel beside it reaches so far. Elsewhere the channels' Edges decide.
func (p *Plan) Covering(frequencyHz float64) int {
	nearest := p.Nearest(frequencyHz)
	below := nearest
	if frequencyHz < p.Channels[nearest].FrequencyHz {
		below--
	}
	if borderHz, shared := p.border(below); shared && frequencyHz < borderHz {
		return below
	} else if shared {
		return below + 1
	} else if p.Channels[nearest].Listed {
		return nearest
	}
	for i := max(nearest-1, 0); i <= min(nearest+1, len(p.Channels)-1); i++ {
		if c := &p.Channels[i]; c.isWide() && math.Abs(frequencyHz-c.FrequencyHz) <= c.WidthHz/2 {
			return i
		}
	}
	return nearest
}

// isWide reports whether c is on a 25 kHz centre, with a listed width that takes in both 8.33 kHz neighbours. A bookmark's
// AM filter width, about 10 kHz, is too narrow to count.
func (c *Channel) isWide() bool {
	return c.WidthHz > 2*NarrowHz && InAirband(c.FrequencyHz) && rasterIndex(c.FrequencyHz)%3 == 0
}

func rasterIndex(frequencyHz float64) int { return int(math.Round((frequencyHz - LowHz) / NarrowHz)) }
