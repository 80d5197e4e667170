package standin

import (
	"fmt"
	"slices"
	"unicode/utf16"
)

// Slack's limits. It words them in characters, and they are counted here in bytes, the strictest reading.
// A table is the exception: only the characters of its cells count, and not its JSON.
const (
	maxBlocks           = 50
	maxAttachments      = 100
	maxAttachmentBlocks = 20
	maxTextObject       = 3000
	maxHeader           = 150
	maxFields           = 10
	maxField            = 2000
	maxContextElements  = 10
	maxActions          = 25
	maxButtonText       = 75
	maxURL              = 3000
	maxButtonValue      = 2000
	maxBlockID          = 255
	maxMarkdown         = 12000
	maxRows             = 100
	maxColumns          = 20
	maxTableText        = 10000
	// These two are not documented, but have been seen.
	maxBlocksJSON = 13200
	maxBlocksText = 11340
)

// check refuses what Slack would.
func (p post) check() *refusal {
	blocks, attachments := p.list("blocks"), p.list("attachments")
	if p.node["blocks"] != nil {
		if _, isList := p.node["blocks"].([]any); !isList {
			return &refusal{word: "invalid_blocks_format"}
		}
	}
	if p.text("text") == "" && len(blocks)+len(attachments) == 0 {
		return &refusal{word: "no_text"}
	}
	if len(attachments) > maxAttachments {
		return &refusal{word: "too_many_attachments"}
	}

	in := inspection{ids: map[string]bool{}}
	if in.blocks("/blocks", blocks, maxBlocks); in.problems != nil {
		return &refusal{word: "invalid_blocks", details: in.problems}
	}
	for i, a := range attachments {
		if a.text("fallback")+a.text("text")+a.text("title")+a.text("pretext") == "" && len(a.list("blocks"))+len(a.list("fields")) == 0 {
			return &refusal{word: "missing_text_or_fallback_or_attachments"}
		}
		in.blocks(fmt.Sprintf("/attachments/%d/blocks", i), a.list("blocks"), maxAttachmentBlocks)
	}
	if in.problems != nil {
		return &refusal{word: "invalid_attachments", details: in.problems}
	}
	isTable := func(b node) bool { return b.text("type") == "table" }
	if in.textBytes > maxBlocksText || len(compact(slices.DeleteFunc(blocks, isTable))) > maxBlocksJSON {
		return &refusal{word: "msg_blocks_too_long"}
	}
	return nil
}

// inspection gathers what is wrong with a message's blocks, each with a JSON pointer.
type inspection struct {
	problems          []string
	ids               map[string]bool
	tables, textBytes int
}

func (in *inspection) require(holds bool, at, format string, args ...any) {
	if !holds {
		in.problems = append(in.problems, fmt.Sprintf("[ERROR] %s [json-pointer:%s]", fmt.Sprintf(format, args...), at))
	}
}

func (in *inspection) size(at string, size, least, most int) {
	in.require(size >= least && size <= most, at, "must have a length from %d to %d", least, most)
}

func (in *inspection) each(at string, items []node, least, most int, inspect func(at string, item node)) {
	in.size(at, len(items), least, most)
	for i, item := range items {
		inspect(fmt.Sprintf("%s/%d", at, i), item)
	}
}

func (in *inspection) blocks(at string, blocks []node, most int) {
	in.each(at, blocks, 0, most, in.block)
}

func (in *inspection) block(at string, b node) {
	id := b.text("block_id")
	in.size(at+"/block_id", len(id), 0, maxBlockID)
	in.require(id == "" || !in.ids[id], at+"/block_id", "must be unique")
	in.ids[id] = true

	switch b.text("type") {
	case "divider":
	case "header":
		in.plainText(at+"/text", b.child("text"), maxHeader)
	case "section":
		in.section(at, b)
	case "context":
		in.each(at+"/elements", b.list("elements"), 1, maxContextElements, func(at string, e node) { in.textObject(at, e, maxTextObject) })
	case "actions":
		in.each(at+"/elements", b.list("elements"), 1, maxActions, in.button)
	case "markdown":
		in.size(at+"/text", len(b.text("text")), 1, maxMarkdown)
	case "rich_text":
		in.richText(at, b)
	case "table":
		in.table(at, b)
	default:
		in.require(false, at+"/type", "unsupported type: %s", b.text("type"))
	}
}

func (in *inspection) section(at string, b node) {
	in.require(b["text"] != nil || b["fields"] != nil, at, "must have text or fields")
	if b["text"] != nil {
		in.textObject(at+"/text", b.child("text"), maxTextObject)
	}
	if b["fields"] != nil {
		in.each(at+"/fields", b.list("fields"), 1, maxFields, func(at string, f node) { in.textObject(at, f, maxField) })
	}
	if b["accessory"] != nil {
		in.button(at+"/accessory", b.child("accessory"))
	}
}

func (in *inspection) textObject(at string, t node, most int) {
	foreign, isText := map[string]string{"plain_text": "verbatim", "mrkdwn": "emoji"}[t.text("type")]
	in.require(isText, at+"/type", "must be plain_text or mrkdwn")
	in.require(t[foreign] == nil, at, "invalid additional property: %s", foreign)
	in.size(at+"/text", len(t.text("text")), 1, most)
	in.textBytes += len(t.text("text"))
}

func (in *inspection) plainText(at string, t node, most int) {
	in.require(t.text("type") != "mrkdwn", at+"/type", "must be plain_text")
	in.textObject(at, t, most)
}

func (in *inspection) button(at string, b node) {
	in.require(b.text("type") == "button", at+"/type", "unsupported type: %s", b.text("type"))
	in.plainText(at+"/text", b.child("text"), maxButtonText)
	in.size(at+"/url", len(b.text("url")), 0, maxURL)
	in.size(at+"/value", len(b.text("value")), 0, maxButtonValue)
	in.require(slices.Contains([]string{"", "primary", "danger"}, b.text("style")), at+"/style", "must be primary or danger")
}

func (in *inspection) richText(at string, b node) {
	in.each(at+"/elements", b.list("elements"), 1, maxBlocksJSON, func(at string, e node) {
		switch e.text("type") {
		case "rich_text_section", "rich_text_preformatted", "rich_text_quote", "rich_text_list":
			in.richText(at, e)
		case "text":
			in.size(at+"/text", len(e.text("text")), 1, maxTextObject)
			in.textBytes += len(e.text("text"))
		case "link":
			in.size(at+"/url", len(e.text("url")), 1, maxURL)
		case "broadcast", "user":
		default:
			in.require(false, at+"/type", "unsupported type: %s", e.text("type"))
		}
	})
}

func (in *inspection) table(at string, b node) {
	in.tables++
	in.require(in.tables == 1, at, "only one table is allowed")
	before := in.textBytes
	in.size(at+"/rows", len(b.rows()), 1, maxRows)
	for i, row := range b.rows() {
		in.each(fmt.Sprintf("%s/rows/%d", at, i), row, 1, maxColumns, func(at string, cell node) {
			if cell.text("type") == "rich_text" {
				in.richText(at, cell)
				return
			}
			in.require(cell.text("type") == "raw_text", at+"/type", "must be raw_text or rich_text")
			characters := len(utf16.Encode([]rune(cell.text("text"))))
			in.size(at+"/text", characters, 1, maxTableText)
			in.textBytes += characters
		})
	}
	in.size(at, in.textBytes-before, 0, maxTableText)
	in.each(at+"/column_settings", b.list("column_settings"), 0, maxColumns, func(at string, c node) {
		in.require(c["align"] == nil || slices.Contains([]string{"left", "center", "right"}, c.text("align")), at+"/align", "must be left, center or right")
	})
}
