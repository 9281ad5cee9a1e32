package api

import (
	"math"

	"sensed/detect/event"
)

// finestStepDB is what levels are rounded to in any case.
const finestStepDB = 0.1

// PackedLevels holds a spectrum in a byte for each point, as a view of the spectrogram does.
type PackedLevels struct {
	BaseDBFSHz float64 `json:"base_dbfs_hz"`
	StepDB     float64 `json:"step_db" doc:"0.1, or as much more as the spectrum's range needs"`
	Levels     []byte  `json:"levels" doc:"0 is no power at all. Any other byte stands for base_dbfs_hz + byte * step_db"`
}

func packLevels(levelsDB []*float64) *PackedLevels {
	lowDB, highDB := math.Inf(1), math.Inf(-1)
	for _, db := range levelsDB {
		if db != nil {
			lowDB, highDB = min(lowDB, *db), max(highDB, *db)
		}
	}
	packed := &PackedLevels{StepDB: finestStepDB, Levels: make([]byte, len(levelsDB))}
	if lowDB > highDB {
		return packed
	}
	// Both are in hundredths, which keeps them short in JSON.
	packed.StepDB = max(finestStepDB, math.Ceil(100*(highDB-lowDB)/(math.MaxUint8-1))/100)
	packed.BaseDBFSHz = event.Round(lowDB-packed.StepDB, 100)
	for k, db := range levelsDB {
		if db != nil {
			packed.Levels[k] = byte(math.Round((*db - packed.BaseDBFSHz) / packed.StepDB))
		}
	}
	return packed
}
