package account

import (
	"fmt"

	"github.com/snowgauge/snowgauge/internal/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

func (r *request) objectKind() string {
	return r.Expect(kindDatabaseRole, kindDatabase, kindSchema, kindTable, kindWarehouse, kindRole, kindUser)
}

func (r *request) create() (*Plan, error) {
	replace := r.Accept("OR REPLACE")
	r.Accept("TRANSIENT")
	kind := r.objectKind()
	optional := !replace && r.Accept("IF NOT EXISTS")
	name, nameErr := r.qualify(kind, r.Name())
	plan := &Plan{Type: "CREATE"}
	var properties []dialect.Property
	if kind == kindTable {
		plan.Steps, plan.Query = r.CreateTable(name)
	} else {
		r.Accept("WITH")
		properties = r.Properties()
	}
	r.Fail(nameErr)
	if err := r.End(); err != nil {
		return nil, err
	}
	if err := r.reach(name); err != nil {
		return nil, err
	}
	o := named(kind, name...)
	switch {
	case !r.has("CREATE "+kind, parent(name)), r.isReadOnly(kind, name):
		return nil, forbidden(parent(name))
	case !r.exists(o):
	case optional:
		return finished(plan.Type, status(name.Last()+" already exists, statement succeeded.")), nil
	case !replace:
		return nil, sferr.Compilation(sferr.AlreadyExists, "Object '%s' already exists.", o.name)
	case !r.has(ownership, o):
		return nil, forbidden(o)
	}

	created := status(fmt.Sprintf("%s %s successfully created.", title(kind), name.Last()))
	if kind != kindTable {
		return finished(plan.Type, created), r.createObject(kind, name, properties)
	}
	plan.Type = "CREATE_TABLE"
	if plan.Query != "" {
		plan.Type, plan.Tables, plan.NeedsWarehouse = "CREATE_TABLE_AS_SELECT", r.Tables, true
	}
	plan.Result = func(int64) Result {
		r.add(kind, name, r.session.Role, r.now)
		return created
	}
	return plan, nil
}

func (r *request) createObject(kind string, name dialect.Name, properties []dialect.Property) error {
	switch kind {
	case kindUser:
		u, err := newUser(name[0]).with(properties)
		if err == nil {
			r.users[r.add(kind, name, r.session.Role, r.now)] = u
		}
		return err
	case kindWarehouse:
		return r.createWarehouse(name, properties)
	}
	for _, p := range properties {
		if p.Name != "COMMENT" {
			return invalidProperty(p, kind)
		}
	}
	if err := r.remove(named(kind, name...), r.now); err != nil {
		return err
	}
	r.add(kind, name, r.session.Role, r.now)
	if kind == kindDatabase {
		r.add(kindSchema, dialect.Name{name[0], publicSchema}, r.session.Role, r.now)
	}
	if kind != kindRole {
		r.session.enter(kind, name)
	}
	return nil
}

func (r *request) createWarehouse(name dialect.Name, properties []dialect.Property) error {
	settings, err := defaultSettings().with(properties)
	if err != nil {
		return err
	}
	w := r.newWarehouse(settings, r.now)
	r.warehouses[r.add(kindWarehouse, name, r.session.Role, r.now)] = w
	if !settings.initiallySuspended {
		w.resume(r.now, !r.session.Console)
	}
	r.session.enter(kindWarehouse, name)
	return nil
}

func (r *request) drop() (*Plan, error) {
	kind := r.objectKind()
	optional := r.Accept("IF EXISTS")
	name := r.Name()
	r.Accept("CASCADE")
	if err := r.End(); err != nil {
		return nil, err
	}
	name, err := r.find(kind, name, ownership)
	if err != nil {
		return unlessMissing("DROP", optional, err)
	}
	return finished("DROP", status(name.Last()+" successfully dropped.")), r.remove(named(kind, name...), r.now)
}
