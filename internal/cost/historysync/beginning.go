package historysync

import "time"

// MaxAge is how old the last read may be before the history is stale.
func (s Settings) MaxAge() time.Duration { return s.Interval + s.RefreshInterval }

// Beginning returns the account's first day, before which no day is stored. It is zero until the job has asked Snowflake.
func (s *Syncer) Beginning() time.Time { return s.paces.Get(s.paceKey()).Beginning }
