// Package sferr has Snowflake's numbered errors.
package sferr

import (
	"errors"
	"fmt"
)

// Numbers of the errors that statements end with.
const (
	Unsupported         = 2
	StatementCount      = 8
	Internal            = 603
	Canceled            = 604
	NotExecuting        = 605
	NoWarehouse         = 606
	Timeout             = 630
	StatementNotFound   = 709
	InvalidIdentifier   = 904
	NotGrouped          = 979
	Syntax              = 1003
	InvalidValue        = 1008
	FilesExist          = 1030
	ArgumentTypes       = 1044
	TryCastType         = 1065
	InvalidProperty     = 1420
	AlreadyExists       = 2002
	NotFound            = 2003
	ValueCount          = 2020
	ViewExpansion       = 2037
	UnknownType         = 2040
	CannotUse           = 2043
	BindNotSet          = 2049
	UnknownFunction     = 2140
	Forbidden           = 3001
	KeyRejected         = 3065
	SessionRestricted   = 3107
	CannotResume        = 90063
	CannotSuspend       = 90064
	QuotaExceeded       = 90073
	NoCurrentDatabase   = 90105
	TimeNotRecognized   = 100035
	NumberNotRecognized = 100038
	DivisionByZero      = 100051
	FileUnreadable      = 100069
	NullInNotNullColumn = 100072
	StringWouldTruncate = 100078
	UnloadFailed        = 100112
	MailRefused         = 100357
)

// Numbers of the errors that refuse a login or a token.
const (
	WrongPassword           = 390100
	UserDisabled            = 390101
	UserLocked              = 390102
	SessionGone             = 390111
	TokenExpired            = 390112
	SessionExpired          = 390114
	InvalidJWT              = 390144
	RoleNotGranted          = 390189
	LoginObjectNotFound     = 390201
	InvalidOAuthToken       = 390303
	ExpiredOAuthToken       = 390318
	AddressBlocked          = 390422
	InvalidAccessToken      = 394400
	InvalidWorkloadIdentity = 394700
)

// Error is a failure as Snowflake reports it.
type Error struct {
	Code    int
	Message string
}

// New returns an error with a message of its own.
func New(code int, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Compilation returns an error found before a statement runs.
func Compilation(code int, format string, args ...any) *Error {
	return New(code, "SQL compilation error:\n"+format, args...)
}

// Numbered returns the error with the usual message for its number.
func Numbered(code int) *Error {
	return &Error{Code: code, Message: usualMessage(code)}
}

// From returns the Error within err. Any other failure is an internal error.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return New(Internal, "SQL execution internal error:\n%v", err)
}

func (e *Error) Error() string {
	return fmt.Sprintf("%06d (%s): %s", e.Code, e.SQLState(), e.Message)
}

// SQLState returns the standard's class for the error.
func (e *Error) SQLState() string {
	switch {
	case e.Code == Unsupported, e.Code == StatementCount:
		return "0A000"
	case e.Code == Internal:
		return "XX000"
	case e.Code == Canceled, e.Code == Timeout:
		return "57014"
	case e.Code == NoWarehouse:
		return "57P03"
	case e.Code == NotFound, e.Code == CannotUse:
		return "02000"
	case e.Code == AlreadyExists:
		return "42710"
	case e.Code == Forbidden, e.Code == SessionRestricted:
		return "42501"
	case e.Code >= WrongPassword:
		return "08004"
	case e.Code >= CannotResume:
		return "22000"
	}
	return "42000"
}

func usualMessage(code int) string {
	switch code {
	case Internal:
		return "SQL execution internal error:\nProcessing aborted."
	case Canceled:
		return "SQL execution canceled"
	case NotExecuting:
		return "Identified SQL statement is not currently executing."
	case NoWarehouse:
		return "No active warehouse selected in the current session.  Select an active warehouse with the 'use warehouse' command.\n"
	case Timeout:
		return "Statement reached its statement or warehouse timeout and was canceled."
	case InvalidIdentifier:
		return "SQL compilation error:\ninvalid identifier"
	case Syntax:
		return "SQL compilation error:\nsyntax error"
	case TryCastType:
		return "Function TRY_CAST cannot be used with arguments that are not text."
	case NotFound:
		return "SQL compilation error:\nObject does not exist or not authorized."
	case CannotUse:
		return "SQL compilation error:\nObject does not exist, or operation cannot be performed."
	case Forbidden:
		return "SQL access control error:\nInsufficient privileges."
	case QuotaExceeded:
		return "Warehouse cannot be resumed because its resource monitor has exceeded its quota."
	case WrongPassword:
		return "Incorrect username or password was specified."
	case UserDisabled:
		return "User access disabled. Contact your local system administrator."
	case UserLocked:
		return "User temporarily locked. Try again later, or contact your local system administrator."
	case SessionGone:
		return "Session no longer exists.  New login required to access the service."
	case TokenExpired:
		return "Your session has expired. Please login again."
	case SessionExpired:
		return "Authentication token has expired.  The user must authenticate again."
	case InvalidJWT:
		return "JWT token is invalid."
	case RoleNotGranted:
		return "Role specified in the connect string does not exist or not authorized."
	case LoginObjectNotFound:
		return "The requested warehouse does not exist or not authorized."
	case InvalidOAuthToken:
		return "Invalid OAuth access token."
	case ExpiredOAuthToken:
		return "OAuth access token expired."
	case AddressBlocked:
		return "Incoming request is not allowed to access Snowflake. Contact your account administrator."
	case InvalidAccessToken:
		return "Programmatic access token is invalid."
	case InvalidWorkloadIdentity:
		return "The workload identity token is invalid."
	}
	return "The request failed."
}
