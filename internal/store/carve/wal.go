package carve

import (
	"bytes"
	"encoding/binary"
	"os"
)

const walHeaderBytes, frameHeaderBytes = 32, 24

// wal is what a write-ahead log has committed.
type wal struct {
	pages map[uint32][]byte
	// count is the number of pages in the database, or 0 without a commit.
	count uint32
	// broken says that commits follow a damaged frame, at which SQLite stops without a word.
	broken bool
}

// LogIsBroken reports whether SQLite would drop committed transactions from a database's write-ahead log.
func LogIsBroken(path string, pageBytes int) bool {
	data, _ := os.ReadFile(path + "-wal") // What cannot be read holds no commit.
	if !parseWAL(data, pageBytes).broken {
		return false
	}
	// A log that is read while it is written can seem broken.
	again, _ := os.ReadFile(path + "-wal")
	return bytes.Equal(data, again)
}

// parseWAL checks each frame against the checksum that is stored in the one before, so that it can pass a damaged one.
func parseWAL(data []byte, pageBytes int) wal {
	w := wal{pages: map[uint32][]byte{}}
	if len(data) < walHeaderBytes {
		return w
	}
	// The salt tells this log's frames from those left by an earlier one.
	var salt []byte
	sum := data[24:32]
	damaged := !sums(sum, make([]byte, 8), data[:24])
	if !damaged {
		salt = data[16:24]
	}
	var pending [][]byte
	var commitsSinceDamage int
	for data = data[walHeaderBytes:]; len(data) >= frameHeaderBytes+pageBytes; data = data[frameHeaderBytes+pageBytes:] {
		frame, before := data[:frameHeaderBytes+pageBytes], sum
		if sum = frame[16:24]; be32(frame) == 0 || !sums(sum, before, frame[:8], frame[frameHeaderBytes:]) || salt != nil && !bytes.Equal(salt, frame[8:16]) {
			damaged = true
			continue
		}
		if salt, pending = frame[8:16], append(pending, frame); be32(frame[4:]) == 0 {
			continue
		}
		// A power cut can leave a hole in the last transaction, but in no other.
		if damaged {
			if commitsSinceDamage++; commitsSinceDamage == 1 {
				continue
			}
		}
		for _, f := range pending {
			w.pages[be32(f)] = f[frameHeaderBytes:]
		}
		w.count, w.broken, pending = be32(frame[4:]), damaged, nil
	}
	return w
}

// sums reports whether SQLite's checksum goes from before to want over some data. Its words are in this machine's order.
func sums(want, before []byte, data ...[]byte) bool {
	a, b := be32(before), be32(before[4:])
	for _, d := range data {
		for ; len(d) > 0; d = d[8:] {
			a += binary.NativeEndian.Uint32(d) + b
			b += binary.NativeEndian.Uint32(d[4:]) + a
		}
	}
	return a == be32(want) && b == be32(want[4:])
}

func be32(b []byte) uint32 { return binary.BigEndian.Uint32(b) }
