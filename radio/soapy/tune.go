//go:build cgo

package soapy

import (
	"fmt"
	"math"
	"os"
	"time"

	"sensed/dsp/iq"
	"sensed/radio/band"
	"sensed/radio/internal/limits"
)

const (
	// slackHz is how far from the centre asked for a radio may land.
	slackHz = 1000
	// settleS is the time after lock that the radio's filters and DC correction need to settle.
	settleS = 0.01
	// queueS is more than any driver's queue holds.
	queueS       = 1
	backlogBytes = 64 << 10
)

func (r *source) TunableHz() (lowHz, highHz float64) { return r.lowHz, r.highHz }

// MarksRetunes is true only for UHD, the one driver trusted to stamp samples with the clock that getHardwareTime reads.
func (r *source) MarksRetunes() bool {
	return r.device.Driver == "uhd" && r.locks && r.handle.device != nil && r.handle.hasClock()
}

func (r *source) Tune(centerHz float64) (int64, error) {
	if r.handle.stream == nil {
		return 0, os.ErrClosed
	}
	if err := r.retune(centerHz); err != nil {
		return 0, fmt.Errorf("%s: %w", r.info.Name, err)
	}
	r.held, r.retuned = iq.Block{}, true
	r.dropBacklog()
	if !r.MarksRetunes() {
		return r.counter.next, nil
	}
	// Without a timestamp that fits the clock, a whole queue must pass.
	c := &r.counter
	aheadS := float64(r.handle.clockNs()-c.stampNs) * 1e-9
	if !c.stamped || aheadS < 0 || aheadS > queueS {
		return c.next + int64(queueS*c.rateHz), nil
	}
	return max(c.next, c.stampAt+int64((aheadS+settleS)*c.rateHz)), nil
}

func (r *source) retune(centerHz float64) error {
	if err := limits.Center(centerHz, r.lowHz, r.highHz); err != nil {
		return err
	}
	if r.device.Driver != "rtlsdr" {
		return r.setCenter(centerHz)
	}
	// Hopping does not wait for another radio to open.
	alone := opening.TryLock()
	if alone {
		defer opening.Unlock()
	}
	return r.setCenterRTL(centerHz, alone)
}

// dropBacklog discards the samples in the driver's queue. Otherwise a reader that is behind would see the old tuning for
// longer than the radio takes to retune.
func (r *source) dropBacklog() {
	if cap(r.spare) < backlogBytes {
		r.spare = make([]byte, backlogBytes)
	}
	buf := r.spare[:backlogBytes]
	// A driver that waits although told not to must not hold the retune up.
	for limit := time.Now().Add(pollTime / 5); time.Now().Before(limit); {
		n, timeNs, timed := r.handle.read(buf, len(buf)/r.info.Format.Size(), 0)
		if n <= 0 {
			r.counter.overflowed = r.counter.overflowed || n == readOverflow || n == readCorruption
			return
		}
		r.counter.place(n, timeNs, timed, time.Now())
	}
}

// setCenter tunes any radio but an RTL-SDR, and waits for its lock.
func (r *source) setCenter(centerHz float64) error {
	crystal := 1 + r.ppm*1e-6
	tunedHz, err := r.handle.tune(centerHz / crystal)
	if err != nil {
		return fmt.Errorf("cannot tune to centre %v (%w): choose another --center", band.Hz(centerHz), err)
	}
	if r.info.CenterHz = math.Round(tunedHz * crystal); math.Abs(r.info.CenterHz-centerHz) > slackHz {
		return fmt.Errorf("cannot tune to centre %v: set --center to %v, the nearest it reaches", band.Hz(centerHz), band.Hz(r.info.CenterHz))
	}
	for limit := time.Now().Add(2 * time.Second); r.locks && r.handle.sensor("lo_locked") == "false"; time.Sleep(time.Millisecond) {
		if time.Now().After(limit) {
			return noLock(centerHz)
		}
	}
	return nil
}
