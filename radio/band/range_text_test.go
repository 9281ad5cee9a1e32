package band

import (
	"slices"
	"strings"
	"testing"
)

func TestRangesAsPeopleTypeThem(t *testing.T) {
	channel := func(centerHz float64) Range { return Range{centerHz - 4166, centerHz + 4166} }
	both := []Range{channel(127.35e6), {130e6, 130.2e6}}
	for text, want := range map[string][]Range{
		"127.35,130M-130.2M":               both,
		" 127.355 ; 130 – 130.2 MHz, ":     both,
		"127350000\n130000-130200 kHz":     both,
		"127.3512\u00a0MHz 130.0 to 130.2": both,
		"127350k,130000000..130200000":     both,
		"132.835 446.1":                    {channel(132_833_333), channel(446.1e6)},
		`"127M", "128M"`:                   {channel(127e6), channel(128e6)},
		"2000000-3M":                       {{2e6, 3e6}},
		"":                                 nil,
	} {
		if got, err := ParseRanges(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v: %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"127,35": "one frequency or two", "130M-130,2M": "one frequency or two", "130.2M-130M": "lower end first", "tower": "not a frequency",
		"130M-": "not a frequency", "1-2-3": "not a frequency", "500Hz": "not a frequency", "NaN": "not a frequency", "127 350 000": "not a frequency",
	} {
		if got, err := ParseRanges(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v: %v", text, got, err)
		}
	}
}

func FuzzRanges(f *testing.F) {
	f.Add("127.35,130M-130.2M")
	f.Fuzz(func(t *testing.T, text string) {
		ranges, _ := ParseRanges(text)
		for _, r := range ranges {
			if !(r.LowHz > 0 && r.LowHz < r.HighHz && r.HighHz < 2e12) {
				t.Errorf("%q gives %v", text, r)
			}
		}
	})
}
