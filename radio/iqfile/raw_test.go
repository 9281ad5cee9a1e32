package iqfile

import (
	"testing"

	"sensed/radio"
)

func TestRawFormats(t *testing.T) {
	s8, swapped := pack(le, scaled[int8](128, 0)), pack(be, scaled[int16](1<<15, 0))
	dataset := sigmfMeta("ci16_be", `"core:dataset": "x.dat", "core:metadata_only": true,
		"core:extensions": [{"name": "sensed", "optional": false}, {"name": "antenna", "optional": true}],`, oneCapture)
	for _, c := range []struct {
		format string
		files  []entry
	}{
		{"", []entry{{"x.complex", f32}}},
		{"", []entry{{"x.complex16s", s8}}},
		{"", []entry{{"x.complex16u", u8}}},
		{"", []entry{{"x.complex32s", s16}}},
		{"", []entry{{"x.complex32u", pack(le, scaled[uint16](1<<15, 1<<15))}}},
		{"", []entry{{"x.dat", swapped}, {"x.sigmf-meta", dataset}}},
		{"CS16", []entry{{"x.cu8", s16}}},
		{"ci16_be", []entry{{"x", swapped}}},
		{"cf32", []entry{{"x.wav", f32}}},
		{"cs16", []entry{{"x.wav", stereo16(2e6)}}},
		{"cu8", []entry{{"x.sigmf-data", u8}}},
	} {
		t.Run(c.files[0].name, func(t *testing.T) {
			checkSamples(t, mustOpen(t, save(t, c.files...), radio.Settings{CenterHz: 127e6, RateHz: 1e6, SampleFormat: c.format}))
		})
	}
}

func TestAStereoWAVAt48kIsIQIfItHasACentre(t *testing.T) {
	for name, s := range map[string]radio.Settings{"x.wav": {CenterHz: 446e6}, "x_446MHz.wav": {}} {
		f := mustOpen(t, save(t, entry{name, stereo16(48e3)}), s)
		if checkSamples(t, f); f.Info().RateHz != 48e3 || f.Info().CenterHz != 446e6 {
			t.Errorf("%s: got %+v", name, f.Info())
		}
	}
}

func TestUniversalRadioHackersNames(t *testing.T) {
	for name, want := range map[string][2]float64{
		"HackRF-20260131_120000-433_920MHz-2_400MSps-1_750MHz.complex16s": {433.92e6, 2.4e6},
		"RTL-SDR-27_145MHz-250KSps-1MHz.complex16u":                       {27.145e6, 250e3},
	} {
		if info := mustOpen(t, save(t, entry{name, u8}), radio.Settings{}).Info(); want != [2]float64{info.CenterHz, info.RateHz} {
			t.Errorf("%s: got %+v", name, info)
		}
	}
}
