package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sensed/api"
	"sensed/detect/event"
	"sensed/radio/band"
	"sensed/radio/radiotest"
	"sensed/radio/sim"
)

// broadcasts lie at the ends of the band, on the guard channel, and either side of where two hops meet.
var broadcasts = []radiotest.Station{
	{FrequencyHz: 118e6, CN0DBHz: 58}, {FrequencyHz: 119.875e6, CN0DBHz: 52}, {FrequencyHz: 121.5e6, CN0DBHz: 62},
	{FrequencyHz: 123.725e6, CN0DBHz: 70}, {FrequencyHz: 127.5e6, CN0DBHz: 55}, {FrequencyHz: 132.35e6, CN0DBHz: 66},
	{FrequencyHz: 136.975e6, CN0DBHz: 60},
}

func broadcastScene(retune time.Duration) sim.Scene {
	scene := sim.Scene{Seed: 1, Receiver: sim.Receiver{RetuneS: retune.Seconds(), DroopDB: 2, RollOffDB: 8, DCDBFS: -45}}
	for _, s := range broadcasts {
		scene.Signals = append(scene.Signals, sim.Signal{FrequencyHz: s.FrequencyHz, CN0DBHz: s.CN0DBHz})
	}
	return scene
}

func (d *process) channels() []api.Channel {
	d.t.Helper()
	var list struct{ Channels []api.Channel }
	d.getJSON("/api/v1/channels", &list)
	return list.Channels
}

// coverBand expects every channel observed, each broadcast once, and nothing else.
func coverBand(t *testing.T, d *process) {
	t.Helper()
	unobserved := func(c api.Channel) bool { return c.ObservedS == 0 }
	d.await("every channel to be observed", func() bool {
		time.Sleep(100 * time.Millisecond)
		return !slices.ContainsFunc(d.channels(), unobserved)
	})
	status := d.status()
	r := status.Radios[0]
	t.Logf("all channels observed after %.1f s, in %d retunes", status.UptimeS, r.Hopping.Retunes)
	if status.Coverage[0] != (api.Span{LowHz: 118e6, HighHz: 136991667}) || r.Hopping.Retunes > 13 {
		t.Errorf("the coverage is %v, and the radio %+v", status.Coverage, r)
	}
	if code, _ := d.get("/readyz"); code != 200 || d.scrape("sensed_radio_hops") != 10 {
		t.Errorf("/readyz gives %d, with %v hops", code, d.scrape("sensed_radio_hops"))
	}
	var found []float64
	d.await("the broadcasts", func() bool {
		found = nil
		for _, c := range d.channels() {
			for range c.Transmissions {
				found = append(found, c.FrequencyHz)
			}
		}
		return len(found) >= len(broadcasts)
	})
	t.Logf("broadcasts found after %.1f s", d.status().UptimeS)
	if !slices.EqualFunc(found, broadcasts, func(hz float64, s radiotest.Station) bool { return hz == s.FrequencyHz }) {
		t.Errorf("found calls on %.0f, want one for each of %v", found, broadcasts)
	}
	d.stop()
}

var retuneDelays = []time.Duration{20 * time.Millisecond, 300 * time.Millisecond}

func TestHoppingThroughRTLTCP(t *testing.T) {
	for _, delay := range retuneDelays {
		t.Run(delay.String(), func(t *testing.T) {
			t.Parallel()
			coverBand(t, startDaemon(t, nil, "run", "--radio", "rtltcp:"+radiotest.ServeScene(t, broadcastScene(delay)).Addr))
		})
	}
}

// trafficScene saves a scene with calls on some channels of a range, for a radio that takes 50 ms to retune.
func trafficScene(t testing.TB, rateHz, lowHz, highHz, durationS float64, channels int, gapS float64) string {
	text := fmt.Sprintf("seed = 7\nrate = %.0f\nlow = %.0f\nhigh = %.0f\nduration_s = %.1f\n[receiver]\nretune_s = 0.05\ndroop_db = 2.0\ndc_dbfs = -45.0\n",
		rateHz, lowHz, highHz, durationS)
	random := rand.New(rand.NewPCG(7, 7))
	for _, step := range random.Perm(int((highHz - lowHz) / band.WideHz))[:channels] {
		text += fmt.Sprintf("[[traffic]]\nchannels = [%.0f]\ngap_s = %.1f\nmin_cn0_dbhz = 45.0\nmax_cn0_dbhz = 65.0\n",
			lowHz+float64(step)*band.WideHz, gapS*math.Pow(10, random.Float64()))
	}
	path := filepath.Join(t.TempDir(), "traffic.toml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func truthOf(t testing.TB, path string) ([]sim.Signal, sim.Scene) {
	scene, err := sim.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	source, err := sim.New(scene)
	if err != nil {
		t.Fatal(err)
	}
	_, lowErr := source.Tune(scene.LowHz)
	_, highErr := source.Tune(scene.HighHz)
	source.SkipTo(source.Info().Samples)
	if _, err := source.Read(t.Context(), make([]byte, 64)); !errors.Is(err, io.EOF) || lowErr != nil || highErr != nil {
		t.Fatal(err, lowErr, highErr)
	}
	return source.Truth(), scene
}

// playOut runs a scene to its end, and returns the transmissions and the channels.
func playOut(t testing.TB, args ...string) (*process, []api.Transmission, []api.Channel) {
	return startDaemon(t, nil, append([]string{"run", "--speed", "max"}, args...)...).playedOut()
}

func (d *process) playedOut() (*process, []api.Transmission, []api.Channel) {
	for d.status().Radios[0].State != event.RadioEnded {
		time.Sleep(100 * time.Millisecond)
	}
	var all []api.Transmission
	for cursor := uint64(0); ; {
		var page struct {
			Transmissions []api.Transmission
			NextCursor    uint64 `json:"next_cursor"`
		}
		d.getJSON(fmt.Sprint("/api/v1/transmissions?limit=1000&cursor=", cursor), &page)
		if all, cursor = append(all, page.Transmissions...), page.NextCursor; cursor == 0 {
			return d, all, d.channels()
		}
	}
}

// scanScore compares what a hopping daemon found with the truth.
type scanScore struct {
	long, caught, split, ghosts, active, inside int
	// The occupancies are summed over the active channels.
	trueSum, estimatedSum, countersSum float64
}

func scoreScan(truth []sim.Signal, durationS float64, found []api.Transmission, channels []api.Channel) (s scanScore) {
	overlap := func(signal sim.Signal, t api.Transmission) bool {
		return t.FrequencyHz == signal.FrequencyHz && t.StartS < signal.StartS+signal.DurationS && signal.StartS < t.StartS+t.DurationS
	}
	busyS := map[float64]float64{}
	for _, signal := range truth {
		busyS[signal.FrequencyHz] += signal.DurationS
		parts := 0
		for _, t := range found {
			if overlap(signal, t) {
				parts++
			}
		}
		if signal.DurationS >= 3 {
			s.long, s.caught, s.split = s.long+1, s.caught+min(parts, 1), s.split+max(parts-1, 0)
		}
	}
	for _, t := range found {
		if !slices.ContainsFunc(truth, func(signal sim.Signal) bool { return overlap(signal, t) }) {
			s.ghosts++
		}
	}
	for _, c := range channels {
		if want := busyS[c.FrequencyHz] / durationS; want > 0 && c.Occupancy != nil {
			if s.active++; want >= *c.OccupancyLow && want <= *c.OccupancyHigh {
				s.inside++
			}
			s.trueSum, s.estimatedSum, s.countersSum = s.trueSum+want, s.estimatedSum+*c.Occupancy, s.countersSum+c.BusyS/c.ObservedS
		}
	}
	return s
}

func TestHoppingCatchesCallsAndEstimatesOccupancy(t *testing.T) {
	t.Parallel()
	path := trafficScene(t, 250e3, 121e6, 122.8e6, 300, 20, 8)
	truth, scene := truthOf(t, path)
	settings := saveText(t, "sensed.toml", "range = '121-122.8 MHz'\nsettle = '50 ms'\ndwell = 0.2\npriority = [121.5]\n")
	_, found, channels := playOut(t, "--radio", "sim:"+path, "--config", settings)
	s := scoreScan(truth, scene.DurationS, found, channels)
	t.Logf("%+v", s)
	if s.long < 50 || s.caught < s.long*85/100 || s.split > s.long/20 || s.ghosts > 0 || s.inside < s.active*8/10 ||
		math.Abs(s.estimatedSum/s.trueSum-1) > 0.1 || math.Abs(s.countersSum/s.trueSum-1) > 0.1 {
		t.Errorf("the score is %+v", s)
	}
	if !slices.ContainsFunc(found, func(t api.Transmission) bool { return t.Partial && t.DurationS > 2 }) {
		t.Error("no call was joined across visits")
	}
}

// BenchmarkHoppingHour plays an hour of 40 active channels to one hopping dongle.
func BenchmarkHoppingHour(b *testing.B) {
	path := trafficScene(b, 2.4e6, band.LowHz, band.HighHz, 3600, 40, 20)
	truth, scene := truthOf(b, path)
	d, found, channels := playOut(b, "--radio", "sim:"+path, "--settle", "50ms")
	s := scoreScan(truth, scene.DurationS, found, channels)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(s.long), "long-calls")
	b.ReportMetric(100*float64(s.caught)/float64(s.long), "%-caught")
	b.ReportMetric(float64(s.split), "split")
	b.ReportMetric(float64(s.ghosts), "ghosts")
	b.ReportMetric(100*float64(s.inside)/float64(s.active), "%-inside")
	b.ReportMetric(s.estimatedSum/s.trueSum, "occupancy/true")
	b.ReportMetric(s.countersSum/s.trueSum, "counters/true")
	b.ReportMetric(peakMiB(b, d), "MiB")
}

// BenchmarkHoppingCost runs a parked and a hopping daemon side by side, each on
// an rtl_tcp mock of the same air, until both centres of every hop were used.
func BenchmarkHoppingCost(b *testing.B) {
	scene, err := sim.Load("band")
	if err != nil {
		b.Fatal(err)
	}
	start := func(args ...string) *process {
		return startDaemon(b, nil, append([]string{"run", "--radio", "rtltcp:" + radiotest.ServeScene(b, scene).Addr}, args...)...)
	}
	parked, hopping := start("--center", "127M"), start()
	time.Sleep(90 * time.Second)
	settleS := hopping.status().Radios[0].Hopping.SettleS
	cpuS := func(d *process) float64 {
		d.stop()
		return (d.cmd.ProcessState.UserTime() + d.cmd.ProcessState.SystemTime()).Seconds()
	}
	b.ReportMetric(peakMiB(b, hopping), "MiB")
	b.ReportMetric(peakMiB(b, parked), "parked-MiB")
	b.ReportMetric(cpuS(hopping)/cpuS(parked), "x-parked")
	b.ReportMetric(settleS, "settle-s")
	b.ReportMetric(0, "ns/op")
}
