package soapy

// #include "shim.h"
import "C"

import (
	"log/slog"
	"strings"
	"sync"
)

// divertLogs keeps drivers off standard error, where they would bury a one-line error.
var divertLogs = sync.OnceFunc(func() { C.sensed_divert_logs() })

// driverLog holds the drivers' latest messages, which are the only sign of some failures.
var driverLog struct {
	sync.Mutex
	text string
}

//export sensedDriverSaid
func sensedDriverSaid(text *C.char, size C.int) {
	const keptBytes = 4096
	line := oneLine(C.GoStringN(text, size))
	slog.Debug("radio driver", "says", line)
	driverLog.Lock()
	defer driverLog.Unlock()
	driverLog.text += line + "\n"
	driverLog.text = driverLog.text[max(0, len(driverLog.text)-keptBytes):]
}

// takeDriverLog returns and clears what the drivers have logged.
func takeDriverLog() (text string) {
	driverLog.Lock()
	defer driverLog.Unlock()
	text, driverLog.text = driverLog.text, ""
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
