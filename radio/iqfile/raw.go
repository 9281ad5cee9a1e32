package iqfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

const rawFormats = "cu8 (rtl_sdr), cs8, cs16 or cf32"

var errNoFormat = errors.New("names no IQ format: use SigMF, .wav or .sdriq, or give the format of raw samples with --sample-format " + rawFormats)

// rawDatatypes gives SigMF's name for each ending of a raw file.
var rawDatatypes = map[string]string{
	"cu8": "cu8", "cs8": "ci8", "sc8": "ci8",
	"cs16": "ci16_le", "sc16": "ci16_le", "cu16": "cu16_le", "cs32": "ci32_le",
	"cf32": "cf32_le", "fc32": "cf32_le", "cfile": "cf32_le", "cf64": "cf64_le", "fc64": "cf64_le",
	// Universal Radio Hacker counts the bits of I and Q together, so its complex16 has 8 in each.
	"complex16u": "cu8", "complex16s": "ci8", "complex32u": "cu16_le", "complex32s": "ci16_le", "complex": "cf32_le",
}

// CheckSampleFormat says what is wrong with a value for radio.Settings.SampleFormat.
func CheckSampleFormat(format string) error {
	_, err := parseSampleFormat(format)
	return err
}

// parseSampleFormat takes the ending of a raw file, or a datatype of SigMF.
func parseSampleFormat(format string) (layout, error) {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(format)), ".")
	if datatype, ok := rawDatatypes[name]; ok {
		name = datatype
	}
	l, ok := layoutOf(name)
	if !ok {
		return l, fmt.Errorf("%.40q is no sample format: give %s, or a complex datatype of SigMF such as ci16_be", format, rawFormats)
	}
	return l, nil
}

// readRaw describes a file of bare samples. Without a format, its name gives one.
func readRaw(name, format string, sizeBytes int64) (recording, error) {
	switch ext := strings.ToLower(filepath.Ext(name)); {
	case format != "":
	case ext == ".raw" && gqrxName.MatchString(name):
		format = "cf32"
	case rawDatatypes[strings.TrimPrefix(ext, ".")] != "":
		format = ext
	default:
		return recording{}, fmt.Errorf("the ending %q %w", ext, errNoFormat)
	}
	enc, err := parseSampleFormat(format)
	if err != nil {
		return recording{}, err
	}
	return recording{encoding: enc, segments: []segment{{samples: sizeBytes / int64(enc.size)}}}, nil
}

// checkStatedFormat refuses a format that a header contradicts. Obeying it would read the header as samples.
func (r *recording) checkStatedFormat(format string) error {
	if format == "" {
		return nil
	}
	given, err := parseSampleFormat(format)
	if err == nil && given.datatype != r.encoding.datatype {
		err = fmt.Errorf("its header states another format than %s: leave out --sample-format, which is for raw samples", format)
	}
	return err
}
