package api

var (
	historySize    = describe("history_size_bytes", "Size of the history's database.")
	historyDropped = describe("history_dropped_total", "Records lost because they could not be written in time, and artefacts beyond their ration.", "record")
	historyFailed  = describe("history_failed_writes_total", "Writes to the history that failed, and are tried again.")
	historyDamaged = describe("history_damaged_records", "The least that the history has lost to damage.", "record")

	clipsBytes         = describe("clips_bytes", "Disk space that the clips take.")
	clipsSaved         = describe("clips_total", "Clips saved.")
	clipsEvicted       = describe("clips_evicted_total", "Clips deleted to keep within the quota, or to leave room for the history.")
	clipsDropped       = describe("clips_dropped_total", "Calls not recorded because too many were on air, or the disk was slow or full.")
	clipsCutShort      = describe("clips_cut_short_total", "Clips that end before their call, because others needed their place or their memory.")
	clipsDroppedBlocks = describe("clips_dropped_blocks_total", "Blocks of samples that clips lack for want of CPU.")

	spectrogramSize    = describe("spectrogram_size_bytes", "Disk space that the stored spectrogram takes.")
	spectrogramDropped = describe("spectrogram_dropped_seconds_total", "Observed time that the spectrogram lacks because it could not be written in time.")
	spectrogramFailed  = describe("spectrogram_failed_writes_total", "Writes to the spectrogram that failed, and are tried again.")
)

func (s *server) collectStores(counter, gauge addMetric) {
	if s.History != nil {
		h := s.History.Status()
		gauge(historySize, float64(h.SizeBytes))
		counter(historyFailed, float64(h.FailedWrites))
		counter(historyDropped, float64(h.DroppedTransmissions), "transmission")
		counter(historyDropped, float64(h.DroppedMinutes), "minute")
		counter(historyDropped, float64(h.DroppedAlerts), "alert")
		counter(historyDropped, float64(h.DroppedArtefacts), "artefact")
		counter(historyDropped, float64(h.DroppedHealth), "transmitter_minute")
		gauge(historyDamaged, float64(h.Damage.LostCalls), "transmission")
		gauge(historyDamaged, float64(h.Damage.LostMinutes), "minute")
	}
	if s.Spectrogram != nil {
		n := s.Spectrogram.Counts()
		gauge(spectrogramSize, float64(n.SizeBytes))
		counter(spectrogramDropped, n.DroppedS)
		counter(spectrogramFailed, float64(n.FailedWrites))
	}
	if s.Clips != nil {
		n := s.Clips.Counts()
		gauge(clipsBytes, float64(n.Bytes))
		counter(clipsSaved, float64(n.Saved))
		counter(clipsEvicted, float64(n.Evicted))
		counter(clipsDropped, float64(n.Dropped))
		counter(clipsCutShort, float64(n.CutShort))
		counter(clipsDroppedBlocks, float64(n.DroppedBlocks))
	}
}
