package iqfile

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"sensed/dsp/iq"
	"sensed/radio"
)

const tarBlockBytes = 512

// Writer writes a SigMF recording. Nothing appears under the recording's name,
// and no older file is replaced, until Close succeeds.
type Writer struct {
	path, stem  string
	archive     bool
	info        radio.Info
	description string
	data        *renameio.PendingFile
	segments    []segment
	samples     int64
	annotations []Annotation
	// err is the first failure, after which the samples are incomplete.
	err error
}

// Create starts a recording: an archive if path ends in .sigmf, and otherwise
// a pair of files, named by path with or without either ending.
func Create(path string, info radio.Info, description string) (*Writer, error) {
	targets := Targets(path)
	w := &Writer{path: path, stem: recordingStem(path), archive: len(targets) == 1, info: info, description: description}
	if _, name := filepath.Split(w.stem); name == "" || name == "." || name == ".." {
		return nil, fmt.Errorf("%q names no file: add a name for the recording", path)
	}
	for _, target := range targets {
		if stat, err := os.Stat(target); err == nil && !stat.Mode().IsRegular() {
			return nil, fmt.Errorf("%s: is there already and is not a file: choose another name", target)
		}
	}
	var err error
	if w.data, err = pending(targets[0]); err != nil {
		return nil, w.fail(err)
	}
	if w.archive {
		// Close writes this header again, with the size.
		if _, err := w.data.Write(w.tarHeader(dataExt, 0)); err != nil {
			w.Abort()
			return nil, w.fail(err)
		}
	}
	return w, nil
}

// Targets lists the files that Create makes for path, the one with the samples first.
func Targets(path string) []string {
	if filepath.Ext(path) == archiveExt {
		return []string{path}
	}
	return []string{recordingStem(path) + dataExt, recordingStem(path) + metaExt}
}

func recordingStem(path string) string {
	if ext := filepath.Ext(path); ext == metaExt || ext == dataExt || ext == archiveExt {
		return strings.TrimSuffix(path, ext)
	}
	return path
}

// pending keeps the unfinished file beside its target: the temporary
// directory is often too small for samples.
func pending(path string, more ...renameio.Option) (*renameio.PendingFile, error) {
	return renameio.NewPendingFile(path, append(more, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))...)
}

func (w *Writer) fail(err error) error {
	w.err = fmt.Errorf("%s: cannot write: %w: choose a writable directory with enough space", w.path, cause(err))
	return w.err
}

// Write appends a block. A gap starts a new capture.
func (w *Writer) Write(b iq.Block) error {
	if w.err != nil || len(b.Data) == 0 {
		return w.err
	}
	if b.Format != w.info.Format {
		w.err = fmt.Errorf("%s: the samples changed from %v to %v: start a new recording", w.path, w.info.Format, b.Format)
		return w.err
	}
	if _, err := w.data.Write(b.Data); err != nil {
		return w.fail(err)
	}
	if n := len(w.segments); n == 0 || b.Gap || b.First != w.segments[n-1].first+w.segments[n-1].samples {
		w.segments = append(w.segments, segment{index: w.samples, first: b.First})
	}
	w.segments[len(w.segments)-1].samples += int64(b.Len())
	w.samples += int64(b.Len())
	return nil
}

// Annotate adds an annotation, in any order. It is cut to the samples written.
func (w *Writer) Annotate(a Annotation) { w.annotations = append(w.annotations, a) }

// Abort discards the recording. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	_ = w.data.Cleanup() // At worst a hidden temporary file stays.
}

// Close writes the metadata and puts the recording in place.
func (w *Writer) Close() error {
	defer w.Abort()
	if w.err != nil {
		return w.err
	}
	meta, err := w.metadata()
	if err != nil {
		return fmt.Errorf("%s: %w", w.path, err)
	}
	finish := w.finishPair
	if w.archive {
		finish = w.finishArchive
	}
	if err := finish(meta); err != nil {
		return w.fail(err)
	}
	return nil
}

func (w *Writer) finishPair(meta []byte) error {
	file, err := pending(w.stem + metaExt)
	if err != nil {
		return err
	}
	defer file.Cleanup()
	// Both files are safely on disk before either replaces an older one.
	if _, err := file.Write(meta); err != nil {
		return err
	}
	if err := cmp.Or(file.Sync(), w.data.Sync()); err != nil {
		return err
	}
	// Two files cannot be replaced at once. After a failure in between, no metadata is better than that of other samples.
	if err := os.Remove(w.stem + metaExt); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := w.data.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func (w *Writer) finishArchive(meta []byte) error {
	dataBytes, metaBytes := w.samples*int64(w.info.Format.Size()), int64(len(meta))
	padding := func(size int64) []byte { return make([]byte, -size&(tarBlockBytes-1)) }
	tail := slices.Concat(padding(dataBytes), w.tarHeader(metaExt, metaBytes), meta, padding(metaBytes), make([]byte, 2*tarBlockBytes))
	if _, err := w.data.Write(tail); err != nil {
		return err
	}
	if _, err := w.data.WriteAt(w.tarHeader(dataExt, dataBytes), 0); err != nil {
		return err
	}
	return w.data.CloseAtomicallyReplace()
}

// tarHeader returns a header whose length does not depend on sizeBytes, as
// only the GNU format allows past 8 GiB.
func (w *Writer) tarHeader(ext string, sizeBytes int64) []byte {
	var header bytes.Buffer
	name := filepath.Base(w.stem)
	// The format takes any name that the file system took.
	_ = tar.NewWriter(&header).WriteHeader(&tar.Header{
		Name: name + "/" + name + ext, Size: sizeBytes, Mode: 0o644, ModTime: w.info.Start, Format: tar.FormatGNU,
	})
	return header.Bytes()
}

func (w *Writer) metadata() ([]byte, error) {
	if w.samples == 0 {
		return nil, errors.New("there are no samples to save: record for longer")
	}
	var captures []capture
	for _, seg := range w.segments {
		c := capture{Start: count(seg.index), GlobalIndex: new(count(seg.first)), CenterHz: w.info.CenterHz}
		if !w.info.Start.IsZero() {
			c.Datetime = w.info.Start.Add(duration(seg.first, w.info.RateHz)).UTC().Format(time.RFC3339Nano)
		}
		captures = append(captures, c)
	}
	slices.SortStableFunc(w.annotations, func(a, b Annotation) int { return cmp.Compare(a.First, b.First) })
	annotations := []map[string]any{}
	for _, a := range w.annotations {
		annotations = append(annotations, a.fields(indexOf(w.segments, a.First), indexOf(w.segments, a.First+a.Samples)))
	}
	var gainDB *float64
	if w.info.Gain.Scale != nil {
		gainDB = &w.info.Gain.DB
	}
	meta := struct {
		Global      global           `json:"global"`
		Captures    []capture        `json:"captures"`
		Annotations []map[string]any `json:"annotations"`
	}{global{
		Datatype: datatypes[w.info.Format], RateHz: w.info.RateHz, Version: sigmfVersion,
		Description: w.description, Recorder: "sensed", Hardware: w.info.Name, Simulated: w.info.Simulated,
		PassbandHz: w.info.PassbandHz, GainDB: gainDB,
		Extensions: []extension{ownExtension},
	}, captures, annotations}
	if w.info.Simulated {
		meta.Global.Seal = sealMetadata(encode(meta))
	}
	text, err := json.MarshalIndent(meta, "", "  ")
	return append(text, '\n'), err
}

// indexOf returns how many of the file's samples come before a position in the stream.
func indexOf(segments []segment, position int64) int64 {
	i := sort.Search(len(segments), func(i int) bool { return segments[i].first > position })
	if i == 0 {
		return 0
	}
	seg := segments[i-1]
	return seg.index + min(position-seg.first, seg.samples)
}
