package scan

import (
	"math"
	"testing"

	"sensed/detect/event"
	"sensed/dsp/iq"
)

// rig is a radio whose gain shows in its samples only after a delay.
type rig struct {
	gain *Gain
	// The antenna's noise at 0 dB of gain, and the converter's own.
	antennaDBFS, floorDBFS float64
	deaf                   bool
	delayS                 float64

	nowS, gainDB, shownDB float64
	changesS              []float64
}

const floor8DBFS, floor12DBFS = -49.9, -74.0

func newRig(format iq.Format, antennaDBFS, floorDBFS float64) *rig {
	var gainsDB []float64
	for gainDB := 0.0; gainDB <= 50; gainDB += 2 {
		gainsDB = append(gainsDB, gainDB)
	}
	g := NewGain(gainsDB, format)
	return &rig{gain: g, antennaDBFS: antennaDBFS, floorDBFS: floorDBFS, delayS: 0.15, gainDB: g.StartDB(), shownDB: g.StartDB()}
}

func (r *rig) noiseDBFS() float64 {
	return 10 * math.Log10(math.Pow(10, (r.antennaDBFS+r.shownDB)/10)+math.Pow(10, r.floorDBFS/10))
}

// run plays a signal that clips at gains above clipsAboveDB.
func (r *rig) run(seconds, clipsAboveDB float64) {
	const blockS = 0.02
	for range int(math.Round(seconds / blockS)) {
		r.nowS += blockS
		if n := len(r.changesS); n > 0 && !r.deaf && r.nowS > r.changesS[n-1]+r.delayS {
			r.shownDB = r.gainDB
		}
		status := event.Status{NoiseDBFS: r.noiseDBFS()}
		if r.shownDB > clipsAboveDB {
			status.Clipped = 0.05
		}
		var change bool
		if r.gainDB, change = r.gain.Observe(status, blockS); change {
			r.changesS = append(r.changesS, r.nowS)
		}
	}
}

const calm = 1000

func TestSettlesQuicklyAndStays(t *testing.T) {
	for format, floorDBFS := range map[iq.Format]float64{iq.CU8: floor8DBFS, iq.CS16: floor12DBFS} {
		for rightDB := 0.0; rightDB <= 50; rightDB++ {
			for _, delayS := range []float64{0.15, 0.8} {
				r := newRig(format, floorDBFS+15-rightDB, floorDBFS)
				r.delayS = delayS
				r.run(100, calm)
				n, overDB := len(r.changesS), r.noiseDBFS()-floorDBFS
				if overDB < 10.9 || overDB > 21.1 || n > 2 || n > 0 && r.changesS[n-1] > 1.2+delayS {
					t.Errorf("%v, needing %v dB: noise is %.1f dB over the floor after changes at %v", format, rightDB, overDB, r.changesS)
				}
			}
		}
	}
}

func TestGivesUpWhenNoiseDoesNotFollow(t *testing.T) {
	for _, noiseDBFS := range []float64{-20, -44} {
		r := newRig(iq.CU8, noiseDBFS-34, floor8DBFS)
		r.deaf = true
		r.run(2000, calm)
		if n := len(r.changesS); n == 0 || n > 2 || r.gainDB < r.gain.StartDB() {
			t.Errorf("noise at %v dBFS: ends at %v dB after changes at %v", noiseDBFS, r.gainDB, r.changesS)
		}
	}
}

func TestFollowsALastingChangeOfNoise(t *testing.T) {
	r := newRig(iq.CU8, -69, floor8DBFS)
	r.run(5, calm)
	r.antennaDBFS += 20
	if r.run(30, calm); len(r.changesS) > 0 {
		t.Errorf("changed at %v for half a minute of noise", r.changesS)
	}
	if r.run(60, calm); r.gainDB != 14 {
		t.Errorf("gain is %v dB, want 14", r.gainDB)
	}
}

func TestClipping(t *testing.T) {
	r := newRig(iq.CU8, -69, floor8DBFS)
	for range 100 {
		r.run(10, calm)
		r.run(0.02, 0)
	}
	if len(r.changesS) > 0 {
		t.Fatalf("sparks changed the gain at %v", r.changesS)
	}
	if r.run(5, 25); r.gainDB > 25 || r.gainDB < 19 {
		t.Fatalf("gain is %v dB under a call that clips above 25", r.gainDB)
	}
	lowDB := r.gainDB
	if r.run(500, calm); r.gainDB != lowDB {
		t.Errorf("gain rose to %v dB within minutes", r.gainDB)
	}
	if r.run(4*3600, calm); r.gainDB != 34 {
		t.Errorf("gain is %v dB after calm hours, want 34", r.gainDB)
	}
}

func TestDoesNotHuntUnderARegularTower(t *testing.T) {
	r := newRig(iq.CU8, -69, floor8DBFS)
	for range 12 * 12 {
		r.run(5, 25)
		r.run(295, calm)
	}
	// Each failed probe upwards lengthens the wait, so 12 hours hold few.
	if len(r.changesS) > 10 {
		t.Errorf("%d changes, at %v", len(r.changesS), r.changesS)
	}
}
