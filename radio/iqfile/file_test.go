package iqfile

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/radiotest"
)

type fixture struct {
	name             string
	data             []byte
	format           iq.Format
	centerHz, rateHz float64
	start            time.Time
}

func fixtures() []fixture {
	at, none := time.Date(2023, 11, 14, 22, 13, 20, 0, time.UTC), time.Time{}
	atMS := at.Add(250 * time.Millisecond)
	auxi := chunk("auxi", []uint16{2023, 11, 2, 14, 22, 13, 20, 250}, make([]byte, 16), uint32(127e6), make([]byte, 32))
	xml := chunk("auxi", utf16.Encode([]rune(`<?xml version="1.0"?><SDR-XML-Root><Definition RadioCenterFreq="127000000" UTCSeconds="1700000000"/></SDR-XML-Root>`)))
	var s24 []byte
	for _, v := range scaled[int32](1<<23, 0) {
		s24 = append(s24, pack(le, v)[:3]...)
	}
	pcm16 := formatChunk(1, 2, 2e6, 16)
	extensible := formatChunk(0xfffe, 2, 2e6, 32, uint16(22), uint16(32), uint32(3), uint16(3), make([]byte, 14))
	meta := entry{"x/x.sigmf-meta", sigmfMeta("ci16_le", "", oneCapture)}
	return []fixture{
		{"g001_433.92M_250k.cu8", u8, iq.CU8, 433.92e6, 250e3, none},
		{"rtlsdr_868.950M_1M6_samples2.CS8", pack(le, scaled[int8](128, 0)), iq.CS8, 868.95e6, 1.6e6, none},
		{"partial 127MHz 2.4Msps (1).cs16", pack(le, s16, "abc"), iq.CS16, 127e6, 2.4e6, none},
		{"cb_27.12M_250k.cf32", f32, iq.CF32, 27.12e6, 250e3, none},
		{"gqrx_20231114_221320_127000000_1800000_fc.raw", f32, iq.CF32, 127e6, 1.8e6, at},
		{"baseband_127000000Hz_22-13-20_14-11-2023.wav", stereo16(2e6), iq.CS16, 127e6, 2e6, time.Date(2023, 11, 14, 22, 13, 20, 0, time.Local)},
		{"SDRSharp_20231114_221320Z_127000000Hz_IQ.wav", riff(formatChunk(1, 2, 2e6, 8), chunk("data", u8)), iq.CU8, 127e6, 2e6, at},
		{"SDRSharp_20231114_221320Z_7100kHz_IQ.wav", stereo16(48e3), iq.CS16, 7.1e6, 48e3, at},
		{"HDSDR_20200101_000000Z_120000kHz_RF.wav", stereo16(2e6, chunk("odd ", "x"), auxi), iq.CS16, 127e6, 2e6, atMS},
		{"SDRuno_auxi_last.wav", riff(pcm16, chunk("data", s16), auxi), iq.CS16, 127e6, 2e6, atMS},
		{"14-Nov-2023 221320.000 500.512MHz 000.wav", stereo16(2e6, xml), iq.CS16, 127e6, 2e6, at},
		{"s24_127M_250k.wav", riff(formatChunk(1, 2, 2e6, 24), chunk("data", s24)), iq.CF32, 127e6, 2e6, none},
		{"extensible_127M.wav", riff(extensible, chunk("data", f32)), iq.CF32, 127e6, 2e6, none},
		{"rf64_127M.wav", pack(le, "RF64", int32(-1), "WAVE", chunk("ds64", uint64(0), uint64(len(s16)), uint64(3), uint32(0)),
			pcm16, "data", int32(-1), s16, chunk("LIST", "INFO")), iq.CS16, 127e6, 2e6, none},
		{"length0_127M.wav", pack(le, "RIFF", int32(0), "WAVE", pcm16, "data", int32(0), s16), iq.CS16, 127e6, 2e6, none},
		{"short_127M.wav", riff(pcm16, pack(le, "data", int32(4), s16)), iq.CS16, 127e6, 2e6, none},
		{"long_127M.wav", pack(le, "RIFF", int32(-1), "WAVE", pcm16, "data", int32(-1), s16, "a"), iq.CS16, 127e6, 2e6, none},
		{"16.sdriq", sdriq(16, s16), iq.CS16, 127e6, 2e6, atMS},
		{"24.sdriq", sdriq(24, pack(le, scaled[int32](1<<23, 0))), iq.CF32, 127e6, 2e6, atMS},
		{"x.sigmf", tarOf(entry{"x/._x.sigmf-meta", u8}, entry{"x/x.sigmf-data", s16}, meta), iq.CS16, 127e6, 1e6, none},
		{"cut.sigmf", tarOf(meta, entry{"x/x.sigmf-data", slices.Repeat(s16, 99)})[:3*512+len(s16)+1], iq.CS16, 127e6, 1e6, none},
	}
}

func TestEveryWriter(t *testing.T) {
	for _, c := range fixtures() {
		t.Run(c.name, func(t *testing.T) {
			path := save(t, entry{c.name, c.data})
			f := mustOpen(t, path, radio.Settings{})
			if got := f.Info(); got.Format != c.format || got.CenterHz != c.centerHz || got.RateHz != c.rateHz ||
				!got.Start.Equal(c.start) || got.Samples != 3 || got.Live {
				t.Errorf("got %+v, want %v at %g, %g, from %v", got, c.format, c.centerHz, c.rateHz, c.start)
			}
			checkSamples(t, f)
			if got := mustOpen(t, path, radio.Settings{CenterHz: 130e6, RateHz: 3e6}).Info(); got.CenterHz != 130e6 || got.RateHz != 3e6 {
				t.Errorf("the settings lost: %+v", got)
			}
		})
	}
}

func TestNamesWithOneSetting(t *testing.T) {
	for _, c := range []struct {
		name             string
		given            radio.Settings
		centerHz, rateHz float64
	}{
		{"x_2.4M.cu8", radio.Settings{CenterHz: 127e6}, 127e6, 2.4e6},
		{"x_25M.cu8", radio.Settings{CenterHz: 127e6}, 127e6, 25e6},
		{"x_40.68M.cu8", radio.Settings{RateHz: 1e6}, 40.68e6, 1e6},
		{"x_7.1M_250k.cu8", radio.Settings{CenterHz: 7.1e6}, 7.1e6, 250e3},
		{"x_7.1M_250k.cu8", radio.Settings{RateHz: 240e3}, 7.1e6, 240e3},
		{"x_127M_250k_1M.cu8", radio.Settings{RateHz: 1e6}, 127e6, 1e6},
		{"x_2400k_127M_8k33_25kHz.cu8", radio.Settings{}, 127e6, 2.4e6},
	} {
		if got := mustOpen(t, save(t, entry{c.name, u8}), c.given).Info(); got.CenterHz != c.centerHz || got.RateHz != c.rateHz {
			t.Errorf("%s with %+v: got %g at %g", c.name, c.given, got.CenterHz, got.RateHz)
		}
	}
}

func TestBadInputGetsOneLine(t *testing.T) {
	one := func(name string, data []byte) []entry { return []entry{{name, data}} }
	twoRates, damaged := stereo16(2e6), sdriq(16, s16)
	le.PutUint32(twoRates[28:], 4e6)
	damaged[1]++
	meta := sigmfMeta("cu8", "", oneCapture)
	center, rate, none := radio.Settings{CenterHz: 127e6}, radio.Settings{RateHz: 2.4e6}, radio.Settings{}
	for _, c := range []struct {
		files []entry
		given radio.Settings
		want  string
	}{
		{one("x_127M.cu8", u8), none, "does not state its sample rate: set it with --rate"},
		{one("x_250k.cu8", u8), rate, "--center"},
		{one("x_1050kHz.wav", stereo16(44100)), radio.Settings{RateHz: 1.05e6}, "--center"},
		{one("x_127M_250k_1M.cu8", u8), none, "two sample rates, 250k and 1M"},
		{one("x_2.4M_250k.cu8", u8), center, "two sample rates"},
		{one("x_127M_128M_1M.cu8", u8), none, "two centre frequencies"},
		{one("x_127M.wav", twoRates), none, "two sample rates"},
		{one("x_127M.cu8", u8), radio.Settings{RateHz: 2.4}, "--rate gives a sample rate of 2.4 Hz"},
		{one("x_127M_100Msps.cu8", u8), none, "out of range"},
		{one("x_1M.cu8", u8), radio.Settings{CenterHz: 127}, "--center 127M"},
		{one("x_127M_1M.cu8", nil), none, "empty"},
		{one("x_127M_1M.cf32", u8), none, "before its first sample"},
		{one("x_127M_1M.bin", u8), none, "--sample-format"},
		{one("x.wav", stereo16(2e6)[:30]), center, "cut short"},
		{one("x.wav", stereo16(2e6)[:44]), center, "before its first sample"},
		{one("x.wav", f32), center, "no WAV header"},
		{one("x.wav", stereo16(2e6, slices.Repeat(chunk("JUNK"), maxChunks))), center, "1024 chunks"},
		{one("x.wav", riff(formatChunk(1, 1, 96e3, 16), chunk("data", s16))), center, "audio"},
		{one("x.wav", riff(formatChunk(1, 2, 96e3, 8), chunk("data", "aabbcc"))), center, "audio"},
		{one("x.wav", riff(formatChunk(1, 4, 96e3, 8), chunk("data", s16))), center, "4 channels"},
		{one("x.wav", riff(formatChunk(6, 2, 96e3, 8), chunk("data", s16))), center, "compressed"},
		{one("x.wav", stereo16(44100)), center, "audio"},
		{one("x.wav", stereo16(48e3)), none, "set it with --center"},
		{one("x.wav", riff(formatChunk(1, 2, 48e3, 8), chunk("data", make([]byte, 1e5), strings.Repeat("aabb", 1e4)))), center, "both channels are the same"},
		{one("x.wav", stereo16(48e3)), radio.Settings{CenterHz: 127e6, SampleFormat: "cu8"}, "leave out --sample-format"},
		{one("x_127M_1M.bin", u8), radio.Settings{SampleFormat: "u7"}, "no sample format"},
		{pair(sigmfMeta("cu8", `"core:extensions": [{"name": "packed", "version": "1", "optional": false}],`, oneCapture), u8), none, `extension "packed"`},
		{pair(sigmfMeta("cu8", `"core:dataset": "y.dat",`, oneCapture), u8), none, `core:dataset, "y.dat": no such file`},
		{[]entry{{"x.sigmf-data", u8}, {"x.sigmf-meta", sigmfMeta("cu8", `"core:dataset": "y",`, oneCapture)}, {"y", u8}}, none, `describes "y" instead`},
		{one("SDRSharp_20231114_221320Z_127000000Hz_AF.wav", stereo16(96e3)), none, "audio"},
		{one("x.sdriq", damaged), none, "CRC"},
		{one("x.sdriq", damaged[:20]), none, "cut short"},
		{one("x.sdriq", sdriq(8, s16)), none, "8 bits"},
		{one("x.sigmf-meta", meta), none, "x.sigmf-data"},
		{one("x.sigmf-data", u8), none, "x.sigmf-meta"},
		{one("x.sigmf", f32), none, "tar"},
		{one("x.sigmf", tarOf(entry{"a.sigmf-meta", meta})), none, "lacks"},
		{one("x.sigmf", tarOf(entry{"a.sigmf-meta", meta}, entry{"b.sigmf-meta", meta})), none, "several"},
		{pair(meta, nil), none, "empty"},
		{pair(meta[:len(meta)-9], u8), none, "line 2"},
		{pair(bytes.Repeat([]byte("["), 20000), u8), none, "depth"},
		{pair(make([]byte, maxMetaBytes+1), u8), none, "16 MiB"},
		{pair(sigmfMeta("cu8", "", strings.Repeat("{},", maxCaptures)+"{}"), u8), none, "100000 captures"},
		{pair(bytes.Replace(meta, []byte("1e6"), []byte(`"1M"`), 1), u8), none, "core:sample_rate"},
		{pair(bytes.Replace(meta, []byte("1e6"), []byte("-1e6"), 1), u8), none, "out of range"},
		{pair(sigmfMeta("rf32_le", "", oneCapture), f32), none, "real samples"},
		{pair(sigmfMeta("ci16", "", oneCapture), s16), none, "core:datatype"},
		{pair(sigmfMeta("cu8", `"core:num_channels": 2,`, oneCapture), u8), none, "core:num_channels"},
		{pair(sigmfMeta("cu8", `"core:dataset": "../y",`, oneCapture), u8), none, "beside"},
		{pair(sigmfMeta("cu8", "", ""), u8), none, "--center"},
		{pair(sigmfMeta("cu8", "", `{"core:sample_start": -1}`), u8), center, "not a count"},
		{pair(sigmfMeta("cu8", "", `{"core:datetime": "01/02/2024"}`), u8), center, "core:datetime"},
	} {
		path := save(t, c.files...)
		_, err := Open(path, c.given)
		if err == nil {
			t.Errorf("%s opened, want %q", c.files[0].name, c.want)
		} else if rest, named := strings.CutPrefix(err.Error(), path+": "); !named || !strings.Contains(rest, c.want) || strings.Contains(rest, "\n") {
			t.Errorf("got %q, want one line with the path and %q", err, c.want)
		}
	}
	for path, want := range map[string]string{t.TempDir(): "directory", t.TempDir() + "/x.cu8": "no such file"} {
		if _, err := Open(path, none); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPast4GiB(t *testing.T) {
	const dataBytes = 5 << 30
	header := pack(le, "RF64", int32(-1), "WAVE", chunk("ds64", uint64(0), uint64(dataBytes), uint64(0), uint32(0)),
		formatChunk(1, 2, 2e6, 16), "data", int32(-1))
	path := save(t, entry{"x_127M.wav", header})
	if err := os.Truncate(path, int64(len(header))+dataBytes); err != nil {
		t.Skipf("no sparse files here: %v", err)
	}
	if got := mustOpen(t, path, radio.Settings{}).Info().Samples; got != dataBytes/4 {
		t.Errorf("got %d samples, want %d", got, dataBytes/4)
	}
}

func TestContract(t *testing.T) {
	captures := oneCapture + `, {"core:sample_start": 5000, "core:global_index": 9000, "core:frequency": 128e6}`
	for _, datatype := range []string{"cu8", "ci16_be"} {
		t.Run(datatype, func(t *testing.T) {
			path := save(t, pair(sigmfMeta(datatype, "", captures), make([]byte, 1<<20))...)
			radiotest.Contract(t, func(t *testing.T) radio.Source {
				f, err := Open(path, radio.Settings{})
				if err != nil {
					t.Fatal(err)
				}
				return f
			})
			f, buf, ctx := mustOpen(t, path, radio.Settings{}), make([]byte, 1024), t.Context()
			if n := testing.AllocsPerRun(100, func() { f.Read(ctx, buf) }); n != 0 {
				t.Errorf("%v allocations a block", n)
			}
		})
	}
}

func TestPublicRecordings(t *testing.T) {
	for _, c := range []struct {
		name             string
		given            radio.Settings
		centerHz, rateHz float64
		samples          int64
		annotations      int
	}{
		{"V16-beacon-NB-IoT-uplink.sigmf-data", radio.Settings{}, 832344126, 640e3, 512000, 19},
		{"rtlsdr_868.950M_1M6_samples2.cu8", radio.Settings{}, 868.95e6, 1.6e6, 1 << 20, 0},
		{"rtlsdr_868.625M_2M4_issue48.cu8", radio.Settings{}, 868.625e6, 2.4e6, 102400, 0},
		{"vdl2_model_16b_1050kHz.wav", radio.Settings{CenterHz: 136.975e6, RateHz: 1.05e6}, 136.975e6, 1.05e6, 395544, 0},
	} {
		f := mustOpen(t, sharedData(t, "iq/"+c.name), c.given)
		if got := f.Info(); got.CenterHz != c.centerHz || got.RateHz != c.rateHz || got.Samples != c.samples || len(f.Annotations()) != c.annotations {
			t.Errorf("got %+v with %d annotations, want %+v", got, len(f.Annotations()), c)
		}
	}
}
