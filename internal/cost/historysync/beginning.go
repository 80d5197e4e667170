package historysync

import "time"

// Beginning returns the account's first day, before which no day is stored. It is zero until the job has asked Snowflake.
func (s *Syncer) Beginning() time.Time { return s.paces.Get(s.paceKey()).Beginning }
