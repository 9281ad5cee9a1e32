package hub

import (
	"encoding/json"
	"strings"
	"testing"

	"sensed/fusion"
	"sensed/internal/fleet/link"
)

func FuzzPasswords(f *testing.F) {
	f.Add("# note\r\nnorth mast = 3f9c1e0b7a5d4c28\rhub=b81d66a2=c07e93f5\n")
	f.Fuzz(func(t *testing.T, text string) {
		passwords, err := parsePasswords("file", text)
		if err != nil && (strings.ContainsAny(err.Error(), "\r\n") || !strings.HasPrefix(err.Error(), "file")) {
			t.Fatalf("not one line that names the file: %q", err)
		}
		for name, password := range passwords {
			if name != link.HubUser && link.CheckName(name) != nil || len(password) < leastPasswordBytes || strings.ContainsAny(password, "\r\n") {
				t.Errorf("accepted %q = %q", name, password)
			}
		}
	})
}

// FuzzMessages puts two messages among a sound station's, and expects figures that can be served.
func FuzzMessages(f *testing.F) {
	const zeroS = 1.8e9
	hopped := stretch("south", 2, 7, zeroS, 124.5e6)
	hopped.Reports[0].Spans[0].Visit, hopped.Reports[0].Calls[0].Hopped = fusion.Visit{RevisitS: 8, ObservedS: 0.2, BusyS: 0.1}, true
	for _, m := range []link.Message{stretch("south", 2, 7, zeroS, 124.5e6), hopped} {
		f.Add(m.ForPart(24).Encode(), stretch("south", 2, 12, zeroS, 124.5e6).ForPart(24).Encode())
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		h := newFed(t, zeroS)
		h.cfg.Parts = []int{24}
		for seq := uint64(4); seq < 50; seq += 2 {
			for _, data := range [][]byte{stretch("north", 1, seq, zeroS, 124.5e6).ForPart(24).Encode(), map[uint64][]byte{8: first, 12: second}[seq]} {
				if m, err := link.Decode(data); err == nil {
					h.take(link.Subject(m.Station, m.Part), data, zeroS+float64(seq)*fusion.ReportS)
				}
			}
		}
		h.publishFleet()
		h.stop()
		channels := h.cfg.Board.Snapshot().Channels
		if _, err := json.Marshal([]any{channels, h.cfg.Board.Status(), h.fleet.Load(), h.mark()}); err != nil {
			t.Fatal(err)
		}
		for _, c := range channels {
			if c.BusyS < 0 || c.BusyS > c.ObservedS+0.01 || c.ObservedS > mostBehindS {
				t.Fatalf("%+v", c)
			}
		}
	})
}
