//go:build cgo

package soapy

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/radiotest"
)

// TestMain starts the process again, since the loader reads its path only once.
func TestMain(m *testing.M) {
	env, err := radiotest.DriverEnv()
	if err != nil {
		log.Fatal(err)
	}
	if !slices.Contains(os.Environ(), env[0]) {
		for _, pair := range env {
			name, value, _ := strings.Cut(pair, "=")
			os.Setenv(name, value)
		}
		log.Fatal(syscall.Exec("/proc/self/exe", os.Args, os.Environ()))
	}
	m.Run()
}

func newBench(t *testing.T, on ...radiotest.Control) *radiotest.Bench {
	bench := radiotest.NewBench(t, "", on...)
	for _, pair := range bench.Env {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return bench
}

func open(t *testing.T, s radio.Settings) radio.Source {
	t.Helper()
	source, err := Open("", s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { source.Close() })
	return source
}

var (
	// Both stand-ins take this rate, and a loaded machine keeps up with it.
	airband = radio.Settings{CenterHz: 127e6, RateHz: 2.5e6}
	kinds   = []radiotest.Control{radiotest.RTLSDR, radiotest.USRP}
)

// readUntil reads until done accepts a block.
func readUntil(t *testing.T, source radio.Source, done func(iq.Block) bool) iq.Block {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	for buf := make([]byte, 1<<16); ; {
		block, err := source.Read(ctx, buf)
		if err != nil {
			t.Fatal(err)
		}
		if done(block) {
			return block
		}
	}
}

func anyBlock(iq.Block) bool { return true }

func TestContract(t *testing.T) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			newBench(t, kind)
			radiotest.Contract(t, func(t *testing.T) radio.Source { return open(t, airband) })
		})
	}
}

func TestRTLSettings(t *testing.T) {
	bench := newBench(t, radiotest.RTLSDR)
	source := open(t, radio.Settings{CenterHz: 127e6, GainDB: new(30.0), PPM: 51.6, BiasTee: true})
	// 52 ppm corrects 0.4 too many, which is 51 Hz.
	bench.Expect(map[string]string{"rate": "2395834", "center": "126995884", "ppm": "52", "gain": "29.7",
		"agc": "0", "digital_agc": "0", "bias_tee": "1", "buffer": "48128"})
	if info := source.Info(); info.Format != iq.CS8 || info.CenterHz != 126_995_833 || info.RateHz != 2_395_834 || !info.Live {
		t.Errorf("Info = %+v", info)
	}
	amplifier := source.(radio.Amplifier)
	for _, gainDB := range amplifier.GainsDB() {
		if err := amplifier.SetGainDB(gainDB); err != nil || bench.Setting("gain") != strconv.FormatFloat(gainDB, 'g', -1, 64) {
			t.Errorf("asked for %v dB, and the tuner got %s: %v", gainDB, bench.Setting("gain"), err)
		}
	}
}

func TestUSRPSettings(t *testing.T) {
	bench := newBench(t, radiotest.USRP)
	source := open(t, radio.Settings{CenterHz: 127e6, GainDB: new(20.0), PPM: 10, Antenna: "rx2"})
	bench.Expect(map[string]string{"rate": "25000000", "center": "126994563", "gain": "20", "agc": "0", "antenna": "RX2", "format": "CS16"})
	if info := source.Info(); info.Format != iq.CS16 || info.CenterHz != 126_995_833 || math.Abs(info.RateHz-25_000_250) > 1e-3 {
		t.Errorf("Info = %+v", info)
	}
}

func TestRefusals(t *testing.T) {
	type on = []radiotest.Control
	dongle, usrp := on{radiotest.RTLSDR}, on{radiotest.USRP}
	for _, c := range []struct {
		on   on
		args string
		s    radio.Settings
		want string
	}{
		{nil, "", airband, "no radio found"},
		{dongle, "driver=uhd", airband, "no radio matches"},
		{dongle, "rtlsdr", airband, "not KEY=VALUE"},
		{on{radiotest.RTLSDR, radiotest.USRP}, "", airband, "serial=00000001 or --radio soapy:driver=uhd,serial=F5A1"},
		{on{radiotest.RTLSDR, radiotest.Busy}, "", airband, "stop that program"},
		{on{radiotest.RTLSDR, radiotest.NoLock}, "", airband, "does not lock"},
		{on{radiotest.USRP, radiotest.NoLock}, "", airband, "does not lock"},
		{dongle, "", radio.Settings{CenterHz: 127e6, RateHz: 500e3}, "901k to 3.2M"},
		{dongle, "", radio.Settings{CenterHz: 5e9}, "24M to 1766M"},
		{dongle, "", radio.Settings{CenterHz: 127e6, GainDB: new(70.0)}, "0 to 49.6"},
		{dongle, "", radio.Settings{CenterHz: 127e6, PPM: math.NaN()}, "--ppm"},
		{usrp, "", radio.Settings{CenterHz: 127e6, RateHz: 22e6}, "20M or 25M"},
		{usrp, "", radio.Settings{CenterHz: 127e6, RateHz: 50e6}, "set it to 25M"},
		{usrp, "", radio.Settings{CenterHz: 1e6}, "50M to 2200M"},
		{usrp, "", radio.Settings{CenterHz: 127e6, Antenna: "A"}, `"RX2"`},
		{usrp, "", radio.Settings{CenterHz: 127e6, BiasTee: true}, "no bias tee"},
	} {
		t.Run(c.want, func(t *testing.T) {
			newBench(t, c.on...)
			source, err := Open(c.args, c.s)
			if err == nil {
				source.Close()
				t.Fatal("Open succeeded")
			}
			if text := err.Error(); !strings.Contains(text, c.want) || strings.Contains(text, "\n") {
				t.Errorf("got %q", text)
			}
		})
	}
}

func TestEachDeviceOpensOnceByItsArgs(t *testing.T) {
	bench := newBench(t, radiotest.RTLSDR, radiotest.Second)
	devices, err := Devices("")
	if err != nil || len(devices) != 2 {
		t.Fatalf("Devices = %v, %v", devices, err)
	}
	for i, device := range devices {
		source, err := Open(device.Args, airband)
		if err != nil {
			t.Fatal(err)
		}
		defer source.Close()
		bench.Expect(map[string]string{"open": strconv.Itoa(i)})
		if _, err := Open("serial="+device.Serial, airband); err == nil {
			t.Error("an open radio was opened again")
		}
	}
}

func TestOverflowSkipsTheLostSamples(t *testing.T) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			newBench(t, kind)
			source := open(t, airband)
			before := readUntil(t, source, anyBlock)
			start := rtlPosition(before) - before.First
			time.Sleep(time.Second)
			after := readUntil(t, source, func(b iq.Block) bool { return b.Gap })
			if lostS := float64(after.First-before.End()) / source.Info().RateHz; lostS < 0.5 {
				t.Errorf("lost %v s in a pause of 1 s", lostS)
			}
			if kind == radiotest.USRP {
				if got := int64(binary.LittleEndian.Uint16(after.Data)); got != after.First%2000 {
					t.Errorf("sample %d (mod 2000) was placed at %d", got, after.First)
				}
			} else if errorS := float64(rtlPosition(after)-start-after.First) / 2.4e6; math.Abs(errorS) > 0.4 {
				// The estimate is only as good as the scheduling; TestCounter is exact.
				t.Errorf("the position is off by %v s", errorS)
			}
		})
	}
}

// rtlPosition reads the stand-in dongle's position from the samples.
func rtlPosition(b iq.Block) int64 { return int64(binary.LittleEndian.Uint16(b.Data)^0x8080) << 8 }

func TestSilenceWaitsAndThenIsAGap(t *testing.T) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			bench := newBench(t, kind)
			source := open(t, airband)
			readUntil(t, source, anyBlock)
			bench.Set(radiotest.Stall, true)
			for err := error(nil); !errors.Is(err, context.DeadlineExceeded); {
				ctx, cancel := context.WithTimeout(t.Context(), 3*stallTime)
				_, err = source.Read(ctx, make([]byte, 1<<16))
				if err != nil && ctx.Err() == nil {
					t.Fatal(err)
				}
				cancel()
			}
			bench.Set(radiotest.Stall, false)
			if block := readUntil(t, source, anyBlock); !block.Gap {
				t.Errorf("block at %d has no gap", block.First)
			}
		})
	}
}

func TestTwelveBitsAreWidened(t *testing.T) {
	newBench(t, radiotest.USRP, radiotest.TwelveBit)
	block := readUntil(t, open(t, airband), anyBlock)
	for n := range block.Len() {
		i, q := binary.LittleEndian.Uint16(block.Data[4*n:]), binary.LittleEndian.Uint16(block.Data[4*n+2:])
		if int64(i) != (block.First+int64(n))%2000*16 || q != math.MaxInt16 {
			t.Fatalf("sample %d is %d, %d", n, i, q)
		}
	}
}

func TestReadDoesNotAllocate(t *testing.T) {
	newBench(t, radiotest.USRP)
	source, buf, ctx := open(t, airband), make([]byte, 1<<16), t.Context()
	if n := testing.AllocsPerRun(20, func() { source.Read(ctx, buf) }); n > 0 {
		t.Errorf("%v allocations per Read", n)
	}
}

func TestCounter(t *testing.T) {
	// Packets of 1 ms. Packets 20 to 119 are lost.
	for name, c := range map[string]struct {
		timed, reported bool
		slack           int64
	}{
		"timestamps":                 {true, true, 0},
		"timestamps, silent loss":    {true, false, 0},
		"clock, with a late arrival": {false, true, 30},
	} {
		count := counter{rateHz: 1e6}
		for i := int64(0); i < 130; i++ {
			if i == 20 {
				i, count.overflowed = 120, c.reported
			}
			arrivalMs := i
			if i >= 5 && i < 10 {
				arrivalMs = 10
			}
			first, gap := count.place(1000, 5e9+i*1e6, c.timed, time.UnixMilli(arrivalMs))
			if gap != (i == 120) || max(first-i*1000, i*1000-first) > c.slack {
				t.Fatalf("%s: packet %d is at %d, gap %v", name, i, first, gap)
			}
		}
	}
}

func TestEachRadioPicksAGoodRate(t *testing.T) {
	type on = []radiotest.Control
	whole, parked := radio.Settings{LowHz: 118e6, HighHz: 137e6}, radio.Settings{CenterHz: 127e6}
	for _, c := range []struct {
		on                 on
		s                  radio.Settings
		rateHz, passbandHz float64
	}{
		{on{radiotest.B210}, whole, 24_004_167, 19.2e6},
		{on{radiotest.B210}, parked, 32_004_167, 25.6e6},
		{on{radiotest.B210}, radio.Settings{CenterHz: 446e6}, 2_504_167, 2e6},
		{on{radiotest.B210, radiotest.USB2}, whole, 7_504_167, 6e6},
		{on{radiotest.USRP}, whole, 25e6, 20e6},
		{on{radiotest.USRP}, radio.Settings{LowHz: 118e6, HighHz: 126e6}, 12.5e6, 10e6},
		{on{radiotest.X310}, whole, 25e6, 20e6},
		{on{radiotest.Airspy}, whole, 10e6, 8e6},
		{on{radiotest.Airspy}, radio.Settings{LowHz: 118e6, HighHz: 119e6}, 2.5e6, 2e6},
		{on{radiotest.HackRF}, whole, 16e6, 12e6},
		{on{radiotest.SDRplay}, whole, 10_004_167, 8e6},
		{on{radiotest.Pluto}, whole, 3_004_167, 2.4e6},
		{on{radiotest.Other}, whole, 10e6, 7.5e6},
	} {
		t.Run(string(c.on[0]), func(t *testing.T) {
			newBench(t, c.on...)
			source := open(t, c.s)
			if info := source.Info(); info.RateHz != c.rateHz || math.Abs(info.PassbandHz-c.passbandHz) > 5e3 {
				t.Errorf("%+v opened as %+v", c.s, info)
			}
			if warnings := source.(radio.Hardware).Details().Warnings; len(warnings) > 0 {
				t.Errorf("its own choice gave %q", warnings)
			}
		})
	}
}

func TestEachGainOfAHackRFIsMet(t *testing.T) {
	bench := newBench(t, radiotest.HackRF)
	amplifier := open(t, radio.Settings{CenterHz: 127e6, RateHz: 4e6}).(radio.Amplifier)
	for _, gainDB := range amplifier.GainsDB() {
		if err := amplifier.SetGainDB(gainDB); err != nil || bench.Setting("gain") != fmt.Sprint(gainDB) {
			t.Errorf("asked for %v dB, and its stages give %s: %v", gainDB, bench.Setting("gain"), err)
		}
	}
}

func TestARadioOnTheBusIsNamedWithWhatItLacks(t *testing.T) {
	bus := func(vendor, product string, mode fs.FileMode) fs.FS {
		files := fstest.MapFS{"dev/bus/usb/901/007": {Mode: mode}}
		for name, text := range map[string]string{"idVendor": vendor, "idProduct": product, "busnum": "901", "devnum": "7"} {
			files["sys/bus/usb/devices/1-2/"+name] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
		return files
	}
	for _, c := range []struct {
		root       fs.FS
		args, want string
	}{
		{bus("2500", "0020", 0o666), "", "uhd_images_downloader"},
		{bus("2500", "0020", 0o666), "driver=uhd,serial=31F", "uhd_images_downloader"},
		{bus("1d50", "6089", 0o666), "driver=hackrf,serial=9", "<nil>"},
		{bus("2500", "0020", 0o664), "driver=uhd", "plugdev"},
		{bus("1d50", "6089", 0o666), "", "soapysdr-module-hackrf"},
		{bus("1d50", "6089", 0o666), "driver=uhd", "<nil>"},
		{bus("046d", "c077", 0o666), "", "<nil>"},
	} {
		if got := fmt.Sprint(hiddenRadio("", c.root, c.args)); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
