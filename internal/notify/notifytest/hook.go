package notifytest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"text/template"
	"unicode/utf16"
)

// Each of these paths is answered by the rules of its service. Any other takes all JSON.
const (
	NtfyPath       = "/s3cret-topic"
	SlackPath      = "/services/T0001/B0001/s3cret"
	DiscordPath    = "/api/webhooks/123456/s3cret"
	MattermostPath = "/hooks/s3cretabcdefghijklmnopqrst"
)

// Post is what a hook has accepted. Title and Shown are what its service would display.
type Post struct {
	Header       http.Header
	Query, Body  string
	Title, Shown string
}

// Hook is a webhook. While Down is set, it takes turns to cut the connection, to answer 502 and to answer 429.
type Hook struct {
	URL  string
	Down atomic.Bool

	failures atomic.Int64
	mu       sync.Mutex
	posts    []Post
}

// NewHook starts one.
func NewHook(t *testing.T) *Hook {
	h := &Hook{}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	h.URL = server.URL
	return h
}

// Posts returns those that it has accepted, in order.
func (h *Hook) Posts() []Post {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.posts)
}

func (h *Hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.Down.Load() {
		switch h.failures.Add(1) % 3 {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		default:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return
	}
	body, _ := io.ReadAll(r.Body) // What was cut short is no JSON.
	p := Post{Header: r.Header, Query: r.URL.RawQuery, Body: string(body)}
	status := p.display(r.URL.Path)
	if r.Method != http.MethodPost {
		status = http.StatusMethodNotAllowed
	}
	if status == http.StatusOK {
		h.mu.Lock()
		h.posts = append(h.posts, p)
		h.mu.Unlock()
	}
	// Many servers repeat the path in an error.
	http.Error(w, r.URL.Path, status)
}

func (p *Post) display(path string) (status int) {
	var fields map[string]any
	if json.Unmarshal([]byte(p.Body), &fields) != nil || p.Header.Get("Content-Type") != "application/json" {
		return http.StatusBadRequest
	}
	switch path {
	case NtfyPath:
		// The body is the message, unless the headers are Go templates to be filled from it.
		if p.Title, p.Shown = p.Header.Get("X-Title"), p.Body; p.Header.Get("X-Template") == "yes" {
			p.Title, p.Shown = fill(p.Title, fields), fill(p.Header.Get("X-Message"), fields)
		}
		if len(p.Shown) > 4096 {
			return http.StatusBadRequest
		}
	case DiscordPath:
		if p.Shown, _ = fields["content"].(string); len(utf16.Encode([]rune(p.Shown))) > 2000 {
			return http.StatusBadRequest
		}
	case SlackPath, MattermostPath:
		// This names the chat's channel to post in.
		if fields["channel"] != nil {
			return http.StatusNotFound
		}
		p.Shown, _ = fields["text"].(string)
	default:
		p.Shown = p.Body
	}
	if p.Shown == "" {
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// fill returns nothing for a bad template.
func fill(text string, fields map[string]any) string {
	var filled strings.Builder
	if parsed, err := template.New("").Parse(text); err != nil || parsed.Execute(&filled, fields) != nil {
		return ""
	}
	return filled.String()
}
