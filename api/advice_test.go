package api

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"sensed/fusion/advice"
)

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

func TestUsersAreListedOnceAsTheyWereNamed(t *testing.T) {
	f := serve(t, false)
	for range 2 {
		if status, body := f.write("POST", "", `{"name": "<b>Ødegård</b>", "channel": "127.5"}`); status != http.StatusOK {
			t.Fatal(status, body)
		}
	}
	var list userList
	if _, body := f.get(usersPath, ""); json.Unmarshal([]byte(body), &list) != nil || len(list.Users) != 1 || list.Users[0].Name != "<b>Ødegård</b>" {
		t.Errorf("the users are %s", body)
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
	for i := range advice.MaxUsers {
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
