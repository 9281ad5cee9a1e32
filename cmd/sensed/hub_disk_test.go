//go:build linux

package main

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"sensed/internal/fleet/link"
)

func TestAHubOnAFullDiskRaisesAnAlertAndRecovers(t *testing.T) {
	t.Parallel()
	addr := spareAddr(t)
	hub := startDaemon(t, nil, "hub", "--nats-listen", addr, "--no-history")
	conn, err := nats.Connect(addr, nats.ReconnectWait(50*time.Millisecond), nats.MaxReconnects(-1))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	taken := func() bool {
		_, err := conn.Request(link.Subject("north", 24), []byte("report"), 200*time.Millisecond)
		return err == nil
	}
	hub.await("a report to be taken", taken)
	hub.fillDisk(true)
	hub.await("the alert", func() bool {
		_, body := hub.get("/api/v1/alerts")
		return !taken() && strings.Contains(string(body), `"storage_full"`) && strings.Contains(string(body), "file too large")
	})
	// The hub counts these reports as malformed, which shows that it reads them.
	read := func() float64 { return hub.scrape("sensed_hub_refused_messages_total") }
	before := read()
	hub.fillDisk(false)
	hub.await("reports to be taken and read again", func() bool { return taken() && read() > before })
	hub.stop()
}
