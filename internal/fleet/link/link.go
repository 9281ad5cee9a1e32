package link

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"math"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/nats-io/nats.go"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Stream is the JetStream stream, which holds the subjects under Root.
	Stream, Root = "SENSED", "sensed"
	// HubUser is the user that may read the stream. No station has its name.
	HubUser = "hub"
	// DefaultPort is NATS's own.
	DefaultPort = "4222"
	// PartHz is the width of the spectrum that shares a subject.
	PartHz = 5e6
	// PrivateRemedy ends each refusal to let a password cross the network in clear.
	PrivateRemedy = "add --private-network if nobody else can listen on the path, as in a VPN"

	maxNameBytes   = 64
	maxSecretBytes = 4 << 20
)

// CheckName says what is wrong with a station's name.
func CheckName(name string) error {
	switch {
	case name == "" || len(name) > maxNameBytes || name != strings.TrimSpace(name) || !utf8.ValidString(name) ||
		strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("%.70q is not a name: give 1 to %d bytes of printable text, such as north-mast", name, maxNameBytes)
	case name == HubUser:
		return fmt.Errorf("%q is kept for hubs: choose another name", name)
	}
	return nil
}

// token escapes from a name the characters that mean something in a subject.
func token(name string) string { return strings.ReplaceAll(url.QueryEscape(name), ".", "%2E") }

// PartOf returns the part of the spectrum that holds a frequency.
func PartOf(frequencyHz float64) int { return int(math.Floor(frequencyHz / PartHz)) }

func partToken(part int) string { return strconv.Itoa(part * (PartHz / 1e6)) }

// Subject is where a station publishes a part, which is named by its lowest MHz.
func Subject(station string, part int) string {
	return Root + "." + token(station) + "." + partToken(part)
}

// PartSubjects matches a part from every station.
func PartSubjects(part int) string { return Root + ".*." + partToken(part) }

// StationSubjects matches all that a station may publish.
func StationSubjects(station string) string { return Root + "." + token(station) + ".*" }

// Inbox is the prefix of the subjects on which a user is answered.
func Inbox(user string) string { return "_INBOX." + token(user) }

// IsLoopback reports whether a host is this machine, without asking DNS.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// Access says how to reach a NATS server or cluster.
type Access struct {
	URLs           []*url.URL
	User, Password string
	// Roots, if set, demands TLS with a certificate that they vouch for.
	Roots *x509.CertPool
	// PrivateNetwork lets the password go to another machine without TLS.
	PrivateNetwork bool
}

// NeedsTLS reports whether others could read the password on its way to a server, were it sent in clear.
func (a Access) NeedsTLS(server *url.URL) bool {
	return a.Password != "" && !a.PrivateNetwork && !IsLoopback(server.Hostname())
}

// ParseURLs reads servers that are separated by commas. Its errors never quote the text, which may hold a secret.
func ParseURLs(text string) (urls []*url.URL, err error) {
	if strings.Contains(text, "@") {
		return nil, errors.New("a URL would show its password to every user of this machine: leave it out, and give it in a file or the environment")
	}
	for one := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if !strings.Contains(one, "://") {
			one = "nats://" + one
		}
		u, err := url.Parse(strings.TrimSuffix(one, "/"))
		if err != nil || u.Scheme != "nats" && u.Scheme != "tls" || u.Hostname() == "" || u.Path != "" || u.RawQuery != "" {
			urls = nil
			break
		}
		urls = append(urls, u)
	}
	if len(urls) == 0 {
		return nil, errors.New("it is not a NATS URL: write it like nats://HOST:4222 or tls://HOST:4222, with commas between several")
	}
	return urls, nil
}

// ReadText reads a small text file. A byte-order mark is dropped, and selects UTF-16 where it says so.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%w: give a file that this user can read", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, encoding.BOMOverride(transform.Nop)), maxSecretBytes+1))
	if err != nil {
		return "", fmt.Errorf("%w: give a text file", err)
	} else if len(text) > maxSecretBytes {
		return "", fmt.Errorf("%s is over %d MiB: give the right file", path, maxSecretBytes>>20)
	}
	return string(text), nil
}

// Connect returns a connection that keeps trying for ever, and buffers nothing meanwhile.
func (a Access) Connect(more ...nats.Option) (*nats.Conn, error) {
	options := []nats.Option{
		nats.Name("sensed " + a.User), nats.CustomInboxPrefix(Inbox(a.User)),
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectBufSize(-1),
		nats.ReconnectWait(500 * time.Millisecond), nats.ReconnectJitter(250*time.Millisecond, 250*time.Millisecond),
		nats.Timeout(10 * time.Second), nats.PingInterval(5 * time.Second), nats.MaxPingsOutstanding(3), nats.FlusherTimeout(15 * time.Second),
		// Credentials go only to the servers that the user named.
		nats.IgnoreDiscoveredServers(),
	}
	if a.Password != "" {
		options = append(options, nats.UserInfo(a.User, a.Password))
	}
	// A server's offer of TLS comes in clear, and anyone on the path can remove it. The client therefore insists.
	if a.Roots != nil || slices.ContainsFunc(a.URLs, a.NeedsTLS) {
		options = append(options, nats.Secure(&tls.Config{RootCAs: a.Roots, MinVersion: tls.VersionTLS12}))
	}
	return nats.Connect(a.String(), append(options, more...)...)
}

// String gives the URLs alone.
func (a Access) String() string {
	urls := make([]string, len(a.URLs))
	for i, u := range a.URLs {
		urls[i] = u.String()
	}
	return strings.Join(urls, ",")
}
