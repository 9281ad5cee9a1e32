package history

import (
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/radio/band"
)

var first = &band.Plan{Channels: []band.Channel{{Name: "118.000", FrequencyHz: 118e6}}}

// tell reports on channel 0 alone, d after the report before.
func (r *rig) tell(d time.Duration, absenceS float64, tally event.Tally, events ...event.Call) {
	r.elapsed += d
	r.Observe(&event.Update{ElapsedS: r.elapsed.Seconds(), AbsenceS: absenceS, Plan: first, Ledger: []event.Tally{tally}, Calls: events})
}

func (r *rig) provisional() event.Transmission {
	r.keyUp(0)
	t := r.onAir[0]
	t.Provisional, r.events = true, nil
	return t
}

func TestHeldTimeLandsInItsMinutesAndAWithdrawalLeavesNoCall(t *testing.T) {
	for _, withdrawn := range []bool{false, true} {
		dir := t.TempDir()
		r := newRig(t, Config{Dir: dir})
		r.tell(45*time.Second, 0, event.Tally{State: event.Idle, ObservedS: 45})
		call := r.provisional()
		r.tell(time.Second, 0, event.Tally{State: event.Busy}, event.Call{Transmission: call})
		if r.save(); len(r.journal.callsOnAir()) > 0 {
			t.Error("a crash would leave a provisional call in the history")
		}
		call.Provisional, call.Withdrawn = false, withdrawn
		if withdrawn {
			r.tell(19*time.Second, 0, event.Tally{State: event.Idle, ObservedS: 20}, event.Call{Transmission: call, Ended: true})
		} else {
			r.tell(19*time.Second, 0, event.Tally{State: event.Idle, ObservedS: 20, BusyS: 20}, event.Call{Transmission: call}, event.Call{Transmission: call, Ended: true})
		}
		r.save()
		got := onDisk(t, dir)
		if got.observedMS != 65_000 || withdrawn && len(got.calls)+len(got.busyMS) > 0 || !withdrawn && (len(got.calls) != 1 || !slices.Equal(got.busyMS, []int64{15_000, 5000})) {
			t.Errorf("withdrawn %v: %+v", withdrawn, got)
		}
	}
}

func TestHeldVisitsStandForTheTimeBetweenThem(t *testing.T) {
	const pass, absenceS, dwellS = 3 * time.Second, 4, 0.2
	r := newRig(t, Config{Dir: t.TempDir()})
	idle := event.Tally{ObservedS: dwellS}
	r.tell(pass, absenceS, idle)
	call := r.provisional()
	r.tell(pass, absenceS, event.Tally{State: event.Busy}, event.Call{Transmission: call})
	for range 4 {
		r.tell(pass, absenceS, event.Tally{State: event.Busy})
	}
	call.Provisional = false
	r.tell(pass, absenceS, event.Tally{ObservedS: 6 * dwellS, BusyS: 5 * dwellS}, event.Call{Transmission: call}, event.Call{Transmission: call, Ended: true})
	r.tell(pass, absenceS, idle)
	var allMS, busyMS int64
	for _, d := range r.journal.drafts() {
		allMS, busyMS = allMS+d.Runs[0].ObservedMS+d.Runs[0].UnseenMS, busyMS+d.Signals[0].BusyMS+d.Signals[0].UnseenBusyMS
	}
	// Five busy visits stand for five passes.
	if allMS != 21_200 || math.Abs(float64(busyMS)-15_000) > 200 {
		t.Errorf("%d of %d ms are busy", busyMS, allMS)
	}
}

func TestSpeechAndTheMarkAreReadFromAnOlderSchema(t *testing.T) {
	dir := t.TempDir()
	content, _ := os.ReadFile("testdata/v3.db")
	if err := os.WriteFile(Path(dir, false), content, 0o600); err != nil {
		t.Fatal(err)
	}
	db, err := connect(Path(dir, false), map[string][]string{})
	if err == nil {
		_, err = db.Exec(`INSERT OR REPLACE INTO mark VALUES (1, '7'); UPDATE transmissions SET power_dbfs = -300`)
		db.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, Config{Dir: dir, Fingerprint: "a"})
	var mark int
	if err := r.Mark(t.Context(), &mark); err != nil || mark != 7 {
		t.Errorf("the mark is %d: %v", mark, err)
	}
	if power := onDisk(t, dir).calls[0].PowerDBFS; event.IsLevel(power) {
		t.Errorf("a call with no power has %v", power)
	}
	r.call(3, time.Second)
	r.keyUp(6)
	data := r.onAir[6]
	data.Kind = "acars"
	r.onAir[6] = data
	r.keyDown(6)
	r.save()
	r.release()
	for fingerprint, want := range map[string][]float64{"": {118e6, 118.025e6}, "a": {118e6}} {
		var got []float64
		err := newRig(t, Config{Dir: dir, Fingerprint: fingerprint}).RecallSpeech(t.Context(), func(hz float64) { got = append(got, hz) })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("recording %q recalls %v: %v", fingerprint, got, err)
		}
	}
}
