package main

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"sensed/internal/cli/config"
	"sensed/internal/fleet/link"
)

// readSecret returns the one line of the file that was given for flag or, without a file, the environment's variable.
func readSecret(flag, path, variable, what string) (string, error) {
	if path == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	text, err := link.ReadText(path)
	if unopened, is := errors.AsType[*fs.PathError](err); is {
		// The path is left out, because it may be the secret, given by mistake.
		err = fmt.Errorf("%w: give a file that this user can read, and not the %s itself", unopened.Err, what)
	}
	secret := strings.TrimSpace(text)
	if err == nil && (secret == "" || strings.ContainsAny(secret, "\r\n\x00")) {
		err = fmt.Errorf("%s does not hold one line: write the %s alone", path, what)
	}
	if err != nil {
		return "", config.Bad(flag, err)
	}
	return secret, nil
}

// readRoots returns the certificates in the file that was given for flag, or nil if none was.
func readRoots(flag, path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	text, err := link.ReadText(path)
	roots := x509.NewCertPool()
	if err == nil && !roots.AppendCertsFromPEM([]byte(text)) {
		err = fmt.Errorf("%s holds no certificate: give one in PEM form", path)
	}
	if err != nil {
		return nil, config.Bad(flag, err)
	}
	return roots, nil
}
