package snowflake

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"
)

// Snowflake's error numbers that decide what happens next.
const (
	codeNotRunning     = 90064
	codeSessionGone    = 390111
	codeTokenExpired   = 390112
	codeSessionExpired = 390114
	codeRoleNotGranted = 390186
	codeRoleRefused    = 390189
	codeContextRefused = 390201
)

const hintNetwork = "check the identifier, the network path and any HTTPS_PROXY, and Snowflake's status page"

func isDriverCode(code int) bool { return code >= 260000 && code < 280000 }
func isLoginCode(code int) bool  { return code >= 390000 && code < 400000 }

// IsSQLError reports whether an error number is for a statement that does not compile, or for a value that it cannot take.
func IsSQLError(code int) bool {
	return (code >= 900 && code < 3000) || (code >= 100_000 && code < 101_000)
}

func isExpiry(code int) bool {
	return code == codeSessionGone || code == codeTokenExpired || code == codeSessionExpired
}

// advise says whether an error number is worth a retry, and what to do about it.
// needs are the privileges of the failed statement, as they stand after GRANT.
func (c *Config) advise(code int, needs []string) (Kind, string) {
	useWarehouse := "USAGE ON WAREHOUSE " + cmp.Or(c.Warehouse.String(), "<warehouse>")
	switch code {
	case 2003:
		return Lasting, "if the name is right, " + c.grants(needs...)
	case 3001:
		return Lasting, c.grants(needs...)
	case 606:
		return Lasting, "set warehouse to one that exists and has AUTO_RESUME = TRUE, and " + c.grants(useWarehouse)
	case 1003:
		return Lasting, "Snowflake cannot parse the statement; check the names in the config"
	case 904:
		return Lasting, "a column is missing; check the table's definition, or upgrade snowgauge if Snowflake changed a view"
	case 90073:
		return Lasting, "a resource monitor has stopped the warehouse; raise its quota or use another warehouse"
	case 90105:
		return Lasting, "write the name in full, as DATABASE.SCHEMA.NAME"
	case 8:
		return Lasting, "send one statement at a time"
	case 630:
		return Passing, "raise query_timeout, or the warehouse's STATEMENT_TIMEOUT_IN_SECONDS if that is lower, or use a larger warehouse"
	case 604:
		return Passing, "somebody canceled the statement; exempt the query tag " + QueryTag + " from jobs that cancel queries"
	case 625:
		return Passing, "too many statements wait for a lock on the table; find the holder with SHOW LOCKS"
	case codeSessionGone, codeTokenExpired, codeSessionExpired:
		return Passing, "the session ended early, and the next attempt logs in again; if this repeats, check the session policy"
	case 390100:
		return RefusedPassword, "check user and password; service users cannot log in with a password, so prefer private_key_file"
	case 390102:
		return RefusedPassword, "the user is locked; correct the credentials, then wait or run: ALTER USER <user> SET MINS_TO_UNLOCK = 0;"
	case 390144:
		return Refused, "check that setup.sql was run with this key, that user is the login name, the identifier's spelling, and this machine's clock; " +
			"an administrator can pass the id in brackets to SYSTEM$GET_LOGIN_FAILURE_DETAILS"
	case 394400:
		return Refused, "the access token is wrong or has expired, or the user lacks the network policy that tokens need; rotate the token"
	case 390303:
		return Refused, "the OAuth token is not valid for this account; check the security integration, the audience and the scope"
	case 390318:
		return Refused, "the OAuth token has expired; keep oauth.token_file fresh, or use oauth.client_id"
	case 390422:
		return Refused, "add this machine's outgoing address to the network policy of the account or the user"
	case codeRoleNotGranted, codeRoleRefused:
		hint := fmt.Sprintf("if role is right, run: GRANT ROLE %s TO USER %s;", cmp.Or(c.Role.String(), "<role>"), cmp.Or(c.User, "<user>"))
		if c.Token.IsSet() {
			hint += " An access token with a ROLE_RESTRICTION opens that role alone."
		}
		return Refused, hint
	case codeContextRefused:
		return Refused, "if warehouse is right, " + c.grants(useWarehouse)
	case 260022:
		return Refused, "remove endpoint, or if you trust it with this workload's identity, name its host in SNOWFLAKE_WIF_ALLOWED_HOST_SUFFIXES"
	case gosnowflake.ErrCodeFailedToConnect, gosnowflake.ErrFailedToAuth:
		return Refused, "the address does not accept logins; check identifier and endpoint"
	}
	if IsSQLError(code) {
		return Lasting, ""
	}
	if isDriverCode(code) {
		return Passing, hintNetwork
	}
	return Passing, ""
}

func (c *Config) grants(privileges ...string) string {
	if len(privileges) == 0 {
		return "grant the role what the statement needs"
	}
	statements := []string{"run:"}
	for _, privilege := range privileges {
		statements = append(statements, fmt.Sprintf("GRANT %s TO ROLE %s;", privilege, cmp.Or(c.Role.String(), "<role>")))
	}
	return strings.Join(statements, " ")
}
