package nifi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"
	"unicode/utf8"
)

// Longer values are cut to these lengths.
const (
	maxMessageBytes = 16 << 10
	maxPathBytes    = 1 << 10
	maxNameBytes    = 256
	maxLevelBytes   = 32
)

// defaultPlatform is the reporting tasks' own default.
const defaultPlatform = "nifi"

// wireRecord has the fields that are read of both tasks' records. Null and absent
// are alike, and a Record Writer may have put numbers in quotes.
type wireRecord struct {
	Platform string `json:"platform"`

	BulletinID json.Number `json:"bulletinId"`
	Timestamp  string      `json:"bulletinTimestamp"`
	NodeID     string      `json:"bulletinNodeId"`
	Level      string      `json:"bulletinLevel"`
	Category   string      `json:"bulletinCategory"`
	Message    string      `json:"bulletinMessage"`
	GroupID    string      `json:"bulletinGroupId"`
	GroupName  string      `json:"bulletinGroupName"`
	GroupPath  string      `json:"bulletinGroupPath"`
	SourceID   string      `json:"bulletinSourceId"`
	SourceName string      `json:"bulletinSourceName"`
	SourceType string      `json:"bulletinSourceType"`
	FlowFileID string      `json:"bulletinFlowFileUuid"`

	StatusID       string      `json:"statusId"`
	Millis         json.Number `json:"timestampMillis"`
	Hostname       string      `json:"actorHostname"`
	ComponentType  string      `json:"componentType"`
	ComponentID    string      `json:"componentId"`
	ComponentName  string      `json:"componentName"`
	ParentID       string      `json:"parentId"`
	ParentName     string      `json:"parentName"`
	ParentPath     string      `json:"parentPath"`
	RunStatus      string      `json:"runStatus"`
	From           string      `json:"sourceName"`
	To             string      `json:"destinationName"`
	QueuedCount    json.Number `json:"queuedCount"`
	QueuedBytes    json.Number `json:"queuedBytes"`
	CountThreshold json.Number `json:"backPressureObjectThreshold"`
	BytesThreshold json.Number `json:"backPressureBytesThreshold"`
	BackPressure   flag        `json:"isBackPressureEnabled"`
}

// flag is set by "true", as NiFi writes it, or by true, as a converted record has it.
type flag bool

// UnmarshalJSON implements json.Unmarshaler. It builds nothing of any other value, however large.
func (f *flag) UnmarshalJSON(text []byte) error {
	*f = flag(bytes.EqualFold(bytes.Trim(text, `"`), []byte("true")))
	return nil
}

// groupRef is what a record says of the process group that holds its component. Any part may be empty.
type groupRef struct{ ID, Name, Path string }

// bulletin is a record of the bulletin task.
type bulletin struct {
	Key                              resendKey
	ID                               int64
	Millis                           int64 // by NiFi's clock; 0 if it did not say
	Platform, Node                   string
	Level, Category, Message         string
	Group                            groupRef
	SourceID, SourceName, SourceType string
	FlowFileID                       string
}

// status is a record of the status task.
type status struct {
	Millis         int64
	Platform, Node string
	Type, ID, Name string
	Parent         groupRef
	State          string // of a processor
	From, To       string // of a connection
	Load           load   // of a connection
}

func (g groupRef) textBytes() int { return len(g.ID) + len(g.Name) + len(g.Path) }

func (b *bulletin) textBytes() int {
	return len(b.Platform) + len(b.Node) + len(b.Level) + len(b.Category) + len(b.Message) + b.Group.textBytes() +
		len(b.SourceID) + len(b.SourceName) + len(b.SourceType) + len(b.FlowFileID)
}

func (s *status) textBytes() int {
	return len(s.Platform) + len(s.Node) + len(s.Type) + len(s.ID) + len(s.Name) + s.Parent.textBytes() +
		len(s.State) + len(s.From) + len(s.To)
}

func (w *wireRecord) isStatus() bool {
	return w.BulletinID == "" && (w.StatusID != "" || w.ComponentType != "")
}

func (w *wireRecord) platform() string { return cmp.Or(tidy(w.Platform), defaultPlatform) }

func (w *wireRecord) bulletin() (bulletin, error) {
	id, err := w.BulletinID.Int64()
	if err != nil {
		return bulletin{}, errors.New("has no whole number as its bulletinId")
	}
	b := bulletin{
		ID: id, Platform: w.platform(), Node: tidy(w.NodeID),
		Level:    cmp.Or(clip(strings.ToUpper(strings.TrimSpace(w.Level)), maxLevelBytes), "UNKNOWN"),
		Category: tidy(w.Category), Message: clip(w.Message, maxMessageBytes),
		Group:    newGroupRef(w.GroupID, w.GroupName, w.GroupPath),
		SourceID: tidy(w.SourceID), SourceName: tidy(w.SourceName), SourceType: tidy(w.SourceType),
		FlowFileID: tidy(w.FlowFileID),
	}
	// The feed could not write a time that, in UTC, lies outside the years of four digits.
	if raised, err := time.Parse(time.RFC3339, strings.TrimSpace(w.Timestamp)); err == nil && raised.Unix() > 0 && raised.Year() < 9999 {
		b.Millis = raised.UnixMilli()
	}
	b.Key = resendKeyOf(&b, w.Timestamp)
	return b, nil
}

func (w *wireRecord) status() (status, error) {
	millis, err := w.Millis.Int64()
	s := status{
		Millis: millis, Platform: w.platform(), Node: tidy(w.Hostname),
		Type: tidy(w.ComponentType), ID: tidy(w.ComponentID), Name: groupText(w.ComponentName, maxNameBytes),
		Parent: newGroupRef(w.ParentID, w.ParentName, w.ParentPath),
	}
	if err != nil || s.Type == "" || s.ID == "" {
		return status{}, errors.New("needs timestampMillis, componentType and componentId")
	}
	switch s.Type {
	case typeProcessor:
		s.State = strings.ToLower(tidy(w.RunStatus))
	case typeConnection:
		s.From, s.To = tidy(w.From), tidy(w.To)
		s.Load, err = w.load()
	}
	return s, err
}

func (w *wireRecord) load() (load, error) {
	var values [4]float64
	for i, number := range []json.Number{w.QueuedCount, w.QueuedBytes, w.CountThreshold, w.BytesThreshold} {
		value, err := cmp.Or(number, "0").Int64()
		if err != nil || value < 0 {
			return load{}, errors.New("has a queue size or threshold that is not a count")
		}
		values[i] = float64(value)
	}
	l := load{FlowFiles: values[0], Bytes: values[1], BackPressure: bool(w.BackPressure)}
	for i, threshold := range values[2:] {
		if threshold > 0 {
			l.Fill = max(l.Fill, values[i]/threshold)
		}
	}
	return l, nil
}

func newGroupRef(id, name, path string) groupRef {
	if strings.TrimSpace(path) == "" {
		path = ""
	}
	return groupRef{ID: tidy(id), Name: groupText(name, maxNameBytes), Path: groupText(path, maxPathBytes)}
}

// groupText keeps surrounding spaces, by which a name is found in a path.
func groupText(text string, limit int) string {
	return clip(strings.ReplaceAll(text, step, "\ufffd"), limit)
}

// tidy prepares a name or an id for keeping.
func tidy(text string) string {
	if trimmed := strings.TrimSpace(text); len(trimmed) < len(text) {
		text = strings.Clone(trimmed) // frees the rest
	}
	return clip(text, maxNameBytes)
}

// clip cuts text to at most limit bytes, between characters, and marks the cut.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len("…")
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// fold is the form in which platforms, ids and names are compared.
func fold(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
