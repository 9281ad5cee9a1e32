package iqfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"sensed/radio"
	"sensed/radio/band"
)

// sidecar is SigMF metadata that describes an open recording where it lies, and is yet to be saved.
type sidecar struct {
	*document
	path string
	// link, if set, is a symbolic link to make, as SigMF wants the samples in the directory of their metadata.
	link string
	// reader reads the document's annotations as sensed will once it is saved, or as the recording does if they are a copy.
	reader *File
	// copied says that the document is a copy of the recording's own metadata.
	copied bool
}

// CheckSidecar says why Annotate would fail for path, which spares a long analysis.
func (f *File) CheckSidecar(path string) error {
	s, err := f.openSidecar(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	file, err := s.pending()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return file.Cleanup()
}

// openSidecar starts from the metadata at path or, if there is none, from the recording's own.
func (f *File) openSidecar(path string) (*sidecar, error) {
	switch {
	case !strings.EqualFold(filepath.Ext(path), metaExt):
		return nil, errors.New("annotations go in SigMF metadata: give a name that ends in " + metaExt)
	case f.encoding.datatype == "":
		return nil, fmt.Errorf("SigMF has no type for the 24-bit samples of %s: convert it first, as with sox IN.wav -b 32 OUT.wav", f.info.Name)
	}
	s := &sidecar{path: path}
	meta, err := readSidecar(path)
	if err != nil {
		return nil, err
	} else if s.copied = meta == nil; s.copied {
		meta = &metadata{Annotations: f.annotations, text: f.metaText}
	}
	// A document would drop a list that it cannot read.
	_, capturesErr := meta.captures()
	if _, err := splitAnnotations(meta.Annotations); cmp.Or(capturesErr, err) != nil {
		return nil, cmp.Or(capturesErr, err)
	}
	s.document = newDocument(meta.text)
	if err := s.pointAt(f, meta.Global.Dataset); err != nil {
		return nil, err
	}
	s.stateTuning(f)
	s.declare(f)
	if s.reader, err = s.readBack(f); err != nil {
		return nil, err
	}
	if s.copied {
		s.reader = f
	}
	return s, nil
}

// readSidecar returns nil if there is nothing at path to keep.
func readSidecar(path string) (*metadata, error) {
	if stat, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && stat.Mode().IsRegular() && stat.Size() == 0 {
		return nil, nil
	}
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	meta, err := readMetadata(file, size)
	if err == nil && meta.Global.Datatype == "" && meta.Annotations == nil {
		err = errors.New("is there already, and is not SigMF metadata: choose another name")
	}
	return meta, err
}

// holds reports whether the recording's samples are in the file at path, and whether anything is there at all.
func (f *File) holds(path string) (same, exists bool) {
	_, err := os.Lstat(path)
	own, _ := f.data.Stat()
	other, _ := os.Stat(path)
	return os.SameFile(own, other), err == nil
}

// pointAt makes the document name the file with the samples, and the bytes around them. named is its core:dataset so far.
func (s *sidecar) pointAt(f *File, named string) error {
	_, partner := pairOf(s.path)
	dir, dataset := filepath.Dir(s.path), partner
	if named != "" {
		dataset = filepath.Join(dir, named)
	}
	if same, _ := f.holds(dataset); same && !s.copied {
		return nil
	} else if named != "" && !s.copied {
		return fmt.Errorf("describes %s, not %s: choose another name", named, f.info.Name)
	}
	same, exists := f.holds(partner)
	if exists && !same {
		return fmt.Errorf("belongs with %s, which is another recording: choose another name", filepath.Base(partner))
	}
	dataset = filepath.Join(dir, filepath.Base(f.data.Name()))
	if beside, _ := f.holds(dataset); !beside {
		dataset = strings.TrimSuffix(s.path, filepath.Ext(s.path)) + filepath.Ext(f.data.Name())
		if same, exists := f.holds(dataset); !exists {
			s.link = dataset
		} else if !same {
			return fmt.Errorf("needs a link to the samples at %s, which is taken: choose another name", dataset)
		}
	}
	if delete(s.global, "core:dataset"); filepath.Base(dataset) == filepath.Base(partner) {
		return nil
	}
	stat, err := f.data.Stat()
	if err != nil {
		return err
	}
	s.global.set("core:dataset", filepath.Base(dataset))
	if header := f.segments[0].offsetBytes; header > 0 {
		s.captures[0].set("core:header_bytes", header)
	}
	last := f.segments[len(f.segments)-1]
	if trailing := stat.Size() - last.offsetBytes - last.samples*int64(f.encoding.size); trailing > 0 {
		s.global.set("core:trailing_bytes", trailing)
	}
	// The hash is that of the file inside the archive, so a reader that checked it against the whole would refuse the recording.
	if hash, ok := s.global["core:sha512"]; ok && f.archived {
		s.global[namespace+":samples_sha512"] = hash
		delete(s.global, "core:sha512")
	}
	return nil
}

// stateTuning gives a copy the tuning that was analysed. In a file that was there before, it only fills in what is missing.
func (s *sidecar) stateTuning(f *File) {
	if s.copied {
		s.global.set(namespace+":original_tuning", f.originalTuning())
	}
	var rateHz float64
	if s.global.get("core:sample_rate", &rateHz); rateHz == 0 || s.copied && rateHz != f.info.RateHz {
		s.global.set("core:sample_rate", f.info.RateHz)
	}
	centerHz, shiftHz := f.segments[0].centerHz, 0.0
	if s.copied && f.statedCenterHz != 0 {
		shiftHz = centerHz - f.statedCenterHz
	}
	for _, c := range s.captures {
		// Viewers need a frequency in every capture, where sensed takes that of the one before.
		var statedHz float64
		if c.get("core:frequency", &statedHz); statedHz != 0 {
			centerHz = statedHz + shiftHz
		}
		if centerHz != statedHz {
			c.set("core:frequency", centerHz)
		}
	}
	if first, start := s.captures[0], f.segments[0].start; len(s.captures) == 1 && first["core:datetime"] == nil && !start.IsZero() {
		first.set("core:datetime", start.UTC().Format(time.RFC3339Nano))
	}
}

// declare adds what SigMF requires, where it is missing.
func (s *sidecar) declare(f *File) {
	fill := func(o object, key string, value any) {
		if o[key] == nil {
			o.set(key, value)
		}
	}
	fill(s.global, "core:datatype", f.encoding.datatype)
	fill(s.global, "core:version", sigmfVersion)
	if f.encoding.bits != 0 {
		fill(s.global, namespace+":sample_bits", f.encoding.bits)
	}
	for _, c := range s.captures {
		fill(c, startKey, 0)
	}
	var extensions []json.RawMessage
	s.global.get("core:extensions", &extensions)
	if !slices.ContainsFunc(extensions, func(e json.RawMessage) bool { return string(fieldsOf(e)["name"]) == `"`+namespace+`"` }) {
		s.global.set("core:extensions", append(extensions, encode(ownExtension)))
	}
}

// readBack opens the document as Open would, and checks that it gives the very samples and tuning of f.
func (s *sidecar) readBack(f *File) (*File, error) {
	text, err := s.text()
	if err != nil {
		return nil, err
	}
	meta, err := parseMetadata(text)
	if err != nil {
		return nil, err
	}
	stat, err := f.data.Stat()
	if err != nil {
		return nil, err
	}
	back := &File{info: radio.Info{Name: s.path}}
	if back.recording, err = meta.locate(0, stat.Size()); err != nil {
		return nil, err
	}
	if err := back.tune("", radio.Settings{}); err != nil {
		return nil, err
	}
	sameSamples := func(a, b segment) bool {
		return a.offsetBytes == b.offsetBytes && a.samples == b.samples && a.first == b.first
	}
	sameCenter := func(a, b segment) bool { return math.Abs(a.centerHz-b.centerHz) < 1 }
	switch {
	case back.encoding.datatype != f.encoding.datatype || !slices.EqualFunc(back.segments, f.segments, sameSamples):
		return nil, fmt.Errorf("gives another sample format or other captures than %s has: choose another name", f.info.Name)
	case back.info.RateHz != f.info.RateHz || !slices.EqualFunc(back.segments, f.segments, sameCenter):
		return nil, fmt.Errorf("states a centre of %v and a rate of %v, where this analysis has %v and %v, and sensed leaves what a file states alone: choose a new name, which gets the new tuning",
			band.Hz(back.info.CenterHz), band.Hz(back.info.RateHz), band.Hz(f.segments[0].centerHz), band.Hz(f.info.RateHz))
	}
	return back, nil
}

func cannotWrite(err error) error {
	return fmt.Errorf("cannot write: %w: choose a name that can be written", cause(err))
}

// pending writes through a link, and keeps the file's permissions.
func (s *sidecar) pending() (*renameio.PendingFile, error) {
	target, _ := filepath.EvalSymlinks(s.path)
	if target != "" {
		// A rename would replace even a file that its owner has made read-only.
		old, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return nil, cannotWrite(err)
		}
		old.Close()
	}
	file, err := pending(cmp.Or(target, s.path), renameio.WithExistingPermissions())
	if err != nil {
		return nil, cannotWrite(err)
	}
	return file, nil
}

// save replaces the file whole, or not at all.
func (s *sidecar) save(f *File) error {
	text, err := s.text()
	if err != nil {
		return err
	}
	if len(text) > maxMetaBytes {
		return fmt.Errorf("%d annotations would take it over the limit of %d MiB: annotate a shorter recording", len(s.annotations), maxMetaBytes>>20)
	}
	file, err := s.pending()
	if err != nil {
		return err
	}
	defer file.Cleanup()
	if _, err := file.Write(text); err != nil {
		return cannotWrite(err)
	}
	if s.link != "" {
		samples, err := filepath.Abs(f.data.Name())
		if err = cmp.Or(err, os.Symlink(samples, s.link)); err != nil {
			return fmt.Errorf("cannot link to the samples: %w: choose a name in the recording's own directory", cause(err))
		}
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return cannotWrite(err)
	}
	return nil
}

// viewerNotes say what keeps a viewer from showing the samples as they are. Both viewers take a header for samples.
func (s *sidecar) viewerNotes(f *File) (notes []string) {
	if s.link != "" {
		notes = append(notes, fmt.Sprintf("%s is a link to the samples, which SigMF wants beside their metadata", s.link))
	}
	var dataset string
	s.global.get("core:dataset", &dataset)
	_, partner := pairOf(s.path)
	if _, exists := f.holds(partner); !exists {
		notes = append(notes, fmt.Sprintf("IQEngine looks for the samples only in %s: make that a link to %s with ln", partner, dataset))
	}
	if header := f.segments[0].offsetBytes; header%int64(f.encoding.size) != 0 {
		notes = append(notes, fmt.Sprintf("IQEngine and inspectrum will show it mirrored or garbled, as they read the %d bytes of its header as samples: convert it to raw samples for them", header))
	}
	return notes
}
