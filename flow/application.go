package flow

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/flow/internal/database"
	"github.com/weft-hpc/weft/flow/internal/element"
	"github.com/weft-hpc/weft/lattice"
)

// gridSetting is the one row of the table global that no parameter file has. The
// others are named by their path in <parameters>, such as trajCounter/start.
const gridSetting = "grid"

// application returns what the application database says of the job.
func (j *Job) application() (a database.Application, err error) {
	w := &j.workflow
	p := parameters{Trajectories: w.Trajectories, RunID: w.RunID}
	p.Scheduler.Type = w.Scheduler
	p.Database.Result, p.Database.StatBase = w.Databases.Result, w.Databases.StatBase
	p.Database.StatPeriod = uint32(min(max(0, w.Databases.StatPeriod.Milliseconds()), math.MaxUint32))
	e, err := element.Encode("parameters", &p)
	if err != nil {
		return a, err
	}
	for _, c := range e.Children {
		if c.Children == nil {
			a.Global = append(a.Global, database.Setting{Name: c.Name, Value: c.Text})
		}
		for _, inner := range c.Children {
			a.Global = append(a.Global, database.Setting{Name: c.Name + "/" + inner.Name, Value: inner.Text})
		}
	}
	if j.grid != nil {
		a.Global = append(a.Global, database.Setting{Name: gridSetting, Value: comms.Cartesian(w.Grid).String()})
	}
	for _, n := range j.nodes {
		a.Modules = append(a.Modules, n.record())
	}
	for _, o := range j.objects {
		a.Objects = append(a.Objects, database.Object{Name: o.name, Type: reflect.TypeOf(o.value).Elem().String(), Bytes: o.bytes, Module: o.maker.id})
	}
	a.Schedule = j.names()
	return a, nil
}

func (n *node) record() database.Module {
	return database.Module{Name: n.name, Type: n.kind, Parameters: n.options}
}

func readApplication(path string) (database.Application, error) {
	return share(func() (database.Application, error) { return database.ReadApplication(path) })
}

// application rebuilds a run. Its order is searched anew, since sizes depend on the
// decomposition and no result depends on the order.
func (l *loader) application(path string) error {
	a, err := readApplication(path)
	if err != nil {
		return err
	}
	root := &element.Element{Name: "parameters"}
	for _, s := range a.Global {
		if s.Name == gridSetting {
			continue
		}
		e := root
		for _, name := range strings.SplitN(s.Name, "/", 2) {
			if e.Child(name) == nil {
				e.Children = append(e.Children, &element.Element{Name: name})
			}
			e = e.Child(name)
		}
		e.Text = s.Value
	}
	l.parameters(root)
	l.modulesOf(a)
	return nil
}

// modulesOf adds a database's modules, and takes its lattice.
func (l *loader) modulesOf(a database.Application) {
	for _, s := range a.Global {
		if s.Name == gridSetting {
			var err error
			if l.w.Grid, err = lattice.ParseExtents(s.Value); err != nil {
				l.at(0, "", fmt.Errorf("the database's grid: %w", err))
			}
		}
	}
	for _, m := range a.Modules {
		options, err := element.Parse([]byte(m.Parameters))
		if err != nil {
			l.at(0, m.Name, err)
			l.w.entries = append(l.w.entries, entry{name: m.Name})
			continue
		}
		options.Name = "options"
		options.Walk(func(e *element.Element) { e.Line = 0 })
		l.module(m.Name, m.Type, &element.Element{Children: []*element.Element{options}})
	}
}

// restore does what restoreModules and restoreSchedule ask for.
func (l *loader) restore(p parameters) error {
	if p.Database.Application == "" {
		return errors.New("there is nothing to restore from: name the <applicationDb>")
	}
	a, err := readApplication(p.Database.Application)
	if err != nil {
		return fmt.Errorf("cannot restore: %w", err)
	}
	if p.Database.RestoreModules {
		l.modulesOf(a)
	}
	if p.Database.RestoreSchedule {
		l.w.Order = a.Schedule
	}
	return nil
}
