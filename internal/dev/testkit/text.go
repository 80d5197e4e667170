package testkit

import (
	"strings"

	"pgregory.net/rapid"
)

// Hostile is text that would ring a channel and plant links if it were not escaped.
const Hostile = "<!channel> @here <http://evil.test|click> http://evil.test/bare <@U123> &lt;"

// AnyText draws any Unicode, markup and blank text, at lengths up to 100 KB.
func AnyText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"", " ", "\r\n", "\x00", "\xff", "&", "<", ">", `"`, `\`, "|", "*", "😀", "é", "\u2028", "\u202e", "word ", Hostile,
	}))
	return rapid.Custom(func(t *rapid.T) string {
		text := piece.Draw(t, "start") + piece.Draw(t, "end")
		size := rapid.SampledFrom([]int{0, 0, 0, 150, 3000, 100_000}).Draw(t, "size")
		return strings.Repeat(text, max(1, size/(len(text)+1)))
	})
}
