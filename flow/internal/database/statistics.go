package database

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

var statistics = kind{"statistics database", "WfSt", `
CREATE TABLE memory (time INTEGER NOT NULL, totalCurrent INTEGER NOT NULL, envCurrent INTEGER NOT NULL,
	gridCurrent INTEGER NOT NULL, commsCurrent INTEGER NOT NULL, totalPeak INTEGER NOT NULL);
CREATE VIEW vMemory AS SELECT time / 1e6 AS timeSec, totalCurrent / 1048576.0 AS totalCurrentMB,
	envCurrent / 1048576.0 AS envCurrentMB, gridCurrent / 1048576.0 AS gridCurrentMB,
	commsCurrent / 1048576.0 AS commsCurrentMB, (totalCurrent - commsCurrent) / 1048576.0 AS nocommsCurrentMB,
	totalPeak / 1048576.0 AS totalPeakMB FROM memory ORDER BY time;`}

// Sample is the memory at one time, in bytes.
type Sample struct {
	// Resident and Peak are measured.
	Resident, Peak int64
	// Objects and Scratch are what the modules have declared.
	Objects, Scratch int64
}

// Statistics is a log of memory, which others can query while it grows.
type Statistics struct {
	Path  string
	db    *sql.DB
	start time.Time
}

// NewStatistics creates BASE-stat-YYYYMMDD-HHMMSS.db. Further ones of the same
// second get -2, -3 and so on.
func NewStatistics(base string) (*Statistics, error) {
	s := &Statistics{start: time.Now()}
	stem := base + s.start.Format("-stat-20060102-150405")
	s.Path = stem + ".db"
	for n := 2; ; n++ {
		f, err := os.OpenFile(s.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			if err == nil {
				err = errors.Join(f.Close(), s.create())
			}
			return s, statistics.failed(s.Path, err)
		}
		s.Path = fmt.Sprintf("%s-%d.db", stem, n)
	}
}

func (s *Statistics) create() (err error) {
	if s.db, err = connect(s.Path, "synchronous(off)"); err != nil {
		return err
	}
	if err = transact(s.db, func(b *batch) { b.create(statistics) }); err == nil {
		_, err = s.db.Exec("PRAGMA journal_mode = wal")
	}
	if err != nil {
		_ = s.db.Close()
	}
	return err
}

// Add appends a sample.
func (s *Statistics) Add(m Sample) error {
	_, err := s.db.Exec("INSERT INTO memory VALUES (?, ?, ?, ?, 0, ?)",
		time.Since(s.start).Microseconds(), m.Resident, m.Objects, m.Objects+m.Scratch, m.Peak)
	return statistics.failed(s.Path, err)
}

// Close closes the database.
func (s *Statistics) Close() error { return statistics.failed(s.Path, s.db.Close()) }
