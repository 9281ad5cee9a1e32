package detect

import (
	"sensed/detect/classify"
	"sensed/detect/measure"
	"sensed/detect/search"
)

// keepGuard leaves the emergency channel to the shipped networks, so that no user's model can silence it.
func (d *detector) keepGuard(name string, trained *classify.Trained, m *measure.Meter) error {
	shipped, err := Options{Detector: name}.ModelInForce()
	if err != nil {
		return err
	}
	trained.Guard = shipped.Verdict
	if own, ok := d.noise.(*classify.Network); ok {
		if shipped, err = shipped.Widen(classify.NoiseFeatures()); err != nil {
			return err
		}
		d.noise = guardedNoise{own, &classify.Network{CFAR: own.CFAR, File: shipped}, m}
		d.log10Leeway = max(d.log10Leeway, log10Leeway(shipped))
	}
	return nil
}

// guardedNoise asks one test on the emergency channel, and another elsewhere.
type guardedNoise struct {
	elsewhere, onGuard classify.Noise
	meter              *measure.Meter
}

// Rate implements classify.Noise.
func (n guardedNoise) Rate(f *search.Finding, tone measure.Tone) float64 {
	if n.meter.Guard(f.Hz) {
		return n.onGuard.Rate(f, tone)
	}
	return n.elsewhere.Rate(f, tone)
}
