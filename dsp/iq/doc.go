// Package iq defines sample formats and blocks of samples, and converts between
// a format's bytes and complex numbers.
//
// Samples stay in the radio's own format until the FFT reads them, which saves
// memory and copying. Full scale is a complex tone of amplitude 1.
package iq
