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

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/audio"
	"sensed/internal/station"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
	"sensed/radio/radiotest"
	"sensed/radio/sim"
)

// BenchmarkAudio has 16 channels busy throughout, and a listener on each. It times the making of their sound flat out, as
// the bare loop runs. It then runs two daemons side by side, of which one has those listeners and another that has frozen.
// That adds their sockets and, at a live radio's pace, caches that go cold between slices.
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
	b.Run("sound-alone", func(b *testing.B) {
		withS, withoutS := math.Inf(1), math.Inf(1)
		for range 3 {
			withS, withoutS = min(withS, hearFlatOut(b, path, scene.Signals)), min(withoutS, hearFlatOut(b, path, nil))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric((withS-withoutS)/lengthS/bareS, "added-x-bare")
	})
	b.Run("replay", func(b *testing.B) {
		measure(b, 6*time.Second, func() []string { return nil }, "--radio", "file:"+path, "--speed", "10")
	})
	b.Run("live", func(b *testing.B) {
		measure(b, 45*time.Second, func() []string { return radiotest.NewBench(b, path, radiotest.RTLSDR).Env },
			"--radio", "soapy:driver=rtlsdr", "--gain", "20", "--rate", "2.4M", "--center", band.Hz(scene.CenterHz).String())
	})
}

// hearFlatOut returns the seconds that one goroutine takes to analyse a recording, and to make the sound of some signals.
func hearFlatOut(b *testing.B, path string, signals []sim.Signal) float64 {
	// After turnS, some sound is due to every listener.
	const turnS = 0.25
	file, err := iqfile.Open(path, radio.Settings{})
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	info, live := file.Info(), audio.NewLive(func([]band.Channel) []band.Channel { return nil })
	plan, planErr := station.Options{}.PlanFor(info, nil)
	sensor, err := detect.New(station.SensorConfig(info, plan, detect.Options{}), event.Discard)
	if err := cmp.Or(planErr, err); err != nil {
		b.Fatal(err)
	}
	sensor.SetAudience(live.NewInput())
	var listeners []*audio.Listener
	for _, s := range signals {
		l, err := live.Listen(audio.Choice{Channels: []band.Channel{{FrequencyHz: s.FrequencyHz}}})
		if err != nil {
			b.Fatal(err)
		}
		listeners = append(listeners, l)
	}
	began, buf, heardS := time.Now(), make([]byte, 256<<10), 0.0
	for block, err := file.Read(b.Context(), buf); err == nil; block, err = file.Read(b.Context(), buf) {
		if err := sensor.Process(block); err != nil {
			b.Fatal(err)
		}
		if nowS := float64(block.End()) / info.RateHz; nowS >= heardS+turnS {
			heardS = nowS
			for _, l := range listeners {
				if sound, err := l.Next(b.Context()); err != nil || nowS > 5 && sound.Channel.Name == "" {
					b.Fatalf("at %g s a listener hears nothing: %v", nowS, err)
				}
			}
		}
	}
	return time.Since(began).Seconds()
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
