package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The blocks of the page are run in their order, and the last must be what the one before it prints.
func TestTheManualsWorkedTrial(t *testing.T) {
	t.Parallel()
	const python = "/usr/bin/python3"
	if err := exec.Command(python, "-c", "import importlib.util as u; assert u.find_spec('pandas')").Run(); err != nil {
		t.Skip("pandas is absent; make test installs it:", err)
	}
	page, err := os.ReadFile("../../docs/field-trials.md")
	if err != nil {
		t.Fatal(err)
	}
	_, trial, _ := strings.Cut(string(page), "\n## A worked trial\n")
	trial, _, _ = strings.Cut(trial, "\n## ")
	dir, printed, compared := t.TempDir(), "", false
	run := func(cmd *exec.Cmd) {
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = dir, &stderr
		out, err := cmd.Output()
		if printed = string(out); err != nil {
			t.Fatalf("%q: %v\n%s", cmd.Args, err, &stderr)
		}
	}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(trial, -1) {
		switch language, text := block[1], block[2]; language {
		case "toml":
			if err := os.WriteFile(filepath.Join(dir, "site.toml"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		case "sh":
			shell := exec.CommandContext(t.Context(), "sh", "-ec", text)
			built := sensedCommand(t, nil)
			shell.Env = append(built.Env, "PATH="+filepath.Dir(built.Path)+":"+os.Getenv("PATH"))
			run(shell)
		case "python":
			run(exec.CommandContext(t.Context(), python, "-c", text))
		case "csv":
			if compared = true; strings.TrimSpace(printed) != strings.TrimSpace(text) {
				t.Errorf("the trial prints:\n%s\nand the page shows:\n%s", printed, text)
			}
		}
	}
	if plots, _ := filepath.Glob(filepath.Join(dir, "roc", "*roc*")); !compared || len(plots) == 0 {
		t.Errorf("the trial has no result, or no ROC among %q", plots)
	}
}
