package inbox

import (
	"regexp"
	"strings"
)

// span is a run of a message's text as its reader sees it.
type span struct {
	Text    string
	URL     string // set for a link
	Mention bool
}

var (
	slackToken    = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	slackEntities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// spans interprets a message's title or text. In Slack, whatever stands in
// unescaped angle brackets is live: a link or a mention.
func (m Message) spans(text string) []span {
	if m.Medium != Slack {
		return []span{{Text: text}}
	}
	var spans []span
	for {
		token := slackToken.FindStringSubmatch(text)
		if token == nil {
			return append(spans, span{Text: slackEntities.Replace(text)})
		}
		before, after, _ := strings.Cut(text, token[0])
		spans = append(spans, span{Text: slackEntities.Replace(before)},
			liveSpan(slackEntities.Replace(token[1]), slackEntities.Replace(token[2])))
		text = after
	}
}

func liveSpan(target, label string) span {
	switch {
	case target[0] == '!' || target[0] == '@':
		return span{Text: "@" + target[1:], Mention: true}
	case label == "":
		return span{Text: target, URL: target}
	default:
		return span{Text: label, URL: target}
	}
}
