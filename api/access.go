package api

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"sensed/internal/fleet/link"

	"github.com/prometheus/exporter-toolkit/web"
	"go.yaml.in/yaml/v2"
	"golang.org/x/crypto/bcrypt"
)

const maxWebConfigBytes = 256 << 10

// Access says who is served. The zero value serves, over plain HTTP, requests
// that are addressed to a loopback name.
type Access struct {
	// Public serves any host name, and refuses every change.
	Public bool
	// Exposed says that others may be able to listen to the requests.
	Exposed bool

	webConfig          string
	tls, authenticates bool
}

// LoadAccess reads a web configuration in the format of Prometheus's exporter-toolkit.
func LoadAccess(path string) (Access, error) {
	c, err := readWebConfig(path)
	if err != nil {
		return Access{}, err
	}
	for _, hash := range c.Users {
		if _, err := bcrypt.Cost([]byte(hash)); err != nil {
			return Access{}, fmt.Errorf("%s: a password in basic_auth_users is not a bcrypt hash: make one with htpasswd -nB USER", path)
		}
	}
	if err := web.Validate(path); err != nil {
		return Access{}, fmt.Errorf("%s: %w: see docs/configuration.md for an example", path, err)
	}
	// Without a CA of its own, the server would accept any client certificate that a public authority has signed.
	if strings.Contains(c.TLSConfig.ClientAuth, "Verify") && !hasClientCA(c) {
		return Access{}, fmt.Errorf("%s names nobody to vouch for clients: add client_ca_file", path)
	}
	return Access{webConfig: path, tls: c.TLSConfig.IsEnabled(), authenticates: len(c.Users) > 0 || verifiesClients(c)}, nil
}

// Authenticates reports whether every client must give a password or a verified certificate.
func (a Access) Authenticates() bool { return a.authenticates }

// InClear reports whether others could read a client's password.
func (a Access) InClear() bool { return a.Exposed && !a.tls }

// Scheme returns "http" or "https" for the URLs served.
func (a Access) Scheme() string {
	if a.tls {
		return "https"
	}
	return "http"
}

var yamlLine = regexp.MustCompile(`line \d+`)

// readWebConfig never quotes the file, which holds secrets.
func readWebConfig(path string) (c web.Config, err error) {
	file, err := os.Open(path)
	if err != nil {
		return c, fmt.Errorf("%w: give a YAML file that this user can read", err)
	}
	defer file.Close()
	// The toolkit reads it again for each request, so it cannot be a pipe.
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxWebConfigBytes {
		return c, fmt.Errorf("%s is not a plain file of at most %d KiB: give a web configuration in YAML", path, maxWebConfigBytes>>10)
	}
	decoder := yaml.NewDecoder(file)
	decoder.SetStrict(true)
	if err := decoder.Decode(&c); err != nil && !errors.Is(err, io.EOF) {
		where := strings.TrimSuffix(path+", "+yamlLine.FindString(err.Error()), ", ")
		return c, fmt.Errorf("%s: bad YAML, or an unknown key or value: indent with plain spaces, and see docs/configuration.md for an example", where)
	}
	return c, nil
}

func hasClientCA(c web.Config) bool { return c.TLSConfig.ClientCAs+c.TLSConfig.ClientCAsText != "" }

func verifiesClients(c web.Config) bool {
	return c.TLSConfig.ClientAuth == "RequireAndVerifyClientCert" && hasClientCA(c)
}

// admit applies sensed's own rules after the toolkit's. If it refuses the request, it has written the reply.
func (a Access) admit(w http.ResponseWriter, r *http.Request) bool {
	switch {
	case a.authenticates && !a.stillAuthenticates(r):
		http.Error(w, "the web configuration no longer checks who you are: mend it, or restart sensed", http.StatusServiceUnavailable)
	case a.InClear() && a.asksForPasswords():
		http.Error(w, "the web configuration now has passwords, which cross the network in clear: restart sensed with TLS or --private-network", http.StatusServiceUnavailable)
	// A web page can reach loopback by DNS rebinding. It has no credentials then, and its Host header gives it away.
	case !a.authenticates && !a.Public && !link.IsLoopback((&url.URL{Host: r.Host}).Hostname()):
		http.Error(w, "this host name is not served: use localhost, or start sensed with --web-config or --public", http.StatusForbidden)
	default:
		return mayWrite(w, r, a.Public)
	}
	return false
}

// stillAuthenticates checks the file again, because the toolkit lets everybody in if the file is emptied.
func (a Access) stillAuthenticates(r *http.Request) bool {
	c, err := readWebConfig(a.webConfig)
	user, _, given := r.BasicAuth()
	return err == nil && (given && c.Users[user] != "" || verifiesClients(c) && r.TLS != nil && len(r.TLS.VerifiedChains) > 0)
}

// asksForPasswords checks the file again, because the toolkit takes up users that are added while it runs.
func (a Access) asksForPasswords() bool {
	if a.webConfig == "" {
		return false
	}
	c, _ := readWebConfig(a.webConfig)
	return len(c.Users) > 0
}

// serverLog logs the server's errors, except YAML errors, which may quote secrets from the web configuration.
type serverLog struct{}

func (serverLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	// huma sets a second status when a client has gone, and the page cancels requests at every zoom.
	if strings.Contains(text, "superfluous response.WriteHeader call from github.com/danielgtaylor/huma") {
		return len(line), nil
	}
	if strings.Contains(text, "yaml:") {
		text = "the web configuration is not valid YAML, so nobody is served: mend it"
	}
	slog.Warn(text)
	return len(line), nil
}
