package nifi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/snowgauge/snowgauge/internal/fault"
)

const (
	// maxRecords bounds a batch. NiFi holds five bulletins for each component.
	maxRecords = 100_000
	// maxProblems is how many rejected records of a batch are explained.
	maxProblems = 5
)

// errFormat is shown to NiFi's administrator.
var errFormat = refuse(reasonFormat, "the records are not JSON: leave the reporting task's Record Writer setting empty, "+
	"or choose a JsonRecordSetWriter without compression; Avro, CSV and XML cannot be read")

// refuse returns why a whole batch is not taken, with the reason under which that is counted.
func refuse(reason, format string, args ...any) error {
	return &fault.Error{Class: fault.Permanent, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// records is what a transaction or a post holds.
type records struct {
	bulletins []bulletin
	statuses  []status

	rejectedBulletins, rejectedStatuses int
	// problems never quote a record.
	problems []string
}

func (r *records) usable() int   { return len(r.bulletins) + len(r.statuses) }
func (r *records) rejected() int { return r.rejectedBulletins + r.rejectedStatuses }

// parse adds the records of one flowfile or body. A malformed one is only counted,
// since NiFi would send a refused batch again and again.
func (r *records) parse(content []byte) error {
	content = bytes.TrimSpace(bytes.TrimPrefix(content, []byte("\ufeff")))
	if len(content) == 0 {
		return nil
	}
	usableBefore := r.usable()
	err := r.addAll(newSplitter(content))
	if content[0] != '{' && content[0] != '[' && r.usable() == usableBefore {
		return errFormat
	}
	return err
}

func (r *records) addAll(texts *splitter) error {
	var fields wireRecord
	for text := texts.next(); text != nil; text = texts.next() {
		number := r.usable() + r.rejected() + 1
		if number > maxRecords {
			return refuse(reasonSize, "the batch has more than the limit of %d records", maxRecords)
		}
		fields = wireRecord{}
		err := json.Unmarshal(text, &fields)
		if err == nil {
			err = r.add(&fields)
		} else if _, broken := errors.AsType[*json.SyntaxError](err); broken {
			texts.recover()
			err = errors.New("is not valid JSON")
		} else {
			err = explainType(err)
		}
		if err == nil {
			continue
		}
		if fields.isStatus() {
			r.rejectedStatuses++
		} else {
			r.rejectedBulletins++
		}
		if len(r.problems) < maxProblems {
			r.problems = append(r.problems, fmt.Sprintf("record %d %v", number, err))
		}
	}
	return nil
}

// explainType replaces the library's messages, which may quote the value.
func explainType(err error) error {
	switch mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case !ok:
		return errors.New("has text where a number belongs")
	case mismatch.Field == "":
		return errors.New("is not a JSON object")
	default:
		return fmt.Errorf("has a %s of the wrong type", mismatch.Field)
	}
}

func (r *records) add(fields *wireRecord) error {
	if fields.isStatus() {
		s, err := fields.status()
		if err == nil {
			r.statuses = append(r.statuses, s)
		}
		return err
	}
	b, err := fields.bulletin()
	if err == nil {
		r.bulletins = append(r.bulletins, b)
	}
	return err
}

// maxNesting is far more than a record has. It stops the search for the end of one that is cut short.
const maxNesting = 32

// nextRecord matches up to the brace of an object that starts a line or follows another.
var nextRecord = regexp.MustCompile(`(?:\n[ \t]*|\}\s*,\s*)(\{)\s*"`)

// splitter cuts a JSON array, one object, or a run of objects into records. Unlike
// json.Decoder, it can carry on after a record that is not JSON.
type splitter struct {
	content    []byte
	start, end int // of the latest record
	// rereads is how many bytes may yet be scanned again, which keeps the time linear.
	rereads int
}

func newSplitter(content []byte) *splitter {
	return &splitter{content: content, rereads: 4*len(content) + 1<<20}
}

// next returns the text of the next record, or nil at the end.
func (s *splitter) next() []byte {
	rest := bytes.TrimLeft(s.content[s.end:], " \t\r\n,[]")
	if len(rest) == 0 {
		return nil
	}
	s.start = len(s.content) - len(rest)
	s.end = s.start + valueLength(rest)
	return s.content[s.start:s.end]
}

// recover is for a record that was not JSON: a missing quote or brace may have made it swallow later ones.
func (s *splitter) recover() {
	text := s.content[s.start:s.end]
	if s.rereads -= len(text); s.rereads < 0 {
		return
	}
	if match := nextRecord.FindSubmatchIndex(text); match != nil {
		s.end = s.start + match[2]
	}
}

// valueLength finds the end of an object by its braces. Anything else ends with its line, or before an object.
func valueLength(text []byte) int {
	if text[0] != '{' {
		if end := bytes.IndexAny(text[1:], "\n{"); end >= 0 {
			return end + 1
		}
		return len(text)
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += stringLength(text[i+1:])
		case '{':
			if depth++; depth > maxNesting || (i > 0 && text[i-1] == '\n') {
				return i
			}
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// stringLength is given what follows an opening quote, and includes the closing one. A string that lacks it ends with its line.
func stringLength(text []byte) int {
	for start := 0; ; {
		piece := text[start:]
		quote := bytes.IndexByte(piece, '"')
		if quote < 0 {
			return len(text)
		}
		if piece = piece[:quote]; bytes.IndexByte(piece, '\n') >= 0 {
			return start + bytes.IndexByte(piece, '\n')
		}
		start += quote + 1
		if backslashes := len(piece) - len(bytes.TrimRight(piece, `\`)); backslashes%2 == 0 {
			return start
		}
	}
}
