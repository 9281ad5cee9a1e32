package spectrogram

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
)

// record is what one write appends to a file. Stored, in little-endian order, it is:
//
//	the magic, whose last byte is the format's version
//	its ID (uint64), and the number of its tiles (uint32)
//	each tile's header, which has the size and the CRC-32C of its planes
//	the CRC-32C of all that
//	each tile's means and peaks
type record struct {
	// id is the number of the file that was folded into it, or random for a batch.
	id    uint64
	tiles []*tile
}

const (
	version     = "1"
	magic       = "\x89sensed" + version
	prefixBytes = len(magic) + 8 + 4
)

var headerBytes = binary.Size(header{})

// recordBuilder encodes tiles one by one, so that only one is in memory whole.
type recordBuilder struct {
	headers []header
	planes  []byte
}

func (b *recordBuilder) add(t *tile) {
	h := t.header
	for i := range t.planes {
		from := len(b.planes)
		b.planes = t.planes[i].encode(b.planes, int(h.Layout.Bins))
		h.Planes[i].Bytes, h.Planes[i].Checksum = uint32(len(b.planes)-from), crc32.Checksum(b.planes[from:], castagnoli)
	}
	b.headers = append(b.headers, h)
}

func (b *recordBuilder) bytes(id uint64) []byte {
	out := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64([]byte(magic), id), uint32(len(b.headers)))
	out, _ = binary.Append(out, binary.LittleEndian, b.headers) // A header has a fixed size.
	return append(binary.LittleEndian.AppendUint32(out, crc32.Checksum(out, castagnoli)), b.planes...)
}

// contents is what the headers in a file say.
type contents struct {
	records []record
	// end is where the last whole record ends.
	end int64
	// skipped counts the damaged stretches before that. What follows it may be a write under way.
	skipped int
}

func (c *contents) tiles() (all []*tile) {
	for _, r := range c.records {
		all = append(all, r.tiles...)
	}
	return all
}

func (c *contents) has(id uint64) bool {
	return slices.ContainsFunc(c.records, func(r record) bool { return r.id == id })
}

// scan reads the headers in a file. After one that is not sound, it looks for the next magic.
func scan(file io.ReaderAt, size int64) (c contents) {
	// Bytes may be missing from the record before, so the search begins just after that one's magic.
	for at, searchFrom := int64(0), int64(1); at < size; {
		r, end, sound := readRecord(file, at, size)
		if !sound {
			at = findMagic(file, searchFrom, size)
			searchFrom = at + 1
			continue
		}
		if at != c.end {
			c.skipped++
		}
		c.records, c.end, searchFrom, at = append(c.records, r), end, at+1, end
	}
	return c
}

// findMagic returns size if there is none.
func findMagic(file io.ReaderAt, from, size int64) int64 {
	piece := make([]byte, 4096)
	for ; from < size; from += int64(len(piece) - len(magic)) {
		// A sector that cannot be read is passed over like any other damage.
		n, _ := file.ReadAt(piece, from)
		if i := bytes.Index(piece[:n], []byte(magic)); i >= 0 {
			return from + int64(i)
		}
	}
	return size
}

func readRecord(file io.ReaderAt, at, size int64) (r record, end int64, sound bool) {
	head := make([]byte, prefixBytes)
	if _, err := file.ReadAt(head, at); err != nil || !bytes.HasPrefix(head, []byte(magic)) {
		return r, 0, false
	}
	r.id = binary.LittleEndian.Uint64(head[len(magic):])
	count := int64(binary.LittleEndian.Uint32(head[len(magic)+8:]))
	if end = at + int64(prefixBytes) + count*int64(headerBytes) + crc32.Size; end > size {
		return r, 0, false
	}
	head = make([]byte, end-at)
	checked := len(head) - crc32.Size
	if _, err := file.ReadAt(head, at); err != nil || crc32.Checksum(head[:checked], castagnoli) != binary.LittleEndian.Uint32(head[checked:]) {
		return r, 0, false
	}
	headers := make([]header, count)
	if _, err := binary.Decode(head[prefixBytes:], binary.LittleEndian, headers); err != nil {
		return r, 0, false
	}
	for _, h := range headers {
		if !h.plausible() {
			return r, 0, false
		}
		r.tiles = append(r.tiles, &tile{header: h, file: file, offset: end})
		end += int64(h.Planes[Mean].Bytes) + int64(h.Planes[Peak].Bytes)
	}
	return r, end, end <= size
}

// plausible bounds the memory that a tile can ask for.
func (h *header) plausible() bool {
	l := h.Layout
	return l.StepMS > 0 && tiers[coarsest].stepMS%l.StepMS == 0 && l.Width > 0 && channelWidth%l.Width == 0 && l.Bins > 0 && l.Bins <= mostBins &&
		h.SinceMS < h.UntilMS && h.Top < levels && max(h.Planes[Mean].Rows, h.Planes[Peak].Rows) <= mostRows
}
