package database

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var catalogue = kind{"result catalogue", "WfRe", `
CREATE TABLE IF NOT EXISTS files (traj INTEGER NOT NULL, filename TEXT NOT NULL UNIQUE, resultTable TEXT NOT NULL,
	runId TEXT NOT NULL, module TEXT NOT NULL, type TEXT NOT NULL, parameters TEXT NOT NULL, size INTEGER NOT NULL,
	checksum TEXT NOT NULL, fingerprint TEXT NOT NULL, written TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS pending (traj INTEGER NOT NULL, filename TEXT NOT NULL, checksum TEXT NOT NULL,
	fingerprint TEXT NOT NULL, UNIQUE (filename, checksum, fingerprint));`}

// Result is a file's entry in the catalogue.
type Result struct {
	Trajectory      int
	Filename, RunID string
	Module          Module
	Table           string
	Metadata        []Column
	Bytes           int64
	Version
}

// Version says what a file holds and what it was made from.
type Version struct{ Checksum, Fingerprint string }

// Column is an item of metadata: a string or a float64.
type Column struct {
	Name  string
	Value any
}

// CheckTable returns an error if a table or its columns cannot have these names.
func CheckTable(table string, metadata []Column) error {
	unusable := func(name string, taken []string) bool {
		return name == "" || strings.ContainsRune(name, 0) || slices.Contains(taken, strings.ToLower(name))
	}
	if unusable(table, []string{"files", "pending"}) || strings.HasPrefix(strings.ToLower(table), "sqlite_") {
		return fmt.Errorf("%q cannot name a table of results", table)
	}
	taken := []string{"traj", "filename", "checksum"}
	for _, c := range metadata {
		if unusable(c.Name, taken) {
			return fmt.Errorf("the column %q of table %q needs a name of its own", c.Name, table)
		}
		taken = append(taken, strings.ToLower(c.Name))
	}
	return nil
}

// Catalogue lists result files. Several jobs may share one, so it uses a rollback
// journal: a write-ahead log works only within one host.
type Catalogue struct {
	path string
	db   *sql.DB // nil until there is a file
}

// OpenCatalogue opens the catalogue at path. It creates and changes nothing.
func OpenCatalogue(path string) (*Catalogue, error) {
	c := &Catalogue{path: path}
	ok, err := catalogue.exists(path)
	if ok {
		c.db, err = connect(path)
	}
	return c, err
}

// Create makes the file and its tables, unless they are there.
func (c *Catalogue) Create() (err error) {
	if c.db == nil {
		if c.db, err = connect(c.path); err != nil {
			return catalogue.failed(c.path, err)
		}
	}
	return c.transact(func(b *batch) { b.create(catalogue) })
}

// Close closes the catalogue.
func (c *Catalogue) Close() error {
	if c.db == nil {
		return nil
	}
	return catalogue.failed(c.path, c.db.Close())
}

func (c *Catalogue) transact(do func(*batch)) error {
	return catalogue.failed(c.path, transact(c.db, do))
}

// Known is a version of a file that a run has written, or was about to.
type Known struct {
	Version
	Pending bool
}

// Versions returns what a file may hold.
func (c *Catalogue) Versions(filename string) ([]Known, error) {
	if c.db == nil {
		return nil, nil
	}
	// A kill during Create can leave a header whose tables are rolled back.
	tables, err := rows(c.db, func(name *string) []any { return []any{name} }, "SELECT name FROM sqlite_schema LIMIT 1")
	if len(tables) == 0 {
		return nil, catalogue.failed(c.path, err)
	}
	known, err := rows(c.db, func(k *Known) []any { return []any{&k.Checksum, &k.Fingerprint, &k.Pending} }, `
		SELECT checksum, fingerprint, true FROM pending WHERE filename = ?1 UNION ALL
		SELECT checksum, fingerprint, false FROM files WHERE filename = ?1`, filename)
	return known, catalogue.failed(c.path, err)
}

// Announce records that a file is about to take its name, so that the next run
// knows it even if this one is killed before Record.
func (c *Catalogue) Announce(r Result) error {
	return c.transact(func(b *batch) {
		b.exec("INSERT OR IGNORE INTO pending VALUES (?, ?, ?, ?)", r.Trajectory, r.Filename, r.Checksum, r.Fingerprint)
	})
}

// Record enters a file that has taken its name, in place of any earlier entry.
func (c *Catalogue) Record(r Result) error {
	return c.transact(func(b *batch) {
		var before string
		err := b.tx.QueryRow("SELECT resultTable FROM files JOIN sqlite_schema ON name = resultTable COLLATE NOCASE WHERE filename = ?", r.Filename).Scan(&before)
		if err == nil {
			b.exec("DELETE FROM "+quoted(before)+" WHERE filename = ?", r.Filename)
		} else if !errors.Is(err, sql.ErrNoRows) {
			b.err = err
		}
		b.exec("DELETE FROM pending WHERE filename = ?", r.Filename)
		b.exec("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'))", r.Trajectory, r.Filename,
			r.Table, r.RunID, r.Module.Name, r.Module.Type, r.Module.Parameters, r.Bytes, r.Checksum, r.Fingerprint)
		b.describe(r)
	})
}

// describe adds a result's row to the table of its kind, which grows the columns
// that it lacks.
func (b *batch) describe(r Result) {
	table := quoted(r.Table)
	b.exec("CREATE TABLE IF NOT EXISTS " + table + " (traj INTEGER NOT NULL, filename TEXT NOT NULL UNIQUE)")
	names, values := "traj, filename", []any{r.Trajectory, r.Filename}
	for _, c := range append(slices.Clip(r.Metadata), Column{"checksum", r.Checksum}) {
		var there bool
		if b.err == nil {
			b.err = b.tx.QueryRow("SELECT count(*) FROM pragma_table_info(?) WHERE name = ? COLLATE NOCASE", r.Table, c.Name).Scan(&there)
		}
		if !there {
			affinity := " TEXT"
			if _, ok := c.Value.(float64); ok {
				affinity = " REAL"
			}
			b.exec("ALTER TABLE " + table + " ADD COLUMN " + quoted(c.Name) + affinity)
		}
		names, values = names+", "+quoted(c.Name), append(values, c.Value)
	}
	b.exec("REPLACE INTO "+table+" ("+names+") VALUES (?"+strings.Repeat(", ?", len(values)-1)+")", values...)
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
