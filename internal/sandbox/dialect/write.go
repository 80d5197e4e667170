package dialect

import (
	"fmt"
	"slices"

	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

// Table is a table that a statement changes.
type Table struct {
	Name    Name
	Columns []Column
}

// Insert reads what follows the table's name in INSERT INTO.
func (t *Translator) Insert(table Table) string {
	columns := table.Columns
	if t.Is("(") && !t.atSubquery() {
		columns = parenthesized(t.Parser, func() Column { return t.columnOf(table) })
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = identifier(column.Name)
	}
	insert := fmt.Sprintf("INSERT INTO %s (%s) ", table.Name.Storage(), commas(names))
	if !t.Accept("VALUES") {
		return insert + coercedQuery(t.Query(), columns)
	}
	return insert + t.values(func(row []expression) []expression {
		if len(row) != len(columns) {
			t.Fail(sferr.Compilation(sferr.ValueCount, "Insert value list does not match column list expecting %d but got %d", len(columns), len(row)))
			return nil
		}
		for i := range row {
			row[i] = cast(row[i], columns[i].Type)
		}
		return row
	})
}

// coercedQuery converts a query's timestamps as the columns need. It keeps any surplus column,
// so that DuckDB still refuses a query of the wrong width.
func coercedQuery(query string, columns []Column) string {
	names := numberedColumns(len(columns))
	replacements := make([]string, len(columns))
	for i, column := range columns {
		replacements[i] = cast(expression{sql: names[i]}, column.Type).sql + " AS " + names[i]
	}
	return fmt.Sprintf("SELECT * REPLACE (%s) FROM (%s) AS source(%s)", commas(replacements), query, commas(names))
}

// Update reads what follows the table's name in UPDATE.
func (t *Translator) Update(table Table) string {
	sql := "UPDATE " + t.target(table)
	t.Expect("SET")
	sql += " SET " + commas(List(t.Parser, func() string {
		column := t.columnOf(table)
		t.Expect("=")
		return identifier(column.Name) + " = " + cast(t.expression(), column.Type).sql
	}))
	if t.Accept("FROM") {
		sql += " FROM " + t.sources()
	}
	return sql + t.condition("WHERE")
}

// Delete reads what follows the table's name in DELETE FROM.
func (t *Translator) Delete(table Table) string {
	return "DELETE FROM " + t.target(table) + t.condition("WHERE")
}

func (t *Translator) target(table Table) string {
	alias, ok := t.alias()
	if !ok {
		alias = table.Name.Last()
	}
	return table.Name.Storage() + " AS " + identifier(alias)
}

func (t *Translator) columnOf(table Table) Column {
	name := t.Name().Last()
	i := slices.IndexFunc(table.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		t.Fail(sferr.Compilation(sferr.InvalidIdentifier, "invalid identifier '%s'", Name{name}))
		return Column{}
	}
	return table.Columns[i]
}

// CreateTable reads what follows the table's name in CREATE TABLE. It returns the steps of one
// transaction that replaces the table, and the query that fills it, if there is one.
func (t *Translator) CreateTable(name Name) (steps []string, query string) {
	var columns []Column
	var definitions []string
	if t.Accept("(") {
		for more := true; more; more = t.Accept(",") {
			if t.AcceptAny("PRIMARY KEY", "UNIQUE") != "" {
				t.columnAliases() // Snowflake does not enforce keys.
				continue
			}
			column := Column{t.Ident(), t.dataType()}
			columns, definitions = append(columns, column), append(definitions, t.columnDefinition(column))
		}
		t.Expect(")")
	}
	if t.Accept("COMMENT =") {
		t.Text()
	}
	if columns == nil || t.Is("AS") {
		t.Expect("AS")
		query = t.Query()
	}

	// The query may read the table that is being replaced.
	const staging = "staging"
	switch {
	case columns == nil:
		steps = []string{"CREATE TABLE " + staging + " AS " + query}
	case query == "":
		return []string{"CREATE OR REPLACE TABLE " + name.Storage() + " (" + commas(definitions) + ")"}, ""
	default:
		steps = []string{"CREATE TABLE " + staging + " (" + commas(definitions) + ")", "INSERT INTO " + staging + " " + coercedQuery(query, columns)}
	}
	return append(steps, DropTable(name), "ALTER TABLE "+staging+" RENAME TO "+name.Storage()), query
}

// AlterTable reads what follows the table's name in ALTER TABLE, which adds, drops or renames a column.
func (t *Translator) AlterTable(name Name) string {
	sql := "ALTER TABLE " + name.Storage()
	switch t.Expect("ADD COLUMN", "ADD", "DROP COLUMN", "RENAME COLUMN") {
	case "DROP COLUMN":
		return sql + " DROP COLUMN " + identifier(t.Ident())
	case "RENAME COLUMN":
		return sql + " RENAME COLUMN " + identifier(t.Ident()) + " " + t.Expect("TO") + " " + identifier(t.Ident())
	}
	return sql + " ADD COLUMN " + identifier(t.Ident()) + " " + t.dataType().storage()
}

// DropTable returns the statement that discards a table's rows.
func DropTable(name Name) string { return "DROP TABLE IF EXISTS " + name.Storage() }

func (t *Translator) columnDefinition(column Column) string {
	name := identifier(column.Name)
	sql := name + " " + column.storage()
	if column.Kind == Text && column.Precision > 0 {
		sql += fmt.Sprintf(" CHECK (length(%s) <= %d)", name, column.Precision)
	}
	for {
		switch t.AcceptAny("NOT NULL", "NULL", "DEFAULT", "COMMENT", "PRIMARY KEY", "UNIQUE") {
		case "":
			return sql
		case "NOT NULL", "PRIMARY KEY":
			sql += " NOT NULL"
		case "DEFAULT":
			sql += " DEFAULT " + cast(t.sum(), column.Type).sql
		case "COMMENT":
			t.Text()
		}
	}
}
