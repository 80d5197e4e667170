package slack

import "github.com/snowgauge/snowgauge/internal/clock"

// Client posts to the configured destinations. One serves the whole process, since it paces each channel.
type Client struct {
	destinations Destinations
	clock        clock.Clock
}

// NewClient contacts nobody.
func NewClient(destinations Destinations, clk clock.Clock) *Client {
	return &Client{destinations: destinations, clock: clk}
}
