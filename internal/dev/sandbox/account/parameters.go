package account

import (
	"maps"
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/dialect"
)

const quotedCaseParameter = "QUOTED_IDENTIFIERS_IGNORE_CASE"

func (s *Session) ignoresQuotedCase() bool {
	return strings.EqualFold(s.Parameters[quotedCaseParameter], "true")
}

// withParameter returns a copy of a user's or the account's parameters with one set, or unset if it has no value.
func withParameter(parameters map[string]string, p dialect.Property, kind string) (map[string]string, error) {
	switch p.Name {
	case timeZoneParameter, timeoutParameter, quotedCaseParameter, "QUERY_TAG", "LOCK_TIMEOUT", "AUTOCOMMIT", "WEEK_START", "DATE_INPUT_FORMAT", "TIMESTAMP_INPUT_FORMAT":
	default:
		if !strings.HasSuffix(p.Name, "_OUTPUT_FORMAT") {
			return nil, invalidProperty(p, kind)
		}
	}
	changed := map[string]string{}
	maps.Copy(changed, parameters)
	if p.List == nil {
		delete(changed, p.Name)
		return changed, nil
	}
	changed[p.Name] = p.Value
	return changed, NewConsole().setParameters(changed)
}

// changes reads SET with its properties, or UNSET with its names, which have no value.
func (r *request) changes() []dialect.Property {
	if r.Expect("SET", "UNSET") == "SET" {
		return r.Properties()
	}
	return dialect.List(r.Parser, func() dialect.Property { return dialect.Property{Name: r.Ident()} })
}

func (r *request) alterSession() (*Plan, error) {
	changes := map[string]string{}
	for _, p := range r.changes() {
		if changes[p.Name] = p.Value; p.List == nil {
			changes[p.Name] = r.session.defaults[p.Name]
		}
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	return executed("ALTER_SESSION"), r.session.setParameters(changes)
}

// alterAccount changes what later logins start with.
func (r *request) alterAccount() (*Plan, error) {
	changes := r.changes()
	if err := r.End(); err != nil {
		return nil, err
	}
	if !r.has(ownership, object{kind: kindAccount}) {
		return nil, forbidden(object{kindAccount, Name})
	}
	parameters, monitor := r.parameters, r.monitor
	for _, p := range changes {
		var err error
		if p.Name == "RESOURCE_MONITOR" {
			monitor, err = r.monitorNamed(p)
		} else {
			parameters, err = withParameter(parameters, p, kindAccount)
		}
		if err != nil {
			return nil, err
		}
	}
	r.parameters, r.monitor = parameters, monitor
	return executed("ALTER_ACCOUNT"), nil
}

// outputFormats returns the session's formats for dates and times. Those that are empty have their default.
func (s *Session) outputFormats() map[dialect.Kind]string {
	formats := map[dialect.Kind]string{}
	for _, kind := range []dialect.Kind{dialect.Date, dialect.Time, dialect.TimestampNTZ, dialect.TimestampLTZ} {
		formats[kind] = s.Parameters[strings.ToUpper(string(kind))+"_OUTPUT_FORMAT"]
	}
	if formats[dialect.TimestampLTZ] == "" {
		formats[dialect.TimestampLTZ] = s.Parameters["TIMESTAMP_OUTPUT_FORMAT"]
	}
	return formats
}
