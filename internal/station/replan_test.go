package station

import (
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"sensed/radio/band"
)

func TestAParkedRadioReachesItsEdgeOnlyWhereNoOtherWatches(t *testing.T) {
	const centerHz, rateHz = 127.004e6, 250e3
	innerHz, outerHz := band.AliasFreeShare*rateHz/2, band.WatchedShare*rateHz/2
	for name, c := range map[string]struct{ otherHz, belowHz, aboveHz float64 }{
		"beside one that hops":    {0, innerHz, innerHz},
		"beside a distant one":    {129e6, outerHz, outerHz},
		"beside one that touches": {centerHz + 2*innerHz - band.WideHz, outerHz, innerHz},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite()
			r := launch(t, Config{Range: narrow, Radios: []Radio{s.radio(centerHz, new(atomic.Bool)), s.radio(c.otherHz, new(atomic.Bool))}})
			r.pause.Lock()
			own := r.receivers[0].parked.pipeline.owned
			r.pause.Unlock()
			r.stop()
			// The ends lie half of a wide channel inside, and move to the nearest gap between channels.
			if math.Abs(centerHz-own.LowHz-c.belowHz+band.WideHz/2) > band.NarrowHz/2 || math.Abs(own.HighHz-centerHz-c.aboveHz+band.WideHz/2) > band.NarrowHz/2 {
				t.Errorf("%s it owns %+v", name, own)
			}
		})
	}
}
