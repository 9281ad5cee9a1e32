package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"sensed/internal/cli/config"
	"sensed/internal/fleet/link"
	"sensed/internal/notify"
)

// maxSecretBytes is what web servers commonly allow in a header or a URL.
const maxSecretBytes = 8192

// bearerToken matches printable ASCII without spaces or quotes.
var bearerToken = regexp.MustCompile(`^[!#-&(-~]*$`)

// notifyFlags say where alerts are pushed.
type notifyFlags struct {
	Webhook          string `placeholder:"URL" help:"Post alerts here as they are raised and cleared: ntfy, Slack, Discord, Mattermost or your own."`
	WebhookFile      string `type:"path" placeholder:"FILE" help:"File that holds that URL, which is often a secret."`
	WebhookFormat    string `placeholder:"NAME" help:"json, or text for chat hooks that take nothing else (default: what suits the URL)."`
	WebhookTokenFile string `type:"path" placeholder:"FILE" help:"File that holds a bearer token (default: the variable SENSED_WEBHOOK_TOKEN)."`
	WebhookCA        string `name:"webhook-ca" type:"path" placeholder:"FILE" help:"Trust the certificates in this PEM file (default: the system's)."`

	MQTT             string `name:"mqtt" placeholder:"URL" help:"Publish calls, alerts and listed channels' states to this broker, such as mqtt://localhost or mqtts://USER@HOST/PREFIX."`
	MQTTPasswordFile string `name:"mqtt-password-file" type:"path" placeholder:"FILE" help:"File that holds that user's password (default: the variable SENSED_MQTT_PASSWORD)."`
	MQTTCA           string `name:"mqtt-ca" type:"path" placeholder:"FILE" help:"Trust the certificates in this PEM file (default: the system's)."`
	MQTTDiscovery    string `name:"mqtt-discovery" placeholder:"PREFIX" help:"Home Assistant's discovery prefix, or off (default: homeassistant)."`
}

// receivers checks the flags, and reads the files that they name.
func (f *notifyFlags) receivers(privateNetwork bool) (cfg notify.Config, err error) {
	if f.Webhook+f.WebhookFile != "" {
		cfg.Webhook, err = f.webhook(privateNetwork)
	} else if f.WebhookFormat+f.WebhookTokenFile+f.WebhookCA != "" {
		err = config.Bad("webhook", errors.New("--webhook-format, --webhook-token-file and --webhook-ca are for a webhook: give its URL, or leave them out"))
	}
	if err != nil {
		return cfg, err
	}
	if f.MQTT != "" {
		cfg.Broker, err = f.broker(privateNetwork)
	} else if f.MQTTPasswordFile+f.MQTTCA+f.MQTTDiscovery != "" {
		err = config.Bad("mqtt", errors.New("--mqtt-password-file, --mqtt-ca and --mqtt-discovery are for a broker: give its URL, or leave them out"))
	}
	return cfg, err
}

func (f *notifyFlags) webhook(privateNetwork bool) (w *notify.Webhook, err error) {
	flag, address := "webhook", strings.TrimSpace(f.Webhook)
	switch {
	case f.WebhookFile == "":
	case f.Webhook != "":
		return nil, config.Bad("webhook", errors.New("--webhook-file gives the URL too: leave one out"))
	default:
		flag = "webhook-file"
		if address, err = readSecret(flag, f.WebhookFile, "", "URL"); err != nil {
			return nil, err
		}
	}
	if w, err = notify.ParseWebhook(address); err != nil {
		return nil, config.Bad(flag, err)
	}
	if w.Token, err = readSecret("webhook-token-file", f.WebhookTokenFile, "SENSED_WEBHOOK_TOKEN", "token"); err != nil {
		return nil, err
	}
	w.Format = cmp.Or(notify.Format(strings.ToLower(strings.TrimSpace(f.WebhookFormat))), w.Format)
	inClear := w.URL.Scheme == "http"
	switch {
	case len(address) > maxSecretBytes:
		return nil, config.Bad(flag, fmt.Errorf("it is over %d bytes: give the URL alone", maxSecretBytes))
	case w.Format != notify.JSON && w.Format != notify.Text:
		return nil, config.Bad("webhook-format", fmt.Errorf("%.40q is not a format: give json or text", f.WebhookFormat))
	case len(w.Token) > maxSecretBytes || !bearerToken.MatchString(w.Token):
		return nil, config.Bad("webhook-token-file", errors.New("that is not a token: give it alone, with no quotes and without the word Bearer"))
	case w.URL.User != nil && f.WebhookFile == "":
		return nil, config.Bad(flag, errors.New("a URL would show its password to every user of this machine: put it in a file, and give --webhook-file"))
	case w.URL.User != nil && w.Token != "":
		return nil, config.Bad(flag, errors.New("the URL has a user, and there is a token too: leave one out"))
	case inClear && f.WebhookCA != "":
		return nil, config.Bad(flag, errors.New("--webhook-ca is for TLS: write https://, or leave it out"))
	case inClear && (w.Token != "" || w.URL.User != nil) && !privateNetwork && !link.IsLoopback(w.URL.Hostname()):
		return nil, config.Bad(flag, errors.New("the token or password would cross the network in clear: write https://, or "+link.PrivateRemedy))
	}
	w.Roots, err = readRoots("webhook-ca", f.WebhookCA)
	return w, err
}

func (f *notifyFlags) broker(privateNetwork bool) (b *notify.Broker, err error) {
	if b, err = notify.ParseBroker(strings.TrimSpace(f.MQTT)); err != nil {
		return nil, config.Bad("mqtt", err)
	}
	if b.Password, err = readSecret("mqtt-password-file", f.MQTTPasswordFile, "SENSED_MQTT_PASSWORD", "password"); err != nil {
		return nil, err
	}
	if prefix := cmp.Or(strings.Trim(f.MQTTDiscovery, "/ "), "homeassistant"); !strings.EqualFold(prefix, "off") && prefix != "false" {
		if err := notify.CheckPrefix(prefix); err != nil {
			return nil, config.Bad("mqtt-discovery", err)
		}
		b.Discovery = prefix
	}
	switch {
	case len(b.Password) > maxSecretBytes:
		return nil, config.Bad("mqtt-password-file", fmt.Errorf("it is over %d bytes: give the password alone", maxSecretBytes))
	case b.Password != "" && b.User == "":
		return nil, config.Bad("mqtt", errors.New("there is a password but no user: write it like mqtts://USER@HOST"))
	case !b.TLS && f.MQTTCA != "":
		return nil, config.Bad("mqtt", errors.New("--mqtt-ca is for TLS: write mqtts://, or leave it out"))
	case !b.TLS && b.Password != "" && !privateNetwork && !link.IsLoopback(b.Host):
		return nil, config.Bad("mqtt", errors.New("the password would cross the network in clear: write mqtts://, or "+link.PrivateRemedy))
	}
	b.Roots, err = readRoots("mqtt-ca", f.MQTTCA)
	return b, err
}
