package api

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"
	"unicode"

	"sensed/fusion/advice"

	"github.com/danielgtaylor/huma/v2"
)

const (
	usersPath    = "/api/v1/advice/users"
	maxUserBytes = 1024
)

// SecondaryUser is someone who has said that they use a channel.
type SecondaryUser struct {
	Name        string    `json:"name"`
	Channel     string    `json:"channel"`
	FrequencyHz float64   `json:"frequency_hz"`
	Expires     time.Time `json:"expires"`
}

func newUser(u advice.User) SecondaryUser {
	return SecondaryUser{u.Name, u.Channel, u.FrequencyHz, u.Expires.UTC().Truncate(time.Millisecond)}
}

// Registration adds a secondary user, or renews or moves the one of that name.
type Registration struct {
	Name    string  `json:"name" minLength:"1" maxLength:"64"`
	Channel string  `json:"channel" maxLength:"40" doc:"A channel's name or frequency"`
	TTLS    float64 `json:"ttl_s,omitempty" default:"300" minimum:"1" maximum:"86400" doc:"Seconds until it expires"`
}

type userList struct {
	Simulated bool            `json:"simulated"`
	Users     []SecondaryUser `json:"users" nullable:"false"`
}

type userQuery struct {
	Name string `query:"name" required:"true"`
}

// mayWrite reports whether a request may change anything. If not, it has written the reply.
func mayWrite(w http.ResponseWriter, r *http.Request, public bool) bool {
	if r.URL.Path != usersPath && r.Method != http.MethodDelete || r.Method == http.MethodGet || r.Method == http.MethodHead {
		return true
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch {
	case public:
		http.Error(w, "--public makes this server read-only: start sensed without it to change anything", http.StatusForbidden)
	case new(http.CrossOriginProtection).Check(r) != nil:
		http.Error(w, "a page from another origin may not change anything: call from a program", http.StatusForbidden)
	case r.Method == http.MethodPost && mediaType != "application/json":
		http.Error(w, "the body must be JSON: send it with Content-Type: application/json", http.StatusUnsupportedMediaType)
	default:
		return true
	}
	return false
}

func (s *server) addUsers(rest huma.API) {
	operation := func(id, method, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: method, Path: usersPath, Summary: summary, MaxBodyBytes: maxUserBytes}
	}
	huma.Register(rest, operation("users", http.MethodGet, "The secondary users, by name"), s.listUsers)
	huma.Register(rest, operation("register-user", http.MethodPost, "Register, renew or move a secondary user"), s.registerUser)
	huma.Register(rest, operation("remove-user", http.MethodDelete, "Remove a secondary user"), s.removeUser)
}

func (s *server) listUsers(context.Context, *struct{}) (*reply[userList], error) {
	return &reply[userList]{userList{s.simulated, each(s.Advice.Users(), newUser)}}, nil
}

func (s *server) registerUser(_ context.Context, in *struct{ Body Registration }) (*reply[SecondaryUser], error) {
	name := strings.TrimSpace(in.Body.Name)
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }) {
		return nil, huma.Error422UnprocessableEntity("name is blank or holds a control character: give one line of text")
	}
	c, _, err := s.findChannel(in.Body.Channel)
	if err != nil {
		return nil, err
	}
	user := advice.User{Name: name, Channel: c.Name, FrequencyHz: c.FrequencyHz, Expires: time.Now().Add(time.Duration(in.Body.TTLS * float64(time.Second)))}
	if !s.Advice.Register(user) {
		return nil, huma.Error409Conflict(fmt.Sprintf("%d users are registered, which is the limit: remove one, or let one expire", advice.MaxUsers))
	}
	return &reply[SecondaryUser]{newUser(user)}, nil
}

func (s *server) removeUser(_ context.Context, q *userQuery) (*struct{}, error) {
	if !s.Advice.Remove(strings.TrimSpace(q.Name)) {
		return nil, huma.Error404NotFound(fmt.Sprintf("no user is named %.64q: give a name from %s", q.Name, usersPath))
	}
	return nil, nil
}
