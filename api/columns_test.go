package api

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
)

func TestColumnsHoldWhatRowsDo(t *testing.T) {
	f := serve(t, false)
	type list struct {
		Channels []map[string]any
		Columns  map[string][]any
		Plan     string
	}
	get := func(query string) (l list) {
		t.Helper()
		if _, body := f.get("/api/v1/channels"+query, ""); json.Unmarshal([]byte(body), &l) != nil {
			t.Fatalf("%s gave %.300s", query, body)
		}
		return l
	}
	plan := get("?columns=listed").Plan
	f.ledger[3] = event.Tally{State: event.Idle, ObservedS: 4, BusyS: 1}
	f.call(3, event.Transmission{})

	rows, table := get(""), get("?columns=channel,occupancy,transmissions,listed,channel")
	if len(rows.Channels) != band.Count || rows.Columns != nil || rows.Plan != "" || len(table.Channels) > 0 || len(table.Columns) != 4 {
		t.Fatalf("got %d rows with %d columns, and %d columns with %d rows", len(rows.Channels), len(rows.Columns), len(table.Columns), len(table.Channels))
	}
	for name, column := range table.Columns {
		if !slices.EqualFunc(column, rows.Channels, func(value any, row map[string]any) bool { return value == row[name] }) {
			t.Errorf("the column %s differs from the rows", name)
		}
	}
	if plan == "" || table.Plan != plan {
		t.Errorf("a call changed the plan from %q to %q", plan, table.Plan)
	}
	if planDigest([]Channel{{Channel: "144.800"}}) == planDigest([]Channel{{Channel: "145.800"}}) {
		t.Error("two plans of one length have the same digest")
	}
	f.expectReply("channels?columns=channel,colour", http.StatusUnprocessableEntity, "give some of busy_s,channel,")
}
