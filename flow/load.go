package flow

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/weft-hpc/weft/flow/internal/database"
	"github.com/weft-hpc/weft/flow/internal/element"
	"github.com/weft-hpc/weft/flow/internal/hint"
	"github.com/weft-hpc/weft/internal/claim"
)

// parameters is the block of that name in a parameter file.
type parameters struct {
	Trajectories Range  `xml:"trajCounter"`
	RunID        string `xml:"runId"`
	Database     struct {
		Application     string `xml:"applicationDb,omitempty"`
		Result          string `xml:"resultDb,omitempty"`
		RestoreModules  bool   `xml:"restoreModules,omitempty"`
		RestoreSchedule bool   `xml:"restoreSchedule,omitempty"`
		StatBase        string `xml:"statDbBase,omitempty"`
		StatPeriod      uint32 `xml:"statDbPeriodMs,omitempty"`
		// Modules declare their sizes, so there is no profile to restore.
		RestoreProfile bool `xml:"restoreMemoryProfile,omitempty"`
	} `xml:"database,omitempty"`
	Scheduler struct {
		Type Scheduler `xml:"schedulerType,omitempty"`
	} `xml:"scheduler,omitempty"`
	GraphFile    string `xml:"graphFile,omitempty"`
	ScheduleFile string `xml:"scheduleFile,omitempty"`
	SaveSchedule bool   `xml:"saveSchedule,omitempty"`

	// These tune parts of Hadrons that Weft does not have.
	Genetic struct {
		Population  uint32  `xml:"popSize,omitempty"`
		Generations uint32  `xml:"maxGen,omitempty"`
		Patience    uint32  `xml:"maxCstGen,omitempty"`
		Mutation    float64 `xml:"mutationRate,omitempty"`
	} `xml:"genetic,omitempty"`
	WriteRetries int `xml:"parallelWriteMaxRetry,omitempty"`
}

// Load reads a Hadrons parameter file, or the application database of an earlier
// run, which it tells apart by content. It fails only if the file cannot be read.
// Faults in parameters and modules are kept for [Workflow.Plan], which reports them
// together with its own. Under MPI, Load is collective.
func Load(path string, registry *Registry) (*Workflow, error) {
	data, err := share(func() ([]byte, error) { return readBounded(path) })
	if err != nil {
		return nil, err
	}
	l := &loader{&Workflow{Registry: registry, source: path, inputs: []string{path}}, problems{source: path}}
	if database.Recognise(data) {
		err = l.application(path)
	} else {
		err = l.parameterFile(data)
	}
	if err != nil {
		return nil, err
	}
	l.w.faults = l.list
	return l.w, nil
}

// readBounded returns a text file, or the start of a database.
func readBounded(path string) ([]byte, error) {
	var data []byte
	f, err := os.Open(path)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(f, element.MaxBytes+1))
		_ = f.Close()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", path, claim.WithoutPath(err))
	case database.Recognise(data):
		return data[:min(len(data), 100)], nil
	case len(data) > element.MaxBytes:
		return nil, fmt.Errorf("%s is over %d MiB, the limit of a parameter file: split the run", path, element.MaxBytes>>20)
	}
	return data, nil
}

type loader struct {
	w *Workflow
	problems
}

func (l *loader) report(module string) element.Report {
	return func(line int, err error) { l.at(line, module, err) }
}

func (l *loader) parameterFile(data []byte) error {
	root, err := element.Parse(data)
	if syntax, ok := errors.AsType[*element.SyntaxError](err); ok {
		p := problem{source: l.source, line: syntax.Line, err: syntax}
		if i := slices.IndexFunc(syntax.Open, func(e *element.Element) bool { return e.Name == "module" }); i >= 0 {
			syntax.Open[i].Trim()
			p.module = syntax.Open[i].Child("id").Child("name").Value()
		}
		return p
	}
	root.Trim()
	root.Expect(l.report(""), "parameters", "modules")
	p := l.parameters(root.Part("parameters"))
	if !p.Database.RestoreModules {
		for _, m := range root.Part("modules").List(l.report(""), "module") {
			var id struct {
				Name string `xml:"name"`
				Type string `xml:"type"`
			}
			report := l.report(m.Child("id").Child("name").Value())
			m.Expect(report, "id", "options")
			m.Part("id").Decode(&id, report)
			l.module(id.Name, id.Type, m)
		}
	}
	if p.SaveSchedule {
		l.w.ScheduleFile = cmp.Or(p.ScheduleFile, "hadrons.sched")
	} else if p.ScheduleFile != "" {
		l.w.inputs = append(l.w.inputs, p.ScheduleFile)
		if l.w.Order, err = readSchedule(p.ScheduleFile); err != nil {
			return problem{source: l.source, line: l.w.lines.Part("scheduleFile").Line, err: err}
		}
	}
	if p.Database.RestoreModules || p.Database.RestoreSchedule {
		if err := l.restore(p); err != nil {
			return problem{source: l.source, line: l.w.lines.Part("database").Line, err: err}
		}
	}
	return nil
}

func (l *loader) parameters(e *element.Element) (p parameters) {
	w, before := l.w, len(l.list)
	e.Decode(&p, l.report(""))
	w.lines, w.partial = e, len(l.list) > before
	w.RunID, w.Trajectories, w.Scheduler, w.GraphFile = p.RunID, p.Trajectories, p.Scheduler.Type, p.GraphFile
	d := p.Database
	w.Databases = Databases{d.Application, d.Result, d.StatBase, time.Duration(d.StatPeriod) * time.Millisecond}
	return p
}

// module adds a module, whose options are a child of e.
func (l *loader) module(name, kind string, e *element.Element) {
	added, before := entry{name: name, kind: kind, element: e}, len(l.list)
	if r := l.w.Registry; r == nil || r.types[kind] == nil {
		l.at(e.Part("id").Part("type").Line, name, unknownType{kind, r})
	} else {
		m := reflect.New(r.types[kind]).Interface().(Module)
		if e.Part("options").Decode(m, l.report(name)); len(l.list) == before {
			added.module = m
		}
	}
	l.w.entries = append(l.w.entries, added)
}

type unknownType struct {
	name     string
	registry *Registry
}

func (u unknownType) Error() string {
	var advice string
	if u.registry != nil {
		advice = hint.Nearest(u.name, maps.Keys(u.registry.types))
	}
	return fmt.Sprintf("there is no module type %.80q%s", u.name, cmp.Or(advice, "; --types lists those that there are"))
}
