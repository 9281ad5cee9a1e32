package soapy

// #cgo LDFLAGS: -lSoapySDR
// #include "shim.h"
import "C"

import (
	"errors"
	"runtime"
	"time"
	"unsafe"
)

const rx = C.SOAPY_SDR_RX

// Results of a read that carry no samples.
const (
	readTimeout    = C.SOAPY_SDR_TIMEOUT
	readOverflow   = C.SOAPY_SDR_OVERFLOW
	readCorruption = C.SOAPY_SDR_CORRUPTION
)

// noText is the empty C string.
var noText C.char

// handle is the first receive channel of a SoapySDR device. It is used by one
// goroutine at a time. Getters return zero values where a driver has no answer.
type handle struct {
	device *C.SoapySDRDevice
	stream *C.SoapySDRStream
}

// call runs f, which returns a SoapySDR status, with C copies of texts.
func call(f func(texts []*C.char) C.int, texts ...string) error {
	copies := make([]*C.char, len(texts))
	for i, text := range texts {
		copies[i] = C.CString(text)
		defer C.free(unsafe.Pointer(copies[i]))
	}
	// The last error is kept per thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	status := f(copies)
	if status == 0 {
		return nil
	}
	if text := oneLine(C.GoString(C.SoapySDRDevice_lastError())); text != "" {
		return errors.New(text)
	}
	return statusError(int(status))
}

func statusError(status int) error { return errors.New(C.GoString(C.SoapySDR_errToStr(C.int(status)))) }

func takeString(text *C.char) string {
	defer C.SoapySDR_free(unsafe.Pointer(text))
	return C.GoString(text)
}

func takeStrings(list **C.char, n *C.size_t) (texts []string) {
	if list == nil {
		return nil
	}
	defer C.SoapySDRStrings_clear(&list, *n)
	for _, text := range unsafe.Slice(list, *n) {
		texts = append(texts, C.GoString(text))
	}
	return texts
}

func takeRanges(list *C.SoapySDRRange, n *C.size_t) (ranges []valueRange) {
	if list == nil {
		return nil
	}
	defer C.SoapySDR_free(unsafe.Pointer(list))
	for _, r := range unsafe.Slice(list, *n) {
		ranges = append(ranges, valueRange{float64(r.minimum), float64(r.maximum), float64(r.step)})
	}
	return ranges
}

func enumerate(args string) (found []map[string]string, err error) {
	divertLogs()
	err = call(func(s []*C.char) C.int {
		var n C.size_t
		list := C.SoapySDRDevice_enumerateStrArgs(s[0], &n)
		if list == nil {
			return C.SoapySDRDevice_lastStatus()
		}
		defer C.SoapySDRKwargsList_clear(list, n)
		for _, kwargs := range unsafe.Slice(list, n) {
			pairs, values := map[string]string{}, unsafe.Slice(kwargs.vals, kwargs.size)
			for i, key := range unsafe.Slice(kwargs.keys, kwargs.size) {
				pairs[C.GoString(key)] = C.GoString(values[i])
			}
			found = append(found, pairs)
		}
		return 0
	}, args)
	return found, err
}

func (h *handle) open(args string) error {
	return call(func(s []*C.char) C.int {
		if h.device = C.SoapySDRDevice_makeStrArgs(s[0]); h.device == nil {
			return C.SOAPY_SDR_STREAM_ERROR
		}
		return 0
	}, args)
}

func (h *handle) close() error {
	if h.stream != nil {
		// These fail on a radio that is gone, which must be let go all the same.
		C.SoapySDRDevice_deactivateStream(h.device, h.stream, 0, 0)
		C.SoapySDRDevice_closeStream(h.device, h.stream)
	}
	device := h.device
	*h = handle{}
	return call(func([]*C.char) C.int { return C.SoapySDRDevice_unmake(device) })
}

func (h *handle) hardware() string { return takeString(C.SoapySDRDevice_getHardwareKey(h.device)) }

func (h *handle) nativeFormat() (name string, fullScale float64) {
	var scale C.double
	name = takeString(C.SoapySDRDevice_getNativeStreamFormat(h.device, rx, 0, &scale))
	return name, float64(scale)
}

func (h *handle) antennas() []string {
	var n C.size_t
	return takeStrings(C.SoapySDRDevice_listAntennas(h.device, rx, 0, &n), &n)
}

func (h *handle) antenna() string { return takeString(C.SoapySDRDevice_getAntenna(h.device, rx, 0)) }

func (h *handle) bandwidthHz() float64 {
	return float64(C.SoapySDRDevice_getBandwidth(h.device, rx, 0))
}

func (h *handle) setAntenna(name string) error {
	return call(func(s []*C.char) C.int { return C.SoapySDRDevice_setAntenna(h.device, rx, 0, s[0]) }, name)
}

func (h *handle) ratesHz() []valueRange {
	var n C.size_t
	return takeRanges(C.SoapySDRDevice_getSampleRateRange(h.device, rx, 0, &n), &n)
}

func (h *handle) setRate(rateHz float64) (actualHz float64, err error) {
	err = call(func([]*C.char) C.int { return C.SoapySDRDevice_setSampleRate(h.device, rx, 0, C.double(rateHz)) })
	return float64(C.SoapySDRDevice_getSampleRate(h.device, rx, 0)), err
}

func (h *handle) centersHz() []valueRange {
	var n C.size_t
	return takeRanges(C.SoapySDRDevice_getFrequencyRange(h.device, rx, 0, &n), &n)
}

func (h *handle) tune(centerHz float64) (actualHz float64, err error) {
	err = call(func([]*C.char) C.int { return C.SoapySDRDevice_setFrequency(h.device, rx, 0, C.double(centerHz), nil) })
	return float64(C.SoapySDRDevice_getFrequency(h.device, rx, 0)), err
}

func (h *handle) tuneComponent(name string, value float64) error {
	return call(func(s []*C.char) C.int {
		return C.SoapySDRDevice_setFrequencyComponent(h.device, rx, 0, s[0], C.double(value), nil)
	}, name)
}

func (h *handle) hasClock() bool { return bool(C.SoapySDRDevice_hasHardwareTime(h.device, &noText)) }

func (h *handle) clockNs() int64 { return int64(C.SoapySDRDevice_getHardwareTime(h.device, &noText)) }

func (h *handle) sensors() []string {
	var n C.size_t
	return takeStrings(C.SoapySDRDevice_listChannelSensors(h.device, rx, 0, &n), &n)
}

func (h *handle) sensor(name string) string {
	key := C.CString(name)
	defer C.free(unsafe.Pointer(key))
	return takeString(C.SoapySDRDevice_readChannelSensor(h.device, rx, 0, key))
}

func (h *handle) stopAGC() error {
	if !C.SoapySDRDevice_hasGainMode(h.device, rx, 0) {
		return nil
	}
	return call(func([]*C.char) C.int { return C.SoapySDRDevice_setGainMode(h.device, rx, 0, false) })
}

func (h *handle) gainsDB() valueRange {
	r := C.SoapySDRDevice_getGainRange(h.device, rx, 0)
	return valueRange{float64(r.minimum), float64(r.maximum), float64(r.step)}
}

// setGain sets one stage, or the overall gain if stage is empty.
func (h *handle) setGain(stage string, gainDB float64) error {
	return call(func(s []*C.char) C.int {
		if stage == "" {
			return C.SoapySDRDevice_setGain(h.device, rx, 0, C.double(gainDB))
		}
		return C.SoapySDRDevice_setGainElement(h.device, rx, 0, s[0], C.double(gainDB))
	}, stage)
}

func (h *handle) settings() (keys []string) {
	var n C.size_t
	list := C.SoapySDRDevice_getSettingInfo(h.device, &n)
	if list == nil {
		return nil
	}
	defer C.SoapySDRArgInfoList_clear(list, n)
	for _, info := range unsafe.Slice(list, n) {
		keys = append(keys, C.GoString(info.key))
	}
	return keys
}

func (h *handle) set(key, value string) error {
	return call(func(s []*C.char) C.int { return C.SoapySDRDevice_writeSetting(h.device, s[0], s[1]) }, key, value)
}

func (h *handle) start(format, args string) error {
	return call(func(s []*C.char) C.int {
		kwargs := C.SoapySDRKwargs_fromString(s[1])
		defer C.SoapySDRKwargs_clear(&kwargs)
		var channel C.size_t
		if h.stream = C.SoapySDRDevice_setupStream(h.device, rx, s[0], &channel, 1, &kwargs); h.stream == nil {
			return C.SOAPY_SDR_STREAM_ERROR
		}
		return C.SoapySDRDevice_activateStream(h.device, h.stream, 0, 0, 0)
	}, format, args)
}

// read returns how many samples it put in buf, or a negative status.
func (h *handle) read(buf []byte, samples int, timeout time.Duration) (n int, timeNs int64, timed bool) {
	p := C.sensed_read(h.device, h.stream, (*C.uchar)(&buf[0]), C.size_t(samples), C.long(timeout.Microseconds()))
	return int(p.count), int64(p.time_ns), p.flags&C.SOAPY_SDR_HAS_TIME != 0
}
