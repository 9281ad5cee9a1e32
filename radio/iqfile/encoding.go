package iqfile

import (
	"encoding/binary"
	"math"

	"sensed/dsp/iq"
)

// encoding is a layout of samples on disk.
type encoding struct {
	// size is the bytes in one complex sample.
	size int
	// format is what Read gives.
	format iq.Format
	// value reads an I or a Q value. It is nil where the bytes are in format already.
	value func([]byte) float32
}

// layout is an encoding with what SigMF calls it.
type layout struct {
	encoding
	// datatype is empty where SigMF has none.
	datatype string
	// bits is how many bits of each value are used, where that is not all.
	bits int
}

// layoutOf returns false for anything but a complex datatype of SigMF.
func layoutOf(datatype string) (layout, bool) {
	enc, ok := encodings[datatype]
	return layout{encoding: enc, datatype: datatype}, ok
}

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

// datatypes gives SigMF's name for each iq.Format.
var datatypes = [...]string{iq.CU8: "cu8", iq.CS8: "ci8", iq.CS16: "ci16_le", iq.CF32: "cf32_le"}

// encodings holds every complex datatype of SigMF.
var encodings = map[string]encoding{
	"cu8":     native(iq.CU8),
	"ci8":     native(iq.CS8),
	"ci16_le": native(iq.CS16),
	"cf32_le": native(iq.CF32),
	"ci16_be": {4, iq.CF32, func(b []byte) float32 { return float32(int16(be.Uint16(b))) / (1 << 15) }},
	"cu16_le": {4, iq.CF32, func(b []byte) float32 { return float32(int16(le.Uint16(b)-1<<15)) / (1 << 15) }},
	"cu16_be": {4, iq.CF32, func(b []byte) float32 { return float32(int16(be.Uint16(b)-1<<15)) / (1 << 15) }},
	"ci32_le": {8, iq.CF32, func(b []byte) float32 { return float32(int32(le.Uint32(b))) / (1 << 31) }},
	"ci32_be": {8, iq.CF32, func(b []byte) float32 { return float32(int32(be.Uint32(b))) / (1 << 31) }},
	"cu32_le": {8, iq.CF32, func(b []byte) float32 { return float32(int32(le.Uint32(b)-1<<31)) / (1 << 31) }},
	"cu32_be": {8, iq.CF32, func(b []byte) float32 { return float32(int32(be.Uint32(b)-1<<31)) / (1 << 31) }},
	"cf32_be": {8, iq.CF32, func(b []byte) float32 { return math.Float32frombits(be.Uint32(b)) }},
	"cf64_le": {16, iq.CF32, func(b []byte) float32 { return float32(math.Float64frombits(le.Uint64(b))) }},
	"cf64_be": {16, iq.CF32, func(b []byte) float32 { return float32(math.Float64frombits(be.Uint64(b))) }},
}

// Two layouts of 24 bits, which SigMF lacks: WAV's and SDRangel's.
var (
	packed24 = layout{encoding: encoding{6, iq.CF32, func(b []byte) float32 {
		return float32(int32(b[0])|int32(b[1])<<8|int32(int8(b[2]))<<16) / (1 << 23)
	}}}
	low24In32 = layout{encoding{8, iq.CF32, func(b []byte) float32 { return float32(int32(le.Uint32(b))) / (1 << 23) }}, "ci32_le", 24}
)

func native(f iq.Format) encoding { return encoding{size: f.Size(), format: f} }

func (e encoding) toCF32(dst, src []byte) {
	for step := e.size / 2; len(src) > 0; dst, src = dst[4:], src[step:] {
		le.PutUint32(dst, math.Float32bits(e.value(src)))
	}
}
