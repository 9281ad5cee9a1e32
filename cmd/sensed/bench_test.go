package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sensed/dsp/iq"
	"sensed/radio/band"
	"sensed/radio/iqfile"
	"sensed/radio/sim"
)

// busyScene keeps the given number of calls on air, each replaced every four seconds.
func busyScene(rateHz, durationS float64, format iq.Format, onAir int) sim.Scene {
	scene := sim.Scene{Seed: 1, CenterHz: 127.504e6, RateHz: rateHz, DurationS: durationS, Format: format}
	usableHz := min(0.8*rateHz, 18.5e6)
	for lane := range onAir {
		for turn, startS := 0, 0.1+0.3*float64(lane%10); startS < durationS; turn, startS = turn+1, startS+4 {
			offsetHz := usableHz*((float64(lane)+0.5)/float64(onAir)-0.5) + float64(turn%3)*band.WideHz
			scene.Signals = append(scene.Signals, sim.Signal{
				FrequencyHz: math.Round((scene.CenterHz+offsetHz)/band.NarrowHz) * band.NarrowHz,
				OffsetHz:    float64(37 * (lane % 7)), StartS: startS, DurationS: 4, CN0DBHz: float64(45 + (lane+turn)%6*5),
			})
		}
	}
	return scene
}

// writeScene saves a scene and returns the path of its samples.
func writeScene(b testing.TB, scene sim.Scene) string {
	source, err := sim.New(scene)
	if err != nil {
		b.Fatal(err)
	}
	path := filepath.Join(b.TempDir(), "scene.sigmf-data")
	writer, err := iqfile.Create(path, source.Info(), "benchmark")
	if err != nil {
		b.Fatal(err)
	}
	buf := make([]byte, 1<<20)
	for block, err := source.Read(b.Context(), buf); err == nil; block, err = source.Read(b.Context(), buf) {
		if err := writer.Write(block); err != nil {
			b.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		b.Fatal(err)
	}
	return path
}

func output(b *testing.B, cmd *exec.Cmd) []byte {
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("%v: %v", cmd.Args, err)
	}
	return out
}

// compile builds a yardstick from testdata/bench.
func compile(b *testing.B, name string, flags ...string) string {
	path := filepath.Join(b.TempDir(), name)
	output(b, exec.Command("gcc", append([]string{"-O3", "-march=native", "-o", path, "testdata/bench/" + name + ".c"}, flags...)...))
	return path
}

// number runs a yardstick, which prints one.
func number(b *testing.B, cmd *exec.Cmd) float64 {
	v, err := strconv.ParseFloat(string(bytes.TrimSpace(output(b, cmd))), 64)
	if err != nil {
		b.Fatal(err)
	}
	return v
}

// BenchmarkAnalyze sets the built program beside a bare FFT loop on the same
// file. Each figure is the best of three alternating runs.
func BenchmarkAnalyze(b *testing.B) {
	gonum := filepath.Join(b.TempDir(), "sensed-gonum")
	for _, c := range []struct {
		rateHz, durationS, shortS float64
		format                    iq.Format
		onAir, points             int
		otherDetectors            []string
	}{
		{2.4e6, 120, 20, iq.CU8, 10, 4096, []string{"cfar", "burg", "rvnn"}},
		{25e6, 12, 3, iq.CS16, 80, 32768, nil},
	} {
		b.Run(band.Hz(c.rateHz).String(), func(b *testing.B) {
			bare := compile(b, "bare", "-D"+strings.ToUpper(c.format.String()), "-lfftw3f", "-lm")
			loadOf := func(b *testing.B, durationS float64) workload {
				scene := busyScene(c.rateHz, durationS, c.format, c.onAir)
				return workload{scene, writeScene(b, scene), bare, c.points, "XDG_STATE_HOME=" + b.TempDir()}
			}
			long := loadOf(b, c.durationS)
			b.Run("one-core", func(b *testing.B) { long.analyze(b, "", 1) })
			b.Run("all-cores", func(b *testing.B) { long.analyze(b, "", runtime.NumCPU()) })
			for _, detector := range c.otherDetectors {
				b.Run(detector, func(b *testing.B) { long.analyze(b, "", 1, "--detector", detector) })
			}
			b.Run("gonum", func(b *testing.B) {
				build := exec.Command("go", "build", "-buildvcs=false", "-o", gonum+".linked", ".")
				build.Env = append(os.Environ(), "CGO_ENABLED=0")
				output(b, build)
				output(b, exec.Command("install", gonum+".linked", gonum))
				loadOf(b, c.shortS).analyze(b, gonum, 1)
			})
			// Its file input takes only CU8.
			if c.format == iq.CU8 {
				b.Run("rtl_airband", long.rtlAirband)
			}
		})
	}
}

// workload is a recording, and the bare loop that suits it.
type workload struct {
	scene      sim.Scene
	path, bare string
	points     int
	// state keeps FFTW's wisdom from run to run.
	state string
}

// analyze measures the default build, or else program.
func (t workload) analyze(b *testing.B, program string, cores int, flags ...string) {
	rows := 0
	t.compare(b, func() (*os.ProcessState, float64) {
		cmd := sensedCommand(b, []string{t.state, fmt.Sprint("GOMAXPROCS=", cores)}, append([]string{"analyze", t.path, "--format", "jsonl"}, flags...)...)
		cmd.Path = cmp.Or(program, cmd.Path)
		out, peakMiB := watched(b, cmd)
		rows = bytes.Count(out, []byte(`"kind":`))
		return cmd.ProcessState, peakMiB
	})
	b.ReportMetric(float64(rows)/float64(len(t.scene.Signals)), "rows/call")
}

// rtlAirband has RTLSDR-Airband demodulate the channels that the scene uses. It
// exits at the end of the file.
func (t workload) rtlAirband(b *testing.B) {
	program, err := exec.LookPath("rtl_airband")
	if err != nil {
		// A skip is silent without -v.
		fmt.Println("RTLSDR-Airband is not measured: there is no rtl_airband on the PATH")
		b.SkipNow()
	}
	// Audio goes to a socket that nobody reads, which spares it the encoding of MP3.
	sink, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		b.Fatal(err)
	}
	defer sink.Close()
	var channels []string
	for _, s := range t.scene.Signals {
		channels = append(channels, fmt.Sprintf(`{freq = %.0f; outputs = ({type = "udp_stream"; dest_address = "127.0.0.1"; dest_port = %d;});}`,
			s.FrequencyHz, sink.LocalAddr().(*net.UDPAddr).Port))
	}
	slices.Sort(channels)
	channels = slices.Compact(channels)
	config := saveText(b, "rtl_airband.conf", fmt.Sprintf(
		"devices = ({type = \"file\"; filepath = %q; speedup_factor = 100; sample_rate = %.0f; centerfreq = %.0f; channels = (\n%s\n);});\n",
		t.path, t.scene.RateHz, t.scene.CenterHz, strings.Join(channels, ",\n")))
	t.compare(b, func() (*os.ProcessState, float64) {
		cmd := exec.CommandContext(b.Context(), program, "-F", "-e", "-c", config)
		out, peakMiB := watched(b, cmd)
		if !bytes.Contains(out, []byte("hit end of file")) {
			b.Fatalf("rtl_airband did not read the whole file:\n%s", out)
		}
		return cmd.ProcessState, peakMiB
	})
	b.ReportMetric(float64(len(channels)), "channels")
}

// compare reports CPU time and wall time as multiples of the bare loop's CPU time.
func (t workload) compare(b *testing.B, run func() (_ *os.ProcessState, peakMiB float64)) {
	bareS, cpuS, wallS, residentMiB := math.Inf(1), math.Inf(1), math.Inf(1), 0.0
	if _, err := buildOnce(); err != nil {
		b.Fatal(err)
	}
	for range 3 {
		bareS = min(bareS, number(b, exec.Command(t.bare, t.path, fmt.Sprint(t.points))))
		began := time.Now()
		process, peakMiB := run()
		cpuS, wallS = min(cpuS, (process.UserTime()+process.SystemTime()).Seconds()), min(wallS, time.Since(began).Seconds())
		residentMiB = max(residentMiB, peakMiB)
	}
	megasamples := t.scene.RateHz * t.scene.DurationS / 1e6
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cpuS/bareS, "x-bare")
	b.ReportMetric(wallS/bareS, "wall-x-bare")
	b.ReportMetric(wallS, "wall-s")
	b.ReportMetric(megasamples/cpuS, "MS/s")
	b.ReportMetric(megasamples/bareS, "bare-MS/s")
	b.ReportMetric(cpuS/t.scene.DurationS, "cores-live")
	b.ReportMetric(residentMiB, "MiB")
}
