package nifi

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

const (
	// maxPostBytes bounds a body both as it is sent and once it is unpacked.
	maxPostBytes = sitetosite.MaxTransactionBytes / 4
	// maxPosts is how many are read at once. Further ones wait.
	maxPosts = 8
)

// statusByReason answers a post that is refused. InvokeHTTP retries only a 5xx.
var statusByReason = map[string]int{
	reasonFormat:  http.StatusBadRequest,
	reasonSize:    http.StatusRequestEntityTooLarge,
	reasonStorage: http.StatusServiceUnavailable,
}

func (r *Receiver) servePost(w http.ResponseWriter, request *http.Request) {
	select {
	case r.posts <- struct{}{}:
		defer func() { <-r.posts }()
	case <-request.Context().Done():
		return
	}
	taken, err := r.takePost(w, request)
	switch {
	case err != nil:
		_ = r.countRefusal(err)
		level.Warn(r.logger).Log("msg", "refused a post of NiFi records", "from", request.RemoteAddr, "err", err)
		writeError(w, statusByReason[fault.From(err).Reason], err.Error())
	case taken.Rejected > 0 && taken.Accepted+taken.Duplicates == 0:
		writeJSON(w, http.StatusBadRequest, taken)
	default:
		writeJSON(w, http.StatusOK, taken)
	}
}

func (r *Receiver) takePost(w http.ResponseWriter, request *http.Request) (receipt, error) {
	content, err := readBody(w, request)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return receipt{}, refuse(reasonSize, "the body is larger than the limit of %d MiB", maxPostBytes>>20)
	} else if err != nil {
		return receipt{}, refuse(reasonFormat, "read the body: %v", err)
	}
	parsed := &records{}
	if err := parsed.parse(content); errors.Is(err, errFormat) {
		return receipt{}, fmt.Errorf("%w (a gzipped body needs the header Content-Encoding: gzip)", err)
	} else if err != nil {
		return receipt{}, err
	}
	return r.commit(request.Context(), parsed)
}

func readBody(w http.ResponseWriter, request *http.Request) ([]byte, error) {
	if request.ContentLength > maxPostBytes {
		return nil, &http.MaxBytesError{Limit: maxPostBytes}
	}
	body := http.MaxBytesReader(w, request.Body, maxPostBytes)
	switch encoding := fold(request.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
		return io.ReadAll(body)
	case "gzip":
		unpacked, err := gzip.NewReader(body)
		if err != nil {
			return nil, err
		}
		return io.ReadAll(http.MaxBytesReader(w, unpacked, maxPostBytes))
	default:
		return nil, fmt.Errorf("its Content-Encoding is %.20q; send it plain or as gzip", encoding)
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the caller has left
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}
