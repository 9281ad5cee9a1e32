package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// moduleImports maps each package to those of this module that it imports, under any build tags.
func moduleImports(t *testing.T, root fs.FS) map[string][]string {
	imports := map[string][]string{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "testdata" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			return err
		}
		list := imports[path.Dir(name)]
		for _, spec := range file.Imports {
			if other, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "sensed/"); ours && other != "dsp/iq" && other != "detect/event" {
				list = append(list, other)
			}
		}
		slices.Sort(list)
		imports[path.Dir(name)] = slices.Compact(list)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func TestImportsMatchTheArchitecture(t *testing.T) {
	root := os.DirFS("../..")
	page, err := fs.ReadFile(root, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	imports := moduleImports(t, root)
	var above []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|[^|]+\\|([^|]*)\\|$").FindAllStringSubmatch(string(page), -1) {
		name, cell := row[1], strings.TrimSpace(row[2])
		got, exists := imports[name]
		if !exists {
			t.Errorf("%s has a row, but is no package", name)
		}
		listed := strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune("`, ", r) })
		if slices.Sort(listed); cell != "Any above" && !slices.Equal(got, listed) {
			t.Errorf("%s imports %v, but its row lists %v", name, got, listed)
		}
		for _, other := range got {
			if !slices.Contains(above, other) {
				t.Errorf("%s imports %s, which is not in a row above it", name, other)
			}
		}
		above = append(above, name)
		delete(imports, name)
	}
	for name := range imports {
		t.Errorf("%s has no row", name)
	}
}
