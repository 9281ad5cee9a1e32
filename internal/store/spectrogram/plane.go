package spectrogram

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// plane holds the means or the peaks of a tile, row by row. Stored, it is one zstd frame of:
//
//	each row's number, as the step from the row before, and its observed milliseconds (uint16, uint32)
//	each bin's mean level, as the step from the bin before (uint16)
//	each cell's distance from that mean plus 7, two to a byte, each row filled up to whole bytes
//	the level of each cell that has 15 there, as the step from the bin's last such level (varint)
//
// Noise strays a step or two from its mean. Two cells to a byte let zstd's Huffman code spend less than a bit on each.
type plane struct {
	rows   []row
	levels []level
}

type row struct {
	// number counts steps from the tile's first row.
	number     uint16
	observedMS uint32
}

const (
	rowBytes         = 6
	reach, farOff    = 7, 15
	mostRows         = 256
	mostBins         = 8192
	mostDecodedBytes = mostRows * (rowBytes + 4*mostBins)
)

var (
	errDamaged = errors.New("damaged")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	// The options are constants, and valid. A small window keeps the encoder under 1 MB, and costs nothing on noise.
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(64<<10),
			zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(2), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(mostDecodedBytes))
		return d
	})
)

// encode appends the stored form to dst.
func (p *plane) encode(dst []byte, bins int) []byte {
	raw := make([]byte, 0, len(p.rows)*rowBytes+2*bins+len(p.levels)*5/8)
	var before uint16
	for _, r := range p.rows {
		raw, before = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint16(raw, r.number-before), r.observedMS), r.number
	}
	means := make([]int, bins)
	for cells := range slices.Chunk(p.levels, bins) {
		for k, l := range cells {
			means[k] += int(l)
		}
	}
	before = 0
	for k, sum := range means {
		means[k] = (sum + len(p.rows)/2) / max(1, len(p.rows))
		raw, before = binary.LittleEndian.AppendUint16(raw, level(means[k])-before), level(means[k])
	}
	var far []byte
	lastFar := slices.Clone(means)
	for cells := range slices.Chunk(p.levels, bins) {
		for k, l := range cells {
			code := int(l) - means[k] + reach
			if code < 0 || code >= farOff {
				code, far, lastFar[k] = farOff, binary.AppendVarint(far, int64(int(l)-lastFar[k])), int(l)
			}
			if k%2 == 0 {
				raw = append(raw, byte(code))
			} else {
				raw[len(raw)-1] |= byte(code) << 4
			}
		}
	}
	return encoder().EncodeAll(append(raw, far...), dst)
}

// loader reads planes, and reuses its memory for the next.
type loader struct {
	stored, raw    []byte
	means, lastFar []level
	plane          plane
}

// load returns a plane that is borrowed until the next call.
func (l *loader) load(t *tile, reduce Reduce) (_ *plane, err error) {
	if t.file == nil {
		return &t.planes[reduce], nil
	}
	offset, h := t.offset, t.Planes[reduce]
	if reduce == Peak {
		offset += int64(t.Planes[Mean].Bytes)
	}
	l.stored = resize(l.stored, int(h.Bytes))
	if _, err := t.file.ReadAt(l.stored, offset); err != nil {
		return nil, err
	}
	if crc32.Checksum(l.stored, castagnoli) != h.Checksum {
		return nil, errDamaged
	}
	if l.raw, err = decoder().DecodeAll(l.stored, l.raw[:0]); err != nil {
		return nil, err
	}
	return &l.plane, l.decode(l.raw, int(h.Rows), int(t.Layout.Bins))
}

func (l *loader) decode(raw []byte, rows, bins int) error {
	p, pairs := &l.plane, (bins+1)/2
	if len(raw) < rows*(rowBytes+pairs)+2*bins {
		return errDamaged
	}
	// An odd row's filling is decoded too, and overwritten by the next row.
	p.rows, p.levels, l.means = resize(p.rows, rows), resize(p.levels, rows*bins+1)[:rows*bins], resize(l.means, 2*pairs)
	var before uint16
	for i := range p.rows {
		before += binary.LittleEndian.Uint16(raw)
		p.rows[i], raw = row{before, binary.LittleEndian.Uint32(raw[2:])}, raw[rowBytes:]
	}
	before = 0
	for k := range bins {
		before += binary.LittleEndian.Uint16(raw)
		l.means[k], raw = before, raw[2:]
	}
	l.lastFar = append(l.lastFar[:0], l.means...)
	means, far := l.means, raw[rows*pairs:]
	for i := range rows {
		cells := p.levels[i*bins:][:2*pairs]
		for j, pair := range raw[i*pairs:][:pairs] {
			k := 2 * j
			cells[k+1], cells[k] = means[k+1]+level(pair>>4)-reach, means[k]+level(pair&15)-reach
			if pair>>4 != farOff && pair&15 != farOff {
				continue
			}
			for ; pair != 0; k, pair = k+1, pair>>4 {
				if pair&15 == farOff {
					step, n := binary.Varint(far)
					if n <= 0 {
						return errDamaged
					}
					l.lastFar[k] += level(step)
					cells[k], far = l.lastFar[k], far[n:]
				}
			}
		}
	}
	return nil
}

// resize returns n values, whose content is undefined.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
