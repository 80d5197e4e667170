package slack

import (
	"cmp"
	"context"
	"fmt"

	kit "github.com/slack-go/slack"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/notify"
	"github.com/snowgauge/snowgauge/internal/web"
)

const (
	postMethod = "chat.postMessage"
	editMethod = "chat.update"
)

// Client posts to one config's destinations, and is the prometheus.Collector of their metrics.
// It leaves retrying to its callers, and fails with a *fault.Error.
type Client struct {
	*shared
	destinations Destinations
	clock        clock.Clock
}

// NewClient contacts nobody. After a reload it goes on with the pacing and the counts of previous, which is nil
// at the start. Both clients stay usable.
func NewClient(destinations Destinations, clk clock.Clock, previous *Client) *Client {
	if previous == nil {
		previous = &Client{shared: newShared()}
	}
	for _, name := range destinations.AddedSince(previous.destinations) {
		previous.forget(name)
	}
	return &Client{shared: previous.shared, destinations: destinations, clock: clk}
}

// To returns the notifier that posts to a destination.
func (c *Client) To(destination string) notify.Notifier {
	return func(ctx context.Context, m *notify.Message) error {
		_, err := c.Post(ctx, destination, m)
		return err
	}
}

// Posted is where a bot's message is. It is zero for one that went to an incoming webhook.
type Posted struct{ Channel, TS string }

// Post sends a new message.
func (c *Client) Post(ctx context.Context, destination string, m *notify.Message) (Posted, error) {
	return c.send(ctx, destination, postMethod, request{}, m)
}

// Reply posts in the thread of a bot's message, and with broadcast in its channel too.
// If Slack refuses that, as in a locked thread, it posts in the channel.
func (c *Client) Reply(ctx context.Context, destination string, to Posted, m *notify.Message, broadcast bool) error {
	_, err := c.send(ctx, destination, postMethod, request{Channel: to.Channel, ThreadTS: to.TS, Broadcast: broadcast}, m)
	if err != nil && !fault.IsTransient(err) {
		_, err = c.Post(ctx, destination, m)
	}
	return err
}

// Edit replaces a bot's message, which notifies nobody. If Slack refuses that, as for
// one that was deleted, it posts afresh. It returns where the message is now.
func (c *Client) Edit(ctx context.Context, destination string, old Posted, m *notify.Message) (Posted, error) {
	_, err := c.send(ctx, destination, editMethod, request{Channel: old.Channel, TS: old.TS}, m)
	if err != nil && !fault.IsTransient(err) {
		return c.Post(ctx, destination, m)
	}
	return old, err
}

func (c *Client) send(ctx context.Context, destination, method string, body request, m *notify.Message) (_ Posted, err error) {
	defer func() { err = fault.In(fmt.Sprintf("Slack destination %q", destination), err) }()
	d := c.destinations.Find(destination)
	if d == nil {
		return Posted{}, failure(Refused, "it is not listed under slack")
	}
	if m.Download != nil && download(m.Download) == nil {
		return Posted{}, failure(Refused, "the link is not an http or https URL, or is too long for Slack")
	}
	destination = string(d.Name)
	body.Channel, body.Parse = cmp.Or(body.Channel, d.Channel), "none"
	body.Text, body.Blocks = asBlocks(m)
	answer, err := c.inTurn(ctx, d, method, body)
	if err != nil && rejectsBlocks(answer.Error) {
		c.fallbacks.WithLabelValues(destination).Inc()
		body.Text, body.Blocks = asText(m), nil
		if method == editMethod {
			body.Blocks = []kit.Block{} // clears the old ones
		}
		answer, err = c.inTurn(ctx, d, method, body)
	}
	switch reason, now := fault.From(err).Reason, web.TimeGauge(c.clock.Now()); {
	case err == nil:
		c.deliveries.WithLabelValues(destination).Inc()
		c.lastSuccess.WithLabelValues(destination).Set(now)
		return Posted{Channel: answer.Channel, TS: answer.TS}, nil
	case reason == Busy, ctx.Err() != nil, reason == Refused && body.TS+body.ThreadTS != "":
		// Slack is not failing, or the post that follows will show it.
	default:
		c.failures.WithLabelValues(destination, reason).Inc()
		c.lastFailure.WithLabelValues(destination).Set(now)
	}
	return Posted{}, err
}

// inTurn is call at the channel's pace.
func (c *Client) inTurn(ctx context.Context, d *Destination, method string, body request) (reply, error) {
	stored, _ := c.lanes.LoadOrStore(d.Place(), &lane{clock: c.clock})
	lane := stored.(*lane)
	if err := lane.await(ctx); err != nil {
		return reply{}, err
	}
	answer, err := call(ctx, d, method, body)
	lane.hold(fault.From(err).RetryAfter)
	return answer, err
}
