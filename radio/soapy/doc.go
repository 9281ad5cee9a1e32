// Package soapy opens an RTL-SDR, a USRP or another radio through SoapySDR, as a radio.Source.
//
// Samples arrive in the radio's own format, with its AGC turned off. An unplugged dongle only falls silent, so Read
// waits until its context is done: the caller watches for silence and opens the radio again.
package soapy
