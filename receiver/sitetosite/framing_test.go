package sitetosite_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// dribble gives at most a few bytes at each read, as a network may.
type dribble struct {
	*strings.Reader
	most int
}

func (d dribble) Read(p []byte) (int, error) { return d.Reader.Read(p[:min(len(p), d.most)]) }

func TestFramingProperty(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		compressed := rapid.Bool().Draw(t, "compressed")
		var sent []sitetosite.FlowFile
		var plain, upload string
		var ends []int
		for range rapid.IntRange(1, 3).Draw(t, "flowfiles") {
			file := sitetosite.FlowFile{Attributes: map[string]string{}, Content: rapid.SliceOf(rapid.Byte()).Draw(t, "content")}
			keys := rapid.SliceOfNDistinct(rapid.String(), 0, 4, rapid.ID).Draw(t, "keys")
			one := i32(len(keys))
			for _, key := range keys {
				value := rapid.String().Draw(t, "value")
				file.Attributes[key], one = value, one+i32(len(key))+key+i32(len(value))+value
			}
			one += i64(int64(len(file.Content))) + string(file.Content)
			sent, plain = append(sent, file), plain+one
			if compressed { // chunks are cut anywhere, even inside a length or a character
				if cut := rapid.IntRange(0, len(one)-1).Draw(t, "cut"); cut > 0 {
					upload, one = upload+chunk(cut, deflate(one[:cut]))+"\x01", one[cut:]
				}
				one = chunk(len(one), deflate(one)) + "\x00"
			}
			upload += one
			ends = append(ends, len(upload))
		}

		got, checksum, _, err := sitetosite.Decode(dribble{strings.NewReader(upload), rapid.IntRange(1, 100).Draw(t, "read")}, compressed)
		if err != nil || !sameFiles(sent, got) || checksum != crc(plain) {
			t.Fatalf("got %q with the checksum %s (%v), want %q with %s", got, checksum, err, sent, crc(plain))
		}

		cut := rapid.IntRange(1, len(upload)).Draw(t, "end")
		if _, _, _, err := sitetosite.Decode(strings.NewReader(upload[:cut]), compressed); (err == nil) != slices.Contains(ends, cut) {
			t.Fatalf("cut at %d, with packets that end at %d: got %v", cut, ends, err)
		}

		// A flipped bit is noticed here or by the sender, unless it is mere padding of a zlib stream.
		damaged := []byte(upload)
		damaged[cut-1] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if got, checksum, _, err := sitetosite.Decode(bytes.NewReader(damaged), compressed); err == nil && checksum == crc(plain) && !sameFiles(sent, got) {
			t.Fatalf("damage at %d goes unnoticed", cut-1)
		}
	})
}

func FuzzFraming(f *testing.F) {
	for _, capture := range testkit.Captures(f) {
		if capture.Transport == "HTTP" {
			f.Add(capture.File(f, "body-1.bin"), capture.Compressed)
		}
	}
	for _, bad := range badUploads() {
		f.Add([]byte(bad.data), bad.compressed)
	}
	f.Add([]byte(packet("a")+i32(1)+i32(1)+"k"+i32(1)+"v"+i64(0)), false)
	f.Add([]byte(chunk(5, deflate(packet("a")[:5]))+"\x01"+chunk(8, deflate(packet("a")[5:]))+"\x00"), true)

	f.Fuzz(func(t *testing.T, upload []byte, compressed bool) {
		got, checksum, held, err := sitetosite.Decode(bytes.NewReader(upload), compressed)
		// Beyond the first step of content, an attribute costs the most for its bytes.
		if most := 257<<10 + 16*len(upload); !compressed && held > most {
			t.Fatalf("%d bytes took %d of memory", len(upload), held)
		}
		if err != nil {
			return
		}
		if !compressed && checksum != crc(string(upload)) {
			t.Fatalf("the checksum is %s, want %s", checksum, crc(string(upload)))
		}
		packets, _ := sender.Encode(got, false)
		again, _, _, err := sitetosite.Decode(bytes.NewReader(slices.Concat(packets...)), false)
		if err != nil || !sameFiles(got, again) {
			t.Fatalf("%v is read back as %v, %v", got, again, err)
		}
	})
}

// script is a connection on which a sender says its piece and hangs up.
type script struct {
	net.Conn
	said  io.Reader
	heard bytes.Buffer
}

func (s *script) Read(p []byte) (int, error)  { return s.said.Read(p) }
func (s *script) Write(p []byte) (int, error) { return s.heard.Write(p) }
func (s *script) Close() error                { return nil }
func (s *script) LocalAddr() net.Addr         { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 9977} }
func (s *script) RemoteAddr() net.Addr        { return s.LocalAddr() }

func FuzzRawConversation(f *testing.F) {
	for _, capture := range testkit.Captures(f) {
		if capture.Transport == "RAW" {
			f.Add(capture.File(f, "peers.client.bin"))
			f.Add(bytes.ReplaceAll(capture.File(f, "send.client.bin"), []byte(testkit.RecordedPortID), []byte(bulletinPort)))
		}
	}
	greeting := func(compressed bool) string {
		return hello + handshake("nifi://h:1", "PORT_IDENTIFIER", bulletinPort, "GZIP", fmt.Sprint(compressed))
	}
	for _, bad := range badUploads() {
		f.Add([]byte(greeting(bad.compressed) + send + bad.data))
	}
	f.Add([]byte(greeting(false) + send + packet("a") + rc(10) + packet("b") + rc(11) + rc(12) + utf("") + send + rc(15) + utf("") + send + packet("c") + rc(11) + rc(19)))

	admitting, refusing := start(f, ""), start(f, "allowed_networks: 10.0.0.1")
	f.Fuzz(func(t *testing.T, said []byte) {
		for _, s := range []*site{admitting, refusing} {
			s.with(func() { s.stored = nil })
			conn := &script{said: bytes.NewReader(said)}
			s.ServeRaw(conn)
			if held := s.Held(); held != (sitetosite.Held{}) {
				t.Fatalf("the server still holds %+v", held)
			}
			stored := len(s.transactions())
			if stored > bytes.Count(said, []byte(rc(12))) || stored > bytes.Count(conn.heard.Bytes(), []byte(rc(13))) || (s == refusing && stored > 0) {
				t.Fatalf("stored %d transactions, and answered %q", stored, conn.heard.Bytes())
			}
		}
	})
}

// BenchmarkFraming reads a thousand bulletins, and compares that with copying and summing the same plain bytes.
func BenchmarkFraming(b *testing.B) {
	records := testkit.LoadCapture(b, "http-plain").Transactions[0].FlowFiles[0].Records
	var content []byte
	for i := range 1000 {
		content = append(content, records[i%len(records)]...)
	}
	for _, compressed := range []bool{false, true} {
		b.Run(fmt.Sprint("compressed=", compressed), func(b *testing.B) {
			packets, _ := sender.Encode([]sitetosite.FlowFile{{Content: content}}, compressed)
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				_, _, _, err := sitetosite.Decode(bytes.NewReader(packets[0]), compressed)
				testkit.NoError(b, err)
			}
			began := time.Now()
			for range b.N {
				crc32.ChecksumIEEE(bytes.Clone(content))
			}
			b.ReportMetric(float64(time.Since(began))/float64(b.Elapsed()), "x-copy-rate")
		})
	}
}
