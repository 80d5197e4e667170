package slack

import (
	"cmp"
	"strings"

	kit "github.com/slack-go/slack"
)

const (
	maxHeaderBytes = 150
	maxTextBytes   = 3000
	maxFieldBytes  = 2000
	maxLabelBytes  = 75
	// maxLinkBytes leaves room in a text object for a few words beside the link.
	maxLinkBytes = maxTextBytes - 200
	// In plain text a part gets less room, as the whole message does.
	maxPlainTextBytes  = 700
	maxPlainLinksBytes = 1200
)

// Part is one block, and the same in plain text for when Slack rejects blocks. The zero Part shows nothing,
// and is what each constructor returns for empty text. A string that they take is outside text, and stays text.
type Part struct {
	block kit.Block
	plain Markup
}

func plainText(text string) *kit.TextBlockObject {
	return kit.NewTextBlockObject(kit.PlainTextType, text, false, false)
}

// mrkdwn is verbatim, or else Slack would make bare URLs and mentions live.
func mrkdwn(text Markup) *kit.TextBlockObject {
	return kit.NewTextBlockObject(kit.MarkdownType, string(text), false, true)
}

// part returns the zero Part if there is nothing to show, since one empty block makes Slack reject the whole message.
func part(block kit.Block, plain Markup) Part {
	if plain == "" {
		return Part{}
	}
	return Part{block: block, plain: plain}
}

// Header is a message's heading.
func Header(text string) Part {
	text = ClipLine(text, maxHeaderBytes)
	return part(kit.NewHeaderBlock(plainText(text)), Escape(text))
}

// Divider is a rule.
func Divider() Part { return part(kit.NewDividerBlock(), "———") }

// Text is a bold lead and a body below it, each cut to limit bytes. Either may be empty.
func Text(lead, body string, limit int) Part {
	var elements []kit.RichTextSectionElement
	if lead = ClipLine(lead, limit); lead != "" {
		elements = append(elements, kit.NewRichTextSectionTextElement(lead, &kit.RichTextSectionTextStyle{Bold: true}))
	}
	if body = Clip(body, limit); body != "" {
		if lead != "" {
			body = "\n" + body
		}
		elements = append(elements, kit.NewRichTextSectionTextElement(body, nil))
	}
	return part(kit.NewRichTextBlock("", kit.NewRichTextSection(elements...)), Escape(Clip(lead+body, maxPlainTextBytes)))
}

// Code is text in a box, in a fixed-width font, cut to limit bytes.
func Code(text string, limit int) Part {
	text = Clip(text, limit)
	box := &kit.RichTextPreformatted{Type: kit.RTEPreformatted, Elements: []kit.RichTextSectionElement{kit.NewRichTextSectionTextElement(text, nil)}}
	return part(kit.NewRichTextBlock("", box), Escape(Clip(text, maxPlainTextBytes)))
}

// Aside is a line of small print, cut to limit bytes.
func Aside(text string, limit int) Part {
	text = ClipLine(text, limit)
	return part(kit.NewContextBlock("", plainText(text)), Escape(Clip(text, maxPlainTextBytes)))
}

// Line is items side by side. Those that do not fit are dropped, so the most important go first.
func Line(items ...Markup) Part {
	line := Join(maxTextBytes, items...)
	return part(kit.NewSectionBlock(mrkdwn(line), nil, nil), cmp.Or(Join(maxPlainLinksBytes, items...), line))
}

// Note is Line in small print.
func Note(items ...Markup) Part {
	line := Join(maxTextBytes, items...)
	return part(kit.NewContextBlock("", mrkdwn(line)), cmp.Or(Join(maxPlainLinksBytes, items...), line))
}

// Fields is short items in two columns.
func Fields(items ...Markup) Part {
	var fields []*kit.TextBlockObject
	var lines []string
	for _, item := range items {
		if item != "" && len(item) <= maxFieldBytes {
			fields, lines = append(fields, mrkdwn(item)), append(lines, string(item))
		}
	}
	return part(kit.NewSectionBlock(nil, fields, nil), Markup(strings.Join(lines, "\n")))
}
