package hub

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"testing"

	"sensed/detect/event"
	"sensed/internal/board"
	"sensed/internal/fleet"
	"sensed/internal/fleet/link"
	"sensed/internal/store/history"
)

const zeroS = 1.8e9

// play has some stations send the reports with the numbers from first to last.
func (h fed) play(first, last uint64, channelHz float64, names ...string) {
	for seq := first; seq <= last; seq++ {
		for _, name := range names {
			h.send(stretch(name, 1, seq, zeroS, channelHz))
		}
	}
}

// offline keeps the latest list of absent stations.
type offline struct{ stations event.Offline }

func (o *offline) Observe(e event.Event) {
	if stations, ok := e.(event.Offline); ok {
		o.stations = stations
	}
}

func TestADeadStationIsRememberedUntilItIsRetired(t *testing.T) {
	dir, seq := t.TempDir(), uint64(0)
	// session runs a hub for some reports, of which there are four a second.
	session := func(reports uint64, names []string, then func(h fed, absent event.Offline)) {
		h, absent := newFed(t, zeroS+float64(seq)/4), &offline{}
		h.cfg.Board.Subscribe(absent)
		store, _ := remember(t, h.Hub, dir)
		h.play(seq+1, seq+reports, 124.5e6, names...)
		seq += reports
		then(h, absent.stations)
		if h.stop(); store.Close(true) != nil {
			t.Fatal("history was not written")
		}
	}
	session(20, []string{"north", "south"}, func(fed, event.Offline) {})
	session(100, []string{"north"}, func(h fed, absent event.Offline) {
		if stations := h.Fleet().Stations; len(stations) != 2 || stations[1].Online || stations[1].LastSeen.Unix() != zeroS+5 || len(absent) > 0 {
			t.Errorf("after 25 s of silence: %+v, alerts for %v", stations, absent)
		}
	})
	session(140, []string{"north"}, func(_ fed, absent event.Offline) {
		if len(absent) != 1 || absent["south"].Unix() != zeroS+5 {
			t.Errorf("after a minute: alerts for %v", absent)
		}
	})
	session(4, []string{"north"}, func(h fed, absent event.Offline) {
		if len(absent) != 1 {
			t.Errorf("just after a restart: alerts for %v", absent)
		}
		for name, want := range map[string]error{"north": fleet.ErrOnline, "west": fleet.ErrNoStation, "south": nil} {
			if err := h.retire(name); !errors.Is(err, want) {
				t.Errorf("retiring %s gives %v", name, err)
			}
		}
	})
	session(140, []string{"north"}, func(h fed, absent event.Offline) {
		if stations := h.Fleet().Stations; len(stations) != 1 || len(absent) > 0 {
			t.Errorf("after retiring: %+v, alerts for %v", stations, absent)
		}
	})
}

func TestOnlyARehearsalTakesSimulatedStations(t *testing.T) {
	for _, rehearsal := range []bool{false, true} {
		h := newFed(t, zeroS)
		h.cfg.Board = board.New(board.Settings{}, rehearsal)
		var err error
		if h.Hub, err = New(h.cfg); err != nil {
			t.Fatal(err)
		}
		for seq := uint64(1); seq <= 20; seq++ {
			m := stretch("made up", 1, seq, zeroS, 124.5e6)
			m.Simulated = true
			h.send(m)
			h.send(stretch("real", 1, seq, zeroS, 125.5e6))
		}
		calls, refused := endedCalls(h), h.Fleet().Refused["simulated"]
		if want := map[bool]int{false: 1, true: 2}[rehearsal]; len(calls) != want || len(h.Fleet().Stations) != want || (refused == 0) != rehearsal ||
			slices.ContainsFunc(calls, func(c event.Transmission) bool { return c.Simulated != rehearsal }) {
			t.Errorf("rehearsal %v: %d refused, and %+v", rehearsal, refused, calls)
		}
	}
}

func TestAClusterListsNoChannelThatIsOnAir(t *testing.T) {
	h := newFed(t, zeroS)
	free := func() []string { return h.Fleet().Clusters[0].CommonChannels }
	// Calls on 125.500 begin only after the cluster has been formed.
	h.play(1, 20, 124.5e6, "north", "south")
	if got := free(); !slices.Contains(got, "125.500") || slices.Contains(got, "124.500") {
		t.Fatalf("at first: %v", got)
	}
	if h.play(21, 26, 125.5e6, "north", "south"); slices.Contains(free(), "125.500") || len(free()) == 0 {
		t.Errorf("during a call on 125.500: %v", free())
	}
	if h.play(27, 47, 125.5e6, "north"); len(free()) > 0 {
		t.Errorf("with a member offline: %v", free())
	}
}

// The released hub's mark has only the times and numbers that it had reached.
func TestAMarkOfSchema3LosesAndDoublesNothing(t *testing.T) {
	var stream []delivery
	for seq := uint64(1); seq <= 120; seq++ {
		m := stretch("north", 1, seq, zeroS, 124.5e6)
		for part := 24; part <= 25; part++ {
			stream = append(stream, delivery{subject: link.Subject("north", part), data: m.ForPart(part).Encode(), seq: uint64(len(stream) + 1), stampS: m.SentS + 0.01})
		}
	}
	// It stops 14 s in, just after the third call.
	const read, released = 2 * 56, `{"NowS":1800000014,"StampS":1800000014.01,"Seq":112,
		"Stations":{"north":{"Run":1,"SeenS":1800000014.01,"Seq":56,"Cursors":[{"Run":1,"Part":24,"Seq":56},{"Run":1,"Part":25,"Seq":56}]}}}`
	dir := t.TempDir()
	h := newFed(t, zeroS)
	store, _ := remember(t, h.Hub, dir)
	for _, d := range stream[:read] {
		h.take(d.subject, d.data, d.stampS)
	}
	h.stop()
	var mark Mark
	if err := errors.Join(store.Close(true), json.Unmarshal([]byte(released), &mark)); err != nil {
		t.Fatal(err)
	}

	h = newFed(t, zeroS+30)
	store, err := history.Open(history.Config{Dir: dir, Fused: true, Origin: h.date(zeroS)})
	if err != nil {
		t.Fatal(err)
	}
	h.cfg.Board.Subscribe(store)
	h.Remember(store, mark)
	for _, d := range stream[max(1, h.rereadSeq)-1:] {
		d.stale, d.again = true, d.seq <= mark.Seq
		h.receive(d)
	}
	if h.stop(); store.Close(true) != nil {
		t.Fatal("history was not written")
	}
	var o outcome
	o.read(t, dir)
	got := o.minutes[minuteKey{zeroS * 1000, history.KeyOf(124.5e6)}]
	if len(o.calls) != 6 || math.Abs(float64(got[0])-30e3) > 300 || math.Abs(float64(got[1])-12e3) > 100 {
		t.Errorf("%d calls in 30 s, observed and busy for %v ms", len(o.calls), got)
	}
}
