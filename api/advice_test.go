package api

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"sensed/detect/event"
)

// listen reports 3 s of quiet on the channels from low up to high, and the rest unknown.
func (f *fixture) listen(low, high int) Advice {
	f.Helper()
	clear(f.ledger)
	for i := low; i < high; i++ {
		f.ledger[i] = event.Tally{State: event.Idle, ObservedS: 3, LevelS: 3}
	}
	// A review would otherwise wait for a second to pass.
	f.board.mu.Lock()
	f.board.advising.nowS++
	f.board.mu.Unlock()
	f.board.Update(f.plan, f.ledger, nil)
	var advice Advice
	if _, body := f.get("/api/v1/advice", ""); json.Unmarshal([]byte(body), &advice) != nil {
		f.Fatal(body)
	}
	return advice
}

func (f *fixture) write(method, query, body string, headers ...string) (int, string) {
	f.Helper()
	request, _ := http.NewRequest(method, "http://"+f.addr+usersPath+query, strings.NewReader(body))
	request.Close = true
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		f.Fatal(err)
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(text)
}

func TestAdviceOutlastsAHopButNotItsRadio(t *testing.T) {
	for _, c := range []struct {
		name  string
		then  Radio
		keeps bool
	}{
		{"hopping", Radio{State: RadioUp, RevisitS: 600}, true},
		{"parked", Radio{State: RadioUp}, false},
		{"down", Radio{State: RadioDown, RevisitS: 600}, false},
		{"overloaded on some hop", Radio{State: RadioUp, RevisitS: 600, Overloaded: true, CenterHz: 119e6, RateHz: 2.4e6}, true},
		{"overloaded beside one that hops", Radio{Name: "parked", State: RadioUp, Overloaded: true, CenterHz: 119e6, RateHz: 2.4e6}, false},
	} {
		f := serve(t, false)
		f.board.SetRadio(Radio{State: RadioUp, RevisitS: 600})
		if advice := f.listen(0, 100); advice.Channel == nil {
			t.Fatalf("nothing is offered: %v", advice.Reasons)
		}
		f.board.SetRadio(c.then)
		if advice := f.listen(0, 0); (advice.Channel != nil) != c.keeps || len(advice.Reasons) < 2 {
			t.Errorf("%s: got %+v", c.name, advice)
		}
	}
}

func TestUsersAreCountedRenewedAndExpired(t *testing.T) {
	f := serve(t, false)
	user := fmt.Sprintf(`{"name": "<b>Ødegård</b>", "channel": %q}`, *f.listen(0, 100).Channel)
	for range 2 {
		if status, body := f.write("POST", "", user); status != http.StatusOK {
			t.Fatal(status, body)
		}
	}
	if c := f.listen(0, 100).Candidates[0]; c.SecondaryUsers != 1 || c.Weight != 0.95 {
		t.Errorf("with one user: %+v", c)
	}
	var list userList
	if _, body := f.get(usersPath, ""); json.Unmarshal([]byte(body), &list) != nil || len(list.Users) != 1 || list.Users[0].Name != "<b>Ødegård</b>" {
		t.Errorf("the users are %s", body)
	}
	f.board.mu.Lock()
	f.board.advising.expire(time.Now().Add(301 * time.Second))
	f.board.mu.Unlock()
	if c := f.listen(0, 100).Candidates[0]; c.SecondaryUsers != 0 {
		t.Errorf("after expiry: %+v", c)
	}
}

func TestBadRegistrationsAreRefused(t *testing.T) {
	f := serve(t, false)
	const good = `{"name": "a", "channel": "127.5"}`
	expect := func(want int, method, query, body string, headers ...string) {
		t.Helper()
		if status, reply := f.write(method, query, body, headers...); status != want {
			t.Errorf("%s %.60s %v: want %d, got %d %s", method, body, headers, want, status, reply)
		}
	}
	expect(415, "POST", "", good, "Content-Type", "text/plain")
	expect(403, "POST", "", good, "Origin", "http://localhost:1")
	expect(413, "POST", "", good+strings.Repeat(" ", maxUserBytes))
	expect(400, "POST", "", "{")
	for _, fields := range []string{
		`"name": " ", "channel": "127.5"`, `"name": "a\nb", "channel": "127.5"`, `"name": "a", "channel": "99"`,
		`"name": "a", "channel": "127.5", "ttl_s": 0`, `"name": "a", "channel": "127.5", "ttl": 5`,
	} {
		expect(422, "POST", "", "{"+fields+"}")
	}
	expect(404, "DELETE", "?name=a", "")
	for i := range maxUsers {
		expect(200, "POST", "", fmt.Sprintf(`{"name": "%d", "channel": "127.5"}`, i))
	}
	expect(409, "POST", "", good)
	expect(204, "DELETE", "?name=7", "")
	expect(200, "POST", "", good, "Origin", "http://"+f.addr)

	f = serve(t, true)
	expect(403, "POST", "", good)
	expect(403, "DELETE", "?name=a", "")
	expect(200, "GET", "", "")
}
