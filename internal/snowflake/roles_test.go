package snowflake_test

import (
	"fmt"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

func TestARestrictedSessionServesARoleOnlyIfItHasNoOther(t *testing.T) {
	account := accountWithUser(t)
	account.Run("CREATE ROLE HR; GRANT ROLE HR TO USER WATCHER")
	account.AddRestrictedToken("WATCHER", "VIEWER", "narrow")
	try := func(settings, role string) error {
		client := backingOff(t, newClient(t, account.URL, settings))
		err := lend(t, client, snowflake.Name{role}, readView)
		testkit.NoError(t, lend(t, client, nil, readView)) // one role's trouble holds back no other login
		return err
	}
	const accessToken, oauth = "user: watcher\ntoken: narrow", "oauth: {token: narrow}"

	testkit.NoError(t, try(accessToken, "VIEWER"))
	if billed := account.Stats().WarehouseStatements; billed != 2 {
		t.Errorf("%d statements ran on the warehouse for 2 queries", billed)
	}
	testkit.ExpectPhrases(t, fmt.Sprint(try(accessToken, "HR")), "ROLE_RESTRICTION opens that role alone")

	err := try(oauth, "VIEWER")
	testkit.ExpectPhrases(t, fmt.Sprint(err), "must have the role VIEWER alone", "HR", "DEFAULT_SECONDARY_ROLES = ()")
	if fault.IsTransient(err) {
		t.Error("it would be retried")
	}
	account.Run("ALTER USER WATCHER SET DEFAULT_SECONDARY_ROLES = ()")
	testkit.NoError(t, try(oauth, "VIEWER"))
}
