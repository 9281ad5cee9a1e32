package clip

import "time"

// Clip is a recording of one transmission. Its index file holds this JSON, and the API fills in the URLs.
type Clip struct {
	ID          string    `json:"id"`
	Channel     string    `json:"channel"`
	FrequencyHz float64   `json:"frequency_hz"`
	Start       time.Time `json:"start" doc:"UTC of its first sample"`
	DurationS   float64   `json:"duration_s"`
	KeyUpS      float64   `json:"key_up_s" doc:"Seconds from its first sample to key-up; negative if it begins later"`
	Reason      string    `json:"reason" doc:"The kind of alert, or channel"`
	CauseUID    string    `json:"cause_uid,omitempty" doc:"The uid of its call or, for the reason interference, of the event"`
	GainDB      *float64  `json:"gain_db" doc:"The radio's gain during the call; null where unknown"`
	Simulated   bool      `json:"simulated"`
	AudioOnly   bool      `json:"audio_only" doc:"It was saved without its IQ"`
	AudioURL    string    `json:"audio_url"`
	SigMFURL    string    `json:"sigmf_url,omitempty" doc:"Absent if it is audio only"`
}

// UnderWay is a clip that is being recorded.
type UnderWay struct {
	Channel  string `json:"channel"`
	Reason   string `json:"reason"`
	CauseUID string `json:"cause_uid"`
}

// The extensions of a clip's files.
const (
	AudioExt = ".wav"
	SigMFExt = ".sigmf"
)

// Counts are a Store's metrics.
type Counts struct{ Bytes, Saved, Evicted, Dropped, CutShort, DroppedBlocks int64 }
