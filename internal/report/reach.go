package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

// checkLeavesFilesAlone keeps a row from the files of other reports. If its role has no grant on the stage, Snowflake
// does that, and the row may hold anything. Otherwise the row has to be one that cannot reach the stage.
func (a *Account) checkLeavesFilesAlone(ctx context.Context, session *snowflake.Session, d *definition) error {
	if d.row == nil || a.Config.Stage.Name == nil {
		return nil
	}
	doubt := sqltext.Split(d.ordering().statement).CheckAvoidsStage(a.Config.Stage.Name[2])
	if doubt == nil {
		return nil
	}
	if opens, err := a.opensStage(ctx, session); err != nil || !opens {
		return err
	}
	return &fault.Error{
		Class: fault.Permanent, Redacted: "the row is refused", Hint: a.howToCloseStage(),
		Message: fmt.Sprintf("SQLQUERY: %v, and its role %s can read the files of all reports", doubt, d.role),
	}
}

// opensStage asks Snowflake whether the session may read the stage, which needs no warehouse.
func (a *Account) opensStage(ctx context.Context, session *snowflake.Session) (bool, error) {
	ctx, cancel := snowflake.WithTimeout(ctx, a.Client.Config.QueryTimeout)
	defer cancel()
	_, err := session.Exec(ctx, snowflake.Query{SQL: "LIST " + a.Config.Stage.Location(checkFile), NoWarehouse: true})
	if snowflake.IsNotGranted(err) {
		return false, nil
	}
	return true, fault.In(stepQuery, err)
}

func (a *Account) howToCloseStage() string {
	stage, own := a.Config.Stage.Name, a.Client.Config.Role
	if own == nil || slices.Equal(own, a.Config.Role) {
		return "set role and reports.role to two different roles, and grant the stage to the first alone"
	}
	return fmt.Sprintf("give the stage to the account's own role alone. Run: GRANT READ, WRITE ON STAGE %s TO ROLE %s; "+
		"REVOKE READ, WRITE ON STAGE %[1]s FROM ROLE %[3]s; An external stage has USAGE instead", stage, own, a.Config.Role)
}

// checkLeavesMailsAlone keeps a row from the tables and links in other reports' mails.
// Snowflake keeps what it was given to send in the query history, and shows a user its own history under any role.
func (c *Config) checkLeavesMailsAlone(statement sqltext.Tokens) error {
	if c.Integration == nil {
		return nil
	}
	if err := statement.CheckAvoidsBindValues(); err != nil {
		return fmt.Errorf("it could read the mails of other reports, which are in QUERY_HISTORY.BIND_VALUES: %w", err)
	}
	return nil
}
