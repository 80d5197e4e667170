package sender

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/snowgauge/snowgauge/receiver/sitetosite/wire"
)

const maxAnswerBytes = 1 << 20

type httpRoute struct {
	*Client
	api, portID string
}

func apiOf(peer wire.Peer) string {
	if peer.Secure {
		return "https://" + address(peer) + "/nifi-api"
	}
	return "http://" + address(peer) + "/nifi-api"
}

func (c *Client) openHTTP(ctx context.Context, first wire.Peer, portID string) (route, error) {
	var list wire.Peers
	if err := c.get(ctx, apiOf(first)+"/site-to-site/peers", &list); err != nil {
		return nil, err
	}
	if len(list.Peers) == 0 {
		return nil, errors.New("the receiver lists no peers")
	}
	return &httpRoute{c, apiOf(list.Peers[0]), portID}, nil
}

func (h *httpRoute) close() { h.http.CloseIdleConnections() }

func (h *httpRoute) transact(ctx context.Context, packets [][]byte, checksum string) error {
	header, _, err := h.call(ctx, http.MethodPost, h.api+"/data-transfer/input-ports/"+h.portID+"/transactions", nil, http.StatusCreated)
	if err != nil {
		return err
	}
	location := header.Get("Location")
	if strings.HasPrefix(location, "/") {
		location = h.api + location
	}
	_, theirs, err := h.call(ctx, http.MethodPost, location+"/flow-files", slices.Concat(packets...), http.StatusAccepted)
	if err != nil {
		return err
	}
	if string(theirs) != checksum {
		_, _, err := h.call(ctx, http.MethodDelete, fmt.Sprint(location, "?responseCode=", wire.BadChecksum), nil, http.StatusOK)
		return errors.Join(checksumError(checksum, string(theirs)), err)
	}
	h.options.BeforeCommit()
	_, answer, err := h.call(ctx, http.MethodDelete, fmt.Sprint(location, "?responseCode=", wire.Confirm), nil, http.StatusOK)
	if err != nil {
		return err
	}
	if result := refusalIn(http.StatusOK, answer); result.Code != int(wire.Finished) {
		return result
	}
	return nil
}

func (c *Client) get(ctx context.Context, url string, into any) error {
	_, answer, err := c.call(ctx, http.MethodGet, url, nil, http.StatusOK)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, into)
}

// call returns a Refusal for any status but the wanted one.
func (c *Client) call(ctx context.Context, method, url string, body []byte, want int) (http.Header, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set(wire.VersionHeader, "1")
	if c.options.Compress {
		request.Header.Set(wire.CompressionHeader, "true")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err == nil && response.StatusCode != want {
		err = refusalIn(response.StatusCode, answer)
	}
	return response.Header, answer, err
}

// refusalIn reads an answer as NiFi does: whatever is not its JSON counts as an abort.
func refusalIn(status int, answer []byte) *Refusal {
	var result wire.Result
	if json.Unmarshal(answer, &result) != nil {
		result = wire.Result{Code: wire.Abort, Message: string(answer)}
	}
	return &Refusal{status, int(result.Code), result.Message}
}
