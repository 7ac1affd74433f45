package database

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/weft-hpc/weft/internal/claim"
)

var application = kind{"application database", "WfAp", `
CREATE TABLE global (name TEXT NOT NULL UNIQUE, value TEXT NOT NULL);
CREATE TABLE moduleTypes (moduleTypeId INTEGER PRIMARY KEY, type TEXT NOT NULL UNIQUE);
CREATE TABLE modules (moduleId INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
	moduleTypeId INTEGER NOT NULL REFERENCES moduleTypes, parameters TEXT);
CREATE TABLE objectTypes (objectTypeId INTEGER PRIMARY KEY, type TEXT NOT NULL UNIQUE, baseType TEXT NOT NULL);
CREATE TABLE objects (objectId INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
	objectTypeId INTEGER NOT NULL REFERENCES objectTypes, size INTEGER NOT NULL, storageType TEXT NOT NULL,
	moduleId INTEGER NOT NULL REFERENCES modules);
CREATE TABLE schedule (step INTEGER PRIMARY KEY, moduleId INTEGER NOT NULL UNIQUE REFERENCES modules);
CREATE VIEW vModules AS SELECT moduleId, name, type, parameters
	FROM modules JOIN moduleTypes USING (moduleTypeId) ORDER BY moduleId;
CREATE VIEW vObjects AS SELECT objectId, o.name AS name, type, baseType, size / 1048576.0 AS sizeMB, storageType, m.name AS module
	FROM objects o JOIN objectTypes USING (objectTypeId) JOIN modules m USING (moduleId) ORDER BY objectId;
CREATE VIEW vSchedule AS SELECT step, name AS module FROM schedule JOIN modules USING (moduleId) ORDER BY step;`}

// Application is all that describes a run.
type Application struct {
	Global  []Setting
	Modules []Module
	// Objects follow from the modules, so they are written but not read.
	Objects []Object
	// Schedule names the modules in their order.
	Schedule []string
}

// Setting is a row of the table global.
type Setting struct{ Name, Value string }

// Module has its options as XML.
type Module struct{ Name, Type, Parameters string }

// Object is a module's output.
type Object struct {
	Name, Type string
	Bytes      int64
	Module     int
}

// ReadApplication returns the run at path, or an error that matches fs.ErrNotExist.
func ReadApplication(path string) (a Application, err error) {
	if ok, err := application.exists(path); err != nil {
		return a, err
	} else if !ok {
		return a, application.failed(path, fs.ErrNotExist)
	}
	db, err := connect(path, "query_only(1)")
	if err != nil {
		return a, application.failed(path, err)
	}
	var errs [3]error
	a.Global, errs[0] = rows(db, func(s *Setting) []any { return []any{&s.Name, &s.Value} }, "SELECT name, value FROM global ORDER BY rowid")
	a.Modules, errs[1] = rows(db, func(m *Module) []any { return []any{&m.Name, &m.Type, &m.Parameters} }, "SELECT name, type, parameters FROM vModules")
	a.Schedule, errs[2] = rows(db, func(name *string) []any { return []any{name} }, "SELECT module FROM vSchedule")
	return a, application.failed(path, errors.Join(cmp.Or(errs[:]...), db.Close()))
}

// Write puts the run at path in one step. If the database there describes another
// run, it is kept under the name that Write returns.
func (a Application) Write(path string) (kept string, err error) {
	c, err := claim.New(path, true)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, c.Release()) }()
	old, err := ReadApplication(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	differs := err == nil && (!slices.Equal(old.Global, a.Global) || !slices.Equal(old.Modules, a.Modules))
	err = c.Build(func(draft string) error {
		db, err := connect(draft, "journal_mode(off)", "synchronous(off)")
		if err != nil {
			return application.failed(path, err)
		}
		if err := errors.Join(transact(db, a.insert), db.Close()); err != nil || !differs {
			return application.failed(path, err)
		}
		for n := 1; ; n++ {
			kept = fmt.Sprintf("%s.%d", path, n)
			if _, err := os.Lstat(kept); err != nil {
				return os.Rename(c.Path(), kept)
			}
		}
	})
	return kept, err
}

func (a Application) insert(b *batch) {
	b.create(application)
	for _, s := range a.Global {
		b.exec("INSERT INTO global VALUES (?, ?)", s.Name, s.Value)
	}
	for id, m := range a.Modules {
		b.exec("INSERT OR IGNORE INTO moduleTypes (type) VALUES (?)", m.Type)
		b.exec("INSERT INTO modules SELECT ?, ?, moduleTypeId, ? FROM moduleTypes WHERE type = ?", id, m.Name, m.Parameters, m.Type)
	}
	for id, o := range a.Objects {
		b.exec("INSERT OR IGNORE INTO objectTypes (type, baseType) VALUES (?1, ?1)", o.Type)
		b.exec("INSERT INTO objects SELECT ?, ?, objectTypeId, ?, 'standard', ? FROM objectTypes WHERE type = ?", id, o.Name, o.Bytes, o.Module, o.Type)
	}
	for step, name := range a.Schedule {
		b.exec("INSERT INTO schedule SELECT ?, moduleId FROM modules WHERE name = ?", step, name)
	}
}
