package chart

import (
	"testing"
	"time"
)

func TestTimeTicksAreFewAndRound(t *testing.T) {
	since := time.Date(2026, 3, 3, 12, 34, 56, 250e6, time.FixedZone("east", 3600))
	for length, first := range map[time.Duration]string{
		time.Second: "11:34:56.3", time.Minute: "11:35:00", time.Hour: "11:35", day: "Tue 3 Mar 12:00", 30 * day: "Mon 9 Mar", 365 * day: "Apr 2026",
	} {
		ticks := timeAxis(since, since.Add(length)).ticks()
		if len(ticks) < 4 || len(ticks) > 13 || ticks[0].label != first || ticks[len(ticks)-1].value > length.Seconds() {
			t.Errorf("%v: %v", length, ticks)
		}
	}
}
