package webhook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/fault"
)

const (
	maxBodyBytes = 256 << 20
	maxAlerts    = 100_000
	// maxValueBytes is for one alert, and for each other value at the top of the payload.
	maxValueBytes = 1 << 20
	// maxPairs is for the labels and annotations of one alert together.
	maxPairs = 1000
)

var (
	errBodyTooLarge = fault.New(fault.Permanent,
		"The body is over the limit of %d MiB or %d alerts. Group by more labels, or set max_alerts.", maxBodyBytes>>20, maxAlerts)
	errAlertTooLarge = fault.New(fault.Permanent,
		"An alert, or another part of the body, is over the limit of %d MiB or %d labels and annotations. Mend its rule.",
		maxValueBytes>>20, maxPairs)
)

// payload reads a body one alert at a time, so that a storm takes little more memory than a few alerts do.
type payload struct {
	*json.Decoder
	body io.Reader
	read int64
}

// Read feeds the decoder, which holds whatever lies past its last whole value.
func (p *payload) Read(into []byte) (int, error) {
	room := p.InputOffset() + maxValueBytes - p.read
	if p.read > maxBodyBytes {
		return 0, errBodyTooLarge
	} else if room <= 0 {
		return 0, errAlertTooLarge
	}
	n, err := p.body.Read(into[:min(int64(len(into)), room)])
	p.read += int64(n)
	return n, err
}

func read(body io.Reader) (*notification, error) {
	p, n := &payload{body: body}, &notification{}
	p.Decoder = json.NewDecoder(p)
	err := p.each('{', "it", func() error { return p.field(n) })
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("unexpected end of JSON input")
	case err != nil:
		return nil, err
	case len(n.members) == 0 && n.status != string(model.AlertFiring) && n.status != string(model.AlertResolved):
		return nil, errors.New("it has neither alerts nor a status")
	}
	if _, err := p.Token(); !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, errors.New("more follows its end"))
	}
	slices.SortStableFunc(n.members, byUrgency)
	return n, nil
}

// each calls item for all that is in the next object or array. null is an empty one.
func (p *payload) each(opening json.Delim, name string, item func() error) error {
	if token, err := p.Token(); err != nil || token == nil {
		return err
	} else if token != opening {
		return fmt.Errorf("%s must begin with %s", name, opening)
	}
	for p.More() {
		if err := item(); err != nil {
			return err
		}
	}
	_, err := p.Token()
	return err
}

func (p *payload) field(n *notification) error {
	key, err := p.Token()
	if err != nil {
		return err
	}
	name, _ := key.(string) // a key is nothing else
	switch strings.ToLower(name) {
	case "alerts":
		return p.each('[', name, func() error { return p.alert(n) })
	case "status":
		return p.value(name, &n.status)
	case "receiver":
		return p.value(name, &n.receiver)
	case "externalurl":
		return p.value(name, &n.externalURL)
	case "groupkey":
		return p.value(name, &n.groupKey)
	case "truncatedalerts":
		return p.value(name, &n.truncated)
	case "grouplabels":
		if err := p.value(name, &n.groupLabels); err != nil || len(n.groupLabels) <= maxPairs {
			return err
		}
		return errAlertTooLarge
	case "orgid":
		n.isFromGrafana = true
	}
	return p.value(name, new(json.RawMessage))
}

func (p *payload) alert(n *notification) error {
	var sent sentAlert
	from := p.InputOffset()
	if err := p.value("an alert", &sent); err != nil {
		return err
	}
	pairs := len(sent.Labels) + len(sent.Annotations)
	if pairs > maxPairs {
		return errAlertTooLarge
	} else if len(n.members) == maxAlerts {
		return errBodyTooLarge
	}
	const alertOverhead, pairOverhead = 500, 64
	n.isFromGrafana = n.isFromGrafana || sent.SilenceURL != ""
	n.add(sent.alert(), int(p.InputOffset()-from)+alertOverhead+pairs*pairOverhead)
	return nil
}

func (p *payload) value(name string, into any) error {
	err := p.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, name), mismatch.Value)
	}
	return err
}
