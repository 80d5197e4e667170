package nifi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

const (
	// maxRecords bounds a batch. NiFi holds five bulletins for each component.
	maxRecords = 100_000
	// maxProblems is how many rejected records of a batch are explained.
	maxProblems = 5
)

// NiFi shows these texts to its administrator.
var (
	errFormat = errors.New("the records are not JSON: leave the reporting task's Record Writer setting empty, " +
		"or choose a JsonRecordSetWriter without compression; Avro, CSV and XML cannot be read")
	errTooMany = fmt.Errorf("the batch has more than the limit of %d records", maxRecords)
)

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
			return errTooMany
		}
		fields = wireRecord{}
		err := json.Unmarshal(text, &fields)
		if err == nil {
			if err = r.add(&fields); err == nil {
				continue
			}
		} else if _, broken := errors.AsType[*json.SyntaxError](err); broken {
			texts.recover()
			err = errors.New("is not valid JSON")
		} else {
			err = explainType(err)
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
