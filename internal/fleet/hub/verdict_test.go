package hub

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"testing"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/fleet/link"
)

func endedCalls(h fed) []event.Transmission {
	calls, _ := h.cfg.Board.Transmissions(event.Filter{Limit: 10})
	return calls
}

func TestAStreamOfVersion1IsFused(t *testing.T) {
	text, err := os.ReadFile("testdata/stream-version1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	h := newFed(t, 1.7e9)
	for line := range bytes.Lines(text) {
		var m struct {
			Subject string
			StampS  float64
			Data    []byte
		}
		if err := json.Unmarshal(line, &m); err != nil || m.Data[0] != 1 {
			t.Fatalf("%s: %v", line, err)
		}
		h.take(m.Subject, m.Data, m.StampS)
	}
	if calls := endedCalls(h); len(calls) != 1 || calls[0].Name != "124.500" || calls[0].DurationS != 2 || calls[0].BandwidthHz != 0 || calls[0].HasDepth {
		t.Errorf("got %+v", calls)
	}
}

// Two carriers are provisional from 2 s to 20 s, when one is confirmed and the other withdrawn.
func TestAHubWaitsForTheVerdict(t *testing.T) {
	const confirmed, withdrawn, jammed, spur = 10, 20, 30, 40
	h := newFed(t, zeroS)
	channels := h.cfg.Fusion.Plan.Channels
	reporter := fusion.Reporter{Next: fusion.Report{FromS: zeroS}}
	for seq := uint64(1); seq <= 100; seq++ {
		nowS, ledger := float64(seq)*fusion.ReportS, make([]event.Tally, len(channels))
		for i := range 100 {
			ledger[i] = event.Tally{State: event.Idle, ObservedS: fusion.ReportS, SensitivityDBHz: 23, Spur: i == spur}
		}
		ledger[jammed] = event.Tally{Reason: event.Jammed}
		for _, i := range []int{confirmed, withdrawn} {
			if nowS <= 2 || nowS > 20 {
				continue
			}
			if ledger[i] = (event.Tally{State: event.Busy}); nowS == 20 {
				ledger[i] = event.Tally{State: event.Idle, ObservedS: 18}
			}
			reporter.Call(fusion.Call{Ended: nowS == 20, Transmission: event.Transmission{
				ID: uint64(i), Channel: channels[i], StartS: zeroS + 2, DurationS: nowS - 2, CN0DBHz: 50, Confidence: 1, Significant: true,
				BandwidthHz: 40, HasDepth: true, Provisional: nowS < 20, Withdrawn: nowS == 20 && i == withdrawn,
			}})
		}
		reporter.Listen(channels, ledger)
		m := link.Message{Station: "north", Run: 1, Part: 24, SentS: zeroS + nowS, Reports: []link.Numbered{{Seq: seq, Parts: []int{24}, Report: reporter.Take(zeroS + nowS)}}}
		h.take(link.Subject("north", 24), m.Encode(), m.SentS+0.01)
		if row := h.cfg.Board.Snapshot().Channels[withdrawn]; nowS == 15 && (row.State != event.Busy || row.Transmissions != 0 || row.BusyS != 0) {
			t.Errorf("before the verdict: %+v", row)
		}
	}
	if calls := endedCalls(h); len(calls) != 1 || calls[0].FrequencyHz != channels[confirmed].FrequencyHz || calls[0].BandwidthHz != 40 || !calls[0].HasDepth || calls[0].Depth != 0 {
		t.Errorf("got %+v", calls)
	}
	rows := h.cfg.Board.Snapshot().Channels
	for i, busyS := range map[int]float64{confirmed: 18, withdrawn: 0} {
		if row := rows[i]; math.Abs(row.BusyS-busyS) > 1e-3 || math.Abs(row.ObservedS-25) > 0.5 || row.State != event.Idle || row.SensitivityDBHz != 23 {
			t.Errorf("got %+v", row)
		}
	}
	if _, ledger := h.combiner.Advance(zeroS + 26); rows[jammed].Reason != event.Jammed || rows[110].Reason != event.NotTuned || !ledger[spur].Spur || ledger[0].Spur {
		t.Errorf("got %+v, %+v and %+v", rows[jammed], rows[110], ledger[spur])
	}
	if _, ledger := h.combiner.Advance(zeroS + 30); ledger[0].Reason != event.NoSamples || ledger[0].SensitivityDBHz != 0 {
		t.Errorf("after the station fell silent: %+v", ledger[0])
	}
}
