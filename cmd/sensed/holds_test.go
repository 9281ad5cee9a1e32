package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"sensed/api"
	"sensed/internal/station/scan"
	"sensed/internal/store/clip"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// clips pages through all of a daemon's clips.
func (d *process) clips() (all []clip.Clip) {
	type clipPage struct {
		Clips      []clip.Clip
		NextCursor uint64 `json:"next_cursor"`
	}
	for cursor := uint64(0); ; {
		var page clipPage
		d.getJSON(fmt.Sprint("/api/v1/clips?limit=50&cursor=", cursor), &page)
		if all, cursor = append(all, page.Clips...), page.NextCursor; cursor == 0 {
			return all
		}
	}
}

// frameS is the step in which audibility is judged.
const frameS = 0.01

// audibleFrames returns, by channel, the frames of the scene that have sound in a clip's WAV file.
func audibleFrames(d *process, found []api.Transmission) map[float64]map[int]bool {
	frames := map[float64]map[int]bool{}
	for _, c := range d.clips() {
		i := slices.IndexFunc(found, func(t api.Transmission) bool { return t.UID == c.CauseUID })
		if i < 0 {
			continue
		}
		_, file := d.get(c.AudioURL)
		_, data, _ := bytes.Cut(file, []byte("data"))
		rateHz, pcm := float64(binary.LittleEndian.Uint32(file[24:])), data[4:]
		if frames[c.FrequencyHz] == nil {
			frames[c.FrequencyHz] = map[int]bool{}
		}
		for k := 0; k < len(pcm); k += 2 {
			if binary.LittleEndian.Uint16(pcm[k:]) != 0 {
				frames[c.FrequencyHz][int((found[i].StartS-c.KeyUpS+float64(k/2)/rateHz)/frameS)] = true
			}
		}
	}
	return frames
}

// audibility covers calls of up to 4 s that are in a clip, from their first audible frame to their true end.
type audibility struct{ calls, whole, heard, frames int }

func (a audibility) share() float64 { return float64(a.heard) / float64(a.frames) }

func (a *audibility) add(heard, frames int) {
	a.calls, a.heard, a.frames = a.calls+1, a.heard+heard, a.frames+frames
	if 10*heard >= 9*frames {
		a.whole++
	}
}

// scoreClips counts a call as held if the visit that found it went on past the longest dwell, or to the call's end.
func scoreClips(d *process, truth []sim.Signal, found []api.Transmission) (all, held audibility) {
	// A visit ends with a whole block.
	const dwellFrames = int(scan.FirstDwellS/frameS) + 3
	audible := audibleFrames(d, found)
	for _, call := range truth {
		heard, frames, unbroken := 0, 0, 0
		for k := int(call.StartS/frameS) + 1; call.DurationS <= 4 && k < int((call.StartS+call.DurationS)/frameS); k++ {
			if audible[call.FrequencyHz][k] {
				heard++
			}
			if frames += min(heard, 1); heard == frames {
				unbroken = heard
			}
		}
		if heard == 0 {
			continue
		}
		if all.add(heard, frames); unbroken > dwellFrames || unbroken == frames {
			held.add(heard, frames)
		}
	}
	return all, held
}

// busiest names the channels with the most calls.
func busiest(truth []sim.Signal, count int) (names []string) {
	calls := map[float64]int{}
	for _, call := range truth {
		calls[call.FrequencyHz]++
	}
	ranked := slices.Clone(truth)
	slices.SortStableFunc(ranked, func(a, b sim.Signal) int { return calls[b.FrequencyHz] - calls[a.FrequencyHz] })
	for _, call := range ranked {
		if name := fmt.Sprintf("%.3f", call.FrequencyHz/1e6); len(names) < count && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func TestAHoppingRadioHoldsForClips(t *testing.T) {
	t.Parallel()
	path := trafficScene(t, 250e3, 121e6, 122.8e6, 300, 20, 8)
	truth, scene := truthOf(t, path)
	d, found, channels := playOut(t, "--radio", "sim:"+path, "--settle", "50ms", "--channels", busiest(truth, 1)[0], "--clips", "listed", "--clip-audio-only",
		"--alerts-off", "unlisted_transmitter")
	a, _ := scoreClips(d, truth, found)
	s, hopping := scoreScan(truth, scene.DurationS, found, channels), d.status().Radios[0].Hopping
	t.Logf("%+v, %+v, %+v", a, s, hopping)
	if a.calls < 15 || a.share() < 0.9 || a.whole < a.calls*9/10 || s.ghosts > 0 || s.inside < s.active*9/10 || math.Abs(s.estimatedSum/s.trueSum-1) > 0.1 {
		t.Error("calls were not heard whole, or occupancy is off")
	}
	if hopping.HeldShare < 0.1 || d.scrape("sensed_radio_held_seconds_total") != hopping.HeldS || d.status().Radios[0].RevisitS != 8 {
		t.Error("the cost of the holds is not shown")
	}
	c := d.clips()[0]
	if status, _ := d.get("/api/v1/clips/" + c.ID + clip.SigMFExt); !c.AudioOnly || c.SigMFURL != "" || status != http.StatusNotFound {
		t.Errorf("the IQ of %+v gives %d", c, status)
	}
}

// BenchmarkHolds plays an hour of 40 active channels to a radio with ten hops, which has a tenth of a dongle's rate and
// band. The case "defaults" is 10 minutes of four channels, at a dongle's own rate and with a settle time that is measured.
func BenchmarkHolds(b *testing.B) {
	tenth := trafficScene(b, 250e3, 121e6, 122.8e6, 3600, 40, 20)
	for _, c := range []struct {
		name, path, args string
		// The busiest channels are chosen, or all for 0.
		chosen int
	}{
		{"defaults", trafficScene(b, 2.4e6, band.LowHz, band.HighHz, 600, 4, 10), "", 1},
		{"clips-of-1", tenth, "--settle 50ms", 1},
		{"clips-of-4", tenth, "--settle 50ms", 4},
		{"clips-of-all", tenth, "--settle 50ms", 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			truth, scene := truthOf(b, c.path)
			names := strings.Join(busiest(truth, c.chosen), ",")
			d, found, channels := playOut(b, append(strings.Fields(c.args), "--radio", "sim:"+c.path, "--clips", cmp.Or(names, "all"), "--clip-audio-only")...)
			all := scoreScan(truth, scene.DurationS, found, channels)
			chosen := scoreScan(truth, scene.DurationS, found, slices.DeleteFunc(channels, func(channel api.Channel) bool {
				return names != "" && !strings.Contains(names, channel.Channel)
			}))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(100*d.status().Radios[0].Hopping.HeldShare, "%-time-held")
			b.ReportMetric(100*float64(all.caught)/float64(all.long), "%-caught")
			b.ReportMetric(100*float64(all.inside)/float64(all.active), "%-inside")
			b.ReportMetric(all.estimatedSum/all.trueSum, "occupancy/true")
			b.ReportMetric(all.countersSum/all.trueSum, "counters/true")
			b.ReportMetric(chosen.estimatedSum/chosen.trueSum, "chosen/true")
			a, held := scoreClips(d, truth, found)
			b.ReportMetric(float64(a.calls), "calls")
			b.ReportMetric(100*float64(held.calls)/float64(a.calls), "%-calls-held")
			b.ReportMetric(100*held.share(), "%-audible-of-held")
			b.ReportMetric(100*float64(held.whole)/float64(held.calls), "%-whole-of-held")
			b.ReportMetric(100*a.share(), "%-audible")
			b.ReportMetric(100*float64(a.whole)/float64(a.calls), "%-whole")
			b.ReportMetric(d.scrape("sensed_clips_dropped_total"), "dropped")
			b.ReportMetric(d.scrape("sensed_clips_bytes")*86400/scene.DurationS/1e9, "GB/day")
		})
	}
}
