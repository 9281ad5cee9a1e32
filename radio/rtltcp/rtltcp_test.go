package rtltcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"sensed/radio"
	"sensed/radio/radiotest"
)

const greeting = "RTL0\x00\x00\x00\x05\x00\x00\x00\x1d"

var airband = radio.Settings{CenterHz: 127e6}

// serve starts a server that says hello to one client and hands over the connection.
func serve(t *testing.T, hello string) (addr string, accepted <-chan net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	conns, ctx := make(chan net.Conn, 1), t.Context()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			context.AfterFunc(ctx, func() { conn.Close() })
			io.WriteString(conn, hello)
			conns <- conn
		}
	}()
	return listener.Addr().String(), conns
}

func open(t *testing.T, addr string, s radio.Settings) radio.Source {
	source, err := Open(t.Context(), addr, s)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestContract(t *testing.T) {
	radiotest.Contract(t, func(t *testing.T) radio.Source {
		return open(t, radiotest.NewBench(t, "", radiotest.RTLSDR).ServeRTLTCP(), airband)
	})
}

func TestSettingsReachTheDongle(t *testing.T) {
	bench := radiotest.NewBench(t, "", radiotest.RTLSDR)
	source := open(t, bench.ServeRTLTCP(), radio.Settings{CenterHz: 127e6, GainDB: new(43.9), PPM: -12, BiasTee: true})
	defer source.Close()
	bench.Expect(map[string]string{"direct_sampling": "0", "rate": "2395834", "center": "126995833", "ppm": "-12", "gain": "43.9",
		"agc": "0", "digital_agc": "0", "bias_tee": "1"})
}

func TestStreamCutAnywhere(t *testing.T) {
	addr, accepted := serve(t, greeting)
	source, server := open(t, addr, airband), <-accepted
	defer source.Close()
	buf := make([]byte, 64)
	quiet, cancel := context.WithTimeout(t.Context(), staleTime)
	defer cancel()
	if _, err := source.Read(quiet, buf); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Read from a silent server = %v", err)
	}
	pieces := []string{"a", "bcd", "efg", "h", "ijklm"}
	go func() {
		for _, piece := range pieces {
			io.WriteString(server, piece)
			time.Sleep(5 * time.Millisecond)
		}
		server.(*net.TCPConn).CloseWrite()
	}()
	var got []byte
	for {
		block, err := source.Read(t.Context(), buf)
		if err != nil {
			if errors.Is(err, io.EOF) || !bytes.Equal(got, []byte("abcdefghijkl")) {
				t.Errorf("got %q and %v, want six whole samples and a lost connection", got, err)
			}
			return
		}
		got = append(got, block.Data...)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		hello string
		s     radio.Settings
		want  string
	}{
		{"HTTP/1.1 400 Bad Request", airband, "not rtl_tcp"},
		{greeting, radio.Settings{CenterHz: 127e6, RateHz: 10e6}, "901k to 3.2M"},
		{greeting, radio.Settings{CenterHz: 5e9}, "24M to 1766M"},
		{greeting, radio.Settings{CenterHz: 127e6, GainDB: new(-5.0)}, "0 to 49.6"},
		{greeting, radio.Settings{CenterHz: 127e6, Antenna: "RX2"}, "--antenna"},
	} {
		addr, _ := serve(t, c.hello)
		if _, err := Open(t.Context(), addr, c.s); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), addr) {
			t.Errorf("got %v, want the address and %q", err, c.want)
		}
	}
	if _, err := Open(t.Context(), "127.0.0.1", airband); err == nil || !strings.Contains(err.Error(), "needs a host and a port") {
		t.Errorf("without a port, got %v", err)
	}
}
