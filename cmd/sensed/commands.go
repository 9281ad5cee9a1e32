package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"sensed/detect"
	"sensed/dsp/psd"
	"sensed/fusion"
	"sensed/internal/export"
	"sensed/internal/station/scan"
	"sensed/model/optimise"
	"sensed/radio/sim"
)

// version is set by the Makefile.
var version string

// commands lists what sensed does, in the order of its help.
type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Run         runCmd         `cmd:"" help:"Watch the band, and serve what is on the air."`
	Demo        demoCmd        `cmd:"" help:"Run the daemon on a simulated airport."`
	Doctor      doctorCmd      `cmd:"" help:"Check a set-up, and say what to change."`
	Devices     devicesCmd     `cmd:"" help:"List the attached radios."`
	Channels    channelsCmd    `cmd:"" help:"Rank and export the channels heard, or show a channel list as it is understood."`
	Report      reportCmd      `cmd:"" help:"Report occupancy from the history."`
	History     historyCmd     `cmd:"" help:"List stored calls, alerts, artefacts or interference."`
	Spectrogram spectrogramCmd `cmd:"" help:"Draw the stored spectrogram or a recording's, or print it in rtl_power's columns."`
	Evidence    evidenceCmd    `cmd:"" help:"Write one zip of all that is stored about a channel in a period."`
	Notify      notifyCmd      `cmd:"" help:"Send a test message to the webhook and the MQTT broker."`
	Completion  completionCmd  `cmd:"" help:"Print the script that completes sensed's command line in a shell."`

	Record   recordCmd   `cmd:"" group:"Recordings:" help:"Save a radio's samples as SigMF."`
	Analyze  analyzeCmd  `cmd:"" group:"Recordings:" help:"List the transmissions in a recording."`
	Spectrum spectrumCmd `cmd:"" group:"Recordings:" help:"Print or plot the spectrum of a recording."`
	Simulate simulateCmd `cmd:"" group:"Recordings:" help:"Write a simulated recording as SigMF, with the truth as annotations."`

	Hub  hubCmd  `cmd:"" group:"Several stations:" help:"Fuse what many stations hear, and serve the one picture."`
	Fuse fuseCmd `cmd:"" group:"Several stations:" help:"List the transmissions in several stations' recordings, as a hub would."`

	Train trainCmd `cmd:"" group:"Research:" help:"Train a detector's network on simulated scenes or annotated recordings."`
	Eval  evalCmd  `cmd:"" group:"Research:" help:"Measure the detectors on simulated scenes, or on your own recordings."`
}

// helpVars returns the ${variables} that flags use in their help and defaults.
func helpVars() kong.Vars {
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}
	list := func(names []string) string { return strings.Join(names, ", ") }
	return kong.Vars{
		"version":           "sensed " + version + " " + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH,
		"detectors":         list(detect.Detectors()),
		"main_detectors":    list(detect.MainDetectors()),
		"default_detector":  detect.Detectors()[0],
		"schedulers":        strings.Join(scan.Schedulers(), " or "),
		"default_scheduler": scan.Schedulers()[0],
		"experiments":       experimentNames(),
		"exports":           export.Names(),
		"fuse_rules":        list(fusion.Rules()),
		"scenes":            list(sim.Names()),
		"spectrum_methods":  list(psd.Methods()),
		"optimisers":        list(optimise.Names()),
	}
}
