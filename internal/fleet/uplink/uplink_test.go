package uplink

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sensed/fusion"
	"sensed/internal/fleet/link"
)

func fill(t *testing.T, dir string, maxBytes int64, from, to uint32) *spool {
	t.Helper()
	s, err := openSpool(dir, maxBytes)
	for i := from; i < to && err == nil; i++ {
		err = s.add(uint64(i), append(binary.BigEndian.AppendUint32(nil, i), make([]byte, 996)...))
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func drain(s *spool) (got []uint32) {
	for records, remove := s.peek(batchBytes); len(records) > 0; records, remove = s.peek(batchBytes) {
		for _, record := range records {
			got = append(got, binary.BigEndian.Uint32(record))
		}
		remove(len(records))
	}
	return got
}

func runs(got []uint32, from, to uint32) bool {
	return len(got) == int(to-from) && got[0] == from && slices.IsSorted(got) && got[len(got)-1] == to-1
}

func TestTheSpoolOutlastsARestartAndATornWrite(t *testing.T) {
	dir := t.TempDir()
	s := fill(t, dir, 1e6, 0, 200)
	if _, err := openSpool(dir, 1e6); err == nil {
		t.Error("two stations share a spool")
	}
	_, remove := s.peek(batchBytes)
	remove(5)
	s.close()
	if err := os.Truncate(s.path(s.head), int64(len(s.head.data)-10)); err != nil {
		t.Fatal(err)
	}
	s = fill(t, dir, 1e6, 199, 300)
	defer s.close()
	got := drain(s)
	if left, _ := os.ReadDir(dir); !runs(got, 5, 300) || len(left) > 1 || s.bytes != 0 {
		t.Errorf("got %v, and %d files are left", got, len(left))
	}
}

func TestASpoolOfVersion1IsSent(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/spool-version1")); err != nil {
		t.Fatal(err)
	}
	s := fill(t, dir, 1e6, 0, 0)
	defer s.close()
	records, _ := s.peek(batchBytes)
	batch, n := mergeRecords(records)
	sent, err := link.Decode(batch.ForPart(24).Encode())
	if err != nil || n != 3 || records[0][0] != 1 {
		t.Fatalf("%d records: %v", n, err)
	}
	if call := sent.Reports[2].Calls[0]; !call.Ended || call.DurationS != 0.75 || call.Kind != "voice" || call.Provisional || call.HasDepth {
		t.Errorf("got %+v", call)
	}
}

func TestAFullSpoolDropsTheOldest(t *testing.T) {
	s := fill(t, t.TempDir(), 200e3, 0, 1000)
	defer s.close()
	_, bytes, dropped := s.status()
	if got := drain(s); bytes > 200e3 || bytes < 100e3 || !runs(got, uint32(dropped), 1000) {
		t.Errorf("%d bytes, %d dropped, got %v", bytes, dropped, got)
	}
}

func TestReportsStillFlowWithoutADisk(t *testing.T) {
	dir := t.TempDir()
	s := fill(t, dir, 1e6, 0, 0)
	defer s.close()
	os.Remove(dir)
	if err := s.add(1, []byte{0, 0, 0, 9}); err == nil || !slices.Equal(drain(s), []uint32{9}) {
		t.Errorf("the record was lost, or the fault hidden: %v", err)
	}
}

func TestGPSTakesOnlyFixesWithAHeight(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		if line, _ := bufio.NewReader(conn).ReadString('\n'); strings.HasPrefix(line, "?WATCH=") {
			fmt.Fprint(conn, `{"class":"TPV","mode":2,"lat":1,"lon":2}`, "\r\nnoise\r\n", `{"class":"TPV","mode":3,"lat":91,"lon":2,"alt":3}`, "\r\n",
				`{"class":"TPV","mode":3,"lat":46.5,"lon":7.5,"altHAE":1390,"altMSL":1343}`, "\r\n")
		}
	}()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var g GPS
	go g.Follow(ctx, listener.Addr().String(), slog.New(slog.DiscardHandler))
	p, known := g.Position()
	for ; !known && ctx.Err() == nil; p, known = g.Position() {
		time.Sleep(time.Millisecond)
	}
	if p != (fusion.Position{LatitudeDeg: 46.5, LongitudeDeg: 7.5, AltitudeM: 1343}) {
		t.Errorf("got %+v", p)
	}
}

func TestAHoleCostsOnlyItsRecords(t *testing.T) {
	dir := t.TempDir()
	s := fill(t, dir, 1e6, 1, 300)
	s.close()
	// A segment holds 66 records. One is emptied, and the next loses 1,500 bytes from its tenth record on.
	data, err := os.ReadFile(s.path(s.segments[2]))
	clear(data[segmentHead+9*1008:][:1500])
	if err := errors.Join(err, os.Truncate(s.path(s.segments[1]), 0), os.WriteFile(s.path(s.segments[2]), data, 0o600)); err != nil {
		t.Fatal(err)
	}
	s = fill(t, dir, 1e6, 300, 310)
	defer s.close()
	_, _, dropped := s.status()
	if got := drain(s); len(got) != 309-66-2 || !runs(got[:66], 1, 67) || !runs(got[66:75], 133, 142) || !runs(got[75:], 144, 310) || dropped != 2 {
		t.Errorf("%d holes were counted, and these came: %v", dropped, got)
	}
}
