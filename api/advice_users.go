package api

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/danielgtaylor/huma/v2"
)

const (
	usersPath    = "/api/v1/advice/users"
	maxUsers     = 256
	maxUserBytes = 1024
)

type registration struct {
	SecondaryUser
	until time.Time
	// warned says that a handoff has named the user since it last registered.
	warned bool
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

// mayWrite refuses, with a reply, a change to the users that is not allowed.
func mayWrite(w http.ResponseWriter, r *http.Request, public bool) bool {
	if r.URL.Path != usersPath || r.Method == http.MethodGet || r.Method == http.MethodHead {
		return true
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch {
	case public:
		http.Error(w, "--public makes this server read-only: start sensed without it to register users", http.StatusForbidden)
	case new(http.CrossOriginProtection).Check(r) != nil:
		http.Error(w, "a page from another origin may not change the users: call from a program", http.StatusForbidden)
	case r.Method == http.MethodPost && mediaType != "application/json":
		http.Error(w, "the body must be JSON: send it with Content-Type: application/json", http.StatusUnsupportedMediaType)
	default:
		return true
	}
	return false
}

func (b *Board) addUsers(rest huma.API) {
	operation := func(id, method, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: method, Path: usersPath, Summary: summary, MaxBodyBytes: maxUserBytes}
	}
	huma.Register(rest, operation("users", http.MethodGet, "The secondary users, by name"), b.listUsers)
	huma.Register(rest, operation("register-user", http.MethodPost, "Register, renew or move a secondary user"), b.registerUser)
	huma.Register(rest, operation("remove-user", http.MethodDelete, "Remove a secondary user"), b.removeUser)
}

func (b *Board) listUsers(context.Context, *struct{}) (*reply[userList], error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.advising.expire(time.Now())
	list := userList{b.simulated, make([]SecondaryUser, len(b.advising.users))}
	for i, u := range b.advising.users {
		list.Users[i] = u.SecondaryUser
	}
	return &reply[userList]{list}, nil
}

func (b *Board) registerUser(_ context.Context, in *struct{ Body Registration }) (*reply[SecondaryUser], error) {
	name := strings.TrimSpace(in.Body.Name)
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }) {
		return nil, huma.Error422UnprocessableEntity("name is blank or holds a control character: give one line of text")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	a, now := &b.advising, time.Now()
	c := b.find(in.Body.Channel)
	if c == nil {
		return nil, huma.Error422UnprocessableEntity(notInPlan(in.Body.Channel).Error())
	}
	a.expire(now)
	i, found := a.findUser(name)
	if found {
		a.remove(i)
	} else if len(a.users) >= maxUsers {
		return nil, huma.Error409Conflict(fmt.Sprintf("%d users are registered, which is the limit: remove one, or let one expire", maxUsers))
	}
	until := now.Add(time.Duration(in.Body.TTLS * float64(time.Second)))
	user := SecondaryUser{name, c.Name, c.FrequencyHz, until.UTC().Truncate(time.Millisecond)}
	a.users = slices.Insert(a.users, i, registration{SecondaryUser: user, until: until})
	a.recount(c.FrequencyHz)
	return &reply[SecondaryUser]{user}, nil
}

func (b *Board) removeUser(_ context.Context, q *userQuery) (*struct{}, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.advising.expire(time.Now())
	i, found := b.advising.findUser(strings.TrimSpace(q.Name))
	if !found {
		return nil, huma.Error404NotFound(fmt.Sprintf("no user is named %.64q: give a name from %s", q.Name, usersPath))
	}
	b.advising.remove(i)
	return nil, nil
}

func (a *advising) findUser(name string) (i int, found bool) {
	return slices.BinarySearchFunc(a.users, name, func(u registration, name string) int { return strings.Compare(u.Name, name) })
}

func (a *advising) remove(i int) {
	frequencyHz := a.users[i].FrequencyHz
	a.users = slices.Delete(a.users, i, i+1)
	a.recount(frequencyHz)
}

func (a *advising) expire(now time.Time) {
	for i := len(a.users) - 1; i >= 0; i-- {
		if now.After(a.users[i].until) {
			a.remove(i)
		}
	}
}

// recount tells the adviser how many users a channel has.
func (a *advising) recount(frequencyHz float64) {
	users := 0
	for i := range a.users {
		if a.users[i].FrequencyHz == frequencyHz {
			users++
		}
	}
	if i, planned := a.place(frequencyHz); planned {
		a.SetUsers(i, users)
	}
}
