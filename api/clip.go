package api

import (
	"context"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
)

// The endings of a clip's files.
const (
	ClipAudioExt = ".wav"
	ClipSigMFExt = ".sigmf"
)

const clipsPath = "/api/v1/clips/"

var (
	clipTypes = map[string]string{ClipAudioExt: "audio/wav", ClipSigMFExt: "application/x-tar"}

	clipsBytes         = describe("clips_bytes", "Disk space that the clips take.")
	clipsSaved         = describe("clips_total", "Clips saved.")
	clipsEvicted       = describe("clips_evicted_total", "Clips deleted to keep within the quota.")
	clipsDropped       = describe("clips_dropped_total", "Calls not recorded because too many were on air, or the disk was slow or full.")
	clipsDroppedBlocks = describe("clips_dropped_blocks_total", "Blocks of samples that clips lack for want of CPU.")
)

// ClipStore holds the clips. It is safe for concurrent use.
type ClipStore interface {
	// Clips returns a list of the caller's own, newest first.
	Clips() []Clip
	// Open opens a file of a listed clip, and no other.
	Open(id, ext string) (*os.File, error)
	Counts() ClipCounts
}

// ClipCounts are a ClipStore's metrics.
type ClipCounts struct{ Bytes, Saved, Evicted, Dropped, DroppedBlocks int64 }

type clipQuery struct {
	Channel string `query:"channel" doc:"A channel's name or frequency"`
	Limit   int    `query:"limit" default:"100" minimum:"1" maximum:"10000"`
}

type clipList struct {
	Simulated bool   `json:"simulated"`
	Enabled   bool   `json:"enabled" doc:"Whether --clips is set"`
	Clips     []Clip `json:"clips" nullable:"false"`
}

// SetClips turns the serving of clips on, before anything else uses the board.
func (b *Board) SetClips(store ClipStore) { b.clips = store }

func (b *Board) addClips(mux *http.ServeMux, rest huma.API, op huma.Operation) {
	huma.Register(rest, op, b.listClips)
	mux.HandleFunc("GET "+clipsPath+"{file}", b.serveClip)
}

func (b *Board) listClips(_ context.Context, q *clipQuery) (*reply[clipList], error) {
	var frequencyHz float64
	if q.Channel != "" {
		b.mu.Lock()
		if c := b.find(q.Channel); c != nil {
			frequencyHz = c.FrequencyHz
		}
		b.mu.Unlock()
		if frequencyHz == 0 {
			return nil, huma.Error422UnprocessableEntity(notInPlan(q.Channel).Error())
		}
	}
	list := clipList{b.simulated, b.clips != nil, []Clip{}}
	if list.Enabled {
		for _, c := range b.clips.Clips() {
			if len(list.Clips) < q.Limit && (frequencyHz == 0 || c.FrequencyHz == frequencyHz) {
				c.AudioURL, c.SigMFURL = clipsPath+c.ID+ClipAudioExt, clipsPath+c.ID+ClipSigMFExt
				list.Clips = append(list.Clips, c)
			}
		}
	}
	return &reply[clipList]{list}, nil
}

func (b *Board) serveClip(w http.ResponseWriter, r *http.Request) {
	const missing = "no such clip: it may have been evicted; /api/v1/clips lists the rest"
	name := r.PathValue("file")
	ext := path.Ext(name)
	if b.clips == nil || clipTypes[ext] == "" {
		http.Error(w, missing, http.StatusNotFound)
		return
	}
	file, err := b.clips.Open(strings.TrimSuffix(name, ext), ext)
	if err != nil {
		http.Error(w, missing, http.StatusNotFound)
		return
	}
	defer file.Close()
	w.Header().Set("Content-Type", clipTypes[ext])
	http.ServeContent(w, r, name, time.Time{}, file)
}

func (b *Board) collectClips(out chan<- prometheus.Metric) {
	if b.clips == nil {
		return
	}
	n := b.clips.Counts()
	out <- prometheus.MustNewConstMetric(clipsBytes, prometheus.GaugeValue, float64(n.Bytes))
	for d, v := range map[*prometheus.Desc]int64{clipsSaved: n.Saved, clipsEvicted: n.Evicted, clipsDropped: n.Dropped, clipsDroppedBlocks: n.DroppedBlocks} {
		out <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, float64(v))
	}
}
