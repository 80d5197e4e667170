-- What each account's reports must remember so that a restart neither repeats a mail nor misses a slot.
-- An account's rows are used only while its scope matches the config.
CREATE TABLE report_accounts (
    account TEXT PRIMARY KEY,
    scope   TEXT NOT NULL, -- the Snowflake account and the table
    ledger  TEXT NOT NULL  -- JSON: the table's last read, and recent retries
) STRICT;

CREATE TABLE report_plans (
    account  TEXT NOT NULL,
    report   TEXT NOT NULL,
    content  TEXT NOT NULL, -- JSON: the table's row as last read, or null for an item
    progress TEXT NOT NULL, -- JSON: which slots are dealt with
    PRIMARY KEY (account, report)
) STRICT;

-- `report run` writes these too, beside `serve`.
CREATE TABLE report_outcomes (
    account TEXT NOT NULL,
    report  TEXT NOT NULL,
    outcome TEXT NOT NULL, -- JSON: how the last attempt went
    PRIMARY KEY (account, report)
) STRICT;
