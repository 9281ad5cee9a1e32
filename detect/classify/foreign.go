package classify

import (
	"cmp"
	"math"

	"sensed/detect/event"
	"sensed/dsp"
)

// Sidebands that are not AM, and hold angleShare of the carrier's power, are FM or data. They can be measured from angleFromDBHz.
const angleShare, angleFromDBHz = 0.1, 45

// angleModulated reports whether a line has sidebands that AM would not make.
func (c *Case) angleModulated() bool {
	return dsp.DB(c.CN0Hz()) > angleFromDBHz && c.Modulation.Quadrature() > angleShare
}

// foreignKind names the kind of a call outside the airband, which no network has been trained on.
func (c *Case) foreignKind() event.Kind {
	const (
		// The width of data varies by up to dataChances times what chance gives, since its frames repeat. That of FM varies by
		// more than fmChances times. Noise is allowed for at noiseMargin times its usual effect.
		dataChances, fmChances, noiseMargin = 2.6, 3, 1.5
		// A width has been seen to vary after fewSlices, and to hold still after manySlices, which is longer than a syllable.
		fewSlices, manySlices = 5, 15
		// Noise of more than hidingVariation would hide speech. FM that carries only a squelch tone is narrower than
		// narrowestDataHz, and nothing analogue is wider than widestFMHz.
		hidingVariation, narrowestDataHz, widestFMHz = 0.25, 3500, 300e3
		// A burst that is too brief to be measured so is data if it stands clearDensity over the noise.
		clearDensity = 2
		// Speech on AM varies in loudness by syllableVariation.
		syllableVariation = 0.45
	)
	if c.Line {
		switch variation, _ := c.Modulation.LoudnessVariation(); {
		case c.Modulation.HasAM() && variation > syllableVariation:
			return event.KindVoice
		case !c.Modulation.HasFaintAM() && !c.angleModulated() && c.audible():
			return event.KindCarrier
		}
		return event.KindUnknown
	}
	widthHz := cmp.Or(c.Spread.WidthHz, c.Found.WidthHz)
	switch b := c.Spread.Breathing(); {
	case widthHz > widestFMHz:
		return event.KindDigital
	case b.Slices >= fewSlices && b.Variation > math.Hypot(noiseMargin*b.Noise, fmChances*b.Chance):
		return event.KindFM
	case widthHz < narrowestDataHz, b.Variation > math.Hypot(noiseMargin*b.Noise, dataChances*b.Chance):
	case b.Slices >= fewSlices && b.Noise < hidingVariation && (b.Slices >= manySlices || c.Gone), b.Slices < fewSlices && c.Gone && c.Found.Density > clearDensity:
		return event.KindDigital
	}
	return event.KindUnknown
}
