package listing

import (
	"sensed/internal/cli/rows"
	"sensed/internal/store/report"
	"sensed/internal/wire"
	"sensed/radio/band"
)

// TransmitterColumns are those of a TransmitterRow.
var TransmitterColumns = []rows.Column{
	{Name: "start"}, {Name: "channel"}, {Name: "frequency_hz", Detail: true}, {Name: "cn0_dbhz", Decimals: 1}, {Name: "power_dbfs", Decimals: 1},
	{Name: "power_dbm", Decimals: 1, Detail: true}, {Name: "offset_hz"}, {Name: "depth", Decimals: 2}, {Name: "noise_dbfs_hz", Decimals: 1}, {Name: "calls"},
	{Name: "simulated"}, {Name: "label"},
}

// TransmitterRow gives a channel's ground transmitter and noise over one step of time.
func TransmitterRow(point report.TransmitterPoint, c band.Channel, simulated bool) []any {
	p := wire.NewFigures(point.Figures)
	return []any{point.Start, c.Name, point.FrequencyHz, p.CN0DBHz, p.PowerDBFS, p.PowerDBm, p.OffsetHz, p.Depth, p.NoiseDBFSHz, point.Calls, simulated, c.Label}
}
