package iqfile

import (
	"bytes"
	"io"
	"path/filepath"
	"testing"

	"sensed/radio"
)

// checkParsed expects whatever is accepted to lie in order inside its file.
func checkParsed(t *testing.T, r recording, name string, sizeBytes int64) {
	f := &File{recording: r}
	if f.tune(name, radio.Settings{}) != nil {
		return
	}
	if info := f.Info(); !(info.RateHz >= radio.MinRateHz && info.RateHz <= radio.MaxRateHz && info.CenterHz > 0 && info.Samples > 0) {
		t.Fatalf("accepted %+v", info)
	}
	var offset, position int64
	for _, seg := range f.segments {
		if seg.offsetBytes < offset || seg.first < position || seg.samples > sizeBytes {
			t.Fatalf("out of order: %+v", f.segments)
		}
		offset, position = seg.offsetBytes+seg.samples*int64(f.encoding.size), seg.first+seg.samples
	}
	if offset > sizeBytes {
		t.Fatalf("samples end at byte %d of %d", offset, sizeBytes)
	}
	f.Annotations()
}

func fuzzHeader(f *testing.F, ext string, read func(*io.SectionReader) (recording, error)) {
	for _, c := range fixtures() {
		if filepath.Ext(c.name) == ext {
			f.Add(c.data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		size := int64(len(data))
		if r, err := read(io.NewSectionReader(bytes.NewReader(data), 0, size)); err == nil {
			checkParsed(t, r, "x_127M_1M"+ext, size)
		}
	})
}

func FuzzWAV(f *testing.F)      { fuzzHeader(f, ".wav", readWAV) }
func FuzzSDRangel(f *testing.F) { fuzzHeader(f, ".sdriq", readSDRangel) }
func FuzzArchive(f *testing.F)  { fuzzHeader(f, archiveExt, readArchive) }

func FuzzMetadata(f *testing.F) {
	f.Add(sigmfMeta("ci16_be", `"core:offset": 1, "core:trailing_bytes": 2,`,
		oneCapture+`, {"core:sample_start": 9, "core:global_index": 20, "core:header_bytes": 3, "core:datetime": "2026-01-01T00:00:00Z"}`))
	f.Add([]byte(`{"global":{"core:datatype":"cu8"},"annotations":[{"core:sample_start":1,"core:sample_count":2,"sensed:a":1},7]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if meta, err := readMetadata(bytes.NewReader(text), int64(len(text))); err == nil {
			if r, err := meta.locate(0, 1000); err == nil {
				checkParsed(t, r, "x_127M_1M.sigmf-meta", 1000)
			}
		}
	})
}

func FuzzName(f *testing.F) {
	for _, c := range fixtures() {
		f.Add(c.name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if r, err := readRaw(name, "", 1000); err == nil {
			checkParsed(t, r, name, 1000)
		}
	})
}
