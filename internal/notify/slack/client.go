package slack

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	kit "github.com/slack-go/slack"

	"github.com/snowgauge/snowgauge/internal/job/clock"
)

const (
	postMethod = "chat.postMessage"
	editMethod = "chat.update"
)

// Client posts to the configured destinations. One serves the whole process, since it paces each channel.
// It leaves retrying to its callers, and fails with an *Error. It is a prometheus.Collector too.
type Client struct {
	*metrics
	destinations Destinations
	clock        clock.Clock
	http         *http.Client

	mu    sync.Mutex
	lanes map[string]*lane // by Destination.Place
}

// NewClient contacts nobody.
func NewClient(destinations Destinations, clk clock.Clock) *Client {
	return &Client{metrics: newMetrics(destinations), destinations: destinations, clock: clk, http: newHTTPClient(), lanes: map[string]*lane{}}
}

// Posted is where a bot's message is. It is zero for one that went to an incoming webhook.
type Posted struct{ Channel, TS string }

// Post sends a new message.
func (c *Client) Post(ctx context.Context, destination string, m Message) (Posted, error) {
	return c.send(ctx, destination, postMethod, request{}, m)
}

// Reply posts in the thread of a bot's message, and with broadcast in its channel too.
// If Slack refuses that, as in a locked thread, it posts in the channel.
func (c *Client) Reply(ctx context.Context, destination string, to Posted, m Message, broadcast bool) error {
	_, err := c.send(ctx, destination, postMethod, request{Channel: to.Channel, ThreadTS: to.TS, Broadcast: broadcast}, m)
	if err != nil && !CanRetry(err) {
		_, err = c.Post(ctx, destination, m)
	}
	return err
}

// Edit replaces a bot's message, which notifies nobody. If Slack refuses that, as for
// one that was deleted, it posts afresh. It returns where the message is now.
func (c *Client) Edit(ctx context.Context, destination string, old Posted, m Message) (Posted, error) {
	_, err := c.send(ctx, destination, editMethod, request{Channel: old.Channel, TS: old.TS}, m)
	if err != nil && !CanRetry(err) {
		return c.Post(ctx, destination, m)
	}
	return old, err
}

func (c *Client) send(ctx context.Context, destination, method string, body request, m Message) (Posted, error) {
	d := c.destinations.Find(destination)
	if d == nil {
		return Posted{}, &Error{Destination: destination, Reason: Refused, cause: "it is not listed under slack"}
	}
	if body.Channel == "" {
		body.Channel = d.Channel
	}
	body.Text, body.Blocks, body.Parse = m.summary, m.blocks, "none"
	answer, failure := c.inTurn(ctx, d, method, body)
	if failure != nil && failure.rejectsBlocks() {
		c.fallbacks.WithLabelValues(string(d.Name)).Inc()
		if body.Text, body.Blocks = m.plain, nil; method == editMethod {
			body.Blocks = []kit.Block{} // clears the old ones
		}
		answer, failure = c.inTurn(ctx, d, method, body)
	}
	switch {
	case failure == nil:
		c.delivered(d, c.clock.Now())
		return Posted{Channel: answer.Channel, TS: answer.TS}, nil
	case failure.Reason == Busy, ctx.Err() != nil, failure.Reason == Refused && body.TS+body.ThreadTS != "":
		// Slack is not failing, or the post that follows will show it.
	default:
		c.failed(d, failure.Reason, c.clock.Now())
	}
	return Posted{}, failure
}

// inTurn is call at the channel's pace.
func (c *Client) inTurn(ctx context.Context, d *Destination, method string, body request) (reply, *Error) {
	lane := c.laneOf(d)
	if wait, err := lane.await(ctx); err != nil {
		return reply{}, &Error{Destination: string(d.Name), Reason: Busy, cause: "interrupted while waiting for the channel's turn"}
	} else if wait > 0 {
		cause := fmt.Sprintf("Slack's rate limit leaves no turn for the next %s", wait.Round(time.Second))
		return reply{}, &Error{Destination: string(d.Name), Reason: Busy, RetryAfter: wait, cause: cause}
	}
	answer, failure := c.call(ctx, d, method, body)
	if failure != nil {
		lane.hold(failure.RetryAfter)
	}
	return answer, failure
}

func (c *Client) laneOf(d *Destination) *lane {
	place := d.Place()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lanes[place] == nil {
		c.lanes[place] = &lane{clock: c.clock}
	}
	return c.lanes[place]
}
