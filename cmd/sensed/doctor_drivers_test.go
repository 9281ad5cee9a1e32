//go:build cgo

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sensed/api"
	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/iqfile"
	"sensed/radio/radiotest"
)

func TestDoctorOnADongle(t *testing.T) {
	t.Parallel()
	bench := dongleBench(t)
	checks := diagnose(t, bench.Env, "--duration", "1.5")
	for _, name := range []string{"driver", "permissions", "clipping", "gain"} {
		if checks[name].Result != "ok" {
			t.Errorf("a sound dongle gave %+v", checks[name])
		}
	}
	bench.Set(radiotest.Busy, true)
	if got := diagnose(t, bench.Env); got["driver"].Result != "ok" || got["permissions"].Result != "fail" || !strings.Contains(got["permissions"].Advice, "another program") {
		t.Errorf("a dongle in use gave %+v", got)
	}
	bench.Set(radiotest.RTLSDR, false)
	if got := diagnose(t, bench.Env)["driver"]; got.Result != "fail" || got.Advice == "" {
		t.Errorf("no dongle gave %+v", got)
	}
}

func TestDoctorOnAStalledDongle(t *testing.T) {
	t.Parallel()
	bench := radiotest.NewBench(t, "", radiotest.RTLSDR, radiotest.Stall)
	if got := diagnose(t, bench.Env)["sample_loss"]; got.Result != "fail" || !strings.Contains(got.Finding, "no samples") {
		t.Errorf("got %+v", got)
	}
}

func TestRecordStoppedEarlyKeepsAValidFile(t *testing.T) {
	t.Parallel()
	for _, unplug := range []bool{false, true} {
		bench, dir, began := dongleBench(t), t.TempDir(), time.Now()
		name := filepath.Join(dir, "a.sigmf")
		cmd := sensedCommand(t, bench.Env, "record", name, "--center", "127M", "--duration", "40")
		cmd.Stderr = t.Output()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		const wantSamples = 1_000_000
		for size := int64(0); size < 2*wantSamples+1024 && time.Since(began) < patience; time.Sleep(20 * time.Millisecond) {
			if files, _ := os.ReadDir(dir); len(files) > 0 {
				if stat, err := files[0].Info(); err == nil {
					size = stat.Size()
				}
			}
		}
		if unplug {
			bench.Set(radiotest.RTLSDR, false)
		} else if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Error(err)
		}
		if err := cmd.Wait(); (err != nil) != unplug {
			t.Errorf("unplugged is %v, and the exit %v", unplug, err)
		}
		file, err := iqfile.Open(name, radio.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if info := file.Info(); info.Samples < wantSamples || info.CenterHz != 126_995_833 || info.Start.Before(began) || info.Start.After(time.Now()) || info.Simulated {
			t.Errorf("the recording is %+v", info)
		}
	}
}

func TestCalibrationOutlastsTheDaemon(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	loop := filepath.Join(t.TempDir(), "loop")
	scene := sceneRadio(t, voices(-75, 25, 75)+"[receiver]\nppm = 45")
	if out, err := sensedCommand(t, nil, "record", loop, "--radio", scene, "--center", "126995833", "--duration", "3").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	start := func(iqPath string, args ...string) *process {
		return startDaemon(t, radiotest.NewBench(t, iqPath, radiotest.RTLSDR).Env,
			slices.Concat([]string{"run", "--center", "127M", "--rate", "250k", "--gain", "20", "--data-dir", dir}, args)...)
	}
	d := start(loop + ".sigmf-data")
	d.await("the calibration", func() bool { return d.scrape("sensed_radio_ppm_verified") == 1 })
	d.stop()

	quiet := writeLoop(t, iq.CU8, 250e3, -35)
	calibration := func(args ...string) api.Calibration {
		d := start(quiet, args...)
		defer d.stop()
		return d.status().Radios[0].Calibration
	}
	if c := calibration(); c.Verified || c.PPM < 43 || c.PPM > 47 {
		t.Errorf("after a restart: %+v", c)
	}
	if c := calibration("--ppm", "45"); c.PPM > 4 {
		t.Errorf("with another --ppm: %+v", c)
	}
}
