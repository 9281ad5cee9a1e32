// Command dashboards writes the Grafana dashboards into a directory.
package main

//go:generate go run . ../grafana/dashboards

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: dashboards DIRECTORY")
	}
	files, err := render()
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// render returns each dashboard's JSON by its file's name.
func render() (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, builder := range map[string]*dashboard.DashboardBuilder{
		"band": band(), "channel": channel(), "transmitters": transmitters(), "interference": interference(), "station": station(), "fleet": fleet(),
	} {
		built, err := builder.Uid("sensed-" + name).Build()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for i, p := range built.Panels {
			p.Panel.Id = new(uint32(i + 1))
		}
		text, err := json.MarshalIndent(built, "", "  ")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name+".json"] = append(text, '\n')
	}
	return files, nil
}
