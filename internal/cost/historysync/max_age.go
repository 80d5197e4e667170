package historysync

import "time"

// MaxAge is how old the last read may be before the history is stale.
func (s Settings) MaxAge() time.Duration { return s.Interval + s.RefreshInterval }
