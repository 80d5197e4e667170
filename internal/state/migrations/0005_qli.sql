-- How far each account's ingestion has come. Only the holder of its run lock writes a row.
CREATE TABLE qli_progress (
    account  TEXT PRIMARY KEY,
    progress TEXT NOT NULL -- JSON
) STRICT;

-- The attempts at the latest slot of each schedule, stored before they are made.
CREATE TABLE qli_slots (
    account TEXT PRIMARY KEY,
    ledger  TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE qli_jobs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    account    TEXT NOT NULL,
    is_running INTEGER NOT NULL,
    job        TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX qli_jobs_by_account ON qli_jobs (account, is_running, id);

-- Which job first reported a set of unreadable rows.
CREATE TABLE qli_skips (
    account     TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    job         INTEGER NOT NULL,
    PRIMARY KEY (account, fingerprint)
) STRICT;

-- Saves counting a file's rows again. An entry holds only while the file still has its stamp.
CREATE TABLE qli_files (
    account   TEXT NOT NULL,
    hour      INTEGER NOT NULL, -- since the Unix epoch
    stamp     TEXT NOT NULL,
    row_count INTEGER NOT NULL,
    PRIMARY KEY (account, hour)
) STRICT;
