package iqfile

import (
	"fmt"

	"github.com/cespare/xxhash/v2"
)

// A fingerprint reads so many blocks, which even a spinning disk finds in a third of a second.
const fingerprintBlocks, fingerprintBlockSamples = 24, 4096

// headerTuning is what a header states, with 0 for what it omits.
type headerTuning struct {
	RateHz   float64 `json:"rate_hz"`
	CenterHz float64 `json:"center_hz"`
}

// originalTuning is that of the header that the samples came with. Metadata that was made to annotate them keeps it, so
// that both are one recording.
func (f *File) originalTuning() headerTuning {
	if f.original != nil {
		return *f.original
	}
	return headerTuning{f.rateHz, f.statedCenterHz}
}

// Fingerprint identifies a recording by its length, the tuning in its header,
// and blocks spread from its first sample to its last. Its name and the user's
// settings play no part, so a corrected centre makes no new recording.
func (f *File) Fingerprint() (uint64, error) {
	samples, size := f.samples(), int64(f.encoding.size)
	hash, buf := xxhash.New(), make([]byte, fingerprintBlockSamples*size)
	tuning := f.originalTuning()
	fmt.Fprintln(hash, samples, tuning.RateHz, tuning.CenterHz)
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
