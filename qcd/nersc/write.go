package nersc

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/weft-hpc/weft/internal/claim"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// Write stores a gauge field of either precision. The file appears whole or not at
// all. It replaces an earlier NERSC gauge file; any other file of that name is an
// error that matches [fs.ErrExist] in process 0.
func Write(path string, u *lattice.Field, format Format) error {
	if err := write(path, u, format); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, claim.WithoutPath(err))
	}
	return nil
}

func write(path string, u *lattice.Field, format Format) error {
	h, err := describe(u, format)
	if err != nil {
		return err
	}
	decimals := 14
	if u.Precision() == lattice.Single {
		decimals = 6
	}
	m := newMover(u.Grid(), format, func(r lattice.Region, links []float64) { lattice.ToRegion(links, u, r) })
	return m.lead(func(share func(int)) error {
		return replace(path, func(f *os.File) error {
			if _, err := f.Write(h.text(decimals)); err != nil {
				return err
			}
			for i := range m.regions {
				share(i)
				if err := m.chunks(i, func(links []float64, data []byte) error {
					h.Checksum += format.encode(data, links)
					_, err := f.Write(data)
					return err
				}); err != nil {
					return err
				}
			}
			_, err := f.WriteAt(h.text(decimals), 0)
			return err
		})
	})
}

// describe returns the header of a field, but for its checksum.
func describe(u *lattice.Field, format Format) (*Header, error) {
	if err := errors.Join(qcd.CheckGauge(u), format.check()); err != nil {
		return nil, err
	}
	h := &Header{Extents: [4]int(u.Grid().Extents()), Format: format}
	for _, m := range h.measures() {
		if *m.value = m.of(u); math.IsNaN(*m.value) || math.IsInf(*m.value, 0) {
			return nil, errors.New("the links are not finite")
		}
	}
	if format.Rows == TwoRows {
		return h, checkTwoRows(u)
	}
	return h, nil
}

// replace has write fill a draft, which then takes the name path.
func replace(path string, write func(*os.File) error) error {
	if err := replaceable(path); err != nil {
		return err
	}
	c, err := claim.New(path, true)
	if err != nil {
		return err
	}
	defer func() { _ = c.Release() }()
	return c.Build(func(draft string) error {
		f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		err = write(f)
		if closing := f.Close(); err == nil {
			err = closing
		}
		if err != nil {
			return err
		}
		// Another program may have taken the name during a long write.
		return replaceable(path)
	})
}

// replaceable fails unless path is free, or holds a gauge file whose links may be
// damaged. Other things, such as the state of a generator, have NERSC headers too.
func replaceable(path string) error {
	if path == "" {
		return errors.New("the file name is empty")
	}
	file, err := open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if entries, _, _ := splitHeader(file.start); !strings.HasPrefix(strings.ToUpper(entries["DATATYPE"]), Format{Rows: TwoRows}.datatype()) {
		return fmt.Errorf("%w, and is %w: remove it or choose another name", fs.ErrExist, ErrFormat)
	}
	return nil
}
