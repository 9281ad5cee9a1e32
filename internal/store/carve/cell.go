package carve

import (
	"encoding/binary"
	"math"
)

// cell is a row with its ID, or an index's entry.
type cell struct {
	id     int64
	values []any
}

// cells returns those of a b-tree page that can be read, and whether the page is in order.
func (f *file) cells(page []byte) (cells []cell, whole bool) {
	pointers, childBytes := page[8:], 0
	if page[0] == indexInterior {
		pointers, childBytes = page[12:], 4
	}
	n := int(binary.BigEndian.Uint16(page[3:]))
	// A count that is too high takes in old pointers, which repeat others or lie before the cells.
	seen, first := map[int]bool{}, int(binary.BigEndian.Uint16(page[5:]))
	whole = true
	for i := range min(n, len(pointers)/2) {
		if at := int(binary.BigEndian.Uint16(pointers[2*i:])) + childBytes; at >= 8 && at < len(page) && !seen[at] {
			seen[at], whole = true, whole && at >= first
			var c cell
			size, rest := varint(page[at:])
			if page[0] == tableLeaf {
				c.id, rest = varint(rest)
			}
			if c.values = decode(f.payload(rest, size)); c.values != nil {
				cells = append(cells, c)
			}
		}
	}
	return cells, whole && len(cells) == n
}

// payload returns the size bytes that begin in local and may go on in overflow pages, or nil. No index entry may be that long.
func (f *file) payload(local []byte, size int64) []byte {
	if size < 0 || size > int64(f.count)*int64(f.pageBytes) {
		return nil
	}
	most, least := int64(f.pageBytes-35), int64((f.pageBytes-12)*32/255-23)
	if size <= most {
		if size > int64(len(local)) {
			return nil
		}
		return local[:size]
	}
	n := least + (size-least)%int64(f.pageBytes-4)
	if n > most {
		n = least
	}
	if n+4 > int64(len(local)) {
		return nil
	}
	data := local[:n:n]
	for next := be32(local[n:]); int64(len(data)) < size; {
		if next == 0 || next > f.count {
			return nil
		}
		page := f.page(next)
		data, next = append(data, page[4:]...), be32(page)
	}
	return data[:size]
}

// decode returns a record's values, or nil unless they fill it exactly.
func decode(record []byte) (values []any) {
	headerBytes, rest := varint(record)
	if headerBytes <= int64(len(record)-len(rest)) || headerBytes > int64(len(record)) {
		return nil
	}
	header, body := record[len(record)-len(rest):headerBytes], record[headerBytes:]
	for len(header) > 0 {
		var serialType, size int64
		switch serialType, header = varint(header); {
		case serialType >= 12:
			size = (serialType - 12) / 2
		case serialType < 0 || serialType > 9:
			return nil
		default:
			size = [...]int64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0}[serialType]
		}
		if size > int64(len(body)) {
			return nil
		}
		values, body = append(values, value(serialType, body[:size])), body[size:]
	}
	if len(body) > 0 {
		return nil
	}
	return values
}

func value(serialType int64, data []byte) any {
	switch {
	case serialType == 0:
		return nil
	case serialType < 7:
		v := int64(int8(data[0]))
		for _, b := range data[1:] {
			v = v<<8 | int64(b)
		}
		return v
	case serialType == 7:
		return math.Float64frombits(binary.BigEndian.Uint64(data))
	case serialType < 10:
		return serialType - 8
	case serialType%2 == 1:
		return string(data)
	}
	return data
}

// varint reads one of SQLite's, which are big-endian, unlike Go's. It gives -1 if data ends first.
func varint(data []byte) (v int64, rest []byte) {
	for i, b := range data {
		if i == 8 {
			return v<<8 | int64(b), data[9:]
		}
		if v = v<<7 | int64(b&0x7f); b < 0x80 {
			return v, data[i+1:]
		}
	}
	return -1, nil
}
