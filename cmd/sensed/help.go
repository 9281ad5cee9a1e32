package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// flagGroups follow the everyday flags in a command's help, in this order.
var flagGroups = []struct{ title, flags string }{
	{"Hopping:", "settle dwell revisit priority"},
	{"Calibrating levels:", "reference reference-dbm levels antenna-factor cable-loss"},
	{"Alerts:", "alerts-off stuck-microphone broadcast-lost noise-rise"},
	{"Notifications:", "webhook webhook-file webhook-format webhook-token-file webhook-ca mqtt mqtt-password-file mqtt-ca mqtt-discovery"},
	{"History and clips:", "history-days history-mb no-history clips clip-audio-only clip-quota"},
	{"Access from other machines:", "web-config public audio private-network"},
	{"The link between stations and a hub:", "hub nats password-file ca clock-offset spool-mb replicas stream-mb"},
	{"Research:", "detector model scheduler rule k listening-budget fusion clustering"},
}

// groupFlags sorts the flags of every command but eval, where all are for research.
func groupFlags(k *kong.Kong) error {
	for _, command := range k.Model.Children {
		if command.Name == "eval" {
			continue
		}
		place := map[*kong.Flag]int{}
		for _, flag := range command.Flags {
			for i, g := range flagGroups {
				if slices.Contains(strings.Fields(g.flags), flag.Name) {
					flag.Group, place[flag] = &kong.Group{Key: g.title, Title: g.title}, i+1
				}
			}
		}
		slices.SortStableFunc(command.Flags, func(a, b *kong.Flag) int { return place[a] - place[b] })
	}
	return nil
}
