//go:build cgo

package main

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/radio/radiotest"
)

const loopChannel, loopCallS = "127.350", 0.5

// writeLoop saves 1.5 s of noise around 126.995833 MHz, which is where --center 127M tunes, with one AM call of 65 dB-Hz on
// loopChannel, for a stand-in radio to repeat.
func writeLoop(t *testing.T, format iq.Format, rateHz, noiseDBFS float64) string {
	const loopS, startS, offsetHz, cn0DBHz = 1.5, 0.7, 354_167, 65
	noise := math.Pow(10, noiseDBFS/10)
	sigma, carrier := math.Sqrt(noise/2), math.Sqrt(noise/rateHz*math.Pow(10, cn0DBHz/10.0))
	random := rand.New(rand.NewPCG(1, 2))
	samples := make([]complex64, int(loopS*rateHz))
	for i := range samples {
		v := complex(sigma*random.NormFloat64(), sigma*random.NormFloat64())
		if s := float64(i) / rateHz; s >= startS && s < startS+loopCallS {
			v += cmplx.Rect(carrier*(1+0.5*math.Sin(2*math.Pi*700*s)), 2*math.Pi*offsetHz*s)
		}
		samples[i] = complex64(v)
	}
	data := make([]byte, len(samples)*format.Size())
	format.Encode(data, samples)
	path := filepath.Join(t.TempDir(), "loop."+format.String())
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func dongleBench(t *testing.T) *radiotest.Bench {
	return radiotest.NewBench(t, writeLoop(t, iq.CU8, 2_395_834, -35), radiotest.RTLSDR)
}

func usrpBench(t *testing.T) *radiotest.Bench {
	return radiotest.NewBench(t, writeLoop(t, iq.CS16, 2.5e6, -59), radiotest.USRP)
}

// hearLoop expects a whole call at a WebSocket client, and then in a scrape.
func hearLoop(t *testing.T, d *process) {
	t.Helper()
	client := d.stream()
	var start, end streamMessage
	// A loaded machine may lose samples, which cuts a call short.
	for range 10 {
		start, end = client.next("start"), client.next("end")
		if start.Channel != loopChannel || end.ID != start.ID {
			t.Fatalf("got the start of %+v and the end of %+v, want one call on %s", start.Transmission, end.Transmission, loopChannel)
		}
		if math.Abs(end.DurationS-loopCallS) <= 0.12 {
			break
		}
	}
	if math.Abs(end.DurationS-loopCallS) > 0.12 || end.Simulated {
		t.Errorf("the call is %+v, want a live one of %v s", end.Transmission, loopCallS)
	}
	d.await("the call in the metrics", func() bool {
		return d.scrape("sensed_channel_busy_seconds_total", `channel="`+loopChannel+`"`) > loopCallS/2 &&
			d.scrape("sensed_radio_up") == 1 && d.scrape("sensed_radio_samples_total") > 0
	})
}

func TestDriverRTLSDR(t *testing.T) {
	t.Parallel()
	bench := dongleBench(t)
	d := startDaemon(t, bench.Env, "run", "--center", "127M", "--ppm", "12", "--bias-tee")
	hearLoop(t, d)
	bench.Expect(map[string]string{"center": "126995833", "rate": "2395834", "ppm": "12", "bias_tee": "1", "agc": "0", "gain": "32.8"})
	if gainDB := d.scrape("sensed_radio_gain_db"); gainDB != 32.8 {
		t.Errorf("the published gain is %v dB, and the tuner's is 32.8", gainDB)
	}

	bench.Set(radiotest.RTLSDR, false)
	d.await("the unplugged radio to be down", func() bool { return d.scrape("sensed_radio_up") == 0 })
	bench.Set(radiotest.RTLSDR, true)
	d.await("the radio to return", func() bool { return d.status().Radios[0].State == event.RadioUp })
	hearLoop(t, d)
	if r := d.status().Radios[0]; r.Reopens == 0 || r.Gaps == 0 {
		t.Errorf("after replugging, the radio is %+v", r)
	}
	d.stop()
}

func TestDriverUSRP(t *testing.T) {
	t.Parallel()
	bench := usrpBench(t)
	d := startDaemon(t, bench.Env, "run", "--radio", "soapy:driver=uhd", "--center", "127M", "--rate", "2.5M", "--antenna", "RX2", "--gain", "20")
	hearLoop(t, d)
	bench.Expect(map[string]string{"center": "126995833", "rate": "2500000", "format": "CS16", "antenna": "RX2", "gain": "20"})
	d.stop()
}

func TestDriverRTLTCP(t *testing.T) {
	t.Parallel()
	bench := dongleBench(t)
	d := startDaemon(t, nil, "run", "--radio", "rtltcp:"+bench.ServeRTLTCP(), "--center", "127M")
	hearLoop(t, d)
	bench.Expect(map[string]string{"center": "126995833", "rate": "2395834", "agc": "0"})
	d.stop()
}

func TestDriverRefusals(t *testing.T) {
	for _, c := range []struct {
		on         []radiotest.Control
		rate, want string
	}{
		{nil, "2.4M", "no radio found"},
		{[]radiotest.Control{radiotest.RTLSDR}, "10M", "901k to 3.2M"},
		{[]radiotest.Control{radiotest.USRP}, "22M", "20M or 25M"},
		{[]radiotest.Control{radiotest.RTLSDR, radiotest.Busy}, "2.4M", "another program"},
	} {
		env := radiotest.NewBench(t, "", c.on...).Env
		if line := refusal(t, env, "run", "--center", "127M", "--rate", c.rate, "--listen", "127.0.0.1:0"); !strings.Contains(line, c.want) {
			t.Errorf("with %v at %s: got %q, want %q", c.on, c.rate, line, c.want)
		}
	}
}

func TestDevices(t *testing.T) {
	bench := radiotest.NewBench(t, "")
	out, err := sensedCommand(t, bench.Env, "devices").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "no radio found") {
		t.Errorf("without a radio: %v, %q", err, out)
	}
	bench.Set(radiotest.RTLSDR, true)
	out, err = sensedCommand(t, bench.Env, "devices", "--format", "jsonl").CombinedOutput()
	want := `{"radio":"soapy:driver=rtlsdr,serial=00000001","driver":"rtlsdr","serial":"00000001","label":"Generic RTL2832U OEM :: 00000001"}` + "\n"
	if err != nil || string(out) != want {
		t.Errorf("with a dongle: %v, %q", err, out)
	}
}
