package api

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// ask returns a reply's encoding and its decoded body. Headers come in pairs.
func ask(t *testing.T, handler http.Handler, path string, headers ...string) (encoding, body string) {
	t.Helper()
	request, reply := httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	handler.ServeHTTP(reply, request)
	if encoding = reply.Header().Get("Content-Encoding"); encoding == "" {
		return "", reply.Body.String()
	}
	decoded, err := gzip.NewReader(reply.Body)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(decoded)
	if err != nil {
		t.Fatal(err)
	}
	return encoding, string(text)
}

func TestRepliesAreCompressedOnlyOnRequest(t *testing.T) {
	handler := serve(t, false).handler(Access{})
	for _, path := range []string{"/api/v1/channels", "/api/v1/openapi.json", "/page/feed.js", "/page/style.css"} {
		unasked, plain := ask(t, handler, path)
		asked, decoded := ask(t, handler, path, "Accept-Encoding", "gzip, deflate, br, zstd")
		if unasked != "" || asked != "gzip" || decoded != plain {
			t.Errorf("%s is %d bytes as %q, and on request %d as %q", path, len(plain), unasked, len(decoded), asked)
		}
	}
}

func TestStreamsRecordingsAndRangesAreNeverCompressed(t *testing.T) {
	// Any of these would be compressed for its type and length.
	handler := compress(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, strings.Repeat(" ", 10_000))
	}))
	for path, want := range map[string]string{"status": "gzip", "clips": "gzip", "clips/a.wav": "", "audio": "", "evidence": "", "spectrogram": "", "stream": "", "spectrum/stream": ""} {
		if got, _ := ask(t, handler, "/api/v1/"+path, "Accept-Encoding", "gzip"); got != want {
			t.Errorf("%s is encoded as %q", path, got)
		}
	}
	if got, _ := ask(t, handler, "/page/feed.js", "Accept-Encoding", "gzip", "Range", "bytes=0-5000"); got != "" {
		t.Errorf("a range is encoded as %q", got)
	}
}

// frozenClient takes nothing until it is thawed.
type frozenClient struct {
	*httptest.ResponseRecorder
	writing, thawed chan struct{}
}

func (c frozenClient) Write(p []byte) (int, error) {
	close(c.writing)
	<-c.thawed
	return len(p), nil
}

func TestAFrozenClientDoesNotHoldTheCompressor(t *testing.T) {
	handler := serve(t, false).handler(Access{})
	frozen := frozenClient{httptest.NewRecorder(), make(chan struct{}), make(chan struct{})}
	defer close(frozen.thawed)
	request := httptest.NewRequest(http.MethodGet, "http://localhost/api/v1/channels", nil)
	request.Header.Set("Accept-Encoding", "gzip")
	go handler.ServeHTTP(frozen, request)
	<-frozen.writing
	if encoding, _ := ask(t, handler, "/api/v1/channels", "Accept-Encoding", "gzip"); encoding != "gzip" {
		t.Errorf("the next reply is encoded as %q", encoding)
	}
}
