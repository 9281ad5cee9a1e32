package rows

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

func render(t *testing.T, format string, columns []Column, rows ...[]any) string {
	t.Helper()
	var out strings.Builder
	w := Flags{format}.NewWriter(&out, columns...)
	for _, row := range rows {
		if err := w.Write(row...); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	columns := []Column{{Name: "channel"}, {Name: "hz", Decimals: -1}, {Name: "db", Decimals: 1}, {Name: "at"}, {Name: "cut"}}
	at := time.Date(2026, 1, 2, 4, 4, 5, 6e6, time.FixedZone("", 3600))
	rows := [][]any{
		{"118.000", 118e6, -3.26, at, true},
		{"118.010", 7, math.NaN(), time.Time{}, (*bool)(nil)},
		{"", 0.5, -0.01, nil, new(false)},
	}
	for format, want := range map[string]string{
		"table": `channel         hz    db  at                        cut
118.000  118000000  -3.3  2026-01-02T03:04:05.006Z  true
118.010          7     -  -                         -
-              0.5   0.0  -                         false
`,
		"csv": `channel,hz,db,at,cut
118.000,118000000,-3.3,2026-01-02T03:04:05.006Z,true
118.010,7,,,
,0.5,0.0,,false
`,
		"jsonl": `{"channel":"118.000","hz":118000000,"db":-3.3,"at":"2026-01-02T03:04:05.006Z","cut":true}
{"channel":"118.010","hz":7,"db":null,"at":null,"cut":null}
{"channel":"","hz":0.5,"db":0.0,"at":null,"cut":false}
`,
	} {
		if got := render(t, format, columns, rows...); got != want {
			t.Errorf("%s:\n%swant:\n%s", format, got, want)
		}
	}
}

func TestNoRows(t *testing.T) {
	for format, want := range map[string]string{"table": "a  b\n", "csv": "a,b\n", "jsonl": ""} {
		if got := render(t, format, []Column{{Name: "a"}, {Name: "b"}}); got != want {
			t.Errorf("%s: got %q, want %q", format, got, want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"csv", "=1+1", "a\n'=1+1\n"},
		{"csv", "\t@SUM(A1)", "a\n' @SUM(A1)\n"},
		{"csv", "-2", "a\n'-2\n"},
		{"csv", `Zürich, "north"`, "a\n\"Zürich, \"\"north\"\"\"\n"},
		{"table", "x\x1b[2J\ny\u202ez", "a\nx [2J y z\n"},
		{"jsonl", "=\x1b\u009b", `{"a":"=\u001b\u009b"}` + "\n"},
	} {
		if got := render(t, c.format, []Column{{Name: "a"}}, []any{c.text}); got != c.want {
			t.Errorf("%s of %q: got %q, want %q", c.format, c.text, got, c.want)
		}
	}
}

func TestRowsStreamAndFailuresShow(t *testing.T) {
	closed, err := os.Create(t.TempDir() + "/out")
	if err != nil {
		t.Fatal(err)
	}
	closed.Close()
	for _, format := range []string{"table", "csv", "jsonl"} {
		w := Flags{format}.NewWriter(closed, Column{Name: "n"})
		var err error
		for i := 0; i < 10000 && err == nil; i++ {
			err = w.Write(i)
		}
		if !errors.Is(err, os.ErrClosed) {
			t.Errorf("%s: got %v before Close, want the output's error", format, err)
		}
	}
}

func TestSorter(t *testing.T) {
	type value struct{ N int }
	for _, n := range []int{0, 5, runLength, 3*runLength + 7} {
		s := NewSorter(func(a, b value) int { return cmp.Compare(a.N, b.N) })
		defer s.Close()
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
			if err := s.Add(value{i}); err != nil || len(s.held) >= runLength {
				t.Fatalf("Add = %v with %d held", err, len(s.held))
			}
		}
		next := 0
		err := s.Each(func(v value) error {
			if v.N != next {
				t.Fatalf("of %d: got %d, want %d", n, v.N, next)
			}
			next++
			return nil
		})
		if err != nil || next != n {
			t.Errorf("gave %d of %d values: %v", next, n, err)
		}
	}
}

func TestSortingKeepsAZeroApartFromNull(t *testing.T) {
	type row struct{ Depth *float64 }
	s := NewSorter(func(a, b row) int { return 0 })
	defer s.Close()
	for i := range runLength {
		if err := s.Add(row{[]*float64{nil, new(0.0)}[i%2]}); err != nil {
			t.Fatal(err)
		}
	}
	zeros := 0
	err := s.Each(func(r row) error {
		if r.Depth != nil {
			zeros++
		}
		return nil
	})
	if err != nil || zeros != runLength/2 {
		t.Errorf("%d zeros: %v", zeros, err)
	}
}
