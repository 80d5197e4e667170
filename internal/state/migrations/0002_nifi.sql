-- What NiFi has sent is the checkpoint, with the later batches of the journal applied to it in order.
CREATE TABLE nifi_checkpoint (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    serial INTEGER NOT NULL, -- of the last batch that it includes
    ledger BLOB NOT NULL     -- gob
) STRICT;

CREATE TABLE nifi_journal (
    serial INTEGER PRIMARY KEY,
    batch  BLOB NOT NULL -- gob
) STRICT;
