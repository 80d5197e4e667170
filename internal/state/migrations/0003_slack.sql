-- What was last delivered for each of Alertmanager's groups. It holds no label and no text.
CREATE TABLE slack_groups (
    id         TEXT PRIMARY KEY, -- a hash of the destination, the receiver and the group key
    record     TEXT NOT NULL,    -- JSON: the last notification's hash, and a bot's message with the alerts that it shows
    expires_at INTEGER NOT NULL  -- Unix seconds
) STRICT;

CREATE INDEX slack_groups_by_expiry ON slack_groups (expires_at);

-- The time up to which each account's digests have been dealt with.
CREATE TABLE slack_digests (
    account    TEXT PRIMARY KEY,
    done_until INTEGER NOT NULL -- Unix seconds
) STRICT;
