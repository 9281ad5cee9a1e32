// Package profile says what each kind of radio is like, where its driver does not say or misleads.
//
// In goes what SoapySDR calls a device. Out comes a Profile: the width that its filter passes, the rates at which it
// works well, what its link carries, and how its gain, buffers and port are set. Each fact was read in the driver's source.
package profile
