package qli

import (
	"context"
	"fmt"
	"slices"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// maxLineage is the most edges that Mermaid draws unless told otherwise.
const maxLineage = 500

// Insights is who ran what in a range. Each list has the most queries first.
type Insights struct {
	Range
	Users   []User   `json:"users"`
	Tables  []Table  `json:"tables"`
	Columns []Column `json:"columns"`
	Joins   []Join   `json:"joins"`
	Lineage []Flow   `json:"lineage"`
	// Notes say what is missing, and why.
	Notes []string `json:"notes"`
}

// Use counts the queries that did something, and the users who ran them.
type Use struct {
	Queries int64 `json:"queries"`
	Users   int64 `json:"users"`
}

// Table is a table or view that queries named, or read through a view.
type Table struct {
	Name string `json:"name"`
	Use
}

// Column is a column that queries read.
type Column struct {
	Table string `json:"table"`
	Name  string `json:"name"`
	Use
}

// Join is two tables that queries joined, in order of name.
type Join struct {
	Tables [2]string `json:"tables"`
	Use
}

// Flow says that queries wrote values from one table into another.
type Flow struct {
	From string `json:"from"`
	To   string `json:"to"`
	Use
}

// Snowflake's pages spell the keys of joins and of lineage in two ways, and an oversized record
// holds TRUNCATED in place of names. Functions, procedures and stages are objects there too.
const accessSQL = `WITH ACCESSES AS (
  SELECT QUERY_ID, USER_NAME, DIRECT_OBJECTS_ACCESSED, BASE_OBJECTS_ACCESSED, OBJECTS_MODIFIED
  FROM SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY
  WHERE %s
    AND QUERY_ID NOT IN (SELECT QUERY_ID FROM ` + queryHistory + ` WHERE %s AND QUERY_ID IS NOT NULL AND NOT (%s))
), ITEMS AS (
  SELECT A.QUERY_ID, A.USER_NAME, FALSE AS IS_WRITTEN, O.VALUE AS ITEM FROM ACCESSES AS A, LATERAL FLATTEN(INPUT => A.DIRECT_OBJECTS_ACCESSED) AS O
  UNION ALL
  SELECT A.QUERY_ID, A.USER_NAME, FALSE AS IS_WRITTEN, O.VALUE AS ITEM FROM ACCESSES AS A, LATERAL FLATTEN(INPUT => A.BASE_OBJECTS_ACCESSED) AS O
  UNION ALL
  SELECT A.QUERY_ID, A.USER_NAME, TRUE AS IS_WRITTEN, O.VALUE AS ITEM FROM ACCESSES AS A, LATERAL FLATTEN(INPUT => A.OBJECTS_MODIFIED) AS O
), RELATIONS AS (
  SELECT QUERY_ID, USER_NAME, IS_WRITTEN, ITEM, CAST(ITEM:objectName AS VARCHAR) AS RELATION
  FROM ITEMS
  WHERE CAST(ITEM:objectDomain AS VARCHAR) ILIKE '%%table' OR CAST(ITEM:objectDomain AS VARCHAR) ILIKE '%%view'
), JOINED AS (
  SELECT R.QUERY_ID, R.USER_NAME, R.RELATION, CAST(COALESCE(J.VALUE:node.objectName, J.VALUE:joinObject.objectName) AS VARCHAR) AS PARTNER
  FROM RELATIONS AS R, LATERAL FLATTEN(INPUT => R.ITEM:joinObjects) AS J
), FACTS AS (
  SELECT 'table' AS KIND, RELATION AS FIRST_NAME, '' AS SECOND_NAME, QUERY_ID, USER_NAME FROM RELATIONS WHERE NOT IS_WRITTEN
  UNION ALL
  SELECT 'column', R.RELATION, CAST(C.VALUE:columnName AS VARCHAR), R.QUERY_ID, R.USER_NAME
  FROM RELATIONS AS R, LATERAL FLATTEN(INPUT => R.ITEM:columns) AS C
  WHERE NOT R.IS_WRITTEN
  UNION ALL
  SELECT 'join', LEAST(RELATION, PARTNER), GREATEST(RELATION, PARTNER), QUERY_ID, USER_NAME FROM JOINED WHERE PARTNER IS NOT NULL
  UNION ALL
  SELECT 'lineage', CAST(S.VALUE:objectName AS VARCHAR), R.RELATION, R.QUERY_ID, R.USER_NAME
  FROM RELATIONS AS R, LATERAL FLATTEN(INPUT => R.ITEM:columns) AS C,
    LATERAL FLATTEN(INPUT => COALESCE(C.VALUE:baseSources, C.VALUE:baseSourceColumns)) AS S
  WHERE R.IS_WRITTEN AND CAST(S.VALUE:objectName AS VARCHAR) <> R.RELATION
), USES AS (
  SELECT KIND, FIRST_NAME, SECOND_NAME, COUNT(DISTINCT QUERY_ID) AS QUERIES, COUNT(DISTINCT USER_NAME) AS USERS
  FROM FACTS
  WHERE FIRST_NAME <> 'TRUNCATED' AND SECOND_NAME <> 'TRUNCATED'
  GROUP BY KIND, FIRST_NAME, SECOND_NAME
)
SELECT KIND, FIRST_NAME, SECOND_NAME, QUERIES, USERS
FROM USES
QUALIFY ROW_NUMBER() OVER (PARTITION BY KIND ORDER BY QUERIES DESC, FIRST_NAME, SECOND_NAME) <= IFF(KIND = 'lineage', %d, %d)
ORDER BY QUERIES DESC, FIRST_NAME, SECOND_NAME`

// Insights lists up to limit of everything but lineage, which makes sense only as a whole.
func (a Account) Insights(ctx context.Context, r Range, limit int) (*Insights, error) {
	found := &Insights{Range: r, Users: []User{}, Tables: []Table{}, Columns: []Column{}, Joins: []Join{}, Lineage: []Flow{}, Notes: []string{}}
	return found, a.connect(ctx, func(c *connection) error {
		s, err := c.source(ctx, a.Clock.Now())
		if err != nil {
			return err
		}
		if err := found.readUsers(ctx, s, limit); err != nil {
			return err
		}
		return found.readAccesses(ctx, c, limit)
	})
}

func (in *Insights) readUsers(ctx context.Context, s *source, limit int) error {
	rs := ranges{in.Range}
	sql := fmt.Sprintf("SELECT USER_NAME, COUNT(*) AS STATEMENTS%s\nGROUP BY USER_NAME\nORDER BY STATEMENTS DESC, USER_NAME\nLIMIT %d", fromReadable(rs), limit)
	return s.query(ctx, s.statement(rs, sql), func(row snowflake.Row) error {
		user := User{Name: row.Text("USER_NAME")}
		err := scanCounts(row, counts{"STATEMENTS": &user.Statements})
		in.Users = append(in.Users, user)
		return err
	})
}

func (in *Insights) readAccesses(ctx context.Context, c *connection, limit int) error {
	rs := ranges{in.Range}
	sql := fmt.Sprintf(accessSQL, rs.sql("QUERY_START_TIME", 0), rs.sql("START_TIME", repeatLead), c.config.wantedSQL(), maxLineage+1, limit)
	err := c.query(ctx, snowflake.Query{SQL: sql, Needs: []string{governanceViewer}}, in.add)
	if slices.Contains([]int{codeNotFound, codeForbidden, codeUnsupported}, fault.From(err).Code) {
		note := "ACCESS_HISTORY is not available, so there are top users only. That view needs Enterprise Edition or higher"
		if !c.config.readsHistory() { // or the role has just shown that it has the grant
			note += ", and a role with the " + governanceViewer
		}
		in.Notes = append(in.Notes, note+".")
		return nil
	}
	if err == nil && len(in.Tables) == 0 && len(in.Lineage) == 0 {
		in.Notes = append(in.Notes, "ACCESS_HISTORY shows no table for this range. That view lags by up to 3 hours, and needs Enterprise Edition or higher.")
	}
	if len(in.Lineage) > maxLineage {
		in.Lineage = in.Lineage[:maxLineage]
		in.Notes = append(in.Notes, fmt.Sprintf("Lineage is cut to the %d flows with the most queries; choose a shorter range to see others.", maxLineage))
	}
	return err
}

func (in *Insights) add(row snowflake.Row) error {
	var use Use
	err := scanCounts(row, counts{"QUERIES": &use.Queries, "USERS": &use.Users})
	switch first, second := row.Text("FIRST_NAME"), row.Text("SECOND_NAME"); row.Text("KIND") {
	case "table":
		in.Tables = append(in.Tables, Table{first, use})
	case "column":
		in.Columns = append(in.Columns, Column{first, second, use})
	case "join":
		in.Joins = append(in.Joins, Join{[2]string{first, second}, use})
	case "lineage":
		in.Lineage = append(in.Lineage, Flow{first, second, use})
	}
	return err
}
