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
	"time"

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

	// ask connects and sends a request, and answered waits for its answer. The connection stays open.
	ask := func(host byte) *net.TCPConn {
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, host)}}
		conn, err := dialer.Dial("tcp", string(config.ListenAddress))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		_, _ = io.WriteString(conn, "HEAD / HTTP/1.1\r\nHost: gauge\r\n\r\n") // a failure shows in the answer
		return conn.(*net.TCPConn)
	}
	answered := func(conn net.Conn) bool {
		response, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: http.MethodHead})
		return err == nil && response.Body.Close() == nil
	}
	fill := func(host byte) (last *net.TCPConn) {
		for i := range 256 {
			if last = ask(host); !answered(last) {
				t.Fatalf("connection %d of address %d was closed", i+1, host)
			}
		}
		return last
	}
	last := fill(1)
	second, third := ask(1), ask(1)
	for host := byte(2); host <= 4; host++ {
		fill(host) // while those two wait
	}
	if last.Close(); !answered(second) {
		t.Error("closing a connection made no room for the next in line")
	}
	another := ask(5)
	for range 4095 {
		ask(1)
	}
	if answered(ask(1)) {
		t.Error("a connection was served ahead of 4,096 that wait")
	}
	for _, conn := range []net.Conn{third, another} {
		if _ = conn.SetReadDeadline(time.Now().Add(50 * time.Millisecond)); answered(conn) {
			t.Error("an address is served on 257 connections, or all on 1,025")
		}
	}

	stop()
	if err := <-stopped; err != nil {
		t.Error(err)
	}
	if text := log.String(); strings.Count(text, "\n") != 1 || !strings.Contains(text, "from=127.0.0.1 open=1024 waiting=4097") {
		t.Errorf("want one warning that names the address, got:\n%s", text)
	}
}
