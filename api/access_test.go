package api

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/crypto/bcrypt"
)

const (
	testPassword = "correct-horse"
	serverTLS    = "tls_server_config:\n  cert_file: cert.pem\n  key_file: key.pem\n"
	clientTLS    = serverTLS + "  client_ca_file: cert.pem\n  client_auth_type: "
)

// newIdentity returns a certificate for loopback that vouches for itself, and its key.
func newIdentity(t *testing.T) (certPEM, keyPEM []byte, pair tls.Certificate) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, _ := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	certPEM, keyPEM = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		t.Fatal(err)
	}
	return certPEM, keyPEM, pair
}

func saveFile(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// saveWebConfig writes text beside a certificate and its key.
func saveWebConfig(t *testing.T, text string) (path string, pair tls.Certificate) {
	dir := t.TempDir()
	certPEM, keyPEM, pair := newIdentity(t)
	saveFile(t, filepath.Join(dir, "cert.pem"), string(certPEM))
	saveFile(t, filepath.Join(dir, "key.pem"), string(keyPEM))
	saveFile(t, filepath.Join(dir, "web.yml"), text)
	return filepath.Join(dir, "web.yml"), pair
}

func usersYAML() string {
	hash, _ := bcrypt.GenerateFromPassword([]byte(testPassword), bcrypt.MinCost)
	return fmt.Sprintf("basic_auth_users:\n  ann: %s\n", hash)
}

// visitor makes requests over TLS. A status of 0 is a failed connection.
type visitor struct {
	*fixture
	tls    *tls.Config
	header http.Header
}

func serveTLS(t *testing.T, text string, public bool) (v visitor, path string, pair tls.Certificate) {
	path, pair = saveWebConfig(t, text)
	access, err := LoadAccess(path)
	if err != nil {
		t.Fatal(err)
	}
	access.Public = public
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)
	return visitor{serveWith(t, access), &tls.Config{RootCAs: roots}, http.Header{"Content-Type": {"application/json"}}}, path, pair
}

func (v visitor) with(name, value string) visitor {
	v.header = v.header.Clone()
	v.header.Set(name, value)
	return v
}

func (v visitor) knowing(password string) visitor {
	return v.with("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:"+password)))
}

func (v visitor) showing(pair tls.Certificate) visitor {
	v.tls = v.tls.Clone()
	v.tls.Certificates = []tls.Certificate{pair}
	return v
}

func (v visitor) status(method, path string) int {
	var reply *http.Response
	if method == "WS" {
		var conn *websocket.Conn
		if conn, reply, _ = (&websocket.Dialer{TLSClientConfig: v.tls}).Dial("wss://"+v.addr+path, v.header); conn != nil {
			conn.Close()
		}
	} else {
		request, _ := http.NewRequest(method, "https://"+v.addr+path, strings.NewReader(`{"name":"a","channel":"121.5"}`))
		request.Header, request.Host = v.header, v.header.Get("Host")
		reply, _ = (&http.Transport{TLSClientConfig: v.tls, DisableKeepAlives: true}).RoundTrip(request)
	}
	if reply == nil {
		return 0
	}
	reply.Body.Close()
	return reply.StatusCode
}

// expect checks the statuses of reading, of subscribing and of writing.
func (v visitor) expect(who string, read, subscribe, write int) {
	v.Helper()
	for request, want := range map[string]int{
		"GET /": read, "GET /page/main.js": read, "GET /metrics": read, "GET /api/v1/status": read,
		"WS /api/v1/stream": subscribe, "WS /api/v1/spectrum/stream": subscribe, "POST " + usersPath: write,
	} {
		method, path, _ := strings.Cut(request, " ")
		if got := v.status(method, path); got != want {
			v.Errorf("%s: %s gave %d, want %d", who, request, got, want)
		}
	}
}

func TestPasswordGuardsEverything(t *testing.T) {
	v, path, _ := serveTLS(t, serverTLS+usersYAML(), false)
	ann := v.knowing(testPassword)
	v.expect("no password", 401, 401, 401)
	v.knowing("wrong").expect("a wrong password", 401, 401, 401)
	ann.expect("the password", 200, 101, 200)
	ann.with("Host", "station.example").expect("under a name", 200, 101, 200)
	ann.with("Origin", "https://"+v.addr).expect("the page", 200, 101, 200)
	ann.with("Origin", "https://site.example").expect("another site's page", 200, 403, 403)
	saveFile(t, path, serverTLS)
	v.expect("the users were deleted", 503, 503, 503)
	v.knowing("wrong").expect("the users were deleted", 503, 503, 503)
}

func TestClientCertificateGuardsEverything(t *testing.T) {
	v, path, pair := serveTLS(t, clientTLS+"RequireAndVerifyClientCert\n", false)
	_, _, stranger := newIdentity(t)
	v.expect("no certificate", 0, 0, 0)
	v.showing(stranger).expect("a stranger's", 0, 0, 0)
	v.showing(pair).expect("the certificate", 200, 101, 200)
	saveFile(t, path, serverTLS)
	v.expect("the demand was deleted", 503, 503, 503)
}

func TestTLSAloneTrustsNobodyMore(t *testing.T) {
	v, _, _ := serveTLS(t, serverTLS, false)
	v.expect("loopback", 200, 101, 200)
	v.with("Host", "site.example").expect("another name", 403, 403, 403)
	v, _, _ = serveTLS(t, serverTLS, true)
	v.with("Host", "station.example").expect("public", 200, 101, 403)
}

func TestWhichFilesAuthenticate(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, "basic_auth_users:\n": false, serverTLS: false,
		clientTLS + "RequestClientCert": false, clientTLS + "RequireAnyClientCert": false, clientTLS + "VerifyClientCertIfGiven": false,
		clientTLS + "RequireAndVerifyClientCert": true, usersYAML(): true, "\ufeff" + strings.ReplaceAll(usersYAML(), "\n", "\r\n"): true,
	} {
		path, _ := saveWebConfig(t, text)
		if access, err := LoadAccess(path); err != nil || access.Authenticates() != want {
			t.Errorf("%q: authenticates %v, %v", text, access.Authenticates(), err)
		}
	}
}

func TestBadWebConfigsGetOneLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"basic_auth_users:\n  ann: hunter2\n":                          "bcrypt",
		"basic_auth_users:\n  ann:hunter2\n":                           "line 2",
		"hunter2: 1\n":                                                 "line 1",
		serverTLS + "  client_auth_type: RequireAndVerifyClientCert\n": "client_ca_file",
		"tls_server_config:\n  cert_file: cert.pem\n":                  "key_file",
		strings.Repeat("[", 100_000):                                   "YAML",
		strings.Repeat("#", maxWebConfigBytes+1):                       "256 KiB",
	} {
		path, _ := saveWebConfig(t, text)
		_, err := LoadAccess(path)
		if line := fmt.Sprint(err); !strings.Contains(line, want) || !strings.Contains(line, path) || strings.Contains(line, "hunter") || strings.Contains(line, "\n") {
			t.Errorf("%.60q: got %q, want %q", text, line, want)
		}
	}
}

func TestConnectionsAndHeadersAreCapped(t *testing.T) {
	f := serve(t, false)
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", f.addr)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		conn.SetDeadline(time.Now().Add(time.Minute))
		return conn
	}
	ask := func(conn net.Conn, padding int) string {
		fmt.Fprintf(conn, "GET /healthz HTTP/1.0\r\nHost: localhost\r\nPadding: %s\r\n\r\n", strings.Repeat("x", padding))
		reply, _ := io.ReadAll(conn)
		return string(reply)
	}
	first := dial()
	for range maxConnections - 1 {
		dial()
	}
	if reply := ask(dial(), 0); reply != "" {
		t.Errorf("past the cap: %q", reply)
	}
	if reply := ask(first, 24<<10); !strings.Contains(reply, " 431 ") {
		t.Errorf("with long headers: %q", reply)
	}
	for deadline := time.Now().Add(time.Minute); !strings.Contains(ask(dial(), 0), " 200 "); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no place came free")
		}
	}
}

func TestPasswordsThatAreAddedLaterAreNotTakenInClear(t *testing.T) {
	for exposed, want := range map[bool]int{true: http.StatusServiceUnavailable, false: http.StatusOK} {
		path, _ := saveWebConfig(t, "")
		access, err := LoadAccess(path)
		if err != nil {
			t.Fatal(err)
		}
		access.Public, access.Exposed = true, exposed
		addr := serveWith(t, access).addr
		status := func() int {
			reply, err := http.Get("http://ann:" + testPassword + "@" + addr + "/healthz")
			if err != nil {
				t.Fatal(err)
			}
			reply.Body.Close()
			return reply.StatusCode
		}
		before := status()
		saveFile(t, path, usersYAML())
		if after := status(); before != http.StatusOK || after != want {
			t.Errorf("exposed %v: the status went from %d to %d, want 200 and %d", exposed, before, after, want)
		}
	}
}
