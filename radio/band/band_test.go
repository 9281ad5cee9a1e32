package band

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestParseHz(t *testing.T) {
	for text, want := range map[string]Hz{
		"127012500": 127012500, "127.0125M": 127012500, "127.0125MHz": 127012500, " 127.0125 mhz ": 127012500,
		"2400k": 2.4e6, "2.4e6": 2.4e6, "2.4E+06": 2.4e6, "2.4MS/s": 2.4e6, "250ksps": 250e3,
		"1.09G": 1.09e9, ".5M": 5e5, "8.33k": 8330, "1.001M": 1001000,
	} {
		if got, err := ParseHz(text); got != want || err != nil {
			t.Errorf("ParseHz(%q) = %f, %v, want %f", text, got, err, want)
		}
		if again, _ := ParseHz(want.String()); again != want {
			t.Errorf("%f prints as %v, which reads as %f", want, want, again)
		}
	}
	for _, text := range []string{"", "M", "0", "-1M", "NaN", "inf", "127,5M", "1.2.3", "0x10", "1e999", "5T", "1MM"} {
		if got, err := ParseHz(text); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%q", text)) {
			t.Errorf("ParseHz(%q) = %v, %v, want an error that quotes it", text, got, err)
		}
	}
}

// Each 25 kHz block has its own name, then three for its thirds, 5 kHz apart.
func TestEveryAirbandName(t *testing.T) {
	plan, err := NewPlan(126e6, 128e6, 0, nil)
	if err != nil || len(plan.Channels) != 2280 {
		t.Fatalf("NewPlan: %v, or not 2,280 channels", err)
	}
	name := func(kHz int) string { return fmt.Sprintf("%.3f", float64(kHz)/1e3) }
	check := func(text string, want Channel) {
		t.Helper()
		if got, err := ParseChannel(text); got != want || err != nil {
			t.Fatalf("ParseChannel(%q) = %+v, %v, want %+v", text, got, err, want)
		}
	}
	for i, got := range plan.Channels {
		blockKHz, third := 118000+25*(i/3), i%3
		want := Channel{Name: name(blockKHz + 5 + 5*third), FrequencyHz: float64(blockKHz*1000 + []int{0, 8333, 16667}[third])}
		check(want.Name, want)
		if third == 0 {
			want.Name = name(blockKHz)
			check(want.Name, want)
		}
		if got != want {
			t.Fatalf("channel %d is %+v, want %+v", i, got, want)
		}
		for _, spelling := range []string{"%.3f", "%.4f", "%.6f", "%.4fM", "%.5f MHz"} {
			check(fmt.Sprintf(spelling, want.FrequencyHz/1e6), want)
		}
		check(fmt.Sprintf("%.0f", want.FrequencyHz), want)
		check(fmt.Sprintf("%.2f", want.FrequencyHz/1e3), want)
		for _, offsetHz := range []float64{-4100, 0, 4100} {
			if nearest := plan.Nearest(want.FrequencyHz + offsetHz); nearest != i {
				t.Fatalf("%+g Hz from channel %d is nearest to %d", offsetHz, i, nearest)
			}
		}
	}
}

func TestANameIsNotAFrequency(t *testing.T) {
	for text, want := range map[string]Channel{
		"118.000": {Name: "118.000", FrequencyHz: 118000000},
		"118.005": {Name: "118.005", FrequencyHz: 118000000},
		"118.010": {Name: "118.010", FrequencyHz: 118008333},
		"118.015": {Name: "118.015", FrequencyHz: 118016667},
		"132.835": {Name: "132.835", FrequencyHz: 132833333},
		"136.990": {Name: "136.990", FrequencyHz: 136991667},
		"121.5":   {Name: "121.500", FrequencyHz: 121500000},
		"123.07":  {Name: "123.075", FrequencyHz: 123075000},
		"123.02":  {Name: "123.025", FrequencyHz: 123025000},
	} {
		if got, err := ParseChannel(text); got != want || err != nil {
			t.Errorf("ParseChannel(%q) = %+v, %v, want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"118.045", "118.095", "136.995", "118.003", "tower", ""} {
		if got, err := ParseChannel(text); err == nil {
			t.Errorf("ParseChannel(%q) = %+v, want an error", text, got)
		}
	}
}

func TestAListedNameWins(t *testing.T) {
	listed, _ := ParseChannel("118.030")
	plan, err := NewPlan(118e6, 120e6, 0, []Channel{listed})
	if err != nil {
		t.Fatal(err)
	}
	if got := plan.Channels[plan.Nearest(118.025e6)]; got.Name != "118.030" || !got.Listed {
		t.Errorf("got %+v, want 118.030, listed", got)
	}
	if got := plan.Channels[plan.Nearest(118.05e6)]; got.Name != "118.050" || got.Listed {
		t.Errorf("got %+v, want 118.050, not listed", got)
	}
}

func TestGridOutsideTheAirband(t *testing.T) {
	for _, c := range []struct {
		lowHz, highHz, spacingHz float64
		want                     string
	}{
		{868.9e6, 868.96e6, 0, "868.900 868.925 868.950"},
		{446e6, 446.025e6, 12.5e3, "446.000 446.0125 446.025"},
	} {
		plan, err := NewPlan(c.lowHz, c.highHz, c.spacingHz, nil)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, channel := range plan.Channels {
			names = append(names, channel.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	plan, err := NewPlan(136.9e6, 137.05e6, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := plan.Channels[Count:]; len(got) != 3 || got[0].Name != "137.000" || plan.WidthHz(137e6) != 25e3 || plan.WidthHz(136.9e6) != NarrowHz {
		t.Errorf("above the airband: %+v, want three channels of 25 kHz from 137.000", got)
	}
	for _, spacingHz := range []float64{1, -25e3, 2e6, math.NaN()} {
		if _, err := NewPlan(868e6, 869e6, spacingHz, nil); err == nil || !strings.Contains(err.Error(), "--spacing") {
			t.Errorf("a spacing of %g gave %v, want an error that names --spacing", spacingHz, err)
		}
	}
}

func FuzzParseChannel(f *testing.F) {
	for _, text := range []string{"118.005", "132.8333M", "123.07", "1.215e8"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := ParseChannel(text); err == nil {
			if again, _ := ParseChannel(c.Name); again != c || !InAirband(c.FrequencyHz) {
				t.Errorf("%q is %+v, whose name is %+v", text, c, again)
			}
		}
	})
}
