// Package wav writes mono sound as 16-bit WAV, for clips and for live audio.
package wav

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// SampleBytes is the size of one sample.
const SampleBytes = 2

// AppendPCM appends sound, in which full scale is 1, to dst. Peaks beyond that are clipped.
func AppendPCM(dst []byte, sound []float32) []byte {
	for _, v := range sound {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(max(-math.MaxInt16, min(int64(v*math.MaxInt16), math.MaxInt16))))
	}
	return dst
}

// File returns a whole file, with a comment that players show.
func File(sound []float32, rateHz uint32, comment string) []byte {
	return chunk("RIFF", []byte("WAVE"), format(rateHz),
		chunk("LIST", []byte("INFO"), chunk("ICMT", []byte(comment+"\x00"))),
		chunk("data", AppendPCM(nil, sound)))
}

// StreamHeader returns what goes before samples that have no end. Its lengths are all ones, which players take for unknown.
func StreamHeader(rateHz uint32) []byte {
	const unknown = "\xff\xff\xff\xff"
	return slices.Concat([]byte("RIFF"+unknown+"WAVE"), format(rateHz), []byte("data"+unknown))
}

func format(rateHz uint32) []byte {
	const formatPCM, channels = uint16(1), uint16(1)
	return chunk("fmt ", formatPCM, channels, rateHz, rateHz*SampleBytes, uint16(SampleBytes), uint16(8*SampleBytes))
}

func chunk(id string, fields ...any) []byte {
	var body bytes.Buffer
	for _, field := range fields {
		_ = binary.Write(&body, binary.LittleEndian, field) // Each has a fixed size, and a buffer takes all.
	}
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte(id), uint32(body.Len())), body.Bytes(), make([]byte, body.Len()%2))
}
