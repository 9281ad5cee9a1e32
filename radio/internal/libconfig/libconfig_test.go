package libconfig

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func include(name string) (string, error) {
	if text, found := map[string]string{"b": "\n\nb = 2;", "items": "1, 2", "loop": `@include "loop"`, "bad": "\nx = ;"}[name]; found {
		return text, nil
	}
	return "", errors.New("no such file")
}

func show(v Value) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(v.Settings)) {
		parts = append(parts, name+"="+show(v.Settings[name]))
	}
	for _, item := range v.Items {
		parts = append(parts, show(item))
	}
	if parts == nil {
		return v.Text
	}
	return fmt.Sprint(parts)
}

var valid = map[string]string{
	"a = 1; b : +2.5e3, c=TRUE d = 0x1fL; e = 118500000LL; f = -.5": "[a=1 b=2.5e3 c=true d=31 e=118500000 f=-.5]",
	"# a = 1\n// b = 2\n/* c = 3;\n # */ d/**/=4#5\n":               "[d=4]",
	`a = "x # /* " /* between */ "y\"\\\x41\q";`:                    `[a=x # /* y"\A\q]`,
	`a = ({ b = [1, 2]; }, ("c",), ()); long-name_* = {}`:           "[a=[[b=[1 2]] [c] ] long-name_*=]",
	"@include \"b\"\na = (\n@include \"items\"\n);":                 "[a=[1 2] b=2]",
}

func TestTheWholeSyntaxIsRead(t *testing.T) {
	for text, want := range valid {
		if got, err := Parse(text, include); err != nil || show(got) != want {
			t.Errorf("%q: got %s and %v, want %s", text, show(got), err, want)
		}
	}
}

func TestErrorsGiveTheLineAndNoText(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1;\npassword = secret;": "line 2: a value", "\n\na = \"secret": "line 3: a string", "/* secret": "never closed", "a = ({ b = 1; }": "ends too soon",
		"a = (1\n2)": `line 2: "," or ")"`, "a = 1;\na = 2;": "line 2: this setting is given twice", "secret 1": `"="`, "a = 1; }": "a setting's name",
		"\n\n@include \"bad\"": `line 3: line 2 of "bad": a value`, `@include "loop"`: "includes itself", `@include "absent"`: "no such file", "@include b": "names no file",
		"a = " + strings.Repeat("(", 1e6): "deep", "a = (" + strings.Repeat("1,", maxValues) + ")": "200000 values",
	} {
		if _, err := Parse(text, include); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range valid {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(text, include); err != nil && (!strings.HasPrefix(err.Error(), "line ") || strings.Contains(err.Error(), "\n")) {
			t.Errorf("got %q", err)
		}
	})
}
