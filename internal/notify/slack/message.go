package slack

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	kit "github.com/slack-go/slack"
)

const (
	maxBlocks = 50
	// maxBlocksBytes is for the blocks' JSON. Slack's own limit is not documented; it has been seen at 11,341 characters of text.
	maxBlocksBytes = 10000
	// maxPlainBytes is within the 4,000 that an edit may have.
	maxPlainBytes   = 3900
	maxSummaryBytes = 400
)

// Message is within all of Slack's limits, both as blocks and as plain text.
type Message struct {
	summary Markup // for notifications
	blocks  []kit.Block
	plain   Markup
}

// List is a message that shows as many items as fit, and says how many did not.
type List struct {
	// Summary is the text of the notification.
	Summary string
	// Head and Tail stand above and below the items, and come before them in getting room.
	Head, Tail []Part
	// Item is called only for items that may still fit. The first loses parts if it must, and the others are whole or absent.
	Len  int
	Item func(i int) []Part
	// LeftOut says what is missing when only the first few items are shown. It takes the most room for 0.
	LeftOut func(shown int) Part
}

// Message lays the list out.
func (l List) Message() Message {
	var items [][]Part
	item := func(i int) []Part {
		if i == len(items) {
			items = append(items, l.Item(i))
		}
		return items[i]
	}
	return Message{summary: summaryOf(l.Summary), blocks: blocksOf(l.fit(blockRoom(), item)), plain: plainOf(l.fit(plainRoom(), item))}
}

func (l List) fit(room *room, item func(int) []Part) []Part {
	room.take(l.LeftOut(0))
	head, tail := room.takeEach(l.Head), room.takeEach(l.Tail)
	var body []Part
	shown := 0
	for ; shown < l.Len; shown++ {
		parts := item(shown)
		if shown == 0 {
			parts = room.takeEach(parts)
		} else if !room.take(parts...) {
			break
		}
		body = append(body, parts...)
	}
	return slices.Concat(head, body, []Part{l.LeftOut(shown)}, tail)
}

// room is what is left of one of Slack's budgets.
type room struct {
	bytes, parts int
	size         func(Part) int
}

// margin is kept free in each budget, for a count that comes out a little longer than was reserved.
const margin = 40

func blockRoom() *room {
	return &room{bytes: maxBlocksBytes - margin, parts: maxBlocks, size: func(p Part) int { return len(encode(p.block)) }}
}

func plainRoom() *room {
	return &room{bytes: maxPlainBytes - margin, parts: maxPlainBytes, size: func(p Part) int { return len(p.plain) + 1 }}
}

// take makes room for all of parts, or reports false and takes nothing.
func (r *room) take(parts ...Part) bool {
	left := *r
	for _, p := range parts {
		if p.block != nil {
			left.bytes, left.parts = left.bytes-r.size(p), left.parts-1
		}
	}
	if left.bytes < 0 || left.parts < 0 {
		return false
	}
	*r = left
	return true
}

// takeEach returns those of parts for which there is room.
func (r *room) takeEach(parts []Part) []Part {
	return slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return !r.take(p) })
}

func summaryOf(text string) Markup { return Escape(ClipLine(text, maxSummaryBytes)) }

func blocksOf(parts []Part) []kit.Block {
	var blocks []kit.Block
	for _, p := range parts {
		if p.block != nil {
			blocks = append(blocks, p.block)
		}
	}
	return blocks
}

func plainOf(parts []Part) Markup {
	var lines []string
	for _, p := range parts {
		if p.block != nil {
			lines = append(lines, string(p.plain))
		}
	}
	return Markup(strings.Join(lines, "\n"))
}

// encode returns JSON and a line break, which in a list's size stands for the comma.
func encode(value any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // blocks and requests hold nothing that JSON cannot
	return b.Bytes()
}
