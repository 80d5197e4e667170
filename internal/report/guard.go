package report

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

// A role does not keep SYSTEM$ functions from acting on the user's other sessions, so only those known to read are let through.
var readingSystemFunction = regexp.MustCompile(`^SYSTEM\$(TYPEOF|CLUSTERING_(DEPTH|INFORMATION|RATIO)|ESTIMATE_\w+|EXPLAIN_\w+|GET_TAG\w*|` +
	`LAST_CHANGE_COMMIT_TIME|STREAM_(HAS_DATA|GET_TABLE_TIMESTAMP)|(PIPE|EXTERNAL_TABLE_PIPE|AUTO_REFRESH)_STATUS)$`)

// oneStatement returns sql without the comments around it and the semicolons after it.
func oneStatement(sql string) (string, error) {
	sql, err := sqlAsSeen(sql)
	if err != nil {
		return "", err
	}
	tokens, err := sqltext.Statement(sql)
	return sqltext.Join(tokens), err
}

// checkOnlyReads says why a statement is not a plain query or SHOW. What it may read is for its role to limit.
func checkOnlyReads(statement string) error {
	w := wordsOf(statement)
	for i := range w {
		if !w.is(i+1, "(") {
			continue
		}
		switch called := strings.ToUpper(w[i].name()); {
		case w.is(i-1, "AS") && w.is(i, "PROCEDURE", "FUNCTION"):
			return errors.New("it defines a procedure or function")
		case strings.HasPrefix(called, "SYSTEM$") && !readingSystemFunction.MatchString(called):
			return fmt.Errorf("it calls %.60s, which is not known to only read", called)
		case called == "RESULT_SCAN":
			return errors.New("it calls RESULT_SCAN, which can read the results of other roles")
		case called == "TO_QUERY", called == "IDENTIFIER" && w.is(w.after(i+1), "("):
			return fmt.Errorf("it hides what it runs in %s", called)
		}
	}
	if !w.is(0, "SHOW") && !isQuery(w) {
		return errors.New("it is neither a query nor SHOW")
	}
	return nil
}

// isQuery reports whether a SELECT comes after any opening parentheses and common table expressions.
func isQuery(w words) bool {
	for i := 0; ; {
		switch {
		case w.is(i, "SELECT"):
			return true
		case w.is(i, "("), w.is(i, ",") && w.is(i+1, "SELECT"):
			i++
		case w.is(i, "WITH", ","):
			if i++; w.is(i, "RECURSIVE") {
				i++
			}
			if i++; w.is(i, "(") { // after the name, its columns
				i = w.after(i)
			}
			if !w.is(i, "AS") || !w.is(i+1, "(") {
				return false
			}
			i = w.after(i + 1)
		default:
			return false
		}
	}
}
