//go:build cgo && linux

package main

import (
	"bytes"
	"cmp"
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

// BenchmarkAudio runs two daemons side by side, with 16 channels busy throughout. One has a client on each channel, and
// another that has frozen. Its extra CPU time includes the writing to their sockets. The bare loop runs flat out, as
// the daemons nearly do in a replay. At a live radio's pace the caches go cold between slices, and all work costs more.
func BenchmarkAudio(b *testing.B) {
	const channels, lengthS = 16, 90
	scene := sim.Scene{Seed: 1, CenterHz: 127.504e6, RateHz: 2.4e6, DurationS: lengthS, Format: iq.CU8}
	for i := range channels {
		scene.Signals = append(scene.Signals, sim.Signal{FrequencyHz: 126.725e6 + float64(i)*4*band.WideHz, OffsetHz: float64(53 * i), CN0DBHz: float64(50 + i)})
	}
	path, bare, bareS := writeScene(b, scene), compile(b, "bare", "-DCU8", "-lfftw3f", "-lm"), math.Inf(1)
	for range 3 {
		bareS = min(bareS, number(b, exec.Command(bare, path, "4096"))/lengthS)
	}
	measure := func(b *testing.B, measureFor time.Duration, env func() []string, args ...string) {
		start := func() *process {
			d, _ := startAndDecide(b, env(), append([]string{"run", "--no-history"}, args...))
			return d
		}
		with, without := start(), start()
		var soundBytes atomic.Int64
		for _, s := range scene.Signals {
			go countSound(with.listen(fmt.Sprintf("channel=%.0f", s.FrequencyHz)), &soundBytes)
		}
		defer freeze(b, with, "/api/v1/audio?channel=all").Close()
		time.Sleep(time.Second)
		withS, withoutS, before := threadsCPUS(b, with), threadsCPUS(b, without), soundBytes.Load()
		fromS, otherFromS := with.status().Radios[0].Samples, without.status().Radios[0].Samples
		time.Sleep(measureFor)
		r := with.status().Radios[0]
		heardS, otherHeardS := float64(r.Samples-fromS)/scene.RateHz, float64(without.status().Radios[0].Samples-otherFromS)/scene.RateHz
		baseS := (threadsCPUS(b, without) - withoutS) / otherHeardS
		addedS := (threadsCPUS(b, with)-withS)/heardS - baseS
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(addedS/bareS, "added-x-bare")
		b.ReportMetric(baseS/bareS, "daemon-x-bare")
		b.ReportMetric(addedS, "added-cores")
		b.ReportMetric(float64(soundBytes.Load()-before)/2/8000/channels/heardS, "share-with-sound")
		b.ReportMetric(peakMiB(b, with)-peakMiB(b, without), "added-MiB")
		b.ReportMetric(float64(r.DroppedSamples), "lost-samples")
	}
	b.Run("replay", func(b *testing.B) {
		measure(b, 6*time.Second, func() []string { return nil }, "--radio", "file:"+path, "--speed", "10")
	})
	b.Run("live", func(b *testing.B) {
		measure(b, 45*time.Second, func() []string { return radiotest.NewBench(b, path, radiotest.RTLSDR).Env },
			"--radio", "soapy:driver=rtlsdr", "--gain", "20", "--rate", "2.4M", "--center", band.Hz(scene.CenterHz).String())
	})
}

// countSound adds up the reads of a stream that are not all silence.
func countSound(stream io.Reader, sum *atomic.Int64) {
	pcm := make([]byte, 4096)
	for n, err := stream.Read(pcm); err == nil; n, err = stream.Read(pcm) {
		if len(bytes.Trim(pcm[:n], "\x00")) > 0 {
			sum.Add(int64(n))
		}
	}
}

// freeze makes a request, and reads nothing of the reply.
func freeze(b *testing.B, d *process, path string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(d.url, "http://"))
	if err != nil {
		b.Fatal(err)
	}
	_, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path)
	if err := cmp.Or(err, conn.(*net.TCPConn).SetReadBuffer(4096)); err != nil {
		b.Fatal(err)
	}
	return conn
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
