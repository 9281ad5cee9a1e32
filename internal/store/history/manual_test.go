package history

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sensed/detect/event"
	"sensed/internal/store/setup"
)

func quotedIn(text string) (names []string) {
	for _, m := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(text, -1) {
		names = append(names, m[1])
	}
	return names
}

func storagePage(t *testing.T) string {
	page, err := os.ReadFile("../../../docs/storage.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestTheManualHasEveryTableAndColumnAndNoOther(t *testing.T) {
	page, documented := storagePage(t), map[string][]string{}
	var described []string
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "#") {
			described = quotedIn(line)
		} else if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, table := range described {
				documented[table] = append(documented[table], quotedIn(cells[1])...)
			}
			if names := quotedIn(cells[1]); slices.Equal(names, []string{"evidence"}) && !slices.Equal(quotedIn(cells[2]), event.EvidenceNames()) {
				t.Errorf("the evidence is %q", event.EvidenceNames())
			}
		}
	}
	stored := map[string][]string{}
	for name, columns := range layouts[schemaVersion]() {
		for _, c := range columns {
			// An index's columns have no type.
			if columns[0].kind != "" {
				stored[name] = append(stored[name], c.name)
			}
		}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(stored)), slices.Collect(maps.Keys(documented))) {
		if slices.Sort(stored[name]); !slices.Equal(stored[name], slices.Sorted(slices.Values(documented[name]))) {
			t.Errorf("%s has %q, and docs/storage.md gives %q", name, stored[name], documented[name])
		}
	}
	if !strings.Contains(page, fmt.Sprintf("version, which is %d.", schemaVersion)) {
		t.Error("the page gives another version")
	}
}

func TestTheManualHasEveryFieldOfTheSetUp(t *testing.T) {
	_, section, _ := strings.Cut(storagePage(t), "\n## The set-up\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, of := range []any{setup.Setup{}, setup.Radio{}, setup.Frequency{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(of)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !slices.Contains(quotedIn(section), name) {
				t.Errorf("docs/storage.md lacks %s", name)
			}
		}
	}
}

func TestTheManualsQueryFitsTheSchema(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	if err = migrate(db, schemaVersion); err == nil {
		_, err = db.Exec(regexp.MustCompile("(?s)```sql\n(.*?)```").FindStringSubmatch(storagePage(t))[1])
	}
	if err != nil {
		t.Error(err)
	}
}
