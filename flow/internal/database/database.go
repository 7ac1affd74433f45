// Package database keeps a workflow's three SQLite files: the application, the
// result catalogue and the statistics. Tables and views have Hadrons' names.
package database

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// version is the format of all three kinds, kept as PRAGMA user_version.
const version = 1

// kind is one of the three formats.
type kind struct {
	name   string
	id     string // the four bytes of PRAGMA application_id
	schema string
}

// Recognise reports whether a file's first bytes are SQLite's.
func Recognise(start []byte) bool { return bytes.HasPrefix(start, []byte("SQLite format 3\x00")) }

// exists reports whether there is a database at path, and refuses one of another
// kind. It reads the header itself, since SQLite may write to a file that it opens.
func (k kind) exists(path string) (bool, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var header [72]byte
	if info.Mode().IsRegular() {
		if info.Size() == 0 {
			return false, nil
		}
		f, err := os.Open(path)
		if err != nil {
			return false, err
		}
		_, _ = io.ReadFull(f, header[:]) // a short file matches nothing
		_ = f.Close()
	}
	if !Recognise(header[:]) || string(header[68:]) != k.id {
		return false, fmt.Errorf("%s is not Weft's %s, and stays as it is: name another file", path, k.name)
	}
	if v := binary.BigEndian.Uint32(header[60:]); v != version {
		return false, fmt.Errorf("%s has format %d, and this Weft knows format %d: use a newer Weft, or name another file", path, v, version)
	}
	return true, nil
}

// connect opens a database, which it creates if need be.
func connect(path string, pragmas ...string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	query := url.Values{"_pragma": append([]string{"busy_timeout(60000)"}, pragmas...), "_txlock": {"immediate"}}
	// As a URI, so that a name may hold "?" and "%".
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	db, err := sql.Open("sqlite", uri.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// batch is a transaction that keeps its first error.
type batch struct {
	tx  *sql.Tx
	err error
}

func (b *batch) exec(query string, args ...any) {
	if b.err == nil {
		_, b.err = b.tx.Exec(query, args...)
	}
}

func (b *batch) create(k kind) {
	b.exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d; %s", binary.BigEndian.Uint32([]byte(k.id)), version, k.schema))
}

func transact(db *sql.DB, do func(*batch)) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	b := &batch{tx: tx}
	if do(b); b.err != nil {
		_ = tx.Rollback()
		return b.err
	}
	return tx.Commit()
}

// rows returns a query's rows, each scanned into the fields that columns points to.
func rows[T any](db *sql.DB, columns func(*T) []any, query string, args ...any) (list []T, err error) {
	r, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for r.Next() {
		var row T
		if err := r.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		list = append(list, row)
	}
	return list, r.Err()
}

func (k kind) failed(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the %s %s: %w", k.name, path, err)
}
