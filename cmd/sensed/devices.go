package main

import (
	"context"
	"fmt"
	"os"

	"sensed/internal/cli/rows"
	"sensed/radio/soapy"
)

type devicesCmd struct {
	rows.Flags
}

func (c *devicesCmd) Run(context.Context) error {
	devices, err := soapy.Devices("")
	if err != nil {
		return err
	}
	if len(devices) == 0 {
		fmt.Fprintln(os.Stderr, "sensed:", soapy.WhyNone(""))
	}
	out := c.NewWriter(os.Stdout, rows.Column{Name: "radio"}, rows.Column{Name: "driver"}, rows.Column{Name: "serial"}, rows.Column{Name: "label"})
	for _, d := range devices {
		if err := out.Write("soapy:"+d.Args, d.Driver, d.Serial, d.Label); err != nil {
			return err
		}
	}
	return out.Close()
}
