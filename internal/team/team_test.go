package team_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/team"
)

type settings struct {
	Teams team.List `yaml:"teams"`
}

func TestOwners(t *testing.T) {
	teams := testkit.MustLoadConfig[settings](t, `teams:
- {name: t1, warehouses: etl_*, nifi_platforms: [eu]}
- {name: t2, warehouses: [ETL_X*, etl_, '"my-wh"'], nifi_groups: [T1, " Sales "], nifi_platforms: us}
- {name: ops, default: true, nifi_groups: []}`).Teams

	for warehouse, want := range map[string]string{"ETL_A": "t1", "etl_x1": "t2", "ETL_": "t2", "my-wh": "t2", "ETL": "unassigned"} {
		if got := teams.WarehouseLabel(warehouse); got != want {
			t.Errorf("warehouse %s belongs to %s, want %s", warehouse, got, want)
		}
	}
	for group, want := range map[[2]string]*team.Team{
		{"EU", " T1"}: &teams[0], {"us", "t1"}: &teams[1], {"us", "sales"}: &teams[1], {"us", "t2"}: nil, {"asia", "t1"}: nil, {"eu", "ops"}: nil,
	} {
		if got := teams.OfNifiGroup(group[0], group[1]); got != want {
			t.Errorf("group %q belongs to %v, want %v", group, got, want)
		}
	}
	if teams.Default() != &teams[2] || teams.Find(" OPS") != &teams[2] || teams.Find("t3") != nil {
		t.Error("the default team, or one by its name, is wrong")
	}
}

func TestBadTeams(t *testing.T) {
	for teams, want := range map[string]string{
		"{name: a}, {name: A}": `teams[1].name: "A" is used twice`,
		"{name: Unassigned}":   "teams[0].name: \"unassigned\" is the label",
		"{name: a/b}":          "teams[0].name: \"a/b\" must start with a letter",
		"{name: a, default: true}, {name: b, default: true}":           `teams[1].default: team "a" is the default already`,
		"{name: a}, {name: b, nifi_groups: [A], nifi_platforms: [x]}":  `teams[1].nifi_groups: team "a" claims "A" too`,
		"{name: a, warehouses: [ETL*]}, {name: b, warehouses: '*_wh'}": `teams[1].warehouses: "*_wh" and "ETL*" of team "a" can be the same`,
		"{name: a, token: s3cret}, {name: b, token: s3cret}":           `teams[1].token: is the same as that of team "a"`,
		"{name: a, token_file: missing}":                               "teams[0].token_file: open ",
		"{name: a, email: 'a@example.com, b@example.com'}":             "teams[0].email[0]: \"a@example.com, b@example.com\" is not one mail address",
		"{name: a, slack_unowned_text: true}":                          "teams[0].slack_unowned_text: is only for the team with default",
	} {
		if _, err := testkit.LoadConfig[settings](t, "teams: ["+teams+"]"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s:\n got %v\nwant %s", teams, err, want)
		}
	}
}
