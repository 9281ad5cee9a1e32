package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"strings"

	"sensed/internal/cli/config"
	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
	"sensed/radio/rtltcp"
	"sensed/radio/sim"
	"sensed/radio/soapy"
)

// maxRadios is more than the number of parked radios that the whole band needs.
const maxRadios = 16

// radioFlags choose sources and tune them.
type radioFlags struct {
	Radio   []string `sep:"none" placeholder:"SPEC" predictor:"radio" help:"soapy:ARGS, rtltcp:HOST:PORT, file:PATH or sim:SCENE (default: what is attached). For run it may repeat, and SPEC@F parks one at F."`
	Center  band.Hz  `placeholder:"F" help:"Centre frequency, such as 127M. Without it, run covers the whole band, and doctor checks a radio at 127M."`
	Rate    band.Hz  `placeholder:"R" help:"Sample rate (default: the radio's best for the band, about 2.4M on an RTL-SDR)."`
	Gain    gain     `placeholder:"DB" help:"Gain in dB, or auto (the default) to let sensed choose."`
	PPM     *float64 `name:"ppm" placeholder:"N" help:"Error of the radio's crystal, in parts per million."`
	Antenna string   `placeholder:"NAME" help:"Antenna port, such as RX2."`
	BiasTee *bool    `help:"Power an amplifier through the antenna cable. --bias-tee=false also turns off that of an rtl_tcp server."`
	formatFlag
}

func (f *radioFlags) ppm() float64  { return *cmp.Or(f.PPM, new(0.0)) }
func (f *radioFlags) biasTee() bool { return f.BiasTee != nil && *f.BiasTee }

// gain is a fixed gain, or automatic if db is nil.
type gain struct{ db *float64 }

func (g *gain) UnmarshalText(text []byte) error {
	number := strings.TrimSpace(strings.TrimSuffix(strings.ToLower(string(text)), "db"))
	if number == "auto" {
		g.db = nil
		return nil
	}
	db, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(db) {
		return fmt.Errorf("%q is not a gain: give dB, such as 28, or auto", text)
	}
	g.db = &db
	return nil
}

// radioSpec is a --radio value, split at its first colon, and the centre that it is parked at or 0.
type radioSpec struct {
	kind, rest string
	center     band.Hz
}

func (s radioSpec) live() bool { return s.kind == "soapy" || s.kind == "rtltcp" }

func parseRadio(text string) (spec radioSpec, err error) {
	spec.kind, spec.rest, _ = strings.Cut(text, ":")
	// A path may hold an @ of its own.
	if at := strings.LastIndex(spec.rest, "@"); at >= 0 && spec.kind != "file" {
		if spec.center, err = band.ParseHz(spec.rest[at+1:]); err == nil {
			spec.rest = spec.rest[:at]
		} else if spec.live() {
			// What follows the @ may be part of a password.
			return spec, config.Bad("radio", errors.New("what follows its last @ is not a frequency: write it like SPEC@127M"))
		}
	}
	if !slices.Contains([]string{"soapy", "rtltcp", "file", "sim"}, spec.kind) || spec.rest == "" && spec.kind != "soapy" {
		return spec, config.Bad("radio", fmt.Errorf("%q names no source: write soapy:ARGS, rtltcp:HOST:PORT, file:PATH or sim:SCENE", radio.Redact(text)))
	}
	return spec, nil
}

// onlySpec returns the radio of a command that takes no more than one.
func (f *radioFlags) onlySpec() (radioSpec, error) {
	if len(f.Radio) > 1 {
		return radioSpec{}, config.Bad("radio", fmt.Errorf("%d radios were given, but this command takes one: run it for each", len(f.Radio)))
	}
	specs, err := f.specs(false)
	if err != nil {
		return radioSpec{}, err
	}
	return specs[0], nil
}

// specs checks the flags against each other. If no radio is named it finds the
// attached one, or with all, every one.
func (f *radioFlags) specs(all bool) (specs []radioSpec, err error) {
	if len(f.Radio) > maxRadios {
		return nil, config.Bad("radio", fmt.Errorf("%d radios were given: name at most %d", len(f.Radio), maxRadios))
	}
	for _, text := range f.Radio {
		spec, err := parseRadio(text)
		if err != nil {
			return nil, err
		}
		if spec.live() && slices.ContainsFunc(specs, func(s radioSpec) bool { return s.kind == spec.kind && s.rest == spec.rest }) {
			return nil, config.Bad("radio", fmt.Errorf("%q is given twice: name each radio once", radio.Redact(text)))
		}
		if len(specs) > 0 && spec.kind != specs[0].kind && !(spec.live() && specs[0].live()) {
			return nil, config.Bad("radio", fmt.Errorf("%s: and %s: sources share no time: give only radios, only recordings or only scenes", specs[0].kind, spec.kind))
		}
		specs = append(specs, spec)
	}
	if len(specs) == 0 {
		if specs, err = attached(all); err != nil {
			return nil, err
		}
	}
	specs[0].center = cmp.Or(specs[0].center, f.Center)
	for _, spec := range specs {
		if err := f.check(spec); err != nil {
			return nil, err
		}
	}
	return specs, nil
}

// attached names the radios now, which keeps a reopening from picking another.
func attached(all bool) (specs []radioSpec, err error) {
	if all {
		devices, err := soapy.Devices("")
		if err != nil {
			return nil, err
		}
		for _, device := range devices {
			if spec := (radioSpec{kind: "soapy", rest: device.Args}); !slices.Contains(specs, spec) {
				specs = append(specs, spec)
			}
		}
		if len(specs) > 0 && len(specs) == len(devices) {
			return specs, nil
		}
	}
	// Find says what is wrong if there is no radio, more than one, or two that cannot be told apart.
	device, err := soapy.Find("")
	return []radioSpec{{kind: "soapy", rest: device.Args}}, err
}

func (f *radioFlags) check(spec radioSpec) error {
	if f.Rate != 0 && (f.Rate < radio.MinRateHz || f.Rate > radio.MaxRateHz) {
		return config.Bad("rate", fmt.Errorf("%.10g Hz is out of range: give a rate from %v to %v, such as 2.4M", float64(f.Rate), band.Hz(radio.MinRateHz), band.Hz(radio.MaxRateHz)))
	}
	if f.SampleFormat != "" && spec.kind != "file" {
		return config.Bad("sample-format", fmt.Errorf("it has no effect on a %s: source: leave it out", spec.kind))
	}
	if spec.live() {
		return f.checkLive(spec.center)
	}
	for _, setting := range []struct {
		flag  string
		given bool
	}{{"gain", f.Gain.db != nil}, {"ppm", f.ppm() != 0}, {"antenna", f.Antenna != ""}, {"bias-tee", f.biasTee()}} {
		if setting.given {
			return config.Bad(setting.flag, fmt.Errorf("it has no effect on a %s: source: leave it out", spec.kind))
		}
	}
	return nil
}

func (f *radioFlags) checkLive(center band.Hz) error {
	switch {
	case center != 0 && center < 10e3:
		return config.Bad("center", fmt.Errorf("%g Hz is too low for a radio: for megahertz, write %gM", float64(center), float64(center)))
	case !(math.Abs(f.ppm()) <= 1000):
		return config.Bad("ppm", fmt.Errorf("%g is out of range: give an error from -1000 to 1000", f.ppm()))
	}
	return nil
}

func (f *radioFlags) opener(spec radioSpec, scanned scan.Range) func(context.Context) (radio.Source, error) {
	settings := radio.Settings{
		CenterHz: float64(spec.center), LowHz: scanned.LowHz, HighHz: scanned.HighHz,
		RateHz: float64(f.Rate), GainDB: f.Gain.db, Antenna: f.Antenna, SampleFormat: string(f.SampleFormat),
		PPM: f.ppm(), PPMGiven: f.PPM != nil, BiasTee: f.biasTee(), BiasTeeGiven: f.BiasTee != nil,
	}
	return func(ctx context.Context) (radio.Source, error) {
		switch spec.kind {
		case "soapy":
			src, err := soapy.Open(spec.rest, settings)
			return src, radio.RedactError(err)
		case "rtltcp":
			src, err := rtltcp.Open(ctx, spec.rest, settings)
			return src, radio.RedactError(err)
		case "file":
			return iqfile.Open(spec.rest, settings)
		}
		scene, err := sim.Load(spec.rest)
		if err != nil {
			return nil, err
		}
		scene.CenterHz, scene.RateHz = cmp.Or(settings.FirstCenterHz(), scene.CenterHz), cmp.Or(settings.RateHz, scene.RateHz)
		return sim.New(scene)
	}
}

// open returns a station for record and doctor. It has one parked radio and no log, and reads a recording or scene as fast as it can.
func (f *radioFlags) open(ctx context.Context, opts station.Options) (*station.Station, error) {
	spec, err := f.onlySpec()
	if err != nil {
		return nil, err
	} else if spec.live() && spec.center == 0 {
		return nil, config.Bad("center", errors.New("a radio needs a centre frequency: give one, such as --center 127M"))
	}
	return station.New(ctx, station.Config{
		Options: opts, Radios: []station.Radio{{Open: f.opener(spec, scan.Range{})}}, FixedGain: f.Gain.db != nil, Log: slog.New(slog.DiscardHandler),
	})
}

func (f *radioFlags) live() bool {
	if len(f.Radio) == 0 {
		return true
	}
	kind, _, _ := strings.Cut(f.Radio[0], ":")
	return radioSpec{kind: kind}.live()
}
