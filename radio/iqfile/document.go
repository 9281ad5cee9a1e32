package iqfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// object is a JSON object whose values stay as they were written, so that no unknown field and no digit of a big integer is lost.
type object map[string]json.RawMessage

// set takes values that JSON can hold.
func (o object) set(key string, value any) { o[key] = encode(value) }

// get leaves into alone where the key is absent or of another type.
func (o object) get(key string, into any) { _ = json.Unmarshal(o[key], into) }

// encode is json.Marshal without its escapes for HTML, which would make people's comments hard to read.
func encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Whatever is left empty fails when the document is indented.
	return text.Bytes()
}

// document is a whole .sigmf-meta file, open for editing.
type document struct {
	global      object
	captures    []object
	annotations []json.RawMessage
	// others are the top-level keys that SigMF does not have.
	others object
}

// newDocument takes metadata that has been read without error, or none.
func newDocument(text []byte) *document {
	d := &document{}
	_ = json.Unmarshal(text, &d.others)
	for key, into := range d.parts() {
		d.others.get(key, into)
		delete(d.others, key)
	}
	if d.global == nil {
		d.global = object{}
	}
	if d.captures = slices.DeleteFunc(d.captures, func(c object) bool { return c == nil }); len(d.captures) == 0 {
		d.captures = []object{{}}
	}
	sortByStart(d.captures, func(c object) object { return c })
	return d
}

func (d *document) parts() map[string]any {
	return map[string]any{"global": &d.global, "captures": &d.captures, "annotations": &d.annotations}
}

// fieldsOf returns nil for anything but an object.
func fieldsOf(text json.RawMessage) (fields object) {
	_ = json.Unmarshal(text, &fields)
	return fields
}

// sortByStart puts captures or annotations in the order that SigMF demands.
func sortByStart[T any](list []T, fields func(T) object) {
	type started struct {
		start position
		item  T
	}
	all := make([]started, len(list))
	for i, item := range list {
		all[i].item = item
		fields(item).get(startKey, &all[i].start)
	}
	slices.SortStableFunc(all, func(a, b started) int { return cmp.Compare(a.start, b.start) })
	for i := range all {
		list[i] = all[i].item
	}
}

// text gives the file's content, with global first, where people look for it.
func (d *document) text() ([]byte, error) {
	d.annotations = append([]json.RawMessage{}, d.annotations...)
	sortByStart(d.annotations, fieldsOf)
	var members [][]byte
	for _, key := range append([]string{"global", "captures", "annotations"}, slices.Sorted(maps.Keys(d.others))...) {
		value := d.others[key]
		if part, ok := d.parts()[key]; ok {
			value = encode(part)
		}
		members = append(members, slices.Concat(encode(key), []byte(":"), value))
	}
	var text bytes.Buffer
	err := json.Indent(&text, slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}\n")), "", "  ")
	return text.Bytes(), err
}
