package slack

import (
	"cmp"
	"time"
)

// Failure is a destination to which messages are not getting through.
type Failure struct {
	Destination string
	Since       time.Time
	// Cause is Slack's word for it, or else the reason under which it is counted.
	Cause string
}

// Failing lists the destinations whose outages have not ended, in the order of the config.
func (c *Client) Failing() (failing []Failure) {
	for _, d := range c.destinations {
		if o := c.outages.of(string(d.Name)); o.isOpen() {
			failing = append(failing, Failure{Destination: string(d.Name), Since: o.Since, Cause: cmp.Or(o.Word, o.Reason)})
		}
	}
	return failing
}
