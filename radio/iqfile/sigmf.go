package iqfile

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	metaExt    = ".sigmf-meta"
	dataExt    = ".sigmf-data"
	archiveExt = ".sigmf"

	sigmfVersion = "1.2.5"

	maxMetaBytes = 16 << 20
	maxCaptures  = 100_000
	maxEntries   = 1024
	// maxAnnotations is more than fit in maxMetaBytes with their edges.
	maxAnnotations = 200_000
	// maxPosition keeps sums of positions exact, in floats too.
	maxPosition = 1 << 48
)

// metadata is the part of a .sigmf-meta file that sensed uses. The lists stay
// undecoded until they are walked, which bounds their memory.
type metadata struct {
	Global      global          `json:"global"`
	Captures    json.RawMessage `json:"captures"`
	Annotations json.RawMessage `json:"annotations"`
	// text is the whole file, in UTF-8.
	text []byte
}

type global struct {
	Datatype      string        `json:"core:datatype"`
	RateHz        float64       `json:"core:sample_rate"`
	Version       string        `json:"core:version"`
	Description   string        `json:"core:description,omitempty"`
	Recorder      string        `json:"core:recorder,omitempty"`
	Hardware      string        `json:"core:hw,omitempty"`
	Dataset       string        `json:"core:dataset,omitempty"`
	Channels      count         `json:"core:num_channels,omitempty"`
	Offset        count         `json:"core:offset,omitempty"`
	TrailingBytes count         `json:"core:trailing_bytes,omitempty"`
	MetadataOnly  bool          `json:"core:metadata_only,omitempty"`
	Extensions    []extension   `json:"core:extensions,omitempty"`
	Simulated     bool          `json:"sensed:simulated,omitempty"`
	PassbandHz    float64       `json:"sensed:passband_hz,omitempty"`
	GainDB        *float64      `json:"sensed:gain_db,omitempty"`
	Seal          string        `json:"sensed:seal,omitempty"`
	SampleBits    count         `json:"sensed:sample_bits,omitempty"`
	Original      *headerTuning `json:"sensed:original_tuning,omitempty"`
}

type extension struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Optional *bool  `json:"optional"`
}

var ownExtension = extension{Name: namespace, Version: "1.0.0", Optional: new(true)}

type capture struct {
	Start       count   `json:"core:sample_start"`
	GlobalIndex *count  `json:"core:global_index,omitempty"`
	HeaderBytes count   `json:"core:header_bytes,omitempty"`
	CenterHz    float64 `json:"core:frequency"`
	Datetime    string  `json:"core:datetime,omitempty"`
}

// count is an integer of JSON Schema that is not negative: 1000, 1000.0 or 1e3.
type count int64

func (c *count) UnmarshalJSON(text []byte) error {
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil && n >= 0 {
		*c = count(n)
		return nil
	}
	var v float64
	if err := json.Unmarshal(text, &v); err != nil {
		return err
	}
	if v < 0 || v >= math.MaxInt64 || v != math.Trunc(v) {
		return fmt.Errorf("%g is not a count of samples or bytes", v)
	}
	*c = count(v)
	return nil
}

// pairOf returns the names of a recording's two files, from that of either.
func pairOf(given string) (metaPath, dataPath string) {
	ext := filepath.Ext(given)
	stem := strings.TrimSuffix(given, ext)
	if ext == strings.ToUpper(ext) {
		return stem + strings.ToUpper(metaExt), stem + strings.ToUpper(dataExt)
	}
	return stem + metaExt, stem + dataExt
}

// readPair reads a recording from the name of either of its two files.
func (f *File) readPair(given string) error {
	if _, err := os.Stat(given); err != nil {
		return fmt.Errorf("%w: check the path", cause(err))
	}
	metaPath, dataPath := pairOf(given)
	open := func(part string) (*os.File, int64, error) {
		file, size, err := openRegular(part)
		if err != nil && part != given {
			err = fmt.Errorf("its other half, %q: %w", filepath.Base(part), err)
		}
		return file, size, err
	}
	metaFile, size, err := open(metaPath)
	if err != nil {
		return err
	}
	defer metaFile.Close()
	meta, err := readMetadata(metaFile, size)
	if err != nil {
		return err
	}
	dataset := meta.Global.Dataset
	if dataset == "" {
		f.data, size, err = open(dataPath)
	} else if f.data, size, err = openRegular(filepath.Join(filepath.Dir(given), dataset)); err != nil {
		err = fmt.Errorf("its core:dataset, %q: %w", dataset, err)
	} else if same, _ := f.holds(given); given == dataPath && !same {
		err = fmt.Errorf("its metadata describes %q instead, by core:dataset: name the metadata, or remove that field", dataset)
	}
	if err != nil {
		return err
	}
	f.recording, err = meta.locate(0, size)
	return err
}

// readAsDataset reads the open file by metadata of the same name whose core:dataset names it. Without any, it returns otherwise.
func (f *File) readAsDataset(path string, otherwise error) error {
	for _, stem := range []string{strings.TrimSuffix(path, filepath.Ext(path)), path} {
		if meta, _ := readSidecar(stem + metaExt); meta != nil && meta.Global.Dataset == filepath.Base(path) {
			f.data.Close()
			return f.readPair(stem + metaExt)
		}
	}
	return otherwise
}

// readArchive finds the one recording in a tar file.
func readArchive(file *io.SectionReader) (recording, error) {
	type extent struct{ offset, size int64 }
	entries := map[string]extent{}
	var metaName string
	archive := tar.NewReader(file)
	for n := 0; ; n++ {
		h, err := archive.Next()
		if err != nil {
			// A cut archive may still hold the metadata and some samples.
			break
		}
		if n == maxEntries {
			return recording{}, fmt.Errorf("the archive has over %d entries: unpack it and name one %s file", maxEntries, metaExt)
		}
		name := path.Clean(h.Name)
		// macOS adds a ._ file beside each real one.
		if h.Typeflag != tar.TypeReg || strings.HasPrefix(path.Base(name), "._") {
			continue
		}
		offset, _ := file.Seek(0, io.SeekCurrent) // This seek cannot fail.
		entries[name] = extent{offset, min(h.Size, file.Size()-offset)}
		if path.Ext(name) == metaExt {
			if metaName != "" && metaName != name {
				return recording{}, fmt.Errorf("the archive holds several recordings: unpack it with tar and name one %s file", metaExt)
			}
			metaName = name
		}
	}
	if metaName == "" {
		return recording{}, fmt.Errorf("there is no %s inside, so this is cut short or not a plain tar archive: copy it again, or unpack it", metaExt)
	}
	e := entries[metaName]
	meta, err := readMetadata(io.NewSectionReader(file, e.offset, e.size), e.size)
	if err != nil {
		return recording{}, err
	}
	dataName := strings.TrimSuffix(metaName, metaExt) + dataExt
	if meta.Global.Dataset != "" {
		dataName = path.Join(path.Dir(metaName), meta.Global.Dataset)
	}
	e, ok := entries[dataName]
	if !ok {
		return recording{}, fmt.Errorf("the archive lacks %q, so it is cut short or incomplete: copy it again", dataName)
	}
	r, err := meta.locate(e.offset, e.size)
	r.archived = true
	return r, err
}

func readMetadata(r io.Reader, sizeBytes int64) (*metadata, error) {
	if sizeBytes > maxMetaBytes {
		return nil, fmt.Errorf("the metadata is over the limit of %d MiB: remove some annotations", maxMetaBytes>>20)
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(r, sizeBytes), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("%w: check the disk", cause(err))
	}
	return parseMetadata(text)
}

func parseMetadata(text []byte) (*metadata, error) {
	meta := metadata{text: text}
	if err := json.Unmarshal(text, &meta); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
			return nil, fmt.Errorf("the metadata is cut short or not JSON (line %d: %v): correct it or copy it again", line, err)
		}
		return nil, badField(err)
	}
	return &meta, meta.Global.check()
}

// check refuses what SigMF forbids a reader to go on with.
func (g *global) check() error {
	switch {
	case g.MetadataOnly && g.Dataset == "":
		return errors.New("core:metadata_only says that there are no samples: get the full recording")
	case strings.ContainsAny(g.Dataset, `/\`):
		return fmt.Errorf("core:dataset is %q, a path: name a file beside the metadata", g.Dataset)
	}
	for _, e := range g.Extensions {
		if e.Optional != nil && !*e.Optional && e.Name != namespace {
			return fmt.Errorf(`it requires the SigMF extension %.40q, which sensed lacks: if the samples can be read without it, set its "optional" to true in core:extensions`, e.Name)
		}
	}
	return nil
}

func badField(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(wrong.Field, "an entry")
		return fmt.Errorf("in the metadata, %s cannot be a JSON %s: correct it to follow SigMF", field, wrong.Value)
	}
	return fmt.Errorf("in the metadata, %v: correct it to follow SigMF", err)
}

// locate lays the captures over a dataset, as far as its bytes go.
func (m *metadata) locate(offsetBytes, sizeBytes int64) (recording, error) {
	g := m.Global
	datatype := strings.ToLower(g.Datatype)
	if strings.Contains(datatype, "8_") {
		// Single bytes have no order, though some writers give one.
		datatype, _, _ = strings.Cut(datatype, "_")
	}
	enc, ok := layoutOf(datatype)
	if datatype == low24In32.datatype && int(g.SampleBits) == low24In32.bits {
		enc = low24In32
	}
	switch {
	case strings.HasPrefix(datatype, "r"):
		return recording{}, fmt.Errorf("core:datatype %q holds real samples, not IQ: record complex ones", g.Datatype)
	case !ok:
		return recording{}, fmt.Errorf("core:datatype is %q: set it to a complex type of SigMF, like cu8, ci16_le or cf32_le", g.Datatype)
	case g.Channels > 1:
		return recording{}, fmt.Errorf("core:num_channels is %d: save each channel as a recording of its own", g.Channels)
	}
	captures, err := m.captures()
	if err != nil {
		return recording{}, err
	}
	r := recording{encoding: enc, rateHz: g.RateHz, annotations: m.Annotations, metaText: m.text, simulated: g.Simulated, passbandHz: g.PassbandHz, gainDB: g.GainDB, original: g.Original}
	if captures[0].Start >= g.Offset {
		r.origin = int64(g.Offset)
	}
	size := int64(enc.size)
	left := max(0, sizeBytes-int64(g.TrailingBytes))
	var index, lost int64
	for i, c := range captures {
		header := min(int64(c.HeaderBytes), left)
		offsetBytes, left = offsetBytes+header, left-header
		// The first capture also covers any samples before it.
		samples := left / size
		if i+1 < len(captures) {
			samples = min(samples, int64(captures[i+1].Start)-r.origin-index)
		}
		if i > 0 {
			lost += lostBetween(captures[i-1], c, i == 1)
		}
		if lost < 0 || lost > maxPosition {
			return r, fmt.Errorf("core:global_index of capture %d skips years of samples: correct or remove it", i+1)
		}
		at, err := parseDatetime(c.Datetime)
		if err != nil {
			return r, err
		}
		if i == 0 && !at.IsZero() && g.RateHz > 0 {
			at = at.Add(-duration(int64(c.Start)-r.origin, g.RateHz))
		}
		r.segments = append(r.segments, segment{
			offsetBytes: offsetBytes, samples: samples,
			index: index, first: index + lost,
			centerHz: c.CenterHz, at: at,
		})
		offsetBytes, left, index = offsetBytes+samples*size, left-samples*size, index+samples
	}
	return r, nil
}

// lostBetween counts the samples that the radio made between two captures and
// the file lacks. A recording's first capture may leave its global index implied.
func lostBetween(before, after capture, beforeIsFirst bool) int64 {
	from := before.GlobalIndex
	if from == nil && beforeIsFirst {
		from = &before.Start
	}
	if from == nil || after.GlobalIndex == nil || *after.GlobalIndex < *from {
		return 0
	}
	return max(0, int64(*after.GlobalIndex-*from)-int64(after.Start-before.Start))
}

// captures returns at least one capture, in order.
func (m *metadata) captures() ([]capture, error) {
	var captures []capture
	list := json.NewDecoder(bytes.NewReader(m.Captures))
	if open, _ := list.Token(); open == nil {
		return []capture{{}}, nil
	} else if open != json.Delim('[') {
		return nil, errors.New("in the metadata, captures is not a list: put it in square brackets")
	}
	for list.More() {
		if len(captures) == maxCaptures {
			return nil, fmt.Errorf("the metadata has over %d captures: split the recording", maxCaptures)
		}
		var c capture
		if err := list.Decode(&c); err != nil {
			return nil, badField(err)
		}
		captures = append(captures, c)
	}
	if len(captures) == 0 {
		return []capture{{}}, nil
	}
	slices.SortStableFunc(captures, func(a, b capture) int { return cmp.Compare(a.Start, b.Start) })
	return captures, nil
}

// parseDatetime reads SigMF's time, which is UTC even where its writer left out the Z.
func parseDatetime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	// Python's isoformat() gives +00:00, to which some writers add the Z.
	tidy := strings.TrimSuffix(strings.Replace(strings.ToUpper(text), " ", "T", 1), "Z")
	for _, layout := range []string{"2006-01-02T15:04:05", time.RFC3339, "2006-01-02T15:04:05-0700"} {
		if t, err := time.Parse(layout, tidy); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("core:datetime is %.40q: write it like 2026-01-31T12:00:00Z, or remove it", text)
}
