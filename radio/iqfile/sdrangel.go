package iqfile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"
)

var errCutHeader = errors.New("the file is cut short inside its header: record or copy it again")

// readSDRangel reads the header of an .sdriq file.
func readSDRangel(file *io.SectionReader) (recording, error) {
	var h [32]byte
	if _, err := file.ReadAt(h[:], 0); err != nil {
		return recording{}, errCutHeader
	}
	var r recording
	switch bits := le.Uint32(h[20:]); bits {
	case 16:
		r.encoding, _ = layoutOf("ci16_le")
	case 24:
		r.encoding = low24In32
	default:
		return r, fmt.Errorf("the header gives %d bits a value, where SDRangel writes 16 or 24: check that it is an SDRangel recording", bits)
	}
	seg := segment{offsetBytes: int64(len(h)), samples: (file.Size() - int64(len(h))) / int64(r.encoding.size)}
	if crc32.ChecksumIEEE(h[:28]) == le.Uint32(h[28:]) {
		r.rateHz = float64(le.Uint32(h[0:]))
		seg.centerHz = float64(le.Uint64(h[4:]))
		seg.at = plausible(time.UnixMilli(int64(le.Uint64(h[12:]))))
	} else {
		r.rateErr = errors.New("the header is damaged (its CRC is wrong): copy the file again, or set --rate and --center")
	}
	r.segments = []segment{seg}
	return r, nil
}

// plausible returns t in UTC, or the zero time if it comes from an unset field.
func plausible(t time.Time) time.Time {
	if t = t.UTC(); t.Year() <= 1970 || t.Year() > 9000 {
		return time.Time{}
	}
	return t
}
