package band

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Limits of the grid outside the airband.
const (
	MinSpacingHz = 5e3
	MaxSpacingHz = 1e6
)

// WatchedShare is the part of a rate that is of use. Nearer the edges of the
// span, signals from outside it alias in.
const WatchedShare = 0.96

// Plan is an ascending, immutable list of channels.
type Plan struct {
	Channels []Channel
	// SpacingHz is the grid outside the airband.
	SpacingHz float64
}

// NewPlan returns the plan for a radio that hears lowHz to highHz: the whole
// airband if the span touches it, and multiples of spacingHz (25 kHz if zero)
// over the rest of the span. Listed channels replace the ones they name.
func NewPlan(lowHz, highHz, spacingHz float64, listed []Channel) (*Plan, error) {
	p := &Plan{SpacingHz: cmp.Or(spacingHz, WideHz)}
	if !(p.SpacingHz >= MinSpacingHz && p.SpacingHz <= MaxSpacingHz) {
		return nil, fmt.Errorf("a spacing of %v is out of range: set --spacing between %v and %v",
			Hz(spacingHz), Hz(MinSpacingHz), Hz(MaxSpacingHz))
	}
	if highHz > LowHz && lowHz < HighHz {
		for i := range Count {
			p.Channels = append(p.Channels, airbandChannel(i, false))
		}
		for _, c := range Merge(listed) {
			p.Channels[p.Nearest(c.FrequencyHz)] = c
		}
	}
	for n := math.Round(lowHz / p.SpacingHz); n <= math.Round(highHz/p.SpacingHz); n++ {
		if f := math.Round(n * p.SpacingHz); !InAirband(f) {
			p.Channels = append(p.Channels, Channel{Name: gridName(f), FrequencyHz: f})
		}
	}
	slices.SortFunc(p.Channels, func(a, b Channel) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) })
	return p, nil
}

// gridName gives MHz with three decimals, or more where the grid needs them.
func gridName(frequencyHz float64) string {
	name := strconv.FormatFloat(frequencyHz/1e6, 'f', 6, 64)
	keep := len(name) - 3
	return name[:keep] + strings.TrimRight(name[keep:], "0")
}

// Nearest returns the index of the channel closest to frequencyHz.
func (p *Plan) Nearest(frequencyHz float64) int {
	i := sort.Search(len(p.Channels)-1, func(i int) bool { return p.Channels[i].FrequencyHz >= frequencyHz })
	if i > 0 && frequencyHz-p.Channels[i-1].FrequencyHz < p.Channels[i].FrequencyHz-frequencyHz {
		return i - 1
	}
	return i
}

// WidthHz returns the step of the raster at frequencyHz.
func (p *Plan) WidthHz(frequencyHz float64) float64 {
	if InAirband(frequencyHz) {
		return NarrowHz
	}
	return p.SpacingHz
}

// Relist returns the same channels in the same order, with the names and flags of a new channel list.
func (p *Plan) Relist(listed []Channel) *Plan {
	next := &Plan{Channels: slices.Clone(p.Channels), SpacingHz: p.SpacingHz}
	for i, c := range next.Channels {
		if c.Listed {
			next.Channels[i] = airbandChannel(rasterIndex(c.FrequencyHz), false)
		}
	}
	for _, c := range Merge(listed) {
		if i := next.Nearest(c.FrequencyHz); i < len(next.Channels) && next.Channels[i].FrequencyHz == c.FrequencyHz {
			next.Channels[i] = c
		}
	}
	return next
}

// Covering returns the index of the channel that a carrier at frequencyHz is on.
// That is the nearest, unless it is unlisted and a wide channel beside it reaches so far.
func (p *Plan) Covering(frequencyHz float64) int {
	nearest := p.Nearest(frequencyHz)
	if p.Channels[nearest].Listed {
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
func (c *Channel) isWide() bool { return c.WidthHz > 2*NarrowHz && rasterIndex(c.FrequencyHz)%3 == 0 }

func rasterIndex(frequencyHz float64) int { return int(math.Round((frequencyHz - LowHz) / NarrowHz)) }
