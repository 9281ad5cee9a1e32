package main

import (
	"embed"
	"os"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"sensed/detect"
	"sensed/radio/sim"
)

// The scripts ask sensed itself for the words, so that they cannot fall behind its flags.
//
//go:embed completion
var completionScripts embed.FS

// answerShell prints completions and exits, if a shell is asking for them.
func answerShell(parser *kong.Kong) {
	kongplete.Complete(parser, kongplete.WithPredictors(map[string]complete.Predictor{
		"detector":      complete.PredictSet(detect.Detectors()...),
		"radio":         complete.PredictSet("soapy:", "rtltcp:", "file:", "sim:"),
		"sample-format": complete.PredictSet("cu8", "cs8", "cs16", "cf32"),
		"scene":         complete.PredictSet(sim.Names()...),
	}))
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (c *completionCmd) Run() error {
	script, err := completionScripts.ReadFile("completion/sensed." + c.Shell)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(script)
	return err
}
