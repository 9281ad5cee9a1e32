package sim

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
)

// Frame makes an ACARS burst a whole block that fills its duration. The zero
// value gives 53 ms of pre-key and then random characters.
type Frame struct {
	// PreKeyS is the length of the 2,400 Hz tone before the block.
	PreKeyS float64 `toml:"pre_key_s"`
	// BareS is the time for which the carrier is unmodulated before that tone, and again after the block.
	BareS float64 `toml:"bare_s"`
}

const (
	// acarsOverhead is the number of characters in a block with no text.
	acarsOverhead = 22
	// acarsMostText is the most text that one block holds.
	acarsMostText = 220
)

// acarsBlock returns about so many characters, with their parity: sync, mode,
// address, acknowledgement, label, block number, text, checksum and suffix.
func acarsBlock(r *rand.Rand, length int) []byte {
	const letters, digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	pick := func(from string) byte { return from[r.IntN(len(from))] }
	block := fmt.Appendf(nil, "%s2.N%04d%c\x15%c%c%c\x02", acarsHeader, r.IntN(10000), pick(letters), pick("HQ_5B"), pick(digits), pick(digits))
	end := len(block) + min(max(length-acarsOverhead, 0), acarsMostText)
	for len(block) < end {
		// Reports are words and numbers, in columns padded with spaces or zeros.
		alphabet := [...]string{letters, letters, digits, digits, " ", "0"}[r.IntN(6)]
		for range 2 + r.IntN(7) {
			block = append(block, pick(alphabet))
		}
		block = append(block, pick(" ,/.\n"))
	}
	block = append(block[:end], '\x03')
	var crc uint16
	for i := range block {
		block[i] |= byte(1-bits.OnesCount8(block[i])%2) << 7
		if i >= len(acarsHeader) {
			// CRC-16/CCITT, low bit first, from the mode to the end of the text.
			crc ^= uint16(block[i])
			for range 8 {
				crc = crc>>1 ^ 0x8408*(crc&1)
			}
		}
	}
	return append(block, byte(crc), byte(crc>>8), 0x7f)
}

// tilted is audio behind a filter.
type tilted struct {
	audio  audio
	filter biquad
	gain   float64
}

func (t *tilted) next() float64 { return min(max(t.gain*t.filter.filter(t.audio.next()), -1), 1) }

// newACARS returns the audio of an ACARS signal.
func newACARS(s Signal, stepS float64, r *rand.Rand) audio {
	m := &msk{rand: r, stepS: stepS, last: 1, preKeyBits: acarsPreKeyBits}
	if s.Frame.PreKeyS > 0 {
		m.preKeyBits, m.bareBits = int((s.Frame.BareS+s.Frame.PreKeyS)*acarsBaud), int(s.Frame.BareS*acarsBaud)
		m.block = acarsBlock(r, int((s.DurationS-s.Frame.PreKeyS-2*s.Frame.BareS)*acarsBaud/8))
	}
	if s.TiltDB == 0 {
		return m
	}
	// The tones lie half an octave to each side of 1,700 Hz. The louder keeps the depth.
	return &tilted{m, newTilt(s.TiltDB, 1700*stepS), amplitude(-math.Abs(s.TiltDB) / 2)}
}
