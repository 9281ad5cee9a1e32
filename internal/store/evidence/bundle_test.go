package evidence

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/internal/store/history"
	"sensed/radio/band"
)

const plainSetup = `{"version":"1.1","source":"sim","radios":[{"name":"sim:site"}]}`

// The station listens from 16:00 to 19:00 on each day of a week, and is jammed from 18:00 to 18:10.
func TestAWeekOfJammedEveningsIsToldWhole(t *testing.T) {
	if testing.Short() {
		t.Skip("SQLite is slow over it under the race detector")
	}
	dir := t.TempDir()
	s := newSite(t, dir, monday, plainSetup)
	var wanted []string
	for d := range 8 {
		s.minutes = d*1440 + 16*60
		s.listen(120)
		uid := s.jam(10)
		if own := []string{s.saveClip(approach, uid, true), s.saveClip(tower, "a call", true)}; d < 7 {
			wanted = append(wanted, own...)
		}
		s.saveClip(approach, "another call", true)
		s.saveClip(tower, uid, false)
		s.alert(event.AlertBlockedCall, approach, "another call")
		s.listen(50)
	}
	s.minutes = 17 * 60
	s.alert(event.AlertBlockedCall, tower, "")
	s.alert(event.AlertOverload, band.Channel{}, "")
	s.Observe(&event.Update{ElapsedS: 17 * 3600, Plan: plan, Artefacts: []event.Artefact{{ID: 1, Reason: event.Image, Covered: event.Covered{tower}, Start: s.now(), DurationS: 3}}})
	s.close()
	saveSpectrogram(t, dir, monday.Add(17*time.Hour+55*time.Minute), 20*time.Minute)

	files := unpack(t, sourcesIn(t, dir), request(monday, monday.AddDate(0, 0, 7)))
	files.says(t, "listened to this channel for 21 h, which is 12.5% of the period", "Nothing is known of the other 6 days 3 h", "covered the channel 7 times",
		"For 1 h 10 min in all", "Recurs: 18:00-19:00 UTC, every day", "1190 calls began", "in use for 10% of the time", "blocked call (1), interference (7)",
		"about itself, which may limit this evidence: overload (1)", "mirror image", "Simulated signals", "!<script", "&lt;script&gt;", "The worst event, enlarged", "!Damaged", "!Interference was not recorded")
	for file, rows := range map[string]int{"calls.csv": 1190, "interference.csv": 7, "emitters.csv": 1, "alerts.csv": 9, "artefacts.csv": 1, "occupancy.csv": 7 * 180, "transmitter.csv": 1190} {
		if got := len(files.column(t, file, "simulated")); got != rows {
			t.Errorf("%s has %d rows, want %d", file, got, rows)
		}
	}
	if got := files.column(t, "occupancy-total.csv", "label"); got[0] != "'"+label {
		t.Errorf("a spreadsheet would run %q", got)
	}
	var clips []string
	for _, name := range files.column(t, "clips.csv", "audio") {
		clips = append(clips, files[name])
	}
	if !slices.Equal(clips, wanted) {
		t.Errorf("the clips are %q, want %q", clips, wanted)
	}
	for _, link := range regexp.MustCompile(`href="([^"]*)"`).FindAllStringSubmatch(files["summary.html"], -1) {
		if files[link[1]] == "" {
			t.Errorf("the summary links to %s", link[1])
		}
	}

	// The emitter reaches 150 kHz below the channel, and its edge must be in view.
	files = unpack(t, sourcesIn(t, dir), request(monday.Add(18*time.Hour+time.Minute), monday.Add(18*time.Hour+3*time.Minute)))
	files.says(t, "hid it throughout", "covered the channel once")
	first, _, _ := strings.Cut(files["spectrogram.csv"], "\n")
	cells := strings.Split(first, ", ")
	number := func(i int) float64 { v, _ := strconv.ParseFloat(cells[i], 64); return v }
	if rise := number(len(cells)/2) - number(6); cells[1] != "18:01:00" || number(2) > 127.19e6 || rise < 18 || rise > 22 {
		t.Errorf("the spectrogram begins %s", first)
	}
}

func TestTheStationIsDescribedAsItWas(t *testing.T) {
	const placed = `{"version":"1.1","station":"North <mast>","position":{"lat_deg":51.47,"lon_deg":-0.45,"alt_m":25},"position_from":"setting","radios":[{"name":"soapy:","gain_db":%d}]}`
	dir := t.TempDir()
	s := newSite(t, dir, monday, `{"detector":"asa-nn","radios":[{"name":"soapy:"}]}`)
	s.listen(60)
	s.close()
	s = newSite(t, dir, monday.Add(time.Hour), "")
	for _, gainDB := range []int{20, 30, 40} {
		s.setup = fmt.Sprintf(placed, gainDB)
		s.listen(1)
		must(t, s.Flush())
		s.listen(59)
	}
	s.close()
	s = newSite(t, dir, monday.Add(4*time.Hour), `{"version":"1.1","detector":"asa-nn"}`)
	s.listen(60)
	s.close()
	between := func(fromMin, toMin time.Duration, anonymous bool) unpacked {
		q := request(monday.Add(fromMin*time.Minute), monday.Add(toMin*time.Minute))
		q.Anonymous = anonymous
		return unpack(t, sourcesIn(t, dir), q)
	}

	early := between(0, 60, false)
	early.says(t, "Interference was not recorded", "!No interference", "Position<td class=\"any\"><div><bdi>Not recorded", "!51.47", "!None was given", "There is none for this period")
	if !strings.Contains(early["station.json"], `"not_recorded"`) || strings.Contains(early["station.json"], `"version":`) {
		t.Error(early["station.json"])
	}
	// The first set-up of a run holds from its start, though it is written later.
	between(60, 61, false).says(t, "Fixed at 20.0 dB", "51.47000° N, 0.45000° W, 25 m", "North &lt;mast&gt;", "No interference event was recorded")
	between(130, 170, false).says(t, "Fixed at 30.0 dB", "!20.0 dB", "!40.0 dB")
	between(30, 150, false).says(t, "Not recorded", "Fixed at 20.0 dB</bdi><small>Mon 2026-03-02 01:00:00 to Mon 2026-03-02 02:01:00", "Fixed at 30.0 dB", "!40.0 dB", "an earlier version")
	between(240, 300, false).says(t, "A hub keeps no spectrogram", "A hub keeps no clips", "!No interference")
	public := between(0, 240, true)
	public.says(t, "Withheld")
	for name, content := range public {
		if strings.Contains(content, "51.47") || strings.Contains(content, "North") {
			t.Errorf("%s gives the station away", name)
		}
	}
}

func TestThereIsNoBundleOfNothing(t *testing.T) {
	dir := t.TempDir()
	s := newSite(t, dir, monday, plainSetup)
	s.listen(10)
	s.close()
	elsewhere := request(time.Time{}, time.Time{})
	elsewhere.FrequencyHz = 118e6
	for want, q := range map[string]Request{"runs from 2026-03-02T00:00 to 2026-03-02T00:10": request(monday.Add(time.Hour), time.Time{}), "on 118.000": elsewhere} {
		if _, err := Prepare(t.Context(), sourcesIn(t, dir), q); !errors.Is(err, ErrNotObserved) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	// What has yet to come is no part of the period.
	unpack(t, sourcesIn(t, dir), request(monday, monday.AddDate(7000, 0, 0))).says(t, "for 10 min, which is 100% of the period")
}

// watcher is a history, a turn and an output, and sees whether the last is used while one of the others is held.
type watcher struct {
	*testing.T
	bytes.Buffer
	history          *history.Reader
	held             int
	reads, readsLeft int
}

var errFault = errors.New("a fault")

func (w *watcher) Read(read func(*history.Reader) error) error {
	if w.reads++; w.reads > w.readsLeft {
		return errFault
	}
	done, _ := w.takeTurn(w.Context())
	defer done()
	return w.history.Read(read)
}

func (w *watcher) takeTurn(context.Context) (func(), error) {
	w.held++
	return func() { w.held-- }, nil
}

func (w *watcher) Write(p []byte) (int, error) {
	if w.held > 0 {
		w.Error("a slow client would hold up the history")
	}
	return w.Buffer.Write(p)
}

func TestAFailureLeavesNoZipAndASlowClientHoldsNothing(t *testing.T) {
	dir := t.TempDir()
	s := newSite(t, dir, monday, plainSetup)
	gone := s.saveClip(tower, "", true)
	s.listen(1200)
	s.close()
	saveSpectrogram(t, dir, monday, time.Minute)
	sources := sourcesIn(t, dir)
	must(t, os.Remove(filepath.Join(dir, "clips", gone+".sigmf")))
	for readsLeft, r := 1, sources.History.(*history.Reader); ; readsLeft++ {
		w := &watcher{T: t, history: r, readsLeft: readsLeft}
		watched := sources
		watched.History, watched.TakeTurn = w, w.takeTurn
		b, err := Prepare(t.Context(), watched, request(monday, time.Time{}))
		must(t, err)
		err = b.Write(t.Context(), w)
		if _, opening := zip.NewReader(bytes.NewReader(w.Bytes()), int64(w.Len())); (opening == nil) != (err == nil) || w.held != 0 {
			t.Fatalf("with %d reads, writing gave %v and opening %v", readsLeft, err, opening)
		}
		if err == nil {
			break
		} else if !errors.Is(err, errFault) {
			t.Fatal(err)
		}
	}
	unpack(t, sources, request(monday, time.Time{})).says(t, "no longer there: 1 clip", "!"+gone)
}

func TestDamageIsOwnedUpTo(t *testing.T) {
	dir := t.TempDir()
	s := newSite(t, dir, monday, plainSetup)
	s.listen(600)
	s.close()
	file, err := os.ReadFile(history.Path(dir, true))
	must(t, err)
	// Only a call has the channel's name before its label.
	at := bytes.LastIndex(file, []byte(tower.Name+label))
	file[at] ^= 1
	must(t, os.WriteFile(history.Path(dir, true), file, 0o600))
	files := unpack(t, sourcesIn(t, dir), request(monday, time.Time{}))
	files.says(t, "Damaged records", "599 calls began")
}

func TestAClipWithoutIQGoesInAsAudio(t *testing.T) {
	dir := t.TempDir()
	s := newSite(t, dir, monday, plainSetup)
	path := filepath.Join(dir, "clips", s.saveClip(tower, "", true))
	s.listen(60)
	s.close()
	index, err := os.ReadFile(path + ".json")
	must(t, err)
	must(t, os.WriteFile(path+".json", bytes.Replace(index, []byte(`"audio_only":false`), []byte(`"audio_only":true`), 1), 0o600))
	must(t, os.Remove(path+".sigmf"))
	files := unpack(t, sourcesIn(t, dir), request(monday, time.Time{}))
	files.says(t, "!no longer there")
	if audio := files.column(t, "clips.csv", "audio"); len(audio) != 1 || files[audio[0]] == "" || files.column(t, "clips.csv", "sigmf")[0] != "" {
		t.Errorf("the clips are %s", files["clips.csv"])
	}
}
