package alert

import (
	"math"
	"slices"
)

const (
	// The noise is the median of noiseReadings, and must stay up for risenS.
	noiseReadings, risenS = 5, 10
	// The usual noise is the mean over usualS, without the rises.
	usualS = 3600
)

// noise follows the noise at one tuning. Setting count to 0 says that later readings cannot be compared with earlier ones.
type noise struct {
	readings [noiseReadings]float64
	count    int
	// usualDBFS rests on learnedS of readings at gainDB, and the noise is now riseDB above it.
	usualDBFS, gainDB, learnedS, riseDB float64
	// high says that the noise has been up since the reading at highFromS, and risen that it was seen to be so for risenS.
	high, risen bool
	highFromS   float64
}

// add takes a reading that stands for spanS.
func (n *noise) add(nowS, spanS, noiseDBFS, gainDB, limitDB float64) {
	n.readings[n.count%noiseReadings] = noiseDBFS
	if n.count++; n.count < noiseReadings {
		return
	}
	sorted := n.readings
	slices.Sort(sorted[:])
	levelDBFS := sorted[noiseReadings/2]
	if n.count == noiseReadings {
		n.rebase(levelDBFS, gainDB)
	}
	n.riseDB = levelDBFS - n.usualDBFS
	// The median outlasts a burst by two readings, which for a hopping radio can be many seconds. The length of a rise is
	// therefore taken between readings that were high themselves.
	switch {
	case noiseDBFS-n.usualDBFS >= limitDB:
		if !n.high {
			n.high, n.highFromS = true, nowS
		}
		n.risen = n.risen || n.riseDB >= limitDB && nowS-n.highFromS >= risenS
	case n.riseDB < limitDB/2 || n.riseDB < limitDB && !n.risen:
		n.high, n.risen = false, false
	}
	// Neither a rise nor a deep fall is learned as usual. Otherwise, plugging an antenna back in would count as a rise.
	if math.Abs(n.riseDB) < limitDB/2 && spanS > 0 {
		n.learnedS = min(n.learnedS+spanS, usualS)
		n.usualDBFS += n.riseDB * spanS / n.learnedS
	}
}

// rebase shifts the usual level after a break or a change of gain, so that the rise stays what it was: a radio's gain
// steps are not exact. A rise may have ended meanwhile, so no more of it is kept than the nominal step bears out.
func (n *noise) rebase(levelDBFS, gainDB float64) {
	if n.riseDB > 0 {
		n.riseDB = max(0, min(n.riseDB, levelDBFS-n.usualDBFS-(gainDB-n.gainDB)))
	}
	n.usualDBFS, n.gainDB, n.high = levelDBFS-n.riseDB, gainDB, n.risen
}
