package api

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzhttp/writer"
	"github.com/klauspost/compress/gzip"
)

// compressedTypes are those of the API's replies and of the page's files.
var compressedTypes = []string{"application/json", "application/openapi+json", "text/html", "text/css", "text/javascript"}

// plainPaths begin the paths whose replies are streamed, or, like the metrics, compress themselves.
var plainPaths = []string{
	"/api/v1/audio", clipsPath, "/api/v1/evidence", "/api/v1/spectrogram", "/api/v1/spectrum/stream", "/api/v1/stream", "/metrics",
}

// leastCompressedBytes is about where gzip saves more than its own framing and headers add.
const leastCompressedBytes = 512

// compress gzips whole replies for the clients that accept it.
func compress(next http.Handler) http.Handler {
	// Browsers accept zstd only over TLS or on loopback, so it would be a second compressor to keep in memory.
	wrap, err := gzhttp.NewWrapper(gzhttp.EnableZstd(false), gzhttp.ContentTypes(compressedTypes), gzhttp.MinSize(leastCompressedBytes),
		gzhttp.Implementation(writer.GzipWriterFactory{
			Levels: func() (int, int) { return gzip.DefaultCompression, gzip.DefaultCompression },
			New:    new(compressor).begin,
		}))
	if err != nil {
		panic(err) // The options are constants.
	}
	compressing := wrap(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") != "" || slices.ContainsFunc(plainPaths, func(path string) bool { return strings.HasPrefix(r.URL.Path, path) }) {
			next.ServeHTTP(w, r)
		} else {
			compressing.ServeHTTP(w, r)
		}
	})
}

// compressor is shared by all replies in turn. Its tables take 1.3 MiB, which is too much to give to each of maxConnections.
type compressor struct {
	mu   sync.Mutex
	gzip *gzip.Writer
}

// compressedReply holds the compressor until it is closed. It is sent only after that, so a slow client delays no other.
type compressedReply struct {
	compressor *compressor
	body       bytes.Buffer
	client     io.Writer
}

func (c *compressor) begin(client io.Writer, _ int) writer.GzipWriter {
	reply := &compressedReply{compressor: c, client: client}
	c.mu.Lock()
	if c.gzip == nil {
		c.gzip = gzip.NewWriter(nil)
	}
	c.gzip.Reset(&reply.body)
	return reply
}

func (r *compressedReply) Write(p []byte) (int, error) { return r.compressor.gzip.Write(p) }

// Flush has nothing to do, since no streamed reply is compressed.
func (r *compressedReply) Flush() error { return nil }

func (r *compressedReply) Close() error {
	err := r.compressor.gzip.Close()
	// The compressor would otherwise keep this reply in memory until the next.
	r.compressor.gzip.Reset(nil)
	r.compressor.mu.Unlock()
	if err == nil {
		_, err = r.body.WriteTo(r.client)
	}
	return err
}
