package clip

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/binary"
	"log/slog"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/alert"
	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
	"sensed/radio/sim"
)

const towerHz, otherHz = 127.025e6, 126.975e6

var tower = Config{Channels: []band.Channel{{FrequencyHz: towerHz}}}

// melody is a call that sounds 700 Hz for a second, and 1,900 Hz for the next.
func melody(frequencyHz, startS, durationS float64) sim.Signal {
	const rateHz = 8000
	audio := make([]float32, 2*rateHz)
	for i := range audio {
		audio[i] = float32(math.Sin(2 * math.Pi * []float64{700, 1900}[i/rateHz] * float64(i) / rateHz))
	}
	return sim.Signal{FrequencyHz: frequencyHz, OffsetHz: 300, StartS: startS, DurationS: durationS, CN0DBHz: 68, Audio: audio, AudioRateHz: rateHz}
}

func mustOpen(t *testing.T, dir string, quotaBytes int64) *Store {
	store, err := OpenStore(dir, quotaBytes)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

// record plays a scene, which is hopped over if it has a range, and returns what each write gave.
func record(t *testing.T, store *Store, cfg Config, scene sim.Scene) (r *Recorder, outcomes []error) {
	if testing.Short() && scene.DurationS > 6 {
		t.Skip("the scene is long")
	}
	synctest.Test(t, func(t *testing.T) {
		scene.Seed, scene.CenterHz, scene.RateHz = 1, 127.0125e6, 250e3
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		st, err := station.New(ctx, station.Config{
			Log: slog.New(slog.DiscardHandler), Range: scan.Range{LowHz: scene.LowHz, HighHz: scene.HighHz},
			Radios: []station.Radio{{Roams: scene.HighHz > 0, Open: func(context.Context) (radio.Source, error) { return sim.New(scene) }}},
		})
		if err != nil {
			t.Fatal(err)
		}
		cfg.Saved = func(err error) { outcomes = append(outcomes, err) }
		r = NewRecorder(store, cfg)
		defer r.Close()
		st.Board().Subscribe(alert.New(st.Board(), alert.Settings{StuckS: 6, LostS: 30, NoiseRiseDB: 6}, true))
		st.AddHolder(r)
		st.Board().Subscribe(r)
		st.SetTap(r.Offer)
		if err := st.Run(ctx); err != nil {
			t.Fatal(err)
		}
	})
	return r, outcomes
}

func only(t *testing.T, store *Store) Clip {
	t.Helper()
	clips := store.Clips()
	if len(clips) != 1 {
		t.Fatalf("want one clip, got %+v", clips)
	}
	return clips[0]
}

// sound is a clip's audio.
type sound struct {
	pcm    []int16
	rateHz float64
}

func listen(t *testing.T, store *Store, c Clip) (s sound) {
	file, err := os.ReadFile(store.path(c.ID, AudioExt))
	le := binary.LittleEndian
	if err != nil || string(file[:4])+string(file[8:16]) != "RIFFWAVEfmt " || int(le.Uint32(file[4:])) != len(file)-8 || le.Uint16(file[20:]) != 1 {
		t.Fatalf("not a WAV file of PCM: %v", err)
	}
	s.rateHz = float64(le.Uint32(file[24:]))
	for rest := file[12:]; len(rest) > 0; {
		size := int(le.Uint32(rest[4:]))
		if string(rest[:4]) == "data" {
			s.pcm = make([]int16, size/2)
			if _, err := binary.Decode(rest[8:], le, s.pcm); err != nil {
				t.Fatal(err)
			}
		}
		rest = rest[8+size+size%2:]
	}
	return s
}

// tone returns the power from one time to another, and the share of it in a tone.
func (s sound) tone(toneHz, fromS, toS float64) (power, share float64) {
	var sum complex128
	part := s.pcm[int(fromS*s.rateHz):int(toS*s.rateHz)]
	for i, v := range part {
		x := float64(v) / math.MaxInt16
		sum, power = sum+cmplx.Rect(x, 2*math.Pi*toneHz*float64(i)/s.rateHz), power+x*x
	}
	n := float64(len(part))
	return power / n, 2 * math.Pow(cmplx.Abs(sum), 2) / n / power
}

func TestAudioIsWhatWasSentFromBeforeKeyUp(t *testing.T) {
	store := mustOpen(t, t.TempDir(), 1e9)
	neighbour := sim.Signal{FrequencyHz: towerHz + band.NarrowHz, StartS: 1, DurationS: 4, CN0DBHz: 66}
	record(t, store, tower, sim.Scene{DurationS: 6, Signals: []sim.Signal{melody(towerHz, 2, 2), neighbour}})
	c := only(t, store)
	if c.Channel != "127.025" || c.Reason != reasonChannel || !c.Simulated || !strings.HasSuffix(c.ID, "_simulated") ||
		math.Abs(c.KeyUpS-leadS) > 0.05 || math.Abs(c.DurationS-leadS-2-tailS) > 0.08 {
		t.Fatalf("got %+v", c)
	}
	s, up := listen(t, store, c), c.KeyUpS
	for i, toneHz := range []float64{700, 1900} {
		for _, fromS := range []float64{0.04, 0.85} {
			fromS += up + float64(i)
			if power, share := s.tone(toneHz, fromS, fromS+0.1); share < 0.95 || power < 0.1 {
				t.Errorf("at %.2f s the power is %.3f, with %.2f of it at %.0f Hz", fromS, power, share, toneHz)
			}
		}
	}
	if power, share := s.tone(700, 0, up-0.02); power == 0 || power > 0.01 || share > 0.05 {
		t.Errorf("before key-up, want faint noise; got a power of %g with %.2f in the tone", power, share)
	}

	file, err := iqfile.Open(store.path(c.ID, SigMFExt), radio.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	info, marks := file.Info(), file.Annotations()
	if info.CenterHz != towerHz || !info.Simulated || info.RateHz > 64e3 || len(marks) != 1 || math.Abs(float64(marks[0].First)/info.RateHz-up) > 0.001 {
		t.Errorf("the SigMF has %+v and %+v", info, marks)
	}
	t.Run("schema", func(t *testing.T) { checkSchema(t, store.path(c.ID, SigMFExt)) })
}

func checkSchema(t *testing.T, path string) {
	const schemaPath = "../../../../shared/data/sigmf-schema.json"
	if _, err := os.Stat(schemaPath); err != nil {
		t.Skipf("the SigMF schema is absent: %v", err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		// Go cannot compile the look-aheads in core:datetime, so that gets a stricter pattern.
		if strings.Contains(pattern, "(?!") {
			pattern = `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$`
		}
		return regexp.Compile(pattern)
	})
	archive, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	members := tar.NewReader(bytes.NewReader(archive))
	for header := new(tar.Header); !strings.HasSuffix(header.Name, "-meta"); {
		if header, err = members.Next(); err != nil {
			t.Fatal(err)
		}
	}
	meta, err := jsonschema.UnmarshalJSON(members)
	if err == nil {
		err = compiler.MustCompile(schemaPath).Validate(meta)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestALateAlertKeepsItsCallFromKeyUp(t *testing.T) {
	store := mustOpen(t, t.TempDir(), 1e9)
	record(t, store, Config{Alerts: true}, sim.Scene{DurationS: longestS + 4, Signals: []sim.Signal{melody(towerHz, 2, 0), melody(otherHz, 1, 4)}})
	if c := only(t, store); c.Reason != event.AlertStuckMicrophone || math.Abs(c.KeyUpS-leadS) > 0.05 || math.Abs(c.DurationS-longestS) > 0.1 {
		t.Errorf("got %+v", c)
	}
}

func TestACallThatOutlastsItsHoldIsReturnedTo(t *testing.T) {
	store := mustOpen(t, t.TempDir(), 1e9)
	record(t, store, tower, sim.Scene{DurationS: 17, LowHz: 126.8e6, HighHz: 127.3e6, Signals: []sim.Signal{melody(towerHz, 2, 12)}})
	c := only(t, store)
	s, heardS, silentS := listen(t, store, c), 0.0, 0.0
	for atS := 0.0; atS < c.DurationS-0.03; atS += 0.02 {
		power, low := s.tone(700, atS, atS+0.02)
		if _, high := s.tone(1900, atS, atS+0.02); power == 0 {
			silentS += 0.02
		} else if max(low, high) > 0.9 {
			heardS += 0.02
		}
	}
	// Three hops leave the radio about 6 s for a hold.
	if c.DurationS < 10 || heardS < 8 || silentS < 0.5 {
		t.Errorf("%.1f s of %+v have a tone, and %.1f s are silent", heardS, c, silentS)
	}
	checkSchema(t, store.path(c.ID, SigMFExt))
}

func TestTheOldestMakeRoom(t *testing.T) {
	const quotaBytes = 1.8e6
	dir, scene := t.TempDir(), sim.Scene{DurationS: 9}
	for i := range 4 {
		scene.Signals = append(scene.Signals, melody(towerHz, 1+2*float64(i), 1))
	}
	const orphan, unfinished, foreign = "000000_20260101T000000Z_127.025.wav", ".000000_20260101T000000Z_127.025.sigmf123", "notes.wav"
	for _, name := range []string{orphan, unfinished, foreign} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("x"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, _ := record(t, mustOpen(t, dir, quotaBytes), tower, scene)
	again := mustOpen(t, dir, quotaBytes)
	clips, n := again.Clips(), r.Counts()
	if len(clips) != 2 || !strings.HasPrefix(clips[0].ID, "000004") || !slices.Equal(clips, r.Clips()) || n.Evicted != 2 || n.Bytes > quotaBytes || again.bytes != n.Bytes {
		t.Errorf("got %+v and %+v", clips, n)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) != 2*len(exts)+1 || !slices.Contains(left, filepath.Join(dir, foreign)) {
		t.Errorf("the directory holds %q", left)
	}
	if _, err := again.Open("notes", AudioExt); err == nil {
		t.Error("a file that is no clip was opened")
	}
}

func TestNoClipEvictsOneOfAHigherRank(t *testing.T) {
	// Each clip takes about 0.66 MB, so there is room for two.
	const quotaBytes, routine, alerted = 1.8e6, reasonChannel, event.AlertBlockedCall
	dir := t.TempDir()
	for i, step := range []struct{ channel, reason, want string }{
		{"121.500", routine, "1"}, {"127.000", routine, "21"}, {"127.000", routine, "31"}, {"127.000", alerted, "41"}, {"127.000", routine, "41"},
		{"127.000", alerted, "51"}, {"121.500", routine, "61"}, {"127.000", alerted, "61"}, {"121.500", routine, "76"},
	} {
		clip := silentTake(80_000)
		clip.call.Channel, _ = band.ParseChannel(step.channel)
		clip.reason = step.reason
		err := mustOpen(t, dir, quotaBytes).save(clip)
		stored, _ := ReadStore(dir)
		var got string
		for _, c := range stored.Clips() {
			got += c.ID[5:6]
		}
		if got != step.want || (err != nil) != (i == 4 || i == 7) {
			t.Fatalf("step %d leaves the clips %s, not %s: %v", i, got, step.want, err)
		}
	}
}

func TestOnlyRoutineClipsAreAudioOnly(t *testing.T) {
	const dataHz = 126.95e6
	dir := t.TempDir()
	scene := sim.Scene{DurationS: 10, Signals: []sim.Signal{
		melody(otherHz, 1, 2), melody(towerHz, 2, 7), {Kind: sim.ACARS, FrequencyHz: dataHz, StartS: 4, DurationS: 0.6, CN0DBHz: 60},
	}}
	r, _ := record(t, mustOpen(t, dir, 1e9), Config{All: true, AudioOnly: true}, scene)
	again := mustOpen(t, dir, 1e9)
	clips := again.Clips()
	if len(clips) != 2 || !slices.Equal(clips, r.Clips()) || again.bytes != r.Counts().Bytes {
		t.Fatalf("got %+v, and then %+v", r.Clips(), clips)
	}
	stuck, routine := clips[0], clips[1]
	if _, err := os.Stat(again.path(routine.ID, SigMFExt)); err == nil || !routine.AudioOnly {
		t.Errorf("%+v has IQ", routine)
	}
	if _, share := listen(t, again, routine).tone(700, routine.KeyUpS+0.2, routine.KeyUpS+0.8); share < 0.95 {
		t.Errorf("%.2f of the routine clip's sound is its tone", share)
	}
	// Its alert came 6 s into the call.
	file, err := iqfile.Open(again.path(stuck.ID, SigMFExt), radio.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if info := file.Info(); stuck.AudioOnly || stuck.Reason != event.AlertStuckMicrophone || float64(info.Samples)/info.RateHz < leadS+7 {
		t.Errorf("%+v has %+v", stuck, info)
	}
}

func TestWhatIsChosenAndHeld(t *testing.T) {
	plain, listed := band.Channel{FrequencyHz: otherHz}, band.Channel{FrequencyHz: towerHz, Listed: true}
	atis := band.Channel{FrequencyHz: towerHz, Listed: true, Continuous: true}
	calls := []event.Transmission{
		{Channel: plain}, {Channel: listed}, {Channel: atis}, {Channel: listed, Kind: event.KindVDL2}, {Channel: listed, DurationS: heldS},
		{Channel: band.Channel{FrequencyHz: band.GuardHz}}, {ID: 1, Channel: listed, DurationS: 30 + heldS - 1}, {ID: 1, Channel: listed, DurationS: 30 + heldS},
	}
	for want, cfg := range map[string]Config{"yy...yy.": {All: true}, ".y....y.": {Listed: true}, ".yyy..y.": tower, ".....yy.": {Alerts: true}} {
		r, got := newRecorder(&Store{}, cfg), ""
		r.Observe(event.Cause{Alert: event.AlertStuckMicrophone, Call: event.Transmission{ID: 1, Channel: listed, DurationS: 30}})
		for _, call := range calls {
			got += map[bool]string{true: "y", false: "."}[r.Holds(call)]
		}
		if got != want {
			t.Errorf("%+v holds %s, not %s", cfg, got, want)
		}
	}
}

func TestCallsAtOnceAreBounded(t *testing.T) {
	cfg, scene := Config{}, sim.Scene{DurationS: 3}
	for i := range maxTakes + 2 {
		hz := math.Round(126.925e6 + float64(2*i)*band.NarrowHz)
		cfg.Channels = append(cfg.Channels, band.Channel{FrequencyHz: hz})
		scene.Signals = append(scene.Signals, sim.Signal{FrequencyHz: hz, StartS: 1 + 0.05*float64(i), DurationS: 1.2, CN0DBHz: 50})
	}
	if r, _ := record(t, mustOpen(t, t.TempDir(), 1e9), cfg, scene); r.Counts().Saved != maxTakes || r.Counts().Dropped != 2 {
		t.Errorf("got %+v", r.Counts())
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	store := mustOpen(t, filepath.Join(t.TempDir(), "clips"), 1e9)
	if err := os.Remove(store.dir); err != nil {
		t.Fatal(err)
	}
	r, outcomes := record(t, store, tower, sim.Scene{DurationS: 3, Signals: []sim.Signal{melody(towerHz, 1, 1)}})
	if len(outcomes) != 1 || outcomes[0] == nil || len(r.Clips()) > 0 || r.Counts().Dropped != 1 {
		t.Errorf("got %v and %+v", outcomes, r.Counts())
	}
}

func TestALiveRadioNeverWaits(t *testing.T) {
	// Nothing empties this recorder's queues.
	r := newRecorder(&Store{}, Config{Live: true, All: true})
	for range queuedBlocks + 2 {
		r.Offer(radio.Info{RateHz: 250e3}, iq.Block{Data: make([]byte, 8)}, 0)
	}
	dropped := func(times int, offer func()) int {
		for range times {
			offer()
		}
		return int(r.dropped.Swap(0))
	}
	got := []int{
		dropped(queuedCalls, func() { r.Observe(&event.Update{Calls: make([]event.Call, 1)}) }),
		dropped(queuedCalls/2+1, func() { r.Observe(event.Cause{Alert: event.AlertBlockedCall}) }),
		dropped(queuedClips, func() { r.enqueueClip(&take{reason: reasonChannel}) }),
		dropped(queuedClips/2+1, func() { r.enqueueClip(&take{reason: event.AlertBlockedCall}) }),
	}
	if r.droppedBlocks.Load() != 2 || !slices.Equal(got, []int{queuedCalls / 2, 1, queuedClips / 2, 1}) {
		t.Errorf("%d blocks were dropped, and %v of the routine and alerted calls and clips", r.droppedBlocks.Load(), got)
	}
}

func TestAClipWaitsForTheVerdict(t *testing.T) {
	store := mustOpen(t, t.TempDir(), 1e8)
	r := NewRecorder(store, Config{Channels: []band.Channel{{FrequencyHz: towerHz}, {FrequencyHz: otherHz}}, Saved: func(error) {}})
	info := radio.Info{CenterHz: 127e6, RateHz: 250e3, Format: iq.CU8}
	listen := func(second int64) {
		r.Offer(info, iq.Block{First: second * 250e3, Format: iq.CU8, Data: make([]byte, 500e3)}, 0)
	}
	call := event.Transmission{ID: 1, Channel: band.Channel{Name: "127.025", FrequencyHz: towerHz}, StartS: 0.5, DurationS: 6, Provisional: true}
	spur := event.Transmission{ID: 2, Channel: band.Channel{Name: "126.975", FrequencyHz: otherHz}, StartS: 0.5, DurationS: 6, Provisional: true}
	listen(0)
	r.Observe(&event.Update{Calls: []event.Call{{Transmission: call}, {Transmission: spur}}})
	for second := range int64(6) {
		listen(1 + second)
	}
	call.Provisional, spur.Provisional, spur.Withdrawn = false, false, true
	r.Observe(&event.Update{Calls: []event.Call{{Transmission: call}, {Transmission: call, Ended: true}, {Transmission: spur, Ended: true}}})
	r.Close()
	if c := only(t, store); c.FrequencyHz != towerHz || c.KeyUpS < 0.4 || c.DurationS < 6.5 {
		t.Errorf("got %+v", c)
	}
}
