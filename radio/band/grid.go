package band

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Limits of the grid outside the airband, and of the width of a listed channel there.
const (
	MinSpacingHz = 5e3
	MaxSpacingHz = 1e6
)

// Grid places the channels outside the airband. The zero value gives the multiples of 25 kHz.
type Grid struct {
	SpacingHz float64
	// OriginHz is the centre of any one channel, or 0 if none was given.
	OriginHz float64
}

// StepHz returns the step of the raster or the grid at frequencyHz.
func (g Grid) StepHz(frequencyHz float64) float64 {
	if InAirband(frequencyHz) {
		return NarrowHz
	}
	return cmp.Or(g.SpacingHz, WideHz)
}

// StepOffsetHz returns how far frequencyHz is above the nearest centre of the raster or the grid.
func (g Grid) StepOffsetHz(frequencyHz float64) float64 {
	stepHz := g.StepHz(frequencyHz)
	if !InAirband(frequencyHz) {
		frequencyHz -= g.OriginHz
	}
	return frequencyHz - stepHz*math.Round(frequencyHz/stepHz)
}

// ChannelWidthHz returns the width of a channel in a plan. Outside the airband that is the listed width, except that
// a channel on the grid is never narrower than its step.
func (g Grid) ChannelWidthHz(c Channel) float64 {
	stepHz := g.StepHz(c.FrequencyHz)
	switch {
	case !c.claims() || c.WidthHz == 0:
		return stepHz
	case math.Abs(g.StepOffsetHz(c.FrequencyHz)) < 1:
		return max(c.WidthHz, stepHz)
	}
	return max(c.WidthHz, MinSpacingHz)
}

// claims reports whether c has a place of its own, to which the grid gives way.
func (c *Channel) claims() bool { return c.Listed && !InAirband(c.FrequencyHz) }

// extent returns the frequencies that a channel would have without its neighbours.
func (g Grid) extent(c Channel) Range {
	halfHz := g.ChannelWidthHz(c) / 2
	return Range{c.FrequencyHz - halfHz, c.FrequencyHz + halfHz}
}

// NewPlan is Grid.Plan for the multiples of spacingHz.
func NewPlan(lowHz, highHz, spacingHz float64, listed []Channel) (*Plan, error) {
	return Grid{SpacingHz: spacingHz}.Plan(lowHz, highHz, listed)
}

// Plan returns the plan for a radio that hears lowHz to highHz: the whole airband if the span touches it, and the grid
// over the rest of the span. In the airband, listed channels replace the ones they name. Elsewhere, those that reach
// into the span take their own places, and the rest are left out.
func (g Grid) Plan(lowHz, highHz float64, listed []Channel) (*Plan, error) {
	if g.SpacingHz = cmp.Or(g.SpacingHz, WideHz); !(g.SpacingHz >= MinSpacingHz && g.SpacingHz <= MaxSpacingHz) {
		return nil, fmt.Errorf("a spacing of %v is out of range: set --spacing between %v and %v",
			Hz(g.SpacingHz), Hz(MinSpacingHz), Hz(MaxSpacingHz))
	}
	p := &Plan{Grid: g}
	listed = Merge(listed)
	if highHz > LowHz && lowHz < HighHz {
		for i := range Count {
			p.Channels = append(p.Channels, airbandChannel(i, false))
		}
		for _, c := range listed {
			if InAirband(c.FrequencyHz) {
				p.Channels[rasterIndex(c.FrequencyHz)] = c
			}
		}
	}
	claimants := slices.DeleteFunc(listed, func(c Channel) bool { return !c.claims() })
	p.Channels = append(p.Channels, g.lay(lowHz, highHz, claimants)...)
	slices.SortFunc(p.Channels, byFrequency)
	p.Channels = slices.Compact(p.Channels)
	return p, nil
}

// lay returns the channels of a span that are outside the airband, in no order and with repeats. claimants is ascending.
func (g Grid) lay(lowHz, highHz float64, claimants []Channel) (channels []Channel) {
	for _, c := range claimants {
		if (Range{lowHz, highHz}).overlapHz(g.extent(c)) > 0 {
			channels = append(channels, c)
		}
	}
	step := func(hz float64) float64 { return math.Round((hz - g.OriginHz) / g.SpacingHz) }
	for n := step(lowHz); n <= step(highHz); n++ {
		c := gridChannel(g.OriginHz + n*g.SpacingHz)
		if InAirband(c.FrequencyHz) {
			continue
		}
		if rivals := g.displacing(c, claimants); len(rivals) > 0 {
			channels = append(channels, rivals...)
		} else {
			channels = append(channels, c)
		}
	}
	return channels
}

// displacing returns the claimants that overlap a channel of the grid, if they take its centre or over half of it.
func (g Grid) displacing(c Channel, claimants []Channel) (rivals []Channel) {
	// Centres are rounded to a hertz.
	const slackHz = 1
	own, takenHz, centreTaken := g.extent(c), 0.0, false
	first, _ := slices.BinarySearchFunc(claimants, Channel{FrequencyHz: own.LowHz - MaxSpacingHz/2}, byFrequency)
	for _, rival := range claimants[first:] {
		if rival.FrequencyHz > own.HighHz+MaxSpacingHz/2 {
			break
		}
		if theirs := g.extent(rival); own.overlapHz(theirs) > slackHz {
			rivals, takenHz = append(rivals, rival), takenHz+own.overlapHz(theirs)
			centreTaken = centreTaken || c.FrequencyHz > theirs.LowHz+slackHz && c.FrequencyHz < theirs.HighHz-slackHz
		}
	}
	if !centreTaken && takenHz <= g.SpacingHz/2+slackHz {
		return nil
	}
	return rivals
}

// gridChannel returns a channel outside the airband. Its name is its centre in MHz, with three decimals or as many as it needs.
func gridChannel(frequencyHz float64) Channel {
	frequencyHz = math.Round(frequencyHz)
	name := strconv.FormatFloat(frequencyHz/1e6, 'f', 6, 64)
	keep := len(name) - 3
	return Channel{Name: name[:keep] + strings.TrimRight(name[keep:], "0"), FrequencyHz: frequencyHz}
}
