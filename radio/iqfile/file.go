package iqfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sensed/dsp/iq"
	"sensed/radio"
)

// recording is what a file's header states. Zero values stand for what it omits.
type recording struct {
	encoding layout
	rateHz   float64
	// rateErr says why the header's sample rate cannot be trusted.
	rateErr error
	// maybeAudio says that nothing in the header tells the samples from sound.
	maybeAudio bool
	simulated  bool
	// passbandHz is 0 and gainDB nil, unless sensed made the recording.
	passbandHz float64
	gainDB     *float64
	segments   []segment
	// annotations is SigMF's list, decoded only on demand.
	annotations []byte
	// metaText is all of the SigMF metadata, and archived says that it came from a tar file.
	metaText []byte
	archived bool
	// origin is the index that SigMF metadata gives the first sample.
	origin int64
	// original is nil unless Annotate made the metadata.
	original *headerTuning
}

// segment is a run of samples with one tuning.
type segment struct {
	offsetBytes int64
	samples     int64
	// index counts the file's samples before this one; first counts lost ones too.
	index, first int64
	centerHz     float64
	// at is the time of the first sample, and start that of position 0.
	at, start time.Time
	gap       bool
}

// File is a recording being read. It implements radio.Source.
type File struct {
	recording
	data *os.File
	info radio.Info
	// statedCenterHz is the first centre as the header gives it, or 0.
	statedCenterHz float64
	// next indexes the segment being read, and done counts the samples already read from it.
	next    int
	done    int64
	scratch []byte
}

// Open opens a recording. The centre, rate and sample format in s, where set, replace the
// recording's own.
func Open(path string, s radio.Settings) (*File, error) {
	f := &File{info: radio.Info{Name: path}}
	err := f.readHeader(path, s.SampleFormat)
	if err == nil {
		err = f.checkStatedFormat(s.SampleFormat)
	}
	if err == nil {
		err = f.tune(filepath.Base(path), s)
	}
	if err != nil {
		if f.data != nil {
			f.data.Close()
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.measurePassband()
	return f, nil
}

func (f *File) readHeader(path, format string) error {
	ext := strings.ToLower(filepath.Ext(path))
	metaPath, _ := pairOf(path)
	// Samples that have lost their metadata are raw ones.
	if _, err := os.Stat(metaPath); ext == metaExt || ext == dataExt && (err == nil || format == "") {
		return f.readPair(path)
	}
	data, size, err := openRegular(path)
	if err != nil {
		if _, statErr := os.Stat(path + metaExt); statErr == nil {
			return f.readPair(path + metaExt)
		}
		return err
	}
	f.data = data
	whole := io.NewSectionReader(data, 0, size)
	switch ext {
	case archiveExt:
		f.recording, err = readArchive(whole)
	case ".wav", ".rf64":
		f.recording, err = readWAV(whole)
		if errors.Is(err, errNoWAV) && format != "" {
			f.recording, err = readRaw(path, format, size)
		}
	case ".sdriq":
		f.recording, err = readSDRangel(whole)
	default:
		f.recording, err = readRaw(filepath.Base(path), format, size)
		if errors.Is(err, errNoFormat) {
			return f.readAsDataset(path, err)
		}
	}
	return err
}

// openRegular opens a file that is not empty, and returns its size in bytes.
func openRegular(path string) (*os.File, int64, error) {
	// Opening a named pipe would block until it had a writer, so check the file's type first.
	stat, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, 0, fmt.Errorf("%w: check the path", cause(err))
	case stat.IsDir():
		return nil, 0, errors.New("is a directory: name a recording inside it")
	case !stat.Mode().IsRegular():
		return nil, 0, errors.New("is a pipe or a device: save the samples to a file first")
	case stat.Size() == 0:
		return nil, 0, errors.New("the file is empty: record or copy it again")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, fmt.Errorf("%w: make the file readable", cause(err))
	}
	return file, stat.Size(), nil
}

// cause drops the operation and path from an error of the file system.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// Info implements radio.Source.
func (f *File) Info() radio.Info { return f.info }

// Read implements radio.Source. A block never spans two captures.
func (f *File) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	if err := ctx.Err(); err != nil {
		return iq.Block{}, err
	}
	if f.next == len(f.segments) {
		return iq.Block{}, io.EOF
	}
	seg, enc := &f.segments[f.next], f.encoding
	n := int(min(int64(len(buf)/enc.format.Size()), seg.samples-f.done))
	if n == 0 {
		return iq.Block{}, io.ErrShortBuffer
	}
	raw := buf
	if enc.value != nil {
		if len(f.scratch) < n*enc.size {
			f.scratch = make([]byte, len(buf)/enc.format.Size()*enc.size)
		}
		raw = f.scratch
	}
	raw = raw[:n*enc.size]
	if err := f.readAt(raw, seg.offsetBytes+f.done*int64(enc.size)); err != nil {
		return iq.Block{}, err
	}
	if enc.value != nil {
		enc.toCF32(buf, raw)
	}
	block := iq.Block{
		First:  seg.first + f.done,
		Gap:    seg.gap && f.done == 0,
		Format: enc.format,
		Data:   buf[:n*enc.format.Size()],
	}
	f.info.CenterHz, f.info.Start = seg.centerHz, seg.start
	if f.done += int64(n); f.done == seg.samples {
		f.next, f.done = f.next+1, 0
	}
	return block, nil
}

func (f *File) readAt(raw []byte, offsetBytes int64) error {
	if _, err := f.data.ReadAt(raw, offsetBytes); err == io.EOF {
		return fmt.Errorf("%s: the file shrank while it was read: let its writer finish", f.info.Name)
	} else if err != nil {
		return fmt.Errorf("%s: %w: check the disk", f.info.Name, cause(err))
	}
	return nil
}

// Close implements radio.Source.
func (f *File) Close() error { return f.data.Close() }
