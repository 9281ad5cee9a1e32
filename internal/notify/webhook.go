package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"sensed/detect/event"
)

// Format is the shape of a webhook's body.
type Format string

const (
	// JSON is the API's alert, with the fields that ntfy, Discord and most chat hooks show.
	JSON Format = "json"
	// Text has one field, text. Mattermost and Slack's older hooks take an alert's channel for one of their own, and Google
	// Chat refuses fields that it does not know.
	Text Format = "text"
)

var (
	// textHook matches the paths of Slack, Mattermost, Rocket.Chat and Google Chat.
	textHook    = regexp.MustCompile(`^/services/T\w+/B\w+/\w+$|/hooks/[a-z0-9]{26}$|/hooks/\w{17,24}/\w{48}$|^/v1/spaces/[\w-]+/messages$`)
	discordHook = regexp.MustCompile(`^/api(/v\d+)?/webhooks/\d+/[\w-]+$`)
)

// Webhook is a receiver of HTTP posts. All of it is secret.
type Webhook struct {
	URL    *url.URL
	Format Format
	// Token may be empty. Roots is nil for the system's.
	Token string
	Roots *x509.CertPool
}

// ParseWebhook reads a URL, and chooses the format that suits it.
func ParseWebhook(text string) (*Webhook, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || !hasAddress(u) || strings.ContainsFunc(text, unicode.IsSpace) {
		return nil, errors.New("it is not one web address: write it like https://ntfy.sh/TOPIC")
	}
	w := &Webhook{URL: u, Format: JSON}
	if textHook.MatchString(u.Path) {
		w.Format = Text
	}
	// Discord otherwise answers before it has saved the message.
	if query := u.Query(); discordHook.MatchString(u.Path) && !query.Has("wait") {
		query.Set("wait", "true")
		u.RawQuery = query.Encode()
	}
	return w, nil
}

func (w *Webhook) request(ctx context.Context, n *notice) (*http.Request, error) {
	text := n.chatText()
	var body any = map[string]string{"text": text}
	if w.Format == JSON {
		body = struct {
			*notice
			Text            string              `json:"text"`
			Content         string              `json:"content"`
			AllowedMentions map[string][]string `json:"allowed_mentions"`
		}{n, text, text, map[string][]string{"parse": {}}}
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL.String(), bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("User-Agent", "sensed")
	if w.Format == JSON {
		// ntfy fills these from the body, so no text of a user's is ever in a header or is run as a template.
		r.Header.Set("X-Template", "yes")
		r.Header.Set("X-Title", "{{.title}}")
		r.Header.Set("X-Message", "{{.message}}")
		r.Header.Set("X-Priority", ntfyPriority(n))
	}
	if password, _ := w.URL.User.Password(); w.Token != "" {
		r.Header.Set("Authorization", "Bearer "+w.Token)
	} else if w.URL.User != nil {
		r.SetBasicAuth(w.URL.User.Username(), password)
	}
	return r, nil
}

// ntfyPriority is from 2, which is silent, to 5, which is insistent. A test makes the ordinary sound.
func ntfyPriority(n *notice) string {
	switch {
	case !n.Active:
		return "2"
	case n.Test:
		return "3"
	}
	return [...]string{"2", "4", "5"}[n.rank()]
}

// post makes one try. A bare transport follows no redirect, which could carry the token elsewhere or turn the post
// into a GET. Alerts are too rare for a connection to be worth keeping.
func (w *Webhook) post(ctx context.Context, n *notice) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	request, err := w.request(ctx, n)
	if err != nil {
		return &rejection{status: http.StatusBadRequest}
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: w.Roots}, DisableKeepAlives: true,
		DialContext: (&net.Dialer{Timeout: answerTimeout}).DialContext, TLSHandshakeTimeout: answerTimeout, MaxResponseHeaderBytes: 64 << 10,
	}
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return explain(err, "webhook")
	}
	answer.Body.Close()
	if answer.StatusCode/100 != 2 {
		return &rejection{answer.StatusCode, retryAfter(answer.Header.Get("Retry-After"))}
	}
	return nil
}

// retryAfter reads seconds or a date. The limit keeps a wrong header, or a wrong clock, from silencing a station.
func retryAfter(header string) time.Duration {
	const longestS = 600
	waitS, _ := strconv.ParseFloat(header, 64)
	if date, err := http.ParseTime(header); err == nil {
		waitS = time.Until(date).Seconds()
	}
	if !(waitS > 0) {
		return 0
	}
	return event.Duration(min(waitS, longestS))
}

// rejection is an answer other than success.
type rejection struct {
	status     int
	retryAfter time.Duration
}

func (r *rejection) Error() string {
	remedy := "check the URL and --webhook-format"
	switch {
	case r.status/100 == 3:
		remedy = "redirects are not followed, so give the final URL"
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		remedy = "check the URL and --webhook-token-file"
	case r.status == http.StatusTooManyRequests:
		remedy = "wait, or turn some kinds off with --alerts-off"
	case r.status >= 500:
		remedy = "look at the receiver's own log"
	}
	return fmt.Sprintf("it answered %s: %s", strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status))), remedy)
}

// patience is how long a receiver may go on answering so before alerts are dropped. limited is false if they never are.
func (r *rejection) patience() (_ time.Duration, limited bool) {
	switch s := r.status; {
	case s == http.StatusBadRequest || s == http.StatusRequestEntityTooLarge || s == http.StatusUnsupportedMediaType || s == http.StatusUnprocessableEntity:
		// The message itself is at fault.
		return 0, true
	case s == http.StatusRequestTimeout || s == http.StatusTooManyRequests || s > http.StatusNotImplemented:
		return 0, false
	case s == http.StatusInternalServerError:
		// This is mostly an outage, but one message may cause it every time.
		return time.Hour, true
	}
	// A proxy may answer 404 or 403 while what is behind it restarts.
	return 5 * time.Minute, true
}
