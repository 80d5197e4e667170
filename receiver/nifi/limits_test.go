package nifi_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// stallPost sends the first bytes of the largest body, and waits until the receiver has made room for them.
func (r *rig) stallPost(bytes int) net.Conn {
	before := r.Uploads().Held()
	conn := testkit.Must(net.Dial("tcp", strings.TrimPrefix(r.url, "http://")))
	r.T.Cleanup(func() { conn.Close() })
	_, err := fmt.Fprintf(conn, "POST /api/v1/bulletins HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n%s", 16<<20, strings.Repeat(" ", bytes))
	r.must(err)
	testkit.Await(r.T, "the post to be read", func() bool { return r.Uploads().Held() > before+bytes })
	return conn
}

func TestPostsThatStallHoldUpNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	for range 20 {
		r.stallPost(10)
	}
	r.send(r.bulletin("t1", "g", "beside small ones"))

	oldest := r.stallPost(8 << 20)
	r.Clock.Advance(time.Second)
	for range 3 {
		r.stallPost(8 << 20)
	}
	body := r.encode(r.bulletin("t1", "g", "in place of a large one"))
	same(t, "a large post", r.post(body+strings.Repeat(" ", 16<<20-len(body))).status, 200)
	r.wantFeed("t1", "beside small ones", "in place of a large one")
	response, err := http.ReadResponse(bufio.NewReader(oldest), nil)
	r.must(err)
	defer response.Body.Close()
	same(t, "the status of the one that gave way, which InvokeHTTP retries", response.StatusCode, 503)
}

func TestAHugeRecordCostsNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	batch := func(message string) string {
		return `[{"bulletinId":1,"isBackPressureEnabled":[` + strings.Repeat(`{"a":0},`, 140_000) + "0]}," + r.encode(r.bulletin("t1", "g", message)) + "]"
	}
	testkit.ExpectPhrases(t, r.post(batch("post")).body, `"accepted":1`, "record 1 is larger than the limit of 1 MiB")
	r.must(r.transmit(true, batch("raw")))
	r.must(r.transmit(false, batch("http")))
	r.wantFeed("t1", "post", "raw", "http")
	r.wantOutcomes("bulletin", 3, 0, 3)
}

func TestAHugeMessageIsCutAndCounted(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	var want []string
	// The prefixes move the cut through an escape of six bytes, and one of two.
	for repeated, count := range map[string]int{"<": 180_000, `"`: 530_000} {
		for prefix := range 6 {
			message := strings.Repeat("x", prefix) + strings.Repeat(repeated, count)
			r.send(r.bulletin("t1", "g", message))
			want = append(want, message[:16<<10-3]+"…")
		}
	}
	r.wantFeed("t1", want...)
}
