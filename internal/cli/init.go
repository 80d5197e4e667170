package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kingpin/v2"

	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/snowflake/setup"
)

func initCommand(parser *kingpin.Application, opts *options) {
	command := parser.Command("init", "Write a key pair, setup.sql and snowgauge.yml for an account. Overwrites nothing.")
	pasted := command.Flag("identifier", "The account: ORGANIZATION-ACCOUNT, a locator, or its URL.").Required().String()
	dir := command.Flag("dir", "Where to write the files.").Default(".").String()

	var account snowflake.Identifier
	command.Action(func(*kingpin.ParseContext) error {
		if err := account.UnmarshalText([]byte(*pasted)); err != nil {
			return fmt.Errorf("--identifier %w", err)
		}
		return nil
	})
	opts.handle(command, func(context.Context) error {
		written, err := setup.Write(*dir, account)
		if err != nil {
			return err
		}
		flag := ""
		if path := filepath.Join(*dir, setup.ConfigFile); path != setup.ConfigFile {
			flag = fmt.Sprintf(" --config.file=%q", path)
		}
		_, err = fmt.Fprintf(opts.stdout, `Wrote %s for %s.

Next:
  1. Read %s, and run it in Snowflake as ACCOUNTADMIN.
  2. snowgauge check%[4]s
  3. snowgauge serve%[4]s
`, strings.Join(written, ", "), account.Host, filepath.Join(*dir, setup.SQLFile), flag)
		return err
	})
}
