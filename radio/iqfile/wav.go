package iqfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const (
	maxChunks = 1024
	// maxChunkBytes is how much of a descriptive chunk is read.
	maxChunkBytes = 64 << 10
	// maxTrailerBytes bounds a chunk that follows the samples.
	maxTrailerBytes = 16 << 20

	tagPCM        = 1
	tagFloat      = 3
	tagExtensible = 0xfffe
)

var (
	errNoWAV = errors.New("there is no WAV header: if these are raw samples, give --sample-format " + rawFormats)

	chunkID      = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_ ]{3}$`)
	xmlAttribute = regexp.MustCompile(`\b(RadioCenterFreq|UTCSeconds)\s*=\s*["']([0-9.]+)["']`)
)

// readWAV reads a RIFF or RF64 file with I on the left channel and Q on the right.
func readWAV(file *io.SectionReader) (recording, error) {
	var h [12]byte
	if _, err := file.ReadAt(h[:], 0); err != nil {
		return recording{}, errCutHeader
	}
	if magic := string(h[:4]); magic != "RIFF" && magic != "RF64" && magic != "BW64" || string(h[8:]) != "WAVE" {
		return recording{}, errNoWAV
	}
	chunks := map[string][]byte{}
	var seg segment
	var dataBytes int64
	for at, n := int64(len(h)), 0; ; n++ {
		id, size, ok := chunkAt(file, at)
		if !ok {
			break
		}
		if n == maxChunks {
			return recording{}, fmt.Errorf("the header has over %d chunks, so it is damaged: record or copy the file again", maxChunks)
		}
		at += 8
		switch {
		case id == "data" && seg.offsetBytes == 0:
			if ds64 := chunks["ds64"]; size == math.MaxUint32 && len(ds64) >= 16 {
				size = int64(min(le.Uint64(ds64[8:]), uint64(file.Size())))
			}
			size = trueLength(file, at, size)
			seg.offsetBytes, dataBytes = at, size
		case id == "fmt " || id == "ds64" || id == "auxi":
			body := make([]byte, min(size, maxChunkBytes))
			got, _ := file.ReadAt(body, at) // A short chunk is judged by its reader.
			chunks[id] = body[:got]
		}
		at += size + size%2
	}
	if seg.offsetBytes == 0 || len(chunks["fmt "]) < 16 {
		return recording{}, errCutHeader
	}
	r, err := readFormatChunk(chunks["fmt "])
	if err != nil {
		return r, err
	}
	if identicalChannels(io.NewSectionReader(file, seg.offsetBytes, dataBytes), r.encoding.size) {
		return r, errors.New("both channels are the same, so this is audio, not IQ: record the baseband instead")
	}
	seg.samples = dataBytes / int64(r.encoding.size)
	seg.centerHz, seg.at = readAuxi(chunks["auxi"])
	r.segments = []segment{seg}
	return r, nil
}

func chunkAt(file *io.SectionReader, at int64) (id string, size int64, ok bool) {
	var h [8]byte
	_, err := file.ReadAt(h[:], at)
	return string(h[:4]), int64(le.Uint32(h[4:])), err == nil
}

// trueLength believes the stated length of the samples only if another chunk
// follows them. A recorder that was killed leaves it too short or too long.
func trueLength(file *io.SectionReader, at, stated int64) int64 {
	end := at + stated + stated%2
	if id, size, ok := chunkAt(file, end); ok && chunkID.MatchString(id) && size <= maxTrailerBytes {
		return stated
	}
	return file.Size() - at
}

func readFormatChunk(body []byte) (recording, error) {
	tag, channels, bits := le.Uint16(body), le.Uint16(body[2:]), le.Uint16(body[14:])
	rate, bytesPerS := int64(le.Uint32(body[4:])), int64(le.Uint32(body[8:]))
	if tag == tagExtensible && len(body) >= 26 {
		tag = le.Uint16(body[24:])
	}
	switch channels {
	case 1:
		return recording{}, errors.New("a mono WAV is audio, not IQ: record the baseband instead, which has two channels")
	case 2:
	default:
		return recording{}, fmt.Errorf("the WAV has %d channels, where IQ has two: record the baseband of one radio", channels)
	}
	enc, ok := layoutOf(map[[2]uint16]string{
		{tagPCM, 8}:    "cu8",
		{tagPCM, 16}:   "ci16_le",
		{tagPCM, 32}:   "ci32_le",
		{tagFloat, 32}: "cf32_le",
		{tagFloat, 64}: "cf64_le",
	}[[2]uint16{tag, bits}])
	if tag == tagPCM && bits == 24 {
		enc = packed24
	} else if !ok {
		return recording{}, fmt.Errorf("WAV format %d with %d bits is compressed audio or unknown: record IQ as PCM or floats", tag, bits)
	}
	r := recording{encoding: enc, rateHz: float64(rate), maybeAudio: true}
	if bytesPerS != 0 && bytesPerS != rate*int64(enc.size) {
		r.rateErr = fmt.Errorf("the header gives two sample rates, %d Hz and, by its byte rate, %d Hz: choose with --rate", rate, bytesPerS/int64(enc.size))
	}
	return r, nil
}

// identicalChannels reports whether the samples vary with left always equal to right, as in mono sound
// saved as stereo. It looks all through the file, since either may begin with silence.
func identicalChannels(data *io.SectionReader, sampleBytes int) bool {
	const blocks, blockSamples = 16, 4096
	buf := make([]byte, blockSamples*sampleBytes)
	varies, half := false, sampleBytes/2
	for i := range int64(blocks) {
		n, _ := data.ReadAt(buf, data.Size()/int64(sampleBytes)*i/blocks*int64(sampleBytes)) // A short file is judged on what it has.
		for rest := buf[:n]; len(rest) >= sampleBytes; rest = rest[sampleBytes:] {
			if !bytes.Equal(rest[:half], rest[half:sampleBytes]) {
				return false
			}
			varies = varies || !bytes.Equal(rest[:half], buf[:half])
		}
	}
	return varies
}

// readAuxi reads the tuning that HDSDR and SDRuno store as a structure, and
// SDR Console as UTF-16 XML.
func readAuxi(body []byte) (centerHz float64, at time.Time) {
	if bytes.HasPrefix(bytes.TrimPrefix(body, []byte("\xff\xfe")), []byte("<\x00")) {
		// The decoder replaces what it cannot read, and never fails.
		text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(body)
		values := map[string]float64{}
		for _, m := range xmlAttribute.FindAllStringSubmatch(string(text), -1) {
			values[m[1]], _ = strconv.ParseFloat(m[2], 64)
		}
		return values["RadioCenterFreq"], plausible(time.UnixMilli(int64(values["UTCSeconds"] * 1e3)))
	}
	if len(body) < 36 {
		return 0, time.Time{}
	}
	field := func(i int) int { return int(le.Uint16(body[2*i:])) }
	at = time.Date(field(0), time.Month(field(1)), field(3), field(4), field(5), field(6), field(7)*1e6, time.UTC)
	return float64(le.Uint32(body[32:])), plausible(at)
}
