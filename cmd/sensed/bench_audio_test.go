//go:build cgo && linux

package main

import (
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sensed/dsp/iq"
	"sensed/radio/band"
	"sensed/radio/radiotest"
	"sensed/radio/sim"
)

// BenchmarkAudio runs two daemons side by side on stand-in dongles, with 16 channels busy throughout. One has a client
// on each channel, and another that has frozen. The extra CPU time includes the writing to their sockets.
func BenchmarkAudio(b *testing.B) {
	const channels, loopS, measureFor = 16, 20, 60 * time.Second
	scene := sim.Scene{Seed: 1, CenterHz: 127.504e6, RateHz: 2.4e6, DurationS: loopS, Format: iq.CU8}
	for i := range channels {
		scene.Signals = append(scene.Signals, sim.Signal{FrequencyHz: 126.7e6 + float64(i)*4*band.WideHz + band.WideHz, OffsetHz: float64(53 * i), CN0DBHz: float64(50 + i)})
	}
	loop, bare, bareS := writeScene(b, scene), compile(b, "bare", "-DCU8", "-lfftw3f", "-lm"), math.Inf(1)
	for range 3 {
		bareS = min(bareS, number(b, exec.Command(bare, loop, "4096"))/loopS)
	}
	start := func() *process {
		d, _ := startAndDecide(b, radiotest.NewBench(b, loop, radiotest.RTLSDR).Env,
			[]string{"run", "--radio", "soapy:driver=rtlsdr", "--gain", "20", "--center", band.Hz(scene.CenterHz).String(), "--no-history"})
		return d
	}
	with, without := start(), start()
	var heard atomic.Int64
	for _, s := range scene.Signals {
		body := with.listen(fmt.Sprintf("channel=%.0f", s.FrequencyHz))
		go func() {
			pcm := make([]byte, 4096)
			for n, err := body.Read(pcm); err == nil; n, err = body.Read(pcm) {
				if strings.Trim(string(pcm[:n]), "\x00") != "" {
					heard.Add(int64(n))
				}
			}
		}()
	}
	frozen, err := net.Dial("tcp", strings.TrimPrefix(with.url, "http://"))
	if err != nil {
		b.Fatal(err)
	}
	defer frozen.Close()
	if err := frozen.(*net.TCPConn).SetReadBuffer(4096); err != nil {
		b.Fatal(err)
	}
	io.WriteString(frozen, "GET /api/v1/audio?channel=all HTTP/1.1\r\nHost: localhost\r\n\r\n")

	time.Sleep(3 * time.Second)
	withS, withoutS, before := threadsCPUS(b, with), threadsCPUS(b, without), heard.Load()
	time.Sleep(measureFor)
	addedS := (threadsCPUS(b, with) - withS - (threadsCPUS(b, without) - withoutS)) / measureFor.Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(addedS/bareS, "added-x-bare")
	b.ReportMetric(addedS, "added-cores")
	b.ReportMetric(float64(heard.Load()-before)/2/8000/channels/measureFor.Seconds(), "share-with-sound")
	b.ReportMetric(peakMiB(b, with)-peakMiB(b, without), "added-MiB")
	b.ReportMetric(float64(with.status().Radios[0].DroppedSamples), "lost-samples")
}

// threadsCPUS returns a daemon's CPU time from the scheduler, which counts it exactly and not by ticks.
func threadsCPUS(b *testing.B, d *process) (sum float64) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", d.cmd.Process.Pid))
	for _, path := range paths {
		var ns float64
		text, err := os.ReadFile(path)
		if _, scanErr := fmt.Sscan(string(text), &ns); err != nil || scanErr != nil {
			b.Fatal(err, scanErr)
		}
		sum += ns / 1e9
	}
	return sum
}
