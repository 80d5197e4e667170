package receiver_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/receiver"
)

// Linux has all of 127.0.0.0/8 on loopback, so a test can call from several addresses.
func TestOneAddressCannotHoldEveryConnection(t *testing.T) {
	config := &receiver.Config{ListenAddress: "127.0.0.1:0"}
	server, err := receiver.Listen(config)
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error, 1)
	go func() {
		stopped <- server.Serve(ctx, http.NotFoundHandler(), nil, slog.New(slog.NewTextHandler(&log, nil)))
	}()

	// connect returns a connection that has been answered and stays open, or nil.
	connect := func(host byte) *net.TCPConn {
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, host)}}
		conn, err := dialer.Dial("tcp", string(config.ListenAddress))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		_, _ = io.WriteString(conn, "HEAD / HTTP/1.1\r\nHost: gauge\r\n\r\n") // a failure shows in the answer
		response, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: http.MethodHead})
		if err != nil {
			return nil
		}
		response.Body.Close()
		return conn.(*net.TCPConn)
	}
	var last *net.TCPConn
	for host := byte(1); host <= 4; host++ {
		for i := range 256 {
			if last = connect(host); last == nil {
				t.Fatalf("connection %d of address %d was closed", i+1, host)
			}
		}
		if connect(host) != nil {
			t.Fatalf("address %d has 257 connections", host)
		}
	}
	if connect(5) != nil {
		t.Fatal("1,025 connections are open")
	}

	_ = last.CloseWrite()
	_, _ = io.Copy(io.Discard, last) // until the server has closed its end
	if connect(4) == nil || connect(5) != nil {
		t.Error("closing one connection did not make room for exactly one")
	}

	stop()
	if err := <-stopped; err != nil {
		t.Error(err)
	}
	if text := log.String(); strings.Count(text, "\n") != 1 || !strings.Contains(text, "from=127.0.0.1 open=256") {
		t.Errorf("want one warning that names the address, got:\n%s", text)
	}
}
