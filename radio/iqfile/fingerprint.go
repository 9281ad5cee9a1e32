package iqfile

import (
	"fmt"

	"github.com/cespare/xxhash/v2"
)

// A fingerprint reads so many blocks, which even a spinning disk finds in a third of a second.
const fingerprintBlocks, fingerprintBlockSamples = 24, 4096

// Fingerprint identifies a recording by its length, the tuning in its header,
// and blocks spread from its first sample to its last. Its name and the user's
// settings play no part, so a corrected centre makes no new recording.
func (f *File) Fingerprint() (uint64, error) {
	samples, size := f.samples(), int64(f.encoding.size)
	hash, buf := xxhash.New(), make([]byte, fingerprintBlockSamples*size)
	fmt.Fprintln(hash, samples, f.rateHz, f.statedCenterHz)
	segments := f.segments
	for i := range int64(fingerprintBlocks) {
		index := max(0, samples-fingerprintBlockSamples) * i / (fingerprintBlocks - 1)
		for len(segments) > 1 && segments[1].index <= index {
			segments = segments[1:]
		}
		seg := segments[0]
		into := max(0, index-seg.index)
		block := buf[:min(fingerprintBlockSamples, seg.samples-into)*size]
		if err := f.readAt(block, seg.offsetBytes+into*size); err != nil {
			return 0, err
		}
		_, _ = hash.Write(block) // It cannot fail.
	}
	return hash.Sum64(), nil
}
