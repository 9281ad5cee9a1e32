package link

import (
	"errors"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/radio/band"
)

func example() Message {
	const nowS = 1.8e9
	call := fusion.Call{Ended: true, Transmission: event.Transmission{
		ID: 7, Channel: band.Channel{FrequencyHz: 124_991_667}, StartS: nowS - 3.125, DurationS: 3, CN0DBHz: 51.5, PowerDBFS: -40.5,
		OffsetHz: -120, Kind: event.KindACARS, Confidence: 0.75, Evidence: event.Evidence{9.5, -2}, Significant: true, Cut: true,
		BandwidthHz: 5200, Depth: 0.35, HasDepth: true, Provisional: true, Withdrawn: true,
	}}
	return Message{Station: "Zürich *.>", Run: 1 << 47, Previous: 3, SentS: nowS, Reports: []Numbered{{Seq: 9, Parts: []int{24, 25}, Report: fusion.Report{
		Station: "Zürich *.>", FromS: nowS - 0.25, ToS: nowS, Position: &fusion.Position{LatitudeDeg: -33.5, LongitudeDeg: 151.25, AltitudeM: 3000},
		Spans: []fusion.Span{{LowHz: 124e6, HighHz: 126e6}}, Calls: []fusion.Call{call},
		Hints:      []event.Hint{{FrequencyHz: 125_000_040, EndS: nowS - 0.5, LengthS: 2, Sigmas: 4, CN0DBHz: 12.5}},
		Conditions: []fusion.Condition{{FrequencyHz: 124e6, SensitivityDBHz: 22.5, Spur: true}, {FrequencyHz: 125e6, Jammed: true}},
	}}}}
}

func TestAMessageComesBackInItsParts(t *testing.T) {
	want := example().Reports[0]
	low, lowErr := Decode(example().ForPart(24).Encode())
	high, highErr := Decode(example().ForPart(25).Encode())
	if err := errors.Join(lowErr, highErr); err != nil {
		t.Fatal(err)
	}
	l, h := low.Reports[0], high.Reports[0]
	if l.Station != want.Station || l.FromS != want.FromS || *l.Position != *want.Position || len(l.Calls) != 1 || !reflect.DeepEqual(l.Calls[0], want.Calls[0]) || len(l.Hints) != 0 ||
		!slices.Equal(l.Conditions, want.Conditions[:1]) || !slices.Equal(h.Conditions, want.Conditions[1:]) ||
		len(h.Calls) != 0 || len(h.Hints) != 1 || h.Hints[0] != want.Hints[0] || l.Spans[0].HighHz >= 125e6-1 || h.Spans[0] != (fusion.Span{LowHz: 125e6, HighHz: 126e6}) {
		t.Errorf("got %+v\nand %+v", l, h)
	}
}

func TestVersion1IsStillRead(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.bin")
	if err != nil {
		t.Fatal(err)
	}
	want := example()
	want.Reports[0].Conditions = nil
	call := &want.Reports[0].Calls[0]
	call.BandwidthHz, call.Depth, call.HasDepth, call.Provisional, call.Withdrawn = 0, 0, false, false, false
	if got, err := Decode(data); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v: %v", got, err)
	}
	for _, data[0] = range []byte{0, Version + 1} {
		if _, err := Decode(data); err != ErrVersion {
			t.Errorf("version %d: %v", data[0], err)
		}
	}
}

func TestAMessageCutShortIsRefused(t *testing.T) {
	data := example().Encode()
	for n := range data {
		if _, err := Decode(data[:n]); err != ErrMalformed {
			t.Fatalf("%d bytes: %v", n, err)
		}
	}
}

func TestFiguresThatAreNotFiniteDoNotSpoilAMessage(t *testing.T) {
	m := example()
	m.Reports[0].Calls[0].Evidence[0], m.Reports[0].Hints[0].CN0DBHz = float32(math.NaN()), math.Inf(-1)
	if _, err := Decode(m.Encode()); err != nil {
		t.Error(err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(example().Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Decode(data); err == nil {
			if again, err := Decode(m.Encode()); err != nil || again.Station != m.Station || len(again.Reports) != len(m.Reports) {
				t.Errorf("%+v came back as %+v: %v", m, again, err)
			}
		}
	})
}

func FuzzURLs(f *testing.F) {
	f.Add("tls://hub.example:4222/, [::1]:4222 b")
	f.Fuzz(func(t *testing.T, text string) {
		urls, err := ParseURLs(text)
		if err != nil {
			return
		}
		// NATS is given them as text, and must find the servers that were checked.
		written := Access{URLs: urls}.String()
		again, err := ParseURLs(written)
		if err != nil || len(again) != len(urls) || strings.Count(written, ",") != len(urls)-1 {
			t.Fatalf("%q became %q: %v", text, written, err)
		}
		for i, u := range urls {
			if again[i].Host != u.Host || u.User != nil {
				t.Errorf("%q became %q", text, written)
			}
		}
	})
}
