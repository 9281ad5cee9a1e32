package band

import (
	"fmt"
	"math"
	"strings"
)

// The airband and its two rasters.
const (
	LowHz    = 118e6
	HighHz   = 137e6
	WideHz   = 25e3
	NarrowHz = WideHz / 3
	// Count is the number of channels on the 8.33 kHz raster.
	Count = 2280
)

// Channel is one channel of a plan.
type Channel struct {
	// Name is the ICAO name in the airband, and the centre in MHz elsewhere.
	Name        string
	FrequencyHz float64
	// Listed says that the user named this channel.
	Listed bool
	// Priority asks a hopping radio to visit it more often.
	Priority bool
	// Continuous says that it never falls silent, as with ATIS or VOLMET.
	Continuous bool
	// Label is the user's own text.
	Label string
	// WidthHz is the width that the list gives, or zero.
	WidthHz float64
}

// InAirband reports whether an airband channel covers frequencyHz.
func InAirband(frequencyHz float64) bool {
	return frequencyHz >= LowHz-NarrowHz/2 && frequencyHz < HighHz-NarrowHz/2
}

// airbandChannel returns channel i of the 8.33 kHz raster. On a 25 kHz centre
// it has the 25 kHz name unless narrow is set.
func airbandChannel(i int, narrow bool) Channel {
	nameKHz := 118000 + i/3*25
	if narrow || i%3 != 0 {
		nameKHz += 5 * (i%3 + 1)
	}
	return Channel{
		Name:        fmt.Sprintf("%d.%03d", nameKHz/1000, nameKHz%1000),
		FrequencyHz: math.Round(LowHz + float64(i)*NarrowHz),
	}
}

// ChannelAt returns the unlisted channel that is centred on frequencyHz, or in the airband the nearest.
func ChannelAt(frequencyHz float64) Channel {
	if InAirband(frequencyHz) {
		return airbandChannel(rasterIndex(frequencyHz), false)
	}
	return gridChannel(frequencyHz)
}

// ParseChannel reads an airband channel from its name (132.835), a name cut short (123.07) or its
// frequency (132.8333, 132833333, 132.8333M), and any other channel from its frequency. See ParseFrequency.
func ParseChannel(text string) (Channel, error) {
	hz, err := ParseFrequency(text)
	if err != nil {
		return Channel{}, err
	}
	return channelNamed(hz, text)
}

// ParseAnyChannel returns the centre of the channel that ParseChannel reads.
func ParseAnyChannel(text string) (float64, error) {
	c, err := ParseChannel(text)
	return c.FrequencyHz, err
}

// ParseListItem is ParseChannel for one of several with commas between. It refuses a whole
// number outside the airband, since that may be half of a frequency with a decimal comma.
func ParseListItem(text string) (Channel, error) {
	c, err := ParseChannel(text)
	if text = strings.TrimSpace(text); err == nil && !InAirband(c.FrequencyHz) && onlyDigits.MatchString(text) {
		return Channel{}, fmt.Errorf("%q could be half of a frequency with a decimal comma: write a point or a unit, like 446.00625 or 145M", text)
	}
	return c, err
}

// channelNamed returns the channel that a person means by f hertz, which they wrote as text.
func channelNamed(f float64, text string) (Channel, error) {
	if !InAirband(f) {
		if !tunable(f) {
			return Channel{}, fmt.Errorf("%.40q is no radio's frequency: write a channel like 118.005 or 446.00625", text)
		}
		return gridChannel(f), nil
	}
	if steps := (f - LowHz) / 5e3; math.Abs(steps-math.Round(steps)) < 1e-3 {
		block, step := int(math.Round(steps))/5, int(math.Round(steps))%5
		switch {
		case step == 0:
			return airbandChannel(3*block, false), nil
		case step < 4:
			return airbandChannel(3*block+step-1, true), nil
		case block%2 == 0:
			// No name ends in 20 or 70: it is 25 or 75 without its last digit.
			return airbandChannel(3*block+3, false), nil
		}
	} else if i := math.Round((f - LowHz) / NarrowHz); math.Abs(LowHz+i*NarrowHz-f) < 700 {
		return airbandChannel(int(i), false), nil
	}
	return Channel{}, fmt.Errorf("%q is neither the name nor the frequency of a channel: names end in 00, 05, 10, 15, 25, 30, 35, 40 and so on", text)
}
