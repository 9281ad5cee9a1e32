package notify

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"syscall"
)

// hasAddress reports whether a URL names a host, and a port that can exist.
func hasAddress(u *url.URL) bool {
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	return u.Hostname() != "" && (u.Port() == "" || err == nil && port > 0)
}

// explain puts a network's error in words that hold no address. flag is the one that names the receiver.
func explain(err error, flag string) error {
	if _, is := errors.AsType[*net.DNSError](err); is {
		return fmt.Errorf("its host name cannot be resolved: check the network and --%s", flag)
	}
	if _, is := errors.AsType[x509.UnknownAuthorityError](err); is {
		return fmt.Errorf("its certificate is from an unknown authority: give that authority's with --%s-ca", flag)
	}
	if _, is := errors.AsType[*tls.CertificateVerificationError](err); is {
		return errors.New("its certificate is not valid for this name or date: check the host name, and this machine's clock")
	}
	if _, is := errors.AsType[tls.RecordHeaderError](err); is || errors.Is(err, http.ErrSchemeMismatch) {
		return errors.New("it does not speak TLS: check the scheme and the port")
	}
	if slow, is := errors.AsType[net.Error](err); is && slow.Timeout() || errors.Is(err, context.Canceled) {
		return errors.New("it did not answer in time: check that it runs and can be reached")
	}
	if errno, is := errors.AsType[syscall.Errno](err); is && errno != syscall.ECONNRESET && errno != syscall.EPIPE {
		return fmt.Errorf("%w: check that it runs and can be reached", errno)
	}
	return errors.New("it closed the connection, or speaks another protocol: check the scheme and the port")
}
