-- What each account's refresher must remember so that a restart wakes no warehouse.
-- A row is used only while its fingerprint matches the config.
CREATE TABLE collector_accounts (
    account     TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    ledger      TEXT NOT NULL -- JSON: recent attempts
) STRICT;

CREATE TABLE collector_refusals (
    account     TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    refusal     TEXT NOT NULL -- JSON: the run of refused logins, or null
) STRICT;

CREATE TABLE collector_sources (
    account     TEXT NOT NULL,
    source      TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    status      TEXT NOT NULL, -- JSON: how the last read went
    data        TEXT NOT NULL, -- JSON: the last good values
    PRIMARY KEY (account, source)
) STRICT;
