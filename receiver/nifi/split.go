package nifi

import (
	"bytes"
	"regexp"
)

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
	if match := nextRecord.FindSubmatchIndex(text[:min(len(text), maxRecordBytes)]); match != nil {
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

// maxStringBytes is enough for the longest value that is kept, even if each of its bytes is escaped.
const maxStringBytes = 6 * (maxMessageBytes + 4)

// shortened returns a record with its long strings cut, or nil if that leaves more than maxRecordBytes.
func shortened(text []byte) []byte {
	if len(text) <= maxRecordBytes {
		return text
	}
	var short []byte
	for len(text) > 0 {
		start := bytes.IndexByte(text, '"') + 1
		if start == 0 {
			start = len(text)
		}
		end := start + stringLength(text[start:])
		if len(short)+start+min(end-start, maxStringBytes) > maxRecordBytes {
			return nil
		}
		if end-start <= maxStringBytes {
			short = append(short, text[:end]...)
		} else {
			short = append(append(short, text[:start+wholeEscapes(text[start:], maxStringBytes-6)]...), text[end-1])
		}
		text = text[end:]
	}
	return short
}

// wholeEscapes returns the first length of a string's text, from least on, that cuts no escape in two.
func wholeEscapes(text []byte, least int) (length int) {
	for length < least {
		switch {
		case text[length] != '\\':
			length++
		case text[length+1] == 'u':
			length += 6
		default:
			length += 2
		}
	}
	return length
}
