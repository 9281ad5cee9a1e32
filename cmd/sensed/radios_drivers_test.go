//go:build cgo

package main

import (
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sensed/api"
	"sensed/detect/event"
	"sensed/radio/radiotest"
)

type (
	controls = []radiotest.Control
	talker   = radiotest.Station
)

// onAir returns a bench whose radios hear some stations.
func onAir(t *testing.T, on controls, stations ...talker) *radiotest.Bench {
	bench := radiotest.NewBench(t, "", on...)
	bench.SetAir(0, stations...)
	return bench
}

// repeating calls for a second in every two.
func repeating(frequencyHz, cn0DBHz float64) talker {
	return talker{FrequencyHz: frequencyHz, CN0DBHz: cn0DBHz, StartS: 0.5, CallS: 1, PeriodS: 2}
}

func (d *process) byName() map[string]api.Channel {
	byName := map[string]api.Channel{}
	for _, c := range d.channels() {
		byName[c.Channel] = c
	}
	return byName
}

// calls returns those that have ended, newest first.
func (d *process) calls(query string) []api.Transmission {
	var page struct{ Transmissions []api.Transmission }
	d.getJSON("/api/v1/transmissions?"+query, &page)
	return page.Transmissions
}

// hearsOnly waits for a call on each of some channels, and expects none on any other.
func (d *process) hearsOnly(names ...string) {
	d.t.Helper()
	heard := map[string]bool{}
	d.await("calls on "+strings.Join(names, ", "), func() bool {
		for _, c := range d.calls("") {
			heard[c.Channel] = true
		}
		return !slices.ContainsFunc(names, func(name string) bool { return !heard[name] })
	})
	if len(heard) != len(names) {
		d.t.Errorf("calls were heard on %v", slices.Collect(maps.Keys(heard)))
	}
}

func TestAUSRPParksOnTheWholeBandBehindAProperFilter(t *testing.T) {
	for kind, want := range map[radiotest.Control]map[string]string{
		radiotest.B210: {"rate": "24004167", "frames": "512", "antenna": "RX2"},
		radiotest.USRP: {"rate": "25000000", "antenna": "RX2"},
		radiotest.X310: {"rate": "25000000", "antenna": "RX2"},
	} {
		t.Run(string(kind), func(t *testing.T) {
			// At 20M, a VOR on 116.000 would land on 136.000.
			bench := onAir(t, controls{kind}, talker{FrequencyHz: 116e6, CN0DBHz: 75}, repeating(136.975e6, 60))
			d := startDaemon(t, bench.Env, "run")
			bench.Expect(want)
			d.hearsOnly("136.975")
			channels := d.byName()
			for name, c := range channels {
				if c.ObservedS == 0 {
					t.Fatalf("%s is not watched", name)
				}
			}
			if r := d.status().Radios[0]; r.Hopping.Hops != 0 || len(channels) != 2280 || channels["136.000"].BusyS > 0 {
				t.Errorf("%d channels from %+v", len(channels), r)
			}
			d.stop()
		})
	}
}

func TestNoChannelOutsideTheFilterReadsIdle(t *testing.T) {
	for _, c := range []struct {
		kind                  radiotest.Control
		rate, inside, outside string
		warning               string
	}{
		{radiotest.HackRF, "20M", "134.400", "134.600", ""},
		{radiotest.SDRplay, "2.4M", "127.700", "127.800", "leaves only 1.536M"},
		{radiotest.USRP, "20M", "130.900", "136.000", "decimation is odd"},
		{radiotest.B210, "25M", "136.900", "", ""},
		{radiotest.Other, "4M", "128.450", "128.550", ""},
	} {
		t.Run(string(c.kind), func(t *testing.T) {
			bench := onAir(t, controls{c.kind}, talker{FrequencyHz: 116e6, CN0DBHz: 70})
			// Listed channels are otherwise watched up to the edge of the span.
			d := startDaemon(t, bench.Env, "run", "--center", "127M", "--rate", c.rate, "--channels", strings.Trim(c.inside+","+c.outside, ","))
			d.await("the channel inside to be idle", func() bool { return d.byName()[c.inside].ObservedS > 0.5 })
			if got := d.byName()[c.outside]; c.outside != "" && (got.State != "unknown" || got.Reason != "not_tuned" || got.ObservedS > 0) {
				t.Errorf("outside the filter: %+v", got)
			}
			if d.await("the warning", func() bool { return strings.Contains(d.log(), c.warning) }); len(d.calls("")) > 0 {
				t.Errorf("calls: %+v", d.calls(""))
			}
			d.stop()
		})
	}
}

func TestAnSDRplayFindsItsGain(t *testing.T) {
	t.Parallel()
	bench := onAir(t, controls{radiotest.SDRplay}, repeating(127.35e6, 60))
	d := startDaemon(t, bench.Env, "run", "--center", "127M", "--rate", "2M")
	d.hearsOnly("127.350")
	// The stand-in's noise is right at a reduction of 45, and 12 dB too high at the first gain.
	d.await("the gain to settle", func() bool { return bench.Setting("IFGR") >= "39" && bench.Setting("IFGR") <= "50" })
	if r := d.status().Radios[0]; r.Clipped > 0 || bench.Setting("RFGR") != "" {
		t.Errorf("the radio is %+v", r)
	}
	d.stop()
}

func TestADongleWatchesItsCentreAndTakesNoAliasForACall(t *testing.T) {
	t.Parallel()
	bench := onAir(t, controls{radiotest.RTLSDR}, repeating(127e6, 50), repeating(128.275e6, 70), repeating(125.7e6, 70), repeating(128.1e6, 55))
	d := startDaemon(t, bench.Env, "run", "--center", "127M")
	d.await("three calls", func() bool { return len(d.calls("channel=127.000")) >= 3 })
	d.hearsOnly("127.000", "128.100")
	if channels := d.byName(); math.Abs(*channels["127.000"].SensitivityDBHz-*channels["127.300"].SensitivityDBHz) > 1 {
		t.Errorf("the centre is %+v", channels["127.000"])
	}
	d.stop()
}

func TestLossThatNoDriverReportsIsCountedAndAlerts(t *testing.T) {
	for name, c := range map[string]struct {
		on             controls
		rate           string
		coverage       float64
		warns, network bool
	}{
		"rtl_tcp": {on: controls{radiotest.RTLSDR, radiotest.Lossy}, rate: "2.4M", coverage: 0.5, network: true},
		"pluto":   {on: controls{radiotest.Pluto}, rate: "16M", coverage: 0.25, warns: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bench := onAir(t, c.on)
			args := []string{"--center", "127M", "--rate", c.rate}
			if c.network {
				args = append(args, "--radio", "rtltcp:"+bench.ServeRTLTCP())
			}
			d := startDaemon(t, bench.Env, append([]string{"run"}, args...)...)
			d.await("the alert", func() bool { return d.scrape("sensed_alert_active", `kind="`+event.AlertSampleLoss+`"`) == 1 })
			r, coverage := d.status().Radios[0], d.byName()["127.350"].Coverage
			// The last two seconds have not been counted yet.
			if kept := float64(r.Samples) / float64(r.Samples+r.DroppedSamples); math.Abs(kept-c.coverage) > 0.1 || math.Abs(coverage-c.coverage) > 0.1 {
				t.Errorf("%.2f of the samples were kept, and coverage is %.2f", kept, coverage)
			}
			if strings.Contains(d.log(), "link may carry only") != c.warns {
				t.Error("the warning about the rate is wrong")
			}
			d.stop()
			if c.network {
				args[len(args)-1] = "rtltcp:" + onAir(t, c.on).ServeRTLTCP()
			}
			if got := diagnose(t, bench.Env, append(args, "--duration", "1")...)["sample_loss"]; got.Result != "fail" || !strings.Contains(got.Finding, "link is too slow") {
				t.Errorf("the doctor says %+v", got)
			}
		})
	}
}

func TestARepluggedPlutoAsksForARestartAndKeepsItsName(t *testing.T) {
	t.Parallel()
	bench, systemd := onAir(t, controls{radiotest.Pluto}), newNotifySocket(t)
	d := startDaemon(t, append(bench.Env, "NOTIFY_SOCKET="+systemd.path, "WATCHDOG_USEC=400000"), "run")
	d.await("the radio", func() bool { return d.scrape("sensed_radio_up") == 1 })
	name := d.status().Radios[0].Name
	bench.Set(radiotest.Pluto, false)
	bench.Set(radiotest.Replugged, true)
	d.await("the cause", func() bool { return strings.HasSuffix(d.status().Radios[0].Reason, "restart sensed") })
	d.await("the watchdog to starve", func() bool { return systemd.next(time.Second) == "" })
	d.stop()
	bench.Set(radiotest.Pluto, true)
	d = startDaemon(t, bench.Env, "run", "--radio", name)
	d.await("the radio to return", func() bool { return d.scrape("sensed_radio_up") == 1 })
	d.stop()
}

func TestARecordingKeepsItsFilterAndItsGain(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "a.sigmf")
	env := onAir(t, controls{radiotest.Pluto}, talker{FrequencyHz: 127.35e6, CN0DBHz: 60}).Env
	if out, err := sensedCommand(t, env, "record", name, "--center", "127M", "--gain", "48", "--duration", "2").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	d := startDaemon(t, nil, "run", "--radio", "file:"+name, "--speed", "max")
	d.hearsOnly("127.350")
	if channels, gainDB := d.byName(), d.calls("")[0].GainDB; channels["128.100"].ObservedS == 0 || channels["128.400"].ObservedS > 0 || gainDB == nil || *gainDB != 48 {
		t.Errorf("the edge is %+v, and the gain %v", channels["128.400"], gainDB)
	}
	d.stop()
}

func TestRTLTCPKeepsTheServersSettingsAndUndoesASlip(t *testing.T) {
	t.Parallel()
	bench := onAir(t, controls{radiotest.RTLSDR}, repeating(127.35e6, 60))
	radio := "rtltcp:" + bench.ServeRTLTCP("-T", "-P", "1")
	d := startDaemon(t, nil, "run", "--radio", radio, "--center", "127M")
	d.hearsOnly("127.350")
	bench.Expect(map[string]string{"bias_tee": "1", "ppm": "1", "direct_sampling": "0"})
	bench.Set(radiotest.Slip, true)
	before := len(d.calls("channel=127.350"))
	d.await("calls after the slip", func() bool { return len(d.calls("channel=127.350")) >= before+3 })
	// A call that is on air at the slip may show on its mirror for a moment.
	if mirrored := slices.DeleteFunc(d.calls(""), func(c api.Transmission) bool { return c.Channel == "127.350" }); len(mirrored) > 1 || d.status().Radios[0].Gaps == 0 {
		t.Errorf("after the slip: %+v", mirrored)
	}
	d.stop()
	d = startDaemon(t, nil, "run", "--radio", radio, "--center", "127M", "--bias-tee=false", "--ppm", "0")
	bench.Expect(map[string]string{"bias_tee": "0", "ppm": "0"})
	d.stop()
}

func TestTheDoctorAndTheStartNameTheRealCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		on          controls
		check, want string
	}{
		{controls{radiotest.RTLSDR, radiotest.Barred}, "permissions", "plugdev"},
		{controls{radiotest.RTLSDR, radiotest.V4}, "driver", "librtlsdr 2.0.2"},
		{controls{radiotest.B210, radiotest.NoFirmware}, "driver", "uhd_images_downloader"},
	} {
		env := onAir(t, c.on).Env
		if got := diagnose(t, env)[c.check]; got.Result != "fail" || !strings.Contains(got.Advice, c.want) {
			t.Errorf("%v: the doctor says %+v", c.on, got)
		}
		if line := refusal(t, env, "run", "--listen", "127.0.0.1:0"); !strings.Contains(line, c.want) {
			t.Errorf("%v: run says %s", c.on, line)
		}
	}
	if got := diagnose(t, onAir(t, controls{radiotest.RTLSDR, radiotest.V4, radiotest.V4Aware}).Env, "--duration", "0.5")["driver"]; got.Result != "ok" {
		t.Errorf("a V4 on a library that knows it: %+v", got)
	}
	env := onAir(t, controls{radiotest.USRP, radiotest.OnTXRX}, talker{FrequencyHz: 127.35e6, CN0DBHz: 60}).Env
	for port, want := range map[string]string{"RX2": "fail", "TX/RX": "ok"} {
		if got := diagnose(t, env, "--rate", "2.5M", "--duration", "2", "--antenna", port)["antenna"]; got.Result != want || want == "fail" && !strings.Contains(got.Advice, "--antenna TX/RX") {
			t.Errorf("on %s, the doctor says %+v", port, got)
		}
	}
}

func TestACallThatLeaksToAnOpenPortBlamesNoAntenna(t *testing.T) {
	t.Parallel()
	bench := onAir(t, controls{radiotest.USRP}, talker{FrequencyHz: 127.35e6, CN0DBHz: 90})
	if got := diagnose(t, bench.Env, "--rate", "2.5M", "--gain", "20", "--duration", "1.5", "--log-level", "warning")["antenna"]; got.Result != "ok" {
		t.Errorf("the doctor says %+v", got)
	}
}

func TestTheStartSuggestsACentreAndLogsAsMuchAsAsked(t *testing.T) {
	t.Parallel()
	env := onAir(t, controls{radiotest.RTLSDR}).Env
	d := startDaemon(t, env, "run", "--channels", "126.150,127.725", "--log-level", "debug")
	d.await("the advice, and the driver's words", func() bool {
		return strings.Contains(d.log(), "--center 126.938M would hear") && strings.Contains(d.log(), "Found Rafael Micro")
	})
	d.stop()
	for _, args := range [][]string{{"--channels", "126.150,127.725", "--center", "126.938M"}, {"--channels", "118.500,127.725"}} {
		d = startDaemon(t, env, append([]string{"run"}, args...)...)
		d.await("the radio", func() bool { return strings.Contains(d.log(), "radio up") })
		if d.stop(); strings.Contains(d.log(), "would hear") || strings.Contains(d.log(), "outside the tuned span") || strings.Contains(d.log(), "Rafael") {
			t.Errorf("%v logged too much", args)
		}
	}
}

func TestDamagedStateIsSetAside(t *testing.T) {
	t.Parallel()
	bench, dir := onAir(t, controls{radiotest.RTLSDR, radiotest.Second}), t.TempDir()
	var damaged []string
	for _, serial := range []string{"1", "2"} {
		for _, name := range []string{"survey_126995833_2395834.json", "survey_127995833_2395834.json", "calibration.json", "levels.json"} {
			path := filepath.Join(dir, "radios", "soapy_driver-rtlsdr_serial-0000000"+serial, name)
			if damaged = append(damaged, path); os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte("{\x00"), 0o600) != nil {
				t.Fatal("cannot write", path)
			}
		}
	}
	d := startDaemon(t, bench.Env, "run", "--data-dir", dir, "--radio", "soapy:serial=00000001@127M", "--radio", "soapy:serial=00000002@128M")
	d.await("both radios", func() bool { return d.byName()["126.500"].ObservedS > 0 && d.byName()["128.500"].ObservedS > 0 })
	// A file that is damaged while sensed runs is met when the band is shared anew.
	if err := os.WriteFile(damaged[0], []byte("["), 0o600); err != nil {
		t.Fatal(err)
	}
	bench.Set(radiotest.Second, false)
	d.await("the first to take over", func() bool {
		return d.byName()["128.500"].State == "unknown" && d.byName()["127.900"].State == "idle"
	})
	if status, _ := d.get("/readyz"); status != http.StatusOK || strings.Count(d.log(), "set aside") != 7 {
		t.Errorf("status %d, and %d files set aside", status, strings.Count(d.log(), "set aside"))
	}
	d.stop()
}

func TestCalibratedLevelsHoldAcrossChangesOfGain(t *testing.T) {
	t.Parallel()
	// The reference is 10 dB stronger than the calls.
	const referenceDBm, callDBm, cableDB, factorDB = "-80", -90.0, 2, 9
	dir, dongle := t.TempDir(), controls{radiotest.RTLSDR, radiotest.Amplify}
	generator := onAir(t, dongle, talker{FrequencyHz: 127.2e6, CN0DBHz: 66, Bare: true})
	if out, err := sensedCommand(t, generator.Env, "doctor", "--data-dir", dir, "--reference", "127.2M", "--reference-dbm="+referenceDBm,
		"--cable-loss", "2", "--antenna-factor", "9").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	// From 5 s on, a neighbour clips the radio until the gain is down by about 10 dB.
	air := []talker{repeating(127.35e6, 56), {FrequencyHz: 126.8e6, CN0DBHz: 98, StartS: 4.9}}
	for _, calibrated := range []bool{true, false} {
		t.Run(map[bool]string{true: "calibrated", false: "not calibrated"}[calibrated], func(t *testing.T) {
			t.Parallel()
			args := []string{"run", "--center", "127M", "--clips", "127.350"}
			if calibrated {
				args = append(args, "--data-dir", dir)
			}
			d := startDaemon(t, onAir(t, dongle, air...).Env, args...)
			d.await("calls before and after", func() bool { c := d.calls("channel=127.350"); return len(c) > 0 && c[0].StartS > 11 })
			calls, r := d.calls("channel=127.350"), d.status().Radios[0]
			first, last := calls[len(calls)-1], calls[0]
			t.Logf("from %v to %v dB of gain, the power went from %v to %v dBFS", *first.GainDB, *last.GainDB, *first.PowerDBFS, *last.PowerDBFS)
			// Without a calibration, the steps' nominal sizes must do.
			if *first.GainDB-*last.GainDB < 8 || math.Abs(*first.PowerDBFS-*last.PowerDBFS) > map[bool]float64{true: 0.5, false: 3}[calibrated] {
				t.Error("the level moved with the gain, or the gain did not move")
			}
			var spectra struct{ Spectra []api.Spectrum }
			var clips struct {
				Clips []struct {
					GainDB *float64 `json:"gain_db"`
				}
			}
			var report struct {
				Channels []struct {
					PeakDBm *float64 `json:"peak_dbm"`
				}
			}
			d.getJSON("/api/v1/spectrum", &spectra)
			d.getJSON("/api/v1/clips", &clips)
			d.getJSON("/api/v1/occupancy?channel=127.350", &report)
			for i, level := range []*float64{first.PowerDBm, last.PowerDBm, last.FieldDBuVM, r.NoiseDBm, r.NoiseDBuVM, spectra.Spectra[0].DBmOffsetDB, report.Channels[0].PeakDBm} {
				if (level != nil) != calibrated {
					t.Fatalf("level %d is %v", i, level)
				}
			}
			for _, c := range calls {
				if c.PowerDBm == nil {
					continue
				}
				if t.Logf("%.1f s at %v dB: %v dBm", c.StartS, *c.GainDB, *c.PowerDBm); math.Abs(*c.PowerDBm-callDBm-cableDB) > 0.5 || math.Abs(*c.FieldDBuVM-*c.PowerDBm-107-factorDB) > 0.15 {
					t.Errorf("it should read %v dBm", callDBm+cableDB)
				}
			}
			if len(clips.Clips) == 0 || *clips.Clips[len(clips.Clips)-1].GainDB != *first.GainDB {
				t.Errorf("the clips are %+v", clips)
			}
			d.stop()
		})
	}
}
