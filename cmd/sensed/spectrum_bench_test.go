package main

import (
	"fmt"
	"math"
	"testing"

	"sensed/dsp/iq"
	"sensed/dsp/psd"
)

// BenchmarkSpectrumMethods gives each method's CPU time as a multiple of Welch's, for the built program on a busy
// span. Each time is the best of three alternating runs.
func BenchmarkSpectrumMethods(b *testing.B) {
	for _, durationS := range []float64{1.4, 14} {
		b.Run(fmt.Sprint(durationS, "s"), func(b *testing.B) {
			path, methods := writeScene(b, busyScene(2.4e6, durationS, iq.CU8, 10)), psd.Methods()
			cpuS := map[string]float64{}
			for _, method := range methods {
				cpuS[method] = math.Inf(1)
			}
			for range 3 {
				for _, method := range methods {
					cmd := sensedCommand(b, nil, "spectrum", path, "--method", method, "--format", "csv")
					output(b, cmd)
					cpuS[method] = min(cpuS[method], (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(cpuS[psd.Welch], "welch-cpu-s")
			for _, method := range methods {
				if method != psd.Welch {
					b.ReportMetric(cpuS[method]/cpuS[psd.Welch], method+"-x-welch")
				}
			}
		})
	}
}
