package sandbox

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/snowgauge/snowgauge/internal/sandbox/account"
	"github.com/snowgauge/snowgauge/internal/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/sandbox/engine"
	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

const (
	queryTagParameter = "QUERY_TAG"
	// keptExecutions is how many finished statements a session can still retry or download.
	keptExecutions = 32
)

type queryRequest struct {
	SQL        string                  `json:"sqlText"`
	Binds      map[string]dialect.Bind `json:"bindings"`
	Parameters map[string]any          `json:"parameters"`
}

// execution is a driver's statement. As in Snowflake, it outlives the request that started it.
type execution struct {
	requestID, queryID string
	cancel             context.CancelCauseFunc
	// done is closed once the fields below are set.
	done    chan struct{}
	outcome outcome
	chunks  []chunk
	err     error
}

func (e *execution) finished() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

func (sess *session) execution(requestID string) *execution {
	for _, e := range sess.executions {
		if e.requestID == requestID && requestID != "" {
			return e
		}
	}
	return nil
}

func (s *Server) query(r *http.Request) (map[string]any, error) {
	var request queryRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return nil, sferr.New(sferr.Unsupported, "Unsupported request: %v", err)
	}
	sess, e, err := s.submit(r, request)
	if err != nil {
		return nil, err
	}
	select {
	case <-e.done:
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	data := map[string]any{"queryId": e.queryID}
	if e.err != nil {
		data["sqlState"] = sferr.From(e.err).SQLState()
		return data, e.err
	}
	e.describeResult(data, r)
	s.mu.Lock()
	defer s.mu.Unlock()
	data["parameters"] = wireParameters(sess.Parameters)
	data["finalDatabaseName"], data["finalSchemaName"] = sess.Database, sess.Schema
	data["finalWarehouseName"], data["finalRoleName"] = sess.Warehouse, sess.Role
	return data, nil
}

// submit starts a statement, unless the request is a retry of one that has started.
func (s *Server) submit(r *http.Request, request queryRequest) (*session, *execution, error) {
	now, requestID := s.now(), r.URL.Query().Get("requestId")
	s.mu.Lock()
	defer s.mu.Unlock()
	sess, err := s.sessionOf(r, now)
	if err != nil {
		return nil, nil, err
	}
	if e := sess.execution(requestID); e != nil {
		return sess, e, nil
	}
	if err := s.enter(); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(sess.alive)
	e := &execution{requestID: requestID, queryID: uuid.NewString(), cancel: cancel, done: make(chan struct{})}
	for len(sess.executions) >= keptExecutions && sess.executions[0].finished() {
		sess.executions = slices.Clone(sess.executions[1:])
	}
	sess.executions = append(sess.executions, e)

	past := pastStatement{queryID: e.queryID, sessionID: sess.id, session: *sess.Session, text: request.SQL, start: now}
	past.session.Parameters = maps.Clone(sess.Parameters)
	for name, value := range request.Parameters {
		past.session.Parameters[name] = fmt.Sprint(value)
	}
	logged := s.logStatement(past.session, request)
	go func() {
		defer s.busy.Done()
		defer close(e.done)
		defer cancel(nil)
		e.outcome, e.err = s.execute(ctx, sess.Session, request.SQL, request.Binds, func(rows *engine.Rows) (err error) {
			e.chunks, err = encodeChunks(rows)
			return err
		})
		past.outcome, past.err, past.end = e.outcome, e.err, s.now()
		s.recordEnd(logged, past)
	}()
	return sess, e, nil
}

// abort returns once the statement has let go of its warehouse.
func (s *Server) abort(r *http.Request) (map[string]any, error) {
	var request struct {
		RequestID string `json:"requestId"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return nil, err
	}
	now := s.now()
	s.mu.Lock()
	sess, err := s.sessionOf(r, now)
	var e *execution
	if err == nil {
		e = sess.execution(request.RequestID)
	}
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if e == nil || e.finished() {
		return nil, sferr.Numbered(sferr.NotExecuting)
	}
	e.cancel(sferr.Numbered(sferr.Canceled))
	<-e.done
	return nil, nil
}

// describeResult adds the result to a response. As from Snowflake, a query's rows come in Arrow,
// all but the first chunk by download, and those of other statements in JSON.
func (e *execution) describeResult(data map[string]any, r *http.Request) {
	data["statementTypeId"] = statementTypeID(e.outcome.queryType)
	data["rowtype"] = rowType(e.outcome.Columns)
	if e.chunks == nil {
		data["queryResultFormat"], data["rowset"] = "json", jsonRowSet(e.outcome.Result)
		data["total"], data["returned"] = len(e.outcome.Rows), len(e.outcome.Rows)
		return
	}
	scheme := "http"
	if r.TLS != nil {
		scheme = "https"
	}
	total := e.chunks[0].rows
	var downloads []map[string]any
	for i, c := range e.chunks[1:] {
		total += c.rows
		downloads = append(downloads, map[string]any{
			"url":      fmt.Sprintf("%s://%s/results/%s/%d", scheme, r.Host, e.queryID, i+1),
			"rowCount": c.rows, "uncompressedSize": len(c.data), "compressedSize": len(c.data),
		})
	}
	data["queryResultFormat"], data["rowsetbase64"] = "arrow", base64.StdEncoding.EncodeToString(e.chunks[0].data)
	data["total"], data["returned"], data["chunks"] = total, total, downloads
}

// serveChunk needs no token: like a presigned link, the address cannot be guessed.
func (s *Server) serveChunk(w http.ResponseWriter, r *http.Request) {
	chunks := s.chunksOf(r.PathValue("query"))
	i, err := strconv.Atoi(r.PathValue("chunk"))
	if err != nil || i < 0 || i >= len(chunks) {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(chunks[i].data) // It fails only if the client has gone.
}

func (s *Server) chunksOf(queryID string) []chunk {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sess := range s.sessions {
		for _, e := range sess.executions {
			if e.queryID == queryID && e.finished() {
				return e.chunks
			}
		}
	}
	return nil
}

// statementTypeID tells the driver whether a result counts changed rows.
func statementTypeID(queryType string) int {
	switch queryType {
	case "SELECT":
		return 0x1000
	case "INSERT":
		return 0x3100
	case "UPDATE":
		return 0x3200
	case "DELETE":
		return 0x3300
	case "SHOW":
		return 0x4400
	}
	return 0x6000
}

func rowType(columns []dialect.Column) []map[string]any {
	const maxTextLength = 16 << 20
	var described []map[string]any
	for _, c := range columns {
		d := map[string]any{"name": c.Name, "type": c.Kind, "nullable": true}
		switch c.Kind {
		case dialect.Fixed:
			d["precision"], d["scale"] = c.Precision, c.Scale
		case dialect.Text:
			d["length"], d["byteLength"] = maxTextLength, maxTextLength
		case dialect.Time, dialect.TimestampNTZ, dialect.TimestampLTZ:
			d["scale"] = timeScale
		}
		described = append(described, d)
	}
	return described
}

func jsonRowSet(result account.Result) [][]any {
	rows := make([][]any, len(result.Rows))
	for i, row := range result.Rows {
		for _, value := range row {
			switch v := value.(type) {
			case int64:
				value = strconv.FormatInt(v, 10)
			case time.Time:
				value = fmt.Sprintf("%d.%09d", v.Unix(), v.Nanosecond())
			}
			rows[i] = append(rows[i], value)
		}
	}
	return rows
}
