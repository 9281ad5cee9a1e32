package notify

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/url"
	"regexp"
	"strings"
)

// These follow a station's root.
const (
	statusTopic   = "/status"
	alertTopic    = "/alert"
	activeTopic   = "/alerts"
	callTopic     = "/call"
	revisionTopic = "/revision"
	channelTopic  = "/channel/"
)

var (
	topicPrefix = regexp.MustCompile(`^[\w.-]{1,64}(/[\w.-]{1,64}){0,7}$`)
	// notInName matches what Home Assistant does not allow in a discovery topic, which includes all that means something in MQTT.
	notInName = regexp.MustCompile(`[^\w-]+`)
)

// Broker is an MQTT 5 server.
type Broker struct {
	Host, Port string
	TLS        bool
	// Roots is nil for the system's.
	Roots          *x509.CertPool
	User, Password string
	// Prefix begins the topics, and Discovery those for Home Assistant. Discovery is empty where there are none.
	Prefix, Discovery string
}

// ParseBroker reads a URL of the form mqtt[s]://[USER@]HOST[:PORT][/PREFIX].
func ParseBroker(text string) (*Broker, error) {
	if !strings.Contains(text, "://") {
		text = "mqtt://" + text
	}
	u, err := url.Parse(text)
	malformed := errors.New("it is not a broker's address: write it like mqtt://HOST:1883 or mqtts://USER@HOST:8883/PREFIX")
	if err != nil || !hasAddress(u) || strings.ContainsAny(text, "?#") {
		return nil, malformed
	}
	if _, has := u.User.Password(); has {
		return nil, errors.New("a URL would show its password to every user of this machine: leave it out, and give --mqtt-password-file")
	}
	b := &Broker{Host: u.Hostname(), User: u.User.Username(), Prefix: cmp.Or(strings.Trim(u.Path, "/"), "sensed")}
	switch u.Scheme {
	case "mqtt", "tcp":
		b.Port = cmp.Or(u.Port(), "1883")
	case "mqtts", "ssl", "tls":
		b.Port, b.TLS = cmp.Or(u.Port(), "8883"), true
	default:
		return nil, malformed
	}
	return b, CheckPrefix(b.Prefix)
}

// CheckPrefix says what is wrong with the beginning of some topics.
func CheckPrefix(prefix string) error {
	if !topicPrefix.MatchString(prefix) {
		return errors.New("the topics cannot begin so: use up to 8 short levels of letters, digits, dots, dashes and underscores, with slashes between")
	}
	return nil
}

func (b *Broker) address() string { return net.JoinHostPort(b.Host, b.Port) }

// root begins a station's topics. Tests have their own, which a subscription to every station's alerts does not match.
func (b *Broker) root(o Origin) string {
	root := b.Prefix + "/" + safeName(o.Station)
	if o.Test {
		root += "/test"
	}
	return root
}

// safeName makes one topic level of a text. If that changes it, a checksum keeps it apart from similar ones.
func safeName(text string) string {
	safe := notInName.ReplaceAllString(text, "_")
	if safe != text {
		safe += fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(text)))
	}
	return safe
}
