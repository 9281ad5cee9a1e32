package annotate

import (
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
)

func TestANoisySiteKeepsEveryCallAndTheChiefArtefacts(t *testing.T) {
	c := NewCollector(1e6)
	for i := range 5000 {
		c.Observe(&event.Update{
			Calls:     []event.Call{{Ended: true}, {Ended: true, Transmission: event.Transmission{Withdrawn: true}}},
			Artefacts: []event.Artefact{{Reason: event.Blip, FrequencyHz: 127e6, DurationS: 1, CN0DBHz: 80 - float64(i)/100}},
		})
	}
	c.Observe(&event.Update{Artefacts: []event.Artefact{{Reason: event.ForeignModulation, FrequencyHz: 127e6, DurationS: 0.1, CN0DBHz: 30}}})
	found := c.Findings()
	if len(found) != 5000+MaxArtefacts || found[5000].Label != "foreign_modulation" || found[len(found)-1].Extra["cn0_dbhz"] != 75.0 {
		t.Errorf("got %d findings, with artefacts from %+v to %+v", len(found), found[5000], found[len(found)-1])
	}
}

func TestABoxLiesWhereTheReceiverHeardTheCall(t *testing.T) {
	c := NewCollector(1e6)
	c.Observe(&event.Update{Calls: []event.Call{{
		Ended: true, Reading: event.Reading{ChannelHz: 127e6, CorrectionHz: 6000},
		Transmission: event.Transmission{Channel: band.Channel{FrequencyHz: 127e6}, StartS: 2, DurationS: 1, BandwidthHz: 10e3},
	}}})
	if a := c.Findings()[0]; a.First != 2e6 || a.Samples != 1e6 || a.LowHz != 127e6-11e3 || a.HighHz < 127e6 {
		t.Errorf("got %+v", a)
	}
}
