package soapy

// #include "shim.h"
import "C"

import (
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"sensed/radio"
)

// divertLogs keeps drivers off standard error, where they would bury a one-line error.
var divertLogs = sync.OnceFunc(func() { C.sensed_divert_logs() })

// driverLog holds the drivers' latest messages, which are the only sign of some failures.
var driverLog struct {
	sync.Mutex
	text string
	// Warnings go to held while holds is not 0. Otherwise they are logged, each at most once in repeatAfter.
	holds  int
	held   []string
	logged map[string]time.Time
}

const (
	repeatAfter = time.Minute
	// mostWarnings bounds those that are held, and those that are logged in repeatAfter.
	mostWarnings = 20
)

//export sensedDriverSaid
func sensedDriverSaid(text *C.char, size C.int, warning C.int) {
	const keptBytes = 4096
	line, l := radio.Redact(oneLine(C.GoStringN(text, size))), &driverLog
	l.Lock()
	defer l.Unlock()
	l.text += line + "\n"
	l.text = l.text[max(0, len(l.text)-keptBytes):]
	maps.DeleteFunc(l.logged, func(_ string, at time.Time) bool { return time.Since(at) > repeatAfter })
	switch _, repeated := l.logged[line]; {
	case warning != 0 && l.holds > 0 && len(l.held) < mostWarnings && !slices.Contains(l.held, line):
		l.held = append(l.held, line)
	case warning != 0 && l.holds == 0 && len(l.logged) < mostWarnings && !repeated:
		if l.logged == nil {
			l.logged = map[string]time.Time{}
		}
		l.logged[line] = time.Now()
		slog.Warn("radio driver", "says", line)
		return
	}
	slog.Debug("radio driver", "says", line)
}

// holdDriverWarnings keeps warnings out of the log until release is called, so that a refusal stays one line.
func holdDriverWarnings() (release func()) {
	change := func(by int) {
		driverLog.Lock()
		defer driverLog.Unlock()
		if driverLog.holds += by; driverLog.holds == 0 {
			driverLog.held = nil
		}
	}
	change(1)
	return func() { change(-1) }
}

// takeDriverWarnings returns and clears those that are held.
func takeDriverWarnings() (warnings []string) {
	driverLog.Lock()
	defer driverLog.Unlock()
	for _, line := range driverLog.held {
		warnings = append(warnings, "the driver says: "+line)
	}
	driverLog.held = nil
	return warnings
}

// takeDriverLog returns and clears what the drivers have logged.
func takeDriverLog() (text string) {
	driverLog.Lock()
	defer driverLog.Unlock()
	text, driverLog.text = driverLog.text, ""
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
