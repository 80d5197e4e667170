package account

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/sandbox/dialect"
)

// cell is a value of SHOW's output with its column, so that the two cannot drift apart.
type cell struct {
	name  string
	kind  dialect.Kind
	value any
}

func textCell(name, value string) cell          { return cell{name, dialect.Text, value} }
func numberCell(name string, value int64) cell  { return cell{name, dialect.Fixed, value} }
func timeCell(name string, when time.Time) cell { return cell{name, dialect.TimestampLTZ, when} }

// listing builds SHOW's output. The columns come from sample, since there may be no rows.
func listing(sample []cell, rows [][]cell) *Plan {
	var result Result
	for _, c := range sample {
		result.Columns = append(result.Columns, column(c.name, c.kind))
	}
	for _, cells := range rows {
		row := make([]any, len(cells))
		for i, c := range cells {
			row[i] = c.value
		}
		result.Rows = append(result.Rows, row)
	}
	return finished("SHOW", result)
}

func (r *request) show() (*Plan, error) {
	if r.Expect("WAREHOUSES", "GRANTS TO") == "WAREHOUSES" {
		return r.showWarehouses()
	}
	return r.showGrants()
}

func (r *request) showWarehouses() (*Plan, error) {
	pattern := "%"
	if r.Accept("LIKE") {
		pattern = r.Text()
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	like, err := regexp.Compile("(?is)^" + strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*").Replace(regexp.QuoteMeta(pattern)) + "$")
	if err != nil {
		return nil, err
	}
	seesAll := r.managesGrants() || r.has("MONITOR USAGE", object{kind: kindAccount})
	var rows [][]cell
	for _, o := range slices.SortedFunc(maps.Keys(r.warehouses), func(a, b object) int { return cmp.Compare(a.name, b.name) }) {
		if name := r.objects[o][0]; like.MatchString(name) && (seesAll || r.has(anyPrivilege, o)) {
			r.warehouses[o].settle(r.now)
			rows = append(rows, r.warehouseRow(name, r.warehouses[o]))
		}
	}
	return listing(r.warehouseRow("", &warehouse{}), rows), nil
}

func (r *request) warehouseRow(name string, w *warehouse) []cell {
	state, available, zero, clusters := "SUSPENDED", "", "", int64(0)
	if w.started {
		state, available, zero, clusters = "STARTED", " 100", "0", w.minClusters
	}
	if w.started && w.suspending {
		state = "SUSPENDING"
	}
	current := "N"
	if name == r.session.Warehouse {
		current = "Y"
	}
	autoSuspend := numberCell("auto_suspend", int64(w.autoSuspend.Seconds()))
	if w.autoSuspend == 0 {
		autoSuspend.value = nil
	}
	return []cell{
		textCell("name", name), textCell("state", state), textCell("type", w.warehouseType), textCell("size", w.size),
		numberCell("min_cluster_count", w.minClusters), numberCell("max_cluster_count", w.maxClusters),
		numberCell("started_clusters", clusters), numberCell("running", int64(w.running)), numberCell("queued", 0),
		textCell("is_default", "N"), textCell("is_current", current), autoSuspend,
		textCell("auto_resume", strconv.FormatBool(w.autoResume)),
		textCell("available", available), textCell("provisioning", zero), textCell("quiescing", zero), textCell("other", zero),
		timeCell("created_on", w.createdOn), timeCell("resumed_on", w.resumedOn), timeCell("updated_on", later(w.createdOn, w.resumedOn)),
		textCell("owner", r.ownerOf(named(kindWarehouse, name))), textCell("comment", w.comment),
		textCell("enable_query_acceleration", strconv.FormatBool(w.queryAcceleration)),
		numberCell("query_acceleration_max_scale_factor", 8), textCell("resource_monitor", "null"),
		textCell("scaling_policy", w.scalingPolicy), textCell("owner_role_type", kindRole),
		textCell("resource_constraint", "STANDARD_GEN_"+w.generation), textCell("generation", w.generation),
	}
}

func (a *Account) ownerOf(o object) string {
	for g := range a.grants {
		if g.privilege == ownership && g.on == o {
			return g.to.name
		}
	}
	return ""
}

func (r *request) showGrants() (*Plan, error) {
	grantee := r.existing(r.Expect(kindDatabaseRole, kindRole, kindUser))
	if !r.managesGrants() && !r.rolesOf(named(kindUser, r.session.User))[grantee] {
		r.Fail(notFound(grantee))
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	var rows [][]cell
	for _, g := range slices.SortedFunc(maps.Keys(r.grants), func(a, b grant) int {
		return cmp.Or(cmp.Compare(a.on.kind, b.on.kind), cmp.Compare(a.on.name, b.on.name), cmp.Compare(a.privilege, b.privilege))
	}) {
		if g.to == grantee {
			rows = append(rows, r.grantRow(g))
		}
	}
	return listing(r.grantRow(grant{}), rows), nil
}

func (r *request) grantRow(g grant) []cell {
	return []cell{
		timeCell("created_on", r.grants[g]), textCell("privilege", g.privilege),
		textCell("granted_on", strings.ReplaceAll(g.on.kind, " ", "_")), textCell("name", cmp.Or(g.on.name, Name)),
		textCell("granted_to", strings.ReplaceAll(g.to.kind, " ", "_")), textCell("grantee_name", g.to.name),
		textCell("grant_option", strconv.FormatBool(g.privilege == ownership)), textCell("granted_by", r.ownerOf(g.on)),
	}
}
