package snowflake

import "strings"

// BlamesNetwork reports whether a failure's hint is the one for an account that was not reached. A statement that got
// no answer in time may only be slow, so it counts only if logins fail too.
func BlamesNetwork(hint string, doLoginsFail bool) bool {
	return strings.HasSuffix(hint, hintNetwork) || (doLoginsFail && strings.Contains(hint, hintNetwork))
}
