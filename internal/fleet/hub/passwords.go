package hub

import (
	"fmt"
	"strings"

	"sensed/internal/fleet/link"
)

const leastPasswordBytes = 12

// LoadPasswords reads lines of NAME=PASSWORD. Its errors quote nothing from the file.
func LoadPasswords(path string) (map[string]string, error) {
	text, err := link.ReadText(path)
	if err != nil {
		return nil, err
	}
	return parsePasswords(path, text)
}

func parsePasswords(path, text string) (map[string]string, error) {
	passwords := map[string]string{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, password, found := strings.Cut(line, "=")
		name, password = strings.TrimSpace(name), strings.TrimSpace(password)
		fault := ""
		switch {
		case !found || name != link.HubUser && link.CheckName(name) != nil:
			fault = "it names no station: write NAME=PASSWORD, and save the file as UTF-8"
		case len(password) < leastPasswordBytes:
			fault = fmt.Sprintf("the password is too short: give at least %d characters", leastPasswordBytes)
		case strings.IndexAny(password, `"'“‘`) == 0:
			fault = "the password begins with a quotation mark: write it bare"
		case passwords[name] != "":
			fault = "the station is named twice: keep one line"
		}
		if fault != "" {
			return nil, fmt.Errorf("%s:%d: %s", path, i+1, fault)
		}
		passwords[name] = password
	}
	if len(passwords) == 0 {
		return nil, fmt.Errorf("%s names no station: write a line of NAME=PASSWORD for each", path)
	}
	return passwords, nil
}
