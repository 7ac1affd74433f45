package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/claim"
	"github.com/weft-hpc/weft/md/checkpoint"
	"github.com/weft-hpc/weft/md/dump"
	"github.com/weft-hpc/weft/md/h5md"
	"github.com/weft-hpc/weft/md/snapshot"
	"github.com/weft-hpc/weft/md/xyz"
)

const (
	// none is the value of --out that writes nothing.
	none             = "none"
	defaultName      = "md.h5md"
	checkpointSuffix = ".ckpt"
)

// files is what a run writes. Its methods are collective. Only process 0 has claims
// and open files, apart from the checkpoint.
type files struct {
	checkpoint *checkpoint.File
	trajectory *trajectory
	claims     map[string]*claim.Claim // by flag
	streams    []*stream
}

// stream is a text file that takes a frame at a time.
type stream struct {
	flag  string
	write func(io.Writer, *snapshot.Snapshot) error
	file  *os.File
}

// unlinked follows the symbolic links in the name of a file, which need not exist.
func unlinked(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	folder, name := filepath.Split(path)
	if target, err := filepath.EvalSymlinks(folder + "."); err == nil {
		return filepath.Join(target, name)
	}
	return path
}

// absolute returns the one name that a file has, whichever way leads to it.
func absolute(path string) string {
	path = unlinked(path)
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		return filepath.Join(unlinked(here), path)
	}
	return path
}

// ending returns a checksum of the last few of a file's first so many bytes.
func ending(path string, bytes int64) (uint32, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	sum, length := crc32.NewIEEE(), min(bytes, 1<<16)
	_, err = io.Copy(sum, io.NewSectionReader(file, bytes-length, length))
	return sum.Sum32(), errors.Join(err, file.Close())
}

// checkOutputs finds what would stop the files from being written, before any work
// is done. Those of the run that is resumed, if any, may exist.
func checkOutputs(f *flags, resumed *saved) error {
	if process.Index() != 0 {
		return nil
	}
	flagOf := map[string]string{}
	for _, o := range f.outputs() {
		path := *o.path
		if path == "" || path == none {
			continue
		}
		if other := flagOf[absolute(path)]; other != "" {
			return cli.WrongCall("--%s and --%s both name %s: give each a file of its own", other, o.flag, path)
		}
		flagOf[absolute(path)] = o.flag
		old, err := os.Stat(path)
		if _, name := filepath.Split(path); name == "" || err == nil && old.IsDir() {
			return cli.WrongCall("--%s %s names a folder: give a file", o.flag, path)
		}
		if err == nil && !old.Mode().IsRegular() {
			return cli.WrongCall("%s is not a regular file: choose another name for --%s", path, o.flag)
		}
		if err := resumed.checkStream(f, o); err != nil {
			return err
		}
		own := resumed.owns(f, o)
		if input, missing := os.Stat(f.input); !own && err == nil && missing == nil && os.SameFile(old, input) {
			return cli.WrongCall("--%s names the input file %s: choose another name", o.flag, f.input)
		}
		if _, err := os.Lstat(path); err == nil && !f.force && !own {
			return cli.WrongCall("%s exists: give --force to overwrite it%s, or choose another name", path,
				map[bool]string{true: " or --resume to go on with its run"}[o.flag == "out" || o.flag == "checkpoint"])
		}
	}
	if f.out == none {
		return nil
	}
	if err := h5md.Available(); err != nil {
		return fmt.Errorf("%w\nOr run with --out none, which writes no trajectory", err)
	}
	return nil
}

// claim keeps other runs from the files, and chooses a name for the trajectory if
// it has none. It writes none of them.
func (o *files) claim(f *flags) (err error) {
	for n := 0; f.out == ""; n++ {
		name := defaultName
		if n > 0 {
			name = fmt.Sprintf("md.%d.h5md", n)
		}
		named := slices.ContainsFunc(f.outputs(), func(o file) bool {
			return absolute(*o.path) == absolute(name) || o.flag != "checkpoint" && absolute(*o.path) == absolute(name+checkpointSuffix)
		})
		if _, err := os.Lstat(name); process.Any(err == nil || named) {
			continue
		}
		if f.checkpoint == "" {
			if o.checkpoint, err = checkpoint.Claim(name+checkpointSuffix, false); errors.Is(err, fs.ErrExist) {
				continue
			} else if err != nil {
				return err
			}
			f.checkpoint = name + checkpointSuffix
		}
		f.out = name
	}
	if f.checkpoint != "" && o.checkpoint == nil {
		if o.checkpoint, err = checkpoint.Claim(f.checkpoint, f.force); err != nil {
			return err
		}
	}
	o.claims = map[string]*claim.Claim{}
	for _, file := range f.outputs()[2:] {
		if *file.path != "" && process.Index() == 0 && err == nil {
			var c *claim.Claim
			if c, err = claim.New(*file.path, f.force || f.resume); err == nil {
				o.claims[file.flag] = c
			}
		}
	}
	return process.Agree(err)
}

// openStreams opens the text files, cut back to so many bytes.
func (o *files) openStreams(f *flags, bytes map[string]int64) (err error) {
	for _, s := range []*stream{{flag: "dump", write: dump.Write}, {flag: "xyz", write: xyz.Write}} {
		if !f.has(s.flag) {
			continue
		}
		if o.streams = append(o.streams, s); process.Index() == 0 && err == nil {
			s.file, err = o.claims[s.flag].Append(bytes[s.flag])
		}
	}
	return process.Agree(err)
}

// writeStreams adds a frame to each text file.
func (o *files) writeStreams(frame *snapshot.Snapshot) error {
	for _, s := range o.streams {
		var w io.Writer
		if s.file != nil {
			w = s.file
		}
		if err := s.write(w, frame); err != nil {
			return err
		}
	}
	return nil
}

// sync puts all that has been written on the disk, and notes where each file ends.
func (o *files) sync(n *notes) (err error) {
	n.Endings = map[string]uint32{}
	if o.trajectory != nil && o.trajectory.writer != nil {
		n.Mark, err = o.trajectory.writer.Sync()
	}
	for _, s := range o.streams {
		if s.file != nil && err == nil {
			if n.Bytes[s.flag], err = s.file.Seek(0, io.SeekCurrent); err == nil {
				err = s.file.Sync()
			}
			if err == nil {
				n.Endings[s.flag], err = ending(s.file.Name(), n.Bytes[s.flag])
			}
		}
	}
	return process.Agree(err)
}

// replace writes a whole file at once. The other processes call write with nil.
func (o *files) replace(flag string, write func(io.Writer) error) error {
	return process.Lead(func(announce func(first, end int)) error {
		return o.claims[flag].Replace(func(w io.Writer) error {
			announce(0, 0)
			return write(w)
		})
	}, func(int, int) { _ = write(nil) }) // process 0 has the same error
}

// close finishes the files, and adds to the error of a failed run what is in them.
func (o *files) close(failure error) error {
	errs := []error{o.trajectory.close(failure)}
	for _, s := range o.streams {
		if s.file != nil {
			errs = append(errs, s.file.Close())
		}
	}
	for _, c := range o.claims {
		errs = append(errs, c.Release())
	}
	if o.checkpoint != nil {
		errs = append(errs, o.checkpoint.Close())
	}
	return process.Agree(errors.Join(errs...))
}
