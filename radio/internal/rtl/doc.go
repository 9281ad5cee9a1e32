// Package rtl turns a requested rate and crystal error into what an RTL-SDR accepts, and lists its tuners. The dongle's
// drivers report success for settings that it refuses, so they are checked here.
package rtl
