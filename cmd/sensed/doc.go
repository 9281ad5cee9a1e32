// Command sensed says which airband channels are busy, idle or unknown.
//
// This package only checks flags, calls the packages that do the work, and prints their results.
// commands.go lists the commands.
package main
