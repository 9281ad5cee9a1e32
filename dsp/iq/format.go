package iq

import (
	"encoding/binary"
	"math"
)

// Format is a layout of interleaved I and Q values, little-endian.
type Format uint8

// The formats that the pipeline reads natively.
const (
	CU8 Format = iota
	CS8
	CS16
	CF32
)

// CU8Zero is the code of zero volts on an RTL2832U.
const CU8Zero = 127.4

func (f Format) String() string { return [...]string{"cu8", "cs8", "cs16", "cf32"}[f] }

// Size returns the bytes in one complex sample.
func (f Format) Size() int { return [...]int{2, 2, 4, 8}[f] }

// Step returns one quantisation step as a share of full scale, or 0 for floats.
func (f Format) Step() float64 { return [...]float64{1.0 / 128, 1.0 / 128, 1.0 / 32768, 0}[f] }

// Decode fills dst from the first len(dst) samples of src.
func (f Format) Decode(dst []complex64, src []byte) {
	le := binary.LittleEndian
	switch f {
	case CU8:
		for i := range dst {
			dst[i] = complex((float32(src[2*i])-CU8Zero)/128, (float32(src[2*i+1])-CU8Zero)/128)
		}
	case CS8:
		for i := range dst {
			dst[i] = complex(float32(int8(src[2*i]))/128, float32(int8(src[2*i+1]))/128)
		}
	case CS16:
		for i := range dst {
			v := le.Uint32(src[4*i:])
			dst[i] = complex(float32(int16(v))/32768, float32(int16(v>>16))/32768)
		}
	case CF32:
		for i := range dst {
			v := le.Uint64(src[8*i:])
			dst[i] = complex(math.Float32frombits(uint32(v)), math.Float32frombits(uint32(v>>32)))
		}
	}
}

// Encode writes src to dst, rounding and clipping as a converter does.
func (f Format) Encode(dst []byte, src []complex64) {
	le := binary.LittleEndian
	switch f {
	case CU8:
		for i, v := range src {
			dst[2*i], dst[2*i+1] = byte(code(real(v), 128, CU8Zero)), byte(code(imag(v), 128, CU8Zero))
		}
	case CS8:
		for i, v := range src {
			dst[2*i], dst[2*i+1] = byte(code(real(v), 128, 128)-128), byte(code(imag(v), 128, 128)-128)
		}
	case CS16:
		for i, v := range src {
			le.PutUint16(dst[4*i:], uint16(code(real(v), 32768, 32768)-32768))
			le.PutUint16(dst[4*i+2:], uint16(code(imag(v), 32768, 32768)-32768))
		}
	case CF32:
		for i, v := range src {
			le.PutUint32(dst[8*i:], math.Float32bits(real(v)))
			le.PutUint32(dst[8*i+4:], math.Float32bits(imag(v)))
		}
	}
}

// code returns the offset-binary code of v.
func code(v float32, scale int32, zero float32) int32 {
	// Limiting first keeps a huge value from overflowing the conversion.
	if v > 2 {
		v = 2
	} else if v < -2 {
		v = -2
	}
	return max(0, min(int32(v*float32(scale)+zero+0.5), 2*scale-1))
}
