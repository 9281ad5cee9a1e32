package uplink

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func FuzzGPSD(f *testing.F) {
	f.Add([]byte(`{"class":"TPV","mode":3,"lat":51.47,"lon":-0.45,"altMSL":25.5,"alt":null}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		if fix, found := parseFix(line); found && (!fix.Valid() || math.IsNaN(fix.DistanceM(fix)+fix.HorizonM(fix))) {
			t.Errorf("accepted %+v", fix)
		}
	})
}

// FuzzSpool expects a damaged segment to give the records that it was counted to hold, and to keep no later one back.
func FuzzSpool(f *testing.F) {
	record := []byte("a report")
	framed := append(binary.LittleEndian.AppendUint32([]byte{byte(len(record)), 0, 0, 0}, crc32.ChecksumIEEE(record)), record...)
	f.Add(append(make([]byte, segmentHead), bytes.Repeat(framed, 3)...))
	f.Fuzz(func(t *testing.T, segment []byte) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "0000000000000001"+segmentSuffix), segment, 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := openSpool(dir, 1e9)
		if err == nil {
			err = s.add(1, []byte("the last"))
		}
		if err != nil {
			t.Fatal(err)
		}
		defer s.close()
		waiting, _, _ := s.status()
		var last []byte
		for records, remove := s.peek(20); len(records) > 0; records, remove = s.peek(20) {
			waiting, last = waiting-int64(len(records)), records[len(records)-1]
			remove(len(records))
		}
		if _, size, _ := s.status(); waiting != 0 || size != 0 || string(last) != "the last" {
			t.Errorf("%d records and %d bytes are left, after %q", waiting, size, last)
		}
	})
}
