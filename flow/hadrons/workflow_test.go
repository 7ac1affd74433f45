package hadrons

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestUnderMPI(t *testing.T) {
	mpitest.Run(t, "TestNoiseDependsOnItsSeedAndNotOnTheLayout")
}

// emulated says that the processor may be so, and then slow.
const emulated = runtime.GOARCH != "amd64"

func needHDF5(t *testing.T) {
	if err := hdf5.Load(); err != nil && emulated {
		t.Skip(err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// parameterFile writes one for trajectory 7, in a new folder for which DIR stands. Each
// line is a module, as "NAME TYPE; OPTION=VALUE; ...".
func parameterFile(t *testing.T, modules string) (path string) {
	dir := t.TempDir()
	text := "<grid><parameters><trajCounter><start>7</start><end>8</end><step>1</step></trajCounter><runId>test</runId>" +
		"<database><resultDb>DIR/results.db</resultDb></database></parameters><modules>\n"
	for line := range strings.Lines(strings.TrimSpace(modules)) {
		parts := strings.Split(strings.TrimSpace(line), "; ")
		name, kind, _ := strings.Cut(parts[0], " ")
		text += fmt.Sprintf("<module><id><name>%s</name><type>%s</type></id><options>", name, kind)
		for _, option := range parts[1:] {
			key, value, _ := strings.Cut(option, "=")
			text += fmt.Sprintf("<%s>%s</%[1]s>", key, value)
		}
		text += "</options></module>\n"
	}
	path = filepath.Join(dir, "run.xml")
	must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text+"</modules></grid>", "DIR", dir)), 0o666))
	return path
}

// load returns the workflow of a parameterFile, and its folder.
func load(t *testing.T, modules string, extents ...int) (w *flow.Workflow, dir string) {
	registry, path := new(flow.Registry), parameterFile(t, modules)
	Register(registry)
	w, err := flow.Load(path, registry)
	must(t, err)
	w.Grid = extents
	return w, filepath.Dir(path)
}

var oneThread = flow.Options{Machine: lattice.Options{Threads: 1}}

// planned is a module that a test defines.
type planned struct {
	plan func(*flow.Plan) (flow.Task, error)
}

func (m *planned) Plan(p *flow.Plan) (flow.Task, error) { return m.plan(p) }

// look adds a module that shows a test some objects.
func look[T any](w *flow.Workflow, see func(objects ...T), names ...string) {
	w.Add(fmt.Sprint("look", names), &planned{func(p *flow.Plan) (_ flow.Task, err error) {
		objects := make([]T, len(names))
		for i, name := range names {
			if objects[i], err = flow.Need[T](p, name); err != nil {
				return nil, err
			}
		}
		return func(context.Context, *flow.Run) error { see(objects...); return nil }, nil
	}})
}

func TestAFailedWriteNamesItsFile(t *testing.T) {
	needHDF5(t)
	w, dir := load(t, "s MSink::Point", 2, 2, 2, 2)
	w.Add("bad", &planned{func(p *flow.Plan) (flow.Task, error) {
		file, err := planRecords(p, dir+"/pion", "meson", "meson")
		return func(_ context.Context, r *flow.Run) error {
			return file.write(r, 1, func(record *group, _ int) { record.check(errors.New("the disk is full")) })
		}, err
	}})
	if err := w.Run(t.Context(), oneThread); err == nil || !strings.Contains(err.Error(), "cannot write pion.7.h5: the disk is full") {
		t.Error(err)
	}
}
