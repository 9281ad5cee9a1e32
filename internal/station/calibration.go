package station

import (
	"context"
	"math"
	"time"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/radio"
	"sensed/radio/level"
)

// A verified estimate is stored when it is savePPM from the stored one: at most
// once in saveEvery, to spare an SD card, and on stopping.
const (
	savePPM               = 1
	saveEvery             = time.Hour
	checkCalibrationEvery = 5 * time.Second
)

// Levels returns the level calibration that a radio uses. It is empty if there is none, or the radio has not opened.
func (s *Station) Levels(radio string) level.Table {
	for _, r := range s.receivers {
		if table := r.levels.Load(); table != nil && r.radio.Name == radio {
			return *table
		}
	}
	return level.Table{}
}

func (r *receiver) restoreCalibration(info radio.Info) {
	ppm, found := r.station.cfg.Store.PPM(info)
	r.storedPPM = math.NaN()
	if found {
		r.storedPPM = ppm
		r.calibrator.Restore(ppm)
	}
}

// keepCalibration stores the estimate until ctx is done. It has a goroutine of
// its own, so that a slow disk cannot stall detection.
func (r *receiver) keepCalibration(ctx context.Context) {
	var info radio.Info
	select {
	case info = <-r.opened:
	case <-ctx.Done():
		return
	}
	tick := time.Tick(checkCalibrationEvery)
	var tried time.Time
	for stopping := false; !stopping; {
		select {
		case <-tick:
		case <-ctx.Done():
			stopping = true
		}
		e := r.calibrator.Estimate()
		if !e.Verified || math.Abs(e.PPM-r.storedPPM) < savePPM || !stopping && time.Since(tried) < saveEvery {
			continue
		}
		tried = time.Now()
		if err := r.station.cfg.Store.SavePPM(info, event.Round(e.PPM, 100)); err != nil {
			r.station.cfg.Log.Warn("the calibration was not kept", "error", err)
		} else {
			r.storedPPM = e.PPM
		}
	}
}

func roundCalibration(c detect.Calibration) event.Calibration {
	return event.Calibration{PPM: event.Round(c.PPM, 100), UncertaintyPPM: event.Round(c.UncertaintyPPM, 100), Verified: c.Verified, Carriers: c.Carriers}
}
