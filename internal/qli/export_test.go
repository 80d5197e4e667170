package qli

// SetBatchRows lets a few rows take several reads.
func (in *Ingester) SetBatchRows(rows int64) { in.batchRows = rows }

// SQL returns the query as it is sent for a range.
func (q CustomQuery) SQL(r Range) string { return q.sql(r) }
