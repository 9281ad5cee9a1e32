package spectrogram

import (
	"bytes"
	"math"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"sensed/dsp"
)

func TestLevelsAreRoundedAsByTheLogarithm(t *testing.T) {
	for db := -250.0; db < 200; db += 0.0137 {
		if got := levelDB(int(levelOf(float32(dsp.FromDB(db))))); math.Abs(got-db) > StepDB/2+0.003 {
			t.Fatalf("%g dB became %g", db, got)
		}
	}
	if low, high := levelOf(-1)+levelOf(0)+levelOf(float32(math.NaN())), levelOf(float32(math.Inf(1))); low != 0 || high != levels-1 {
		t.Error(low, high)
	}
}

func TestAnyTileIsReadAsItWasWritten(t *testing.T) {
	var l loader
	rapid.Check(t, func(t *rapid.T) {
		bins := rapid.IntRange(1, 9).Draw(t, "bins")
		anyLevel := rapid.OneOf(rapid.IntRange(400, 416), rapid.IntRange(0, levels-1))
		written := &tile{header: header{Layout: layout{StepMS: 1000, Width: fineWidth, Bins: int32(bins)}, UntilMS: 1}}
		for i := range rapid.IntRange(0, 6).Draw(t, "rows") {
			values := rapid.SliceOfN(rapid.Map(anyLevel, func(l int) float32 { return densities[l] }), bins, bins).Draw(t, "row")
			written.add(Reduce(i%2), row{uint16(3 * i), rapid.Uint32().Draw(t, "ms")}, values, 1)
		}
		var b recordBuilder
		b.add(written)
		stored := b.bytes(7)
		c := scan(bytes.NewReader(stored), int64(len(stored)))
		for reduce, want := range written.planes {
			if got, err := l.load(c.tiles()[0], Reduce(reduce)); err != nil || !slices.Equal(got.rows, want.rows) || !slices.Equal(got.levels, want.levels) {
				t.Fatalf("got %v, %v, want %v", got, err, want)
			}
		}
	})
}

// keptDir has 1,300 s of air{toneDB: -60} from noon, as version 1 stored them. Later versions must go on reading it.
const keptDir = "testdata/version1"

func TestVersion1IsRead(t *testing.T) {
	r := NewReader(keptDir, false)
	expectObserved(t, r, 1300)
	for _, toS := range []float64{1000, 1e5} {
		v := view(t, r, between(0, toS), 1000)
		v.expect(t, 900, toneHz, -60-spreadDB)
		v.expect(t, 900, centerHz, noiseDB)
	}
}

func FuzzRecords(f *testing.F) {
	kept, err := os.ReadFile(filesOf(f, keptDir, 1)[0])
	if err != nil {
		f.Fatal(err)
	}
	f.Add(kept, uint8(0), uint8(0))
	f.Add(bytes.Repeat([]byte{0xff, 1}, 20), uint8(2), uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, rows, bins uint8) {
		c := scan(bytes.NewReader(data), int64(len(data)))
		if c.end > int64(len(data)) {
			t.Errorf("the records end at %d of %d bytes", c.end, len(data))
		}
		coarsen(c.tiles(), coarsest)
		// The checksums would keep nearly every input from the decoder.
		var l loader
		if l.decode(data, int(rows), int(bins)+1) == nil && len(l.plane.levels) != int(rows)*(int(bins)+1) {
			t.Errorf("%d levels for %d by %d cells", len(l.plane.levels), rows, int(bins)+1)
		}
	})
}
