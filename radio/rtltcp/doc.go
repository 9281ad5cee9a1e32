// Package rtltcp opens an RTL-SDR behind an rtl_tcp server as a radio.Source, with no need for cgo or a driver.
//
// The server sends a 12-byte header and then bare cu8 samples. It acknowledges no command, and marks neither a retune
// nor a loss.
package rtltcp
