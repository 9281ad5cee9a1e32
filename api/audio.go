package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"sensed/internal/audio"
	"sensed/internal/audio/wav"
)

type audioQuery struct {
	Channel []string `query:"channel,explode" doc:"Names or frequencies, separated by commas, in order of priority. The words listed and all add more"`
	Format  string   `query:"format" default:"wav" enum:"wav,jsonl" doc:"An endless WAV, or lines of JSON that also name the channel"`
}

// soundLine is a step of the sound in the format jsonl.
type soundLine struct {
	Channel string `json:"channel,omitempty"`
	Samples int    `json:"samples"`
	// PCM is left out between calls.
	PCM []byte `json:"pcm,omitempty"`
}

func (s *server) addAudio(rest huma.API, get huma.Operation) {
	get.Responses = map[string]*huma.Response{"200": {
		Description: "16-bit mono at 8 kHz, with silence between calls",
		Content:     map[string]*huma.MediaType{"audio/wav": {}, "application/jsonl": {}},
	}}
	huma.Register(rest, get, s.getAudio)
}

func (s *server) getAudio(_ context.Context, q *audioQuery) (*huma.StreamResponse, error) {
	switch {
	case s.Fleet != nil:
		return nil, huma.Error404NotFound("a hub has no radio: listen at one of its stations")
	case s.Audio == nil:
		return nil, huma.Error403Forbidden("live audio is off: start sensed with --audio")
	}
	choice, err := s.choose(strings.Join(q.Channel, ","))
	if err != nil {
		return nil, err
	}
	listener, err := s.Audio.Listen(choice)
	if errors.Is(err, audio.ErrFull) || errors.Is(err, audio.ErrStopping) {
		return nil, huma.Error503ServiceUnavailable(err.Error())
	} else if err != nil {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	}
	return &huma.StreamResponse{Body: func(reply huma.Context) {
		defer listener.Close()
		r, w := humago.Unwrap(reply)
		// Any error means that the client has gone, or that the daemon is stopping.
		_ = sendSound(w, r, listener, q.Format == "jsonl")
	}}, nil
}

func (s *server) choose(list string) (choice audio.Choice, _ error) {
	for text := range strings.SplitSeq(list, ",") {
		switch text = strings.TrimSpace(text); {
		case text == "":
		case strings.EqualFold(text, "listed"):
			choice.Listed = true
		case strings.EqualFold(text, "all"):
			choice.All = true
		case len(choice.Channels) <= audio.MaxChannels:
			c, _, err := s.findChannel(text)
			if err != nil {
				return choice, err
			} else if !slices.Contains(choice.Channels, c) {
				choice.Channels = append(choice.Channels, c)
			}
		}
	}
	if len(choice.Channels) == 0 && !choice.Listed && !choice.All {
		return choice, huma.Error422UnprocessableEntity("channel is missing: give names from /api/v1/channels, or listed, or all")
	}
	return choice, nil
}

func sendSound(w http.ResponseWriter, r *http.Request, listener *audio.Listener, asLines bool) (err error) {
	control := http.NewResponseController(w)
	lines := json.NewEncoder(w)
	// nginx would otherwise gather seconds of sound before it passes any on.
	w.Header().Set("X-Accel-Buffering", "no")
	if asLines {
		w.Header().Set("Content-Type", "application/jsonl")
	} else {
		w.Header().Set("Content-Type", "audio/wav")
		_, err = w.Write(wav.StreamHeader(audio.RateHz))
	}
	for err == nil && r.Method != http.MethodHead {
		var sound audio.Sound
		if err = cmp.Or(control.SetWriteDeadline(time.Now().Add(replyTimeout)), control.Flush()); err == nil {
			sound, err = listener.Next(r.Context())
		}
		switch line := (soundLine{sound.Channel.Name, len(sound.PCM) / wav.SampleBytes, sound.PCM}); {
		case err != nil:
		case !asLines:
			_, err = w.Write(sound.PCM)
		case line.Channel == "":
			err = lines.Encode(soundLine{Samples: line.Samples})
		default:
			err = lines.Encode(line)
		}
	}
	return err
}
