package files

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

// Read visits the records of a file. That of a JSON file has one field. CSV is read as RFC 4180 has it.
func (f Format) Read(name string, content []byte, visit func(fields []string) error) error {
	var source io.Reader = bytes.NewReader(content)
	if inflated, err := gzip.NewReader(bytes.NewReader(content)); err == nil && f.gzip {
		source = inflated
	}
	next, skip := csvRecords(source), f.skipHeader
	if f.JSON {
		next = jsonRecords(source)
	}
	for {
		fields, err := next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return sferr.New(sferr.FileUnreadable, "Error parsing file '%s': %v", name, err)
		case skip > 0:
			skip--
			continue
		}
		if err := visit(fields); err != nil {
			return err
		}
	}
}

func csvRecords(source io.Reader) func() ([]string, error) {
	reader := csv.NewReader(source)
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	return reader.Read
}

func jsonRecords(source io.Reader) func() ([]string, error) {
	decoder := json.NewDecoder(source)
	return func() ([]string, error) {
		var value json.RawMessage
		err := decoder.Decode(&value)
		return []string{string(value)}, err
	}
}
