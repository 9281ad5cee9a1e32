//go:build cgo

package soapy

import (
	"strings"
	"testing"
	"time"

	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/radiotest"
)

func TestRangeChoosesRateAndCenter(t *testing.T) {
	for kind, wantHz := range map[radiotest.Control]float64{radiotest.RTLSDR: 2_395_834, radiotest.USRP: 25e6} {
		t.Run(string(kind), func(t *testing.T) {
			newBench(t, kind)
			if _, err := Open("", radio.Settings{LowHz: 10e6, HighHz: 137e6}); err == nil || !strings.Contains(err.Error(), "--range between") {
				t.Errorf("a range out of reach gives %v", err)
			}
			if info := open(t, radio.Settings{LowHz: 118e6, HighHz: 137e6}).Info(); info.RateHz != wantHz || info.CenterHz != 127495833 {
				t.Errorf("opened as %+v", info)
			}
		})
	}
}

func TestRTLSDRRetunesLateAndKeepsItsPPM(t *testing.T) {
	bench := newBench(t, radiotest.RTLSDR)
	bench.SetAir(300*time.Millisecond, radiotest.Station{FrequencyHz: 127.05e6, CN0DBHz: 70})
	source := open(t, radio.Settings{CenterHz: 127e6, RateHz: 250e3, PPM: 7})
	if staleS := radiotest.StaleS(t, source, 127.05e6, 130e6); staleS < 0.1 || source.(radio.Tuner).MarksRetunes() {
		t.Errorf("a retune of 0.3 s took %v s, or claims to be marked", staleS)
	}
	bench.Expect(map[string]string{"center": "130000000", "ppm": "7"})
}

func TestUSRPMarksARetuneByItsClock(t *testing.T) {
	newBench(t, radiotest.USRP)
	source := open(t, airband)
	readUntil(t, source, func(iq.Block) bool { return true })
	const behind = 200 * time.Millisecond
	time.Sleep(behind)
	tuner := source.(radio.Tuner)
	if fresh, err := tuner.Tune(130e6); err != nil || !tuner.MarksRetunes() || float64(fresh) < (behind.Seconds()+settleS)*airband.RateHz {
		t.Errorf("Tune = %d, %v, marked %v", fresh, err, tuner.MarksRetunes())
	}
}
