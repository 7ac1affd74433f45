package flow_test

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/flow"
)

// word is the toy modules' object: a digest of all that went into it.
type word struct {
	text  string
	bytes int
	held  []*word
}

// filled counts the bytes of the words that are filled, and most is its peak.
var filled, most int

func (w *word) fill(parts ...any) {
	w.text = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, parts...)))
	filled += w.bytes
	most = max(most, filled)
}

func (w *word) usable() bool {
	for _, h := range w.held {
		if !h.usable() {
			return false
		}
	}
	return w.text != ""
}

func (w *word) Free() {
	if w.text == "" {
		return
	}
	if !w.usable() {
		panic("freed after what it holds")
	}
	w.text, filled = "", filled-w.bytes
}

func numbered(stem string) func(int) string {
	return func(t int) string { return fmt.Sprint(stem, ".", t) }
}

type Read struct {
	File string `xml:"file"`
}

func (m *Read) Plan(p *flow.Plan) (flow.Task, error) {
	file, out := p.Reads(numbered(m.File)), new(word)
	flow.Make(p, "", out, 0)
	return func(_ context.Context, r *flow.Run) error {
		data, err := os.ReadFile(r.Path(file))
		out.fill(data)
		return err
	}, nil
}

type Mix struct {
	Inputs []string `xml:"inputs"`
	Mass   float64  `xml:"mass"`
	Hold   bool     `xml:"hold,omitempty"`
	Bytes  int      `xml:"bytes,omitempty"`
	OnGrid bool     `xml:"onGrid,omitempty"`
	Output string   `xml:"output"`
}

func (m *Mix) Plan(p *flow.Plan) (flow.Task, error) {
	var inputs []*word
	for _, name := range m.Inputs {
		in, err := flow.Need[*word](p, name)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, in)
	}
	var extents []int
	if m.OnGrid {
		g, err := p.Grid()
		if err != nil {
			return nil, err
		}
		extents = g.Extents()
	}
	out, extra := &word{bytes: m.Bytes}, &word{bytes: 3 * m.Bytes}
	var holds []string
	if m.Hold {
		holds, out.held = m.Inputs, inputs
	}
	flow.Make(p, "", out, out.bytes, holds...)
	flow.Offer(p, "_extra", extra, extra.bytes)
	save := saver(p, m.Output, out)
	return func(_ context.Context, r *flow.Run) error {
		parts := []any{r.Seed(), m.Mass, extents}
		for _, in := range inputs {
			if !in.usable() {
				return errors.New("an input is not there")
			}
			parts = append(parts, in.text)
		}
		if out.fill(parts...); r.Wanted("_extra") {
			extra.fill(out.text)
		}
		return save(r)
	}, nil
}

// saver writes in two pieces, so that a kill can fall between them.
func saver(p *flow.Plan, stem string, w *word) func(*flow.Run) error {
	if stem == "" {
		return func(*flow.Run) error { return nil }
	}
	file := p.Writes(numbered(stem), "word", flow.Text("module", p.Name()), flow.Number("bytes", float64(w.bytes)))
	return func(r *flow.Run) error {
		if process.Index() != 0 {
			return nil
		}
		return errors.Join(os.WriteFile(r.Path(file), []byte("half"), 0o666), os.WriteFile(r.Path(file), []byte(w.text), 0o666))
	}
}

type Save struct {
	Input  string `xml:"input"`
	Output string `xml:"output"`
}

func (m *Save) Plan(p *flow.Plan) (flow.Task, error) {
	in, err := flow.Need[*word](p, m.Input)
	if err != nil {
		return nil, fmt.Errorf("input: %w", err)
	}
	save := saver(p, m.Output, in)
	return func(_ context.Context, r *flow.Run) error { return save(r) }, nil
}

// custom is a module for one test.
type custom struct {
	plan func(*flow.Plan) (flow.Task, error)
}

func (m *custom) Plan(p *flow.Plan) (flow.Task, error) { return m.plan(p) }

// writer returns a module with one result, which do must write.
func writer(stem string, do func(path string) error) flow.Module {
	return &custom{func(p *flow.Plan) (flow.Task, error) {
		f := p.Writes(numbered(stem), "custom")
		return func(_ context.Context, r *flow.Run) error { return do(r.Path(f)) }, nil
	}}
}

var toys = func() *flow.Registry {
	r := new(flow.Registry)
	flow.Register[Read](r, "MToy::Read")
	flow.Register[Mix](r, "MToy::Mix")
	flow.Register[Save](r, "MToy::Save")
	flow.Register[Ramp](r, "MToy::Ramp")
	return r
}()

var toyXML = func() string {
	data, _ := os.ReadFile("testdata/toy.xml")
	return string(data)
}()

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func write(t failer, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o666))
}

// enter moves to a new folder with the inputs of toy.xml.
func enter(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "config.10", "ten")
	write(t, "config.20", "twenty")
}

// edited returns toy.xml with pairs of old and new text replaced.
func edited(t failer, pairs ...string) string {
	t.Helper()
	text := toyXML
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("no %q to replace", pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

func once() *flow.Workflow {
	return &flow.Workflow{Registry: toys, RunID: "once", Trajectories: flow.Range{End: 1, Step: 1}}
}

// run returns the modules that ran, as NAME.TRAJECTORY.
func run(w *flow.Workflow, options flow.Options) (ran []string, err error) {
	options.Progress = func(r flow.Report) error {
		if !r.Skipped {
			ran = append(ran, fmt.Sprint(r.Module, ".", r.Trajectory))
		}
		return nil
	}
	err = w.Run(context.Background(), options)
	return ran, err
}

func runFile(path string, options flow.Options) ([]string, error) {
	w, err := flow.Load(path, toys)
	if err != nil {
		return nil, err
	}
	return run(w, options)
}

func runXML(t failer, text string, options flow.Options) ([]string, error) {
	t.Helper()
	write(t, "toy.xml", text)
	return runFile("toy.xml", options)
}

func wantError(t failer, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v\nwant %s", err, part)
		}
	}
}

// contents returns all that lies under a folder, hidden or not.
func contents(t failer, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		files[strings.TrimPrefix(path, dir)] = string(data)
		return err
	}))
	return files
}

// query returns the one value that a statement gives, if any.
func query(t failer, path, statement string) string {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	var value sql.NullString
	if err := db.QueryRow(statement).Scan(&value); !errors.Is(err, sql.ErrNoRows) {
		must(t, err)
	}
	must(t, db.Close())
	return value.String
}

func wantQuery(t failer, path, statement, want string) {
	t.Helper()
	if got := query(t, path, statement); got != want {
		t.Fatalf("%s\ngives %q\n want %q", statement, got, want)
	}
}
