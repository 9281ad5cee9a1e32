package clip

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/am"
	"sensed/dsp/baseband"
	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/band"
)

func TestPulsesKeepTheirTimesAcrossLostSamples(t *testing.T) {
	const blockS, pulseS = 0.1, 0.5e-3
	info := radio.Info{CenterHz: 127e6, RateHz: 250e3, Format: iq.CF32}
	// The third block is lost. Each pulse is so near a stretch's end that only a flush brings it out.
	pulsesS := []float64{0.18, 0.38}
	var got *take
	c := cutter{finished: func(t *take) { got = t }}
	for _, block := range []int64{0, 1, 3} {
		x := make([]complex64, int(blockS*info.RateHz))
		first := block * int64(len(x))
		for i := range x {
			atS, envelope := float64(first+int64(i))/info.RateHz, 0.1
			for _, peakS := range pulsesS {
				envelope += 0.02 * math.Exp(-math.Pow((atS-peakS)/pulseS, 2))
			}
			x[i] = complex64(cmplx.Rect(envelope, 2*math.Pi*(towerHz-info.CenterHz)*atS))
		}
		data := make([]byte, len(x)*iq.CF32.Size())
		iq.CF32.Encode(data, x)
		if c.add(samples{Block: iq.Block{First: first, Format: iq.CF32, Data: data}, info: info}); block == 0 {
			c.follow(event.Call{Transmission: event.Transmission{Channel: band.Channel{FrequencyHz: towerHz}}}, reasonChannel)
		}
	}
	c.finish(c.takes[0])
	const audioHz = am.RateHz
	ex, err := got.excerpt()
	if err != nil {
		t.Fatal(err)
	}
	pcm, err := ex.audio()
	if err != nil || len(ex.segments) != len(pulsesS) || got.tape.runs() != len(pulsesS) {
		t.Fatalf("got stretches %v and %v", ex.segments, err)
	}
	for i, h := range ex.segments {
		rateHz, peak := ex.converter.RateHz, h.from
		for k := h.from; k < h.to; k++ {
			if dsp.Power32(ex.iq[k]) > dsp.Power32(ex.iq[peak]) {
				peak = k
			}
		}
		// A stretch's place and the peak's are each rounded to a sample.
		if atS := got.firstS + float64(peak)/rateHz; math.Abs(atS-pulsesS[i]) > 1/rateHz {
			t.Errorf("the pulse at %g s is at %.6f s in the IQ", pulsesS[i], atS)
		}
		// Taking the carrier out of the envelope also brings the peak forward, by half a sample.
		from := int(float64(h.from) / rateHz * audioHz)
		sound := pcm[from:int(float64(h.to)/rateHz*audioHz)]
		if atS := got.firstS + float64(from+slices.Index(sound, slices.Max(sound)))/audioHz; math.Abs(atS-pulsesS[i]) > 2.0/audioHz {
			t.Errorf("the pulse at %g s is at %.6f s in the audio", pulsesS[i], atS)
		}
	}
}

// An alert comes before the call's start when one update holds both that start and a pulse.
func TestAnAlertNamesAClipOfAChosenChannelInEitherOrder(t *testing.T) {
	call := event.Call{Transmission: event.Transmission{Channel: band.Channel{FrequencyHz: towerHz}}}
	for _, reasons := range [][]string{{reasonChannel, event.AlertBlockedCall}, {event.AlertBlockedCall, reasonChannel}} {
		var c cutter
		c.add(samples{Block: iq.Block{Format: iq.CU8, Data: make([]byte, 1000)}, info: radio.Info{CenterHz: 127e6, RateHz: 250e3, Format: iq.CU8}})
		for _, reason := range reasons {
			c.follow(call, reason)
		}
		if got := c.takes[0].reason; got != event.AlertBlockedCall {
			t.Errorf("%q gave the reason %q", reasons, got)
		}
	}
}

func silentTake(samples int) *take {
	t := &take{reason: reasonChannel}
	t.converter, _ = baseband.NewDownConverter(250e3, 0, widthHz)
	t.tape.append(make([]complex64, samples))
	return t
}

// bench is a cutter that hears silence around 121.475 MHz.
type bench struct {
	cutter
	saved                   []*take
	refusals, displacements int
	next                    int64
}

func newBench() *bench {
	b := new(bench)
	b.finished, b.refused = func(t *take) { b.saved = append(b.saved, t) }, func() { b.refusals++ }
	b.displaced = func() { b.displacements++ }
	b.listen(0.1)
	return b
}

func (b *bench) listen(lengthS float64) {
	const rateHz, length = 100e3, 10_000
	for end := b.next + int64(lengthS*rateHz); b.next < end; b.next += length {
		b.add(samples{Block: iq.Block{First: b.next, Format: iq.CU8, Data: make([]byte, 2*length)}, info: radio.Info{CenterHz: 121.475e6, RateHz: rateHz}})
	}
}

func (b *bench) ask(id uint64, frequencyHz float64, reason string) {
	b.follow(event.Call{Transmission: event.Transmission{ID: id, Channel: band.Channel{FrequencyHz: frequencyHz}}}, reason)
}

func TestAlertsTakeTheSlotsOfRoutineClips(t *testing.T) {
	b := newBench()
	for id := range uint64(maxTakes + 1) {
		b.ask(id, 121.45e6, reasonChannel)
	}
	for id := range uint64(maxTakes + 1) {
		b.ask(100+id, 121.45e6, event.AlertBlockedCall)
	}
	b.ask(200, 121.45e6, reasonChannel)
	b.ask(201, band.GuardHz, event.AlertEmergencyActivity)
	// Another hop has slots of its own.
	b.ask(202, 127e6, reasonChannel)
	if b.refusals != 3 || b.displacements != maxTakes+1 || len(b.saved) != maxTakes+1 || b.saved[maxTakes].rank() != Alerted || b.takes[maxTakes-1].call.ID != 201 || b.takes[maxTakes].call.ID != 202 {
		t.Errorf("%d were refused and %d cut short", b.refusals, len(b.saved))
	}
}

func TestBroadcastsDoNotFillTheMemory(t *testing.T) {
	b := newBench()
	for id, reason := range []string{reasonChannel, reasonChannel, "", "", event.AlertStuckMicrophone} {
		b.ask(uint64(id), 121.45e6, reason)
	}
	for range 35 {
		b.listen(1)
		bytes := 0
		for _, take := range b.takes {
			bytes += take.tape.bytes
		}
		if bytes > tapeBytes {
			t.Fatalf("the takes hold %d bytes", bytes)
		}
	}
	// A routine call that was cut short gets a second clip only for an alert.
	b.ask(0, 121.45e6, reasonChannel)
	b.ask(1, 121.45e6, event.AlertStuckMicrophone)
	b.ask(2, 121.45e6, event.AlertStuckMicrophone)
	for len(b.takes) > 0 {
		b.finish(b.takes[0])
	}
	var got string
	for _, take := range b.saved {
		lengthS := float64(take.tape.end) / take.converter.RateHz
		got += fmt.Sprintf("%d:%t,%t ", take.call.ID, take.firstS < 0.1, take.firstS+lengthS > 35)
	}
	// Each is its ID, whether it has the beginning, and whether it has the end.
	if want := "0:true,false 1:true,false 2:false,true 4:true,true 1:false,true "; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAClipHasItsLeadAndItsEndWhileTheRadioIsOnItsTuning(t *testing.T) {
	// At this rate the look-back is at its shortest. A faint call is found after 0.6 s.
	const rateHz, blockS, keyUpS, foundS, endS = 2.4e6, 0.02, 1.0, 1.6, 2.0
	for name, c := range map[string]struct{ atS, fromHz, toHz float64 }{
		"a hold":                           {0.4, 125e6, 127e6},
		"a correction before the call":     {0.2, 127e6, 126.996e6},
		"a correction within the lead":     {0.8, 127e6, 126.996e6},
		"a correction before it was found": {1.2, 127e6, 126.996e6},
		"a correction within the call":     {1.8, 127e6, 126.996e6},
	} {
		var got *take
		cut, silence := cutter{finished: func(t *take) { got = t }}, make([]byte, 2*blockS*rateHz)
		for i := range int64(endS / blockS) {
			info := radio.Info{CenterHz: c.fromHz, RateHz: rateHz}
			if float64(i)*blockS >= c.atS {
				info.CenterHz = c.toHz
			}
			if cut.add(samples{Block: iq.Block{First: i * (blockS * rateHz), Format: iq.CU8, Data: silence}, info: info}); i == foundS/blockS {
				cut.follow(event.Call{Transmission: event.Transmission{Channel: band.Channel{FrequencyHz: 127.3e6}, StartS: keyUpS}}, reasonChannel)
			}
		}
		cut.finish(cut.takes[0])
		heardS := float64(got.tape.bytes/tapeSampleBytes) / got.converter.RateHz
		if math.Abs(got.firstS-(keyUpS-leadS)) > 2*blockS || heardS < endS-got.firstS-blockS {
			t.Errorf("with %s, the clip begins at %.2f s and holds %.2f s", name, got.firstS, heardS)
		}
	}
}

func TestTapeRoundsFarUnderTheSignalAtAnyLevel(t *testing.T) {
	for _, level := range []float64{1, 1e-6} {
		x := make([]complex64, 1000)
		for i := range x {
			x[i] = complex64(cmplx.Rect(level, float64(i)))
		}
		var tape tape
		tape.append(x)
		for _, y := range tape.play {
			for i := range x {
				if cmplx.Abs(complex128(x[i]-y[i])) > level*3e-5 {
					t.Fatalf("%v came back as %v", x[i], y[i])
				}
			}
		}
	}
}

// BenchmarkManyClips opens a store of 50,000 clips, and finds the clip of the oldest call.
func BenchmarkManyClips(b *testing.B) {
	const count = 50_000
	dir := b.TempDir()
	for i := range count {
		id := fmt.Sprintf("%s/%06d_20260101T000000Z_127.025", dir, i+1)
		index := fmt.Sprintf(`{"channel":"127.025","frequency_hz":127025000,"reason":"channel","cause_uid":"0123456789ab-%d","audio_only":true}`, i)
		if err := errors.Join(os.WriteFile(id+indexExt, []byte(index), 0o600), os.WriteFile(id+AudioExt, nil, 0o600)); err != nil {
			b.Fatal(err)
		}
	}
	heapMiB := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	beforeMiB, began := heapMiB(), time.Now()
	store, err := ReadStore(dir)
	if err != nil {
		b.Fatal(err)
	}
	openS, listMiB := time.Since(began).Seconds(), heapMiB()-beforeMiB
	for b.Loop() {
		if page, _ := store.Page(event.Filter{Limit: 100}, "0123456789ab-0"); len(page) != 1 {
			b.Fatalf("got %v", page)
		}
	}
	b.ReportMetric(openS, "open-s")
	b.ReportMetric(listMiB, "MiB")
}
