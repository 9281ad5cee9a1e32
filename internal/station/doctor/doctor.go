package doctor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sensed/dsp/iq"
	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/radio/band"
)

// Result grades a check.
type Result string

// Only Fail means that sensed cannot do its job. A check that could not be made is Unknown.
const (
	OK      Result = "ok"
	Warn    Result = "warn"
	Fail    Result = "fail"
	Unknown Result = "unknown"
)

type Check struct {
	Result  Result
	Finding string
	// Advice says what to change, if anything.
	Advice string
}

// Names lists the checks in order.
func Names() []string {
	return []string{"driver", "permissions", "sample_loss", "clipping", "gain", "ppm", "spurs", "antenna", "levels"}
}

// Judge makes the checks that need samples. fault is what ended the listening early, if anything, and setPPM the radio's --ppm.
func Judge(h station.Hearing, fault error, setPPM float64) []Check {
	checks := []Check{sampleLoss(h, fault)}
	if h.HeardS > 0 {
		checks = append(checks, clipping(h), gain(h), frequency(h, setPPM), spurs(h))
	}
	return checks
}

func found(result Result, advice, format string, args ...any) Check {
	if result == OK {
		advice = ""
	}
	return Check{Result: result, Finding: fmt.Sprintf(format, args...), Advice: advice}
}

// grade is OK up to warnAbove, and Fail above failAbove.
func grade(v, warnAbove, failAbove float64) Result {
	switch {
	case v > failAbove:
		return Fail
	case v > warnAbove:
		return Warn
	}
	return OK
}

func sampleLoss(h station.Hearing, fault error) Check {
	const (
		advice    = "lower --rate, free the CPU, and use a short cable to a port of its own, or a wired network"
		jitterS   = 0.1
		failShare = 0.05
	)
	if fault != nil {
		return found(Fail, "", "after %.1f s: %v", h.HeardS, fault)
	} else if h.HeardS == 0 {
		return found(Fail, "use a source that has some", "no samples")
	}
	lostS := float64(h.Radio.DroppedSamples) / h.Source.RateHz
	// A link that is too slow loses samples all the time, whether or not its driver says so.
	if share := h.HeardS / (h.HeardS + lostS + h.LateS); share < 1-2*failShare && h.LateS+lostS > 2*jitterS && (h.LateS > lostS || h.Source.RateHz > h.Details.LinkHz && h.Details.LinkHz > 0) {
		carriedHz := 1e4 * math.Round(share*h.Source.RateHz/1e4)
		return found(Fail, fmt.Sprintf("set --rate under %v, or use a faster port or a wired network", band.Hz(carriedHz)),
			"the link is too slow for the rate: it carries %v of %v samples a second", band.Hz(carriedHz), band.Hz(h.Source.RateHz))
	}
	if h.Radio.Gaps > 0 {
		share := lostS / (lostS + h.HeardS)
		return found(grade(share, -1, failShare), advice, "%.2g%% lost in %.1f s; gaps: %d", 100*share, lostS+h.HeardS, h.Radio.Gaps)
	}
	if h.LateS > jitterS {
		return found(grade(h.LateS-jitterS, 0, 2*failShare*h.HeardS), advice, "%.1f s of samples came %.2f s behind the clock", h.HeardS, h.LateS)
	}
	return found(OK, "", "none in %.1f s", h.HeardS)
}

func clipping(h station.Hearing) Check {
	advice := "lower --gain by 6 dB, or add an airband filter"
	if h.Radio.AutoGain {
		advice = "add an airband filter or an attenuator; sensed run also lowers the gain when this goes on"
	}
	// A spark clips a block now and then.
	result := grade(h.ClippedS/h.HeardS, 0.02, math.Inf(1))
	if h.OverloadedS > h.HeardS/4 {
		result = Fail
	}
	switch {
	case result == OK && h.Nonlinear:
		return found(Warn, advice, "strong signals make intermodulation products")
	case h.ClippedS == 0:
		return found(OK, "", "none")
	}
	return found(result, advice, "clipped %.0f%% of the time, overloaded %.0f%%", 100*h.ClippedS/h.HeardS, 100*h.OverloadedS/h.HeardS)
}

func gain(h station.Hearing) Check {
	// Noise lowDB above the quantisation noise costs 0.6 dB of sensitivity. Samples that only toggle their last bit read just under deafDB.
	const lowDB, deafDB, highDBFS = 9, 5, -15
	switch {
	case h.Dead:
		return found(Fail, "raise --gain, check the sample format, or replug the radio", "no noise to measure, as the samples are constant")
	case h.OverloadedS > h.HeardS/2 && h.NoiseDBFS == 0:
		return found(Unknown, "cure the clipping first", "the noise cannot be measured")
	case h.NoiseDBFS == 0 || !h.Observed && h.OverloadedS == 0:
		return found(Fail, "raise --gain, check the sample format, and listen for a second or more", "no noise to measure")
	}
	level := fmt.Sprintf("noise at %.1f dBFS", h.NoiseDBFS)
	if h.Radio.GainDB != nil {
		level += fmt.Sprintf(" with %.1f dB of gain", *h.Radio.GainDB)
	}
	excessDB := h.NoiseDBFS - scan.QuantisationDBFS(h.Source.Format)
	switch {
	case h.NoiseDBFS > highDBFS:
		return found(Warn, fmt.Sprintf("lower --gain by %.0f dB, or add an attenuator", h.NoiseDBFS-highDBFS+10), "%s leaves little headroom", level)
	case h.Source.Format == iq.CF32 && !h.Source.Live:
		// Floats in a file may have been scaled at will.
		return found(OK, "", "%s", level)
	}
	advice := fmt.Sprintf("raise --gain by %.0f dB or more", 15-max(excessDB, 0))
	if h.Radio.AutoGain {
		advice = "check the antenna and its cable, or add an amplifier"
	}
	return found(grade(-excessDB, -lowDB, -deafDB), advice, "%s, %.0f dB above quantisation", level, max(excessDB, 0))
}

func frequency(h station.Hearing, setPPM float64) Check {
	const smallPPM = 4
	c := h.Radio.Calibration
	switch {
	case h.Source.CenterHz+h.Source.RateHz/2 < band.LowHz || h.Source.CenterHz-h.Source.RateHz/2 > band.HighHz:
		return found(Unknown, "set --center between 118M and 137M", "measured only in the airband")
	case !c.Verified:
		return found(Unknown, "listen to a busy part of the band, with --duration 5m", "too few carriers agree: %d", c.Carriers)
	}
	return found(grade(math.Abs(c.PPM), smallPPM, math.Inf(1)),
		fmt.Sprintf("set --ppm %.0f, so that names are right from the first call", setPPM+c.PPM),
		"%+.1f ± %.1f ppm from %d carriers", c.PPM, c.UncertaintyPPM, c.Carriers)
}

func spurs(h station.Hearing) Check {
	const shown = 4
	all := Lines(h)
	var names []string
	for _, l := range all {
		if !l.Surveyed {
			names = append(names, band.Hz(math.Round(l.FrequencyHz/100)*100).String())
		}
	}
	switch n := len(names); {
	case len(all) == 0 && !h.Observed:
		return found(Unknown, "cure the failures above first", "no channel could be observed")
	case len(all) == 0:
		return found(OK, "", "none")
	case n == 0:
		return found(OK, "", "all %d are marked by the survey", len(all))
	case n > shown:
		names = append(names[:shown], fmt.Sprintf("and %d more", n-shown))
	}
	return found(Warn, "take the antenna off, and run this again with --survey", "steady carriers at %s", strings.Join(names, ", "))
}

// checkSurvey returns an error unless the hearing holds only the radio's own spurs, and is long and clean enough.
func checkSurvey(h station.Hearing) error {
	if i := slices.IndexFunc(h.Transmissions, isModulated); i >= 0 {
		t := h.Transmissions[i]
		return fmt.Errorf("nothing was stored, as %s was heard on %s: take the antenna off, and survey again", t.Kind, t.Name)
	}
	switch {
	// The blocks of a complete survey may add up to slightly less than its length.
	case h.HeardS < MinSurveyS-0.05:
		return fmt.Errorf("nothing was stored, as %.1f s is too short: survey for %d s or more", h.HeardS, MinSurveyS)
	case !h.Observed || h.OverloadedS > h.HeardS/4:
		return fmt.Errorf("nothing was stored, as the samples of %s are clipped or blank: take the antenna off, and check the gain", h.Radio.Name)
	}
	return nil
}
