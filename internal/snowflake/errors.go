package snowflake

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/snowflakedb/gosnowflake/v2"
	"golang.org/x/oauth2"

	"github.com/snowgauge/snowgauge/internal/fault"
)

// Kind says what trying again would achieve.
type Kind int

const (
	// Passing faults may be gone in a moment.
	Passing Kind = iota
	// Lasting faults stay until somebody changes a grant, a table or the config.
	Lasting
	// Refused is a login that was turned down.
	Refused
	// RefusedPassword is a refusal of which five in a row lock the user.
	RefusedPassword
)

const maxMessageRunes = 500

// Error is a failed login or statement. Its text is one line and holds no secret.
type Error struct {
	Kind Kind
	// Code is Snowflake's or the driver's error number, or 0.
	Code    int
	Message string
	Hint    string
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return strings.TrimSuffix(e.Message, ".") + ". Fix: " + e.Hint
}

// IsRefusal reports whether a login was turned down.
func (e *Error) IsRefusal() bool { return e.Kind == Refused || e.Kind == RefusedPassword }

var (
	urlQuery = regexp.MustCompile(`(https?://[^\s?"]+)\?[^\s"]*`)
	// Ids, ports and addresses differ between two occurrences of one fault.
	varying = regexp.MustCompile(`[0-9a-f.:-]*[0-9][0-9a-f.:-]*`)
)

// Cause is equal for repeats of one fault, so that it can be logged once.
func (e *Error) Cause() string {
	return fmt.Sprint(e.Code, " ", varying.ReplaceAllString(e.Message, ""))
}

// AsError returns err as an Error. One that did not come from Snowflake is about
// a result that was received, and lasts.
func AsError(err error) *Error {
	if explained, ok := errors.AsType[*Error](err); ok {
		return explained
	}
	return &Error{Kind: Lasting, Message: oneLine(err.Error())}
}

// explain turns the driver's error for a statement that needs the given privileges into an Error.
func (s *Session) explain(err error, needs []string) *Error {
	explained := &Error{Kind: Passing, Message: err.Error()}
	if failure, ok := errors.AsType[*gosnowflake.SnowflakeError](err); ok {
		explained.Code = failure.Number
		explained.Kind, explained.Hint = s.config().advise(failure.Number, needs)
	} else if failure, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Its own text may repeat the whole reply, and so the request.
		explained.Message = fmt.Sprintf("the OAuth token URL answered HTTP %d %s", failure.Response.StatusCode, failure.ErrorCode)
		explained.Hint = "check oauth.client_id, client_secret, scope and token_url"
		if status := failure.Response.StatusCode; status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			explained.Kind = Refused
		}
	} else if errors.Is(err, context.DeadlineExceeded) {
		explained.Message, explained.Hint = "Snowflake did not answer in time", hintNetwork+"; for a slow query, raise query_timeout"
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		explained.Message, explained.Hint = failure.Err.Error(), hintNetwork
	} else if strings.Contains(explained.Message, "HTTP Status") {
		explained.Hint = hintNetwork
	}

	for _, secret := range s.secrets {
		explained.Message = redact(explained.Message, secret)
	}
	explained.Message = oneLine(urlQuery.ReplaceAllString(explained.Message, "$1"))
	return explained
}

// explainLogin is explain for a login, at which any error number from the account is a refusal.
func (s *Session) explainLogin(err error) *Error {
	explained := s.explain(err, nil)
	if explained.Kind == Lasting || (isLoginCode(explained.Code) && explained.Kind == Passing) {
		explained.Kind = Refused
	}
	if explained.Kind == RefusedPassword && !s.client.config.Password.IsSet() {
		explained.Kind = Refused
	}
	if s.options.asksForMore() && slices.Contains([]int{codeRoleNotGranted, codeRoleRefused, codeContextRefused}, explained.Code) {
		explained.Kind = Lasting
		if explained.Code == codeContextRefused && s.options.Database != nil {
			explained.Hint += fmt.Sprintf(" The role also needs USAGE on database %s and on its schema.", s.options.Database)
		}
	}
	if s.client.config.WorkloadIdentity != nil {
		explained.Hint = cmp.Or(explained.Hint, "check workload_identity.provider, and the user's WORKLOAD_IDENTITY in Snowflake")
	}
	return explained
}

// redact removes a secret in the spellings in which a server may echo it.
func redact(message, secret string) string {
	inJSON, _ := json.Marshal(secret) // cannot fail for a string
	for _, spelling := range []string{secret, url.QueryEscape(secret), string(inJSON[1 : len(inJSON)-1])} {
		message = strings.ReplaceAll(message, spelling, "<secret>")
	}
	return message
}

// oneLine makes outside text safe for a log or a terminal.
func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return fmt.Sprintf("%.*s", maxMessageRunes, strings.Join(words, " "))
}

// As lets fault.From see the class and the number.
func (e *Error) As(target any) bool {
	found, ok := target.(**fault.Error)
	if ok {
		*found = &fault.Error{Class: fault.Permanent, Code: e.Code, Message: e.Message, Hint: e.Hint}
		if e.Kind != Lasting && (e.Code < 1000 || e.Code >= 200_000) {
			(*found).Class = fault.Transient
		}
	}
	return ok
}
