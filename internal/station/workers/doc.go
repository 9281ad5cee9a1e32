// Package workers shares the FFTs of one slice among several cores, for radios too wide for one.
// It is a package apart from dsp, which starts no goroutines.
package workers
