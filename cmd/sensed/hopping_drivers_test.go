//go:build cgo

package main

import (
	"strings"
	"testing"

	"sensed/radio/radiotest"
)

func TestHoppingThroughSoapyRTLSDR(t *testing.T) {
	for _, delay := range retuneDelays {
		t.Run(delay.String(), func(t *testing.T) {
			t.Parallel()
			bench := radiotest.NewBench(t, "", radiotest.RTLSDR)
			bench.SetAir(delay, broadcasts...)
			coverBand(t, startDaemon(t, bench.Env, "run"))
		})
	}
}

func TestEveryAttachedDongleTakesAShare(t *testing.T) {
	bench := radiotest.NewBench(t, "", radiotest.RTLSDR, radiotest.Second)
	bench.SetAir(0)
	if line := refusal(t, bench.Env, "run", "--center", "127M"); strings.Count(line, "--radio soapy:") != 2 {
		t.Errorf("one centre for two dongles: %s", line)
	}
	d := startDaemon(t, bench.Env, "run", "--rate", "250k", "--range", "121M-122M")
	d.await("the dongles to share the range", func() bool {
		r := d.status().Radios
		if len(r) != 2 || r[0].Name == r[1].Name {
			t.Fatalf("the radios are %+v", r)
		}
		a, b := r[0].Hopping.Spans, r[1].Hopping.Spans
		return len(a) == 1 && len(b) == 1 && a[0].LowHz == 121e6 && a[0].HighHz == b[0].LowHz && b[0].HighHz >= 122e6
	})
	d.stop()
}
