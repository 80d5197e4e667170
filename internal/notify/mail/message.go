package mail

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"time"
	"unicode"

	gomail "github.com/wneessen/go-mail"
)

// Message is one mail, with the same content as plain text and as HTML.
type Message struct {
	// ID makes up the Message-ID, by which a mailbox can tell that a mail is a repeat. It has only letters and digits.
	ID         string
	Date       time.Time
	To         []Address
	Subject    string
	Text, HTML string
	// CSV, if it has a name, is attached.
	CSV File
}

// File is an attachment.
type File struct {
	Name    string
	Content []byte
}

// OneLine makes outside text fit for a header.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func (m *Message) compose(from string) (*gomail.Msg, error) {
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := msg.From(from); err != nil {
		return nil, err
	}
	for _, to := range m.To {
		if err := msg.AddTo(string(to)); err != nil {
			return nil, err
		}
	}
	sender := msg.GetFrom()[0].Address
	msg.SetMessageIDWithValue(m.ID + sender[strings.LastIndex(sender, "@"):])
	msg.SetDateWithValue(m.Date)
	msg.Subject(literal(OneLine(m.Subject)))
	msg.SetGenHeader("Auto-Submitted", "auto-generated") // no out-of-office replies
	msg.SetBodyString(gomail.TypeTextPlain, m.Text)
	msg.AddAlternativeString(gomail.TypeTextHTML, m.HTML)
	if m.CSV.Name != "" {
		msg.AttachReadSeeker(m.CSV.Name, bytes.NewReader(m.CSV.Content), gomail.WithFileContentType("text/csv; charset=utf-8"))
	}
	return msg, nil
}

// literal encodes a header that only looks encoded, which a mail reader would otherwise decode into other text.
func literal(header string) string {
	if !strings.Contains(header, "=?") {
		return header
	}
	var words []string
	for runes := range slices.Chunk([]rune(header), 11) { // an encoded word has at most 75 characters
		words = append(words, "=?UTF-8?b?"+base64.StdEncoding.EncodeToString([]byte(string(runes)))+"?=")
	}
	return strings.Join(words, " ")
}
