package band

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"sensed/radio/internal/libconfig"
)

// maxIncludes bounds the files that one configuration opens.
const maxIncludes = 1000

// rtlAirbandLine matches a line that only RTLSDR-Airband's configuration has, or a part of one. Other settings may come first on it.
var rtlAirbandLine = regexp.MustCompile(`^(?:[\s({]|/\*.*\*/|\w+\s*[:=][^;]*;)*` +
	`(?:devices\s*[:=]\s*(?:[(#/]|$)|freqs\s*[:=]\s*[(\[]|freq\s*=\s*[^\s;,]+\s*;|@include\s+")`)

func isRTLAirband(text string) bool {
	return hasLine(text, rtlAirbandLine, "devices", "freq", "@include")
}

// readRTLAirband reads the channels and scan lists of every device that is not disabled. dir is where the file is.
func (l *List) readRTLAirband(text, dir string) error {
	root, err := libconfig.Parse(text, includer(dir, maxListBytes-len(text)))
	if err != nil {
		return fmt.Errorf("as RTLSDR-Airband's configuration: %w", err)
	}
	devices, found := root.Settings["devices"]
	if !found {
		return errors.New("it is only a part of RTLSDR-Airband's configuration: give the file that has the devices")
	}
	for _, device := range enabled(devices) {
		for _, channel := range enabled(device.Settings["channels"]) {
			l.readRTLChannel(channel, device.Settings["mode"].Text == "scan")
		}
	}
	if len(l.Rows)+len(l.Faults)+l.Untunable == 0 {
		return errors.New("this configuration of RTLSDR-Airband has no channel that is enabled: remove a disable setting, or add a channel")
	}
	return nil
}

func enabled(list libconfig.Value) (items []libconfig.Value) {
	for _, item := range list.Items {
		if item.Settings["disable"].Text != "true" {
			items = append(items, item)
		}
	}
	return items
}

func (l *List) readRTLChannel(channel libconfig.Value, scans bool) {
	// RTLSDR-Airband reads the one that the device's mode calls for. If only the other is there, the meaning is still plain.
	single, hasSingle := channel.Settings["freq"]
	frequencies, labels := channel.Settings["freqs"].Items, channel.Settings["labels"].Items
	if len(frequencies) == 0 || hasSingle && !scans {
		l.addBookmark(cmp.Or(single.Line, channel.Line), single.Text, "", cmp.Or(channel.Settings["label"].Text, streamName(channel)))
		return
	}
	if len(labels) > 0 && len(labels) < len(frequencies) {
		l.Faults = append(l.Faults, Fault{labels[0].Line, fmt.Errorf("there are labels for only %d of %d frequencies: give one for each", len(labels), len(frequencies))})
	}
	labels = append(labels, make([]libconfig.Value, len(frequencies))...)
	for i, frequency := range frequencies {
		l.addBookmark(frequency.Line, frequency.Text, "", labels[i].Text)
	}
}

// streamName returns the title of a channel's Icecast stream, which is often the only name that it has.
func streamName(channel libconfig.Value) string {
	for _, output := range enabled(channel.Settings["outputs"]) {
		if output.Settings["type"].Text == "icecast" {
			return output.Settings["name"].Text
		}
	}
	return ""
}

// includer returns what reads included files, up to spareBytes in all. libconfig looks for them in the working directory, which
// for sensed is seldom RTLSDR-Airband's, so dir is tried first.
func includer(dir string, spareBytes int) func(name string) (string, error) {
	opened := 0
	return func(name string) (string, error) {
		if beside := filepath.Join(dir, name); !filepath.IsAbs(name) && isRegular(beside) {
			name = beside
		}
		// Opening a pipe or a device could wait for ever.
		if !isRegular(name) {
			return "", fmt.Errorf("the included %.200q is not a file: put it beside the configuration, or give its whole path", name)
		}
		file, err := os.Open(name)
		if err != nil {
			return "", fmt.Errorf("%w: let sensed read it", err)
		}
		defer file.Close()
		text, err := readText(file)
		if opened, spareBytes = opened+1, spareBytes-len(text); err == nil && (opened > maxIncludes || spareBytes < 0) {
			err = fmt.Errorf("over %d files or %d MiB are included: keep only the channels that you need", maxIncludes, maxListBytes>>20)
		}
		if err != nil {
			return "", fmt.Errorf("%.200q: %w", name, err)
		}
		return text, nil
	}
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
