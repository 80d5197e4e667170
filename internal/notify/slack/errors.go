package slack

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Reason is why a message did not arrive.
type Reason string

// All but Refused are worth retrying.
const (
	RateLimited Reason = "rate_limited"
	Unavailable Reason = "unavailable"
	Refused     Reason = "refused"
	// Busy means that the message was not sent, since its channel's turn is too far off.
	Busy Reason = "busy"
)

// Error is a failed delivery. It holds no secret, and nothing of the message.
type Error struct {
	Destination string
	Reason      Reason
	// RetryAfter is how long the channel will take nothing, where that is known.
	RetryAfter time.Duration

	word  string // Slack's own
	cause string
}

func (e *Error) Error() string {
	return fmt.Sprintf("Slack destination %q: %s", e.Destination, e.explanation())
}

func (e *Error) explanation() string {
	if hint := hint(e.word); hint != "" {
		return e.cause + "; " + hint
	}
	return e.cause
}

// CanRetry reports whether the same message may get through later without anybody's help.
func CanRetry(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Reason != Refused
}

func (e *Error) rejectsBlocks() bool {
	switch e.word {
	case "invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long", "invalid_attachments", "invalid_payload":
		return true
	}
	return false
}

func reasonFor(status int, word string) Reason {
	switch {
	case status == http.StatusTooManyRequests, word == "ratelimited", word == "rate_limited":
		return RateLimited
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout,
		word == "service_unavailable", word == "request_timeout", word == "internal_error", word == "fatal_error",
		status == http.StatusOK && word == "": // from something that is not Slack, such as a proxy
		return Unavailable
	default:
		return Refused
	}
}

func hint(word string) string {
	switch word {
	case "channel_not_found":
		return "check the channel's id or name, and invite the bot if it is private"
	case "not_in_channel":
		return "invite the bot to the channel, or give it the scope chat:write.public"
	case "is_archived", "channel_is_archived":
		return "unarchive the channel, or choose another"
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive":
		return "put the app's current bot token (xoxb-...) into token_file"
	case "missing_scope":
		return "give the app the scope chat:write, and reinstall it"
	case "invalid_token", "no_service", "no_team", "no_active_hooks", "team_disabled":
		return "the webhook is wrong or was removed; put a new one's URL into webhook_url_file"
	case "action_prohibited", "restricted_action":
		return "an administrator of the workspace has restricted posting to this channel"
	default:
		return ""
	}
}
