package station

import (
	"errors"
	"fmt"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/radio"
)

// A live radio is marked down after deadForS of constant samples. By then the automatic gain has had time to rise.
const deadForS = 2

var errDead = errors.New("its samples are constant, so it hears nothing: raise --gain, replug the radio, or check its power")

// statusOf returns a sensor's status, without the levels that mean nothing.
func statusOf(sensor *detect.Sensor) event.Status {
	status := sensor.Status()
	if status.Dead {
		return event.Status{Dead: true, LowHz: status.LowHz, HighHz: status.HighHz}
	}
	if !event.IsLevel(status.NoiseDBFS) {
		status.NoiseDBFS = 0
	}
	return status
}

// hasNoise reports whether a status from statusOf shows samples that are alive.
func hasNoise(status event.Status) bool { return status.NoiseDBFS != 0 }

// refuseDead returns an error if the samples were constant throughout.
func (p *pipeline) refuseDead() error {
	if !p.wasDead || p.wasAlive {
		return nil
	}
	return fmt.Errorf("%s: the samples are constant in I or Q, so there is nothing to hear: check the sample format, and the radio that made them", p.info.Name)
}

// deadWatch follows a radio whose samples are constant, which is what "dead" means here.
type deadWatch struct {
	// deadS is how long they have been constant since the last noise, or since the radio was last reopened.
	deadS float64
	// suspended says that the radio is down for that reason. It gets no channels until
	// noiseSensor finds noise, so that reopening it does not disturb the other radios.
	suspended   bool
	noiseSensor *detect.Sensor
}

// checkAlive takes the status after lengthS of samples, and has a live radio reopened if they have long been constant.
func (r *receiver) checkAlive(status event.Status, lengthS float64) error {
	switch {
	case hasNoise(status):
		r.deadWatch = deadWatch{}
	case status.Dead && r.reader.anchor != nil:
		if r.deadS += lengthS; r.deadS >= deadForS {
			r.deadWatch = deadWatch{suspended: true}
			r.reader.dead.Store(true)
			return r.fail(errDead)
		}
	}
	return nil
}

// checkForNoise analyses a block of a suspended radio.
func (r *receiver) checkForNoise(info radio.Info, block iq.Block) error {
	if r.noiseSensor == nil || info.RateHz != r.info.RateHz || info.Format != r.info.Format {
		plan, err := r.station.cfg.PlanFor(info, nil)
		if err != nil {
			return err
		}
		if r.noiseSensor, err = detect.New(SensorConfig(info, plan, detect.Options{}), event.Discard); err != nil {
			return err
		}
		r.info = info
	}
	if err := r.noiseSensor.Process(block); err != nil {
		return err
	}
	status, lengthS := statusOf(r.noiseSensor), float64(block.Len())/info.RateHz
	r.steerGain(status, lengthS)
	return r.checkAlive(status, lengthS)
}
