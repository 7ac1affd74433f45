package flow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-hpc/weft/flow/internal/schedule"
)

// selection is the modules that run in one trajectory, and the objects that they
// fill, each by id.
type selection struct{ runs, wanted []bool }

// choose leaves out the modules whose results are complete, and those that only
// they need. A module with neither outputs nor results works by its side effects,
// so it always runs.
func (j *Job) choose(order []*node, complete []bool) selection {
	s := selection{make([]bool, len(j.nodes)), make([]bool, len(j.objects))}
	fresh := !slices.Contains(complete, true)
	for _, n := range slices.Backward(order) {
		if fresh || len(n.writes) > 0 && !complete[n.id] || len(n.writes)+len(n.outputs) == 0 {
			s.runs[n.id] = true
		}
		if !s.runs[n.id] {
			continue
		}
		for _, o := range n.inputs {
			s.runs[o.maker.id], s.wanted[o.id] = true, true
		}
		for _, o := range n.outputs {
			s.wanted[o.id] = s.wanted[o.id] || !o.optional
		}
	}
	return s
}

// graph returns the selection as the scheduler sees it. To use an object is to use
// all that it holds.
func (j *Job) graph(s selection) *schedule.Graph {
	g := &schedule.Graph{Tasks: make([]schedule.Task, len(j.nodes)), Objects: make([]schedule.Object, len(j.objects))}
	for _, n := range j.nodes {
		if t := &g.Tasks[n.id]; s.runs[n.id] {
			t.Scratch = n.scratch
			for _, o := range n.inputs {
				t.Uses = append(t.Uses, o.id)
				for _, held := range o.holds {
					t.Uses = append(t.Uses, held.id)
				}
			}
		}
	}
	for _, o := range j.objects {
		if g.Objects[o.id].Maker = o.maker.id; s.wanted[o.id] {
			g.Objects[o.id].Bytes = o.bytes
		}
	}
	return g
}

func ids(nodes []*node) []int {
	list := make([]int, len(nodes))
	for i, n := range nodes {
		list[i] = n.id
	}
	return list
}

// schedule settles the order. Listed is any in which makers precede their users.
func (j *Job) schedule(ctx context.Context, listed []*node) error {
	g := j.graph(j.choose(listed, nil))
	switch w := &j.workflow; {
	case w.Order != nil:
		if err := j.follow(w.Order); err != nil {
			return fmt.Errorf("the saved schedule does not fit these modules: %w; run without it", err)
		}
	case w.Scheduler == AsListed:
		j.order = listed
	default:
		order, err := g.Order(ctx, schedule.Search{})
		if err != nil {
			return err
		}
		for _, id := range order {
			j.order = append(j.order, j.nodes[id])
		}
	}
	j.usage = g.Usage(ids(j.order))
	return nil
}

// follow takes a given order.
func (j *Job) follow(names []string) error {
	left := map[string]*node{}
	for _, n := range j.nodes {
		left[n.name] = n
	}
	for _, name := range names {
		n := left[name]
		if n == nil {
			return fmt.Errorf("%.80q is no module, or comes twice", name)
		}
		for _, o := range n.inputs {
			if left[o.maker.name] != nil {
				return fmt.Errorf("%q comes before its input %q", name, o.name)
			}
		}
		delete(left, name)
		j.order = append(j.order, n)
	}
	for _, n := range j.nodes {
		if left[n.name] != nil {
			return fmt.Errorf("it lacks %q", n.name)
		}
	}
	return nil
}

func (j *Job) names() (names []string) {
	for _, n := range j.order {
		names = append(names, n.name)
	}
	return names
}

// writeSchedule writes Hadrons' schedule file: a count, and a name on each line.
func (j *Job) writeSchedule(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%d\n%s\n", len(j.order), strings.Join(j.names(), "\n"))
	return err
}

func readSchedule(path string) ([]string, error) {
	data, err := share(func() ([]byte, error) { return readBounded(path) })
	if err != nil {
		return nil, err
	}
	names := parseSchedule(data)
	if names == nil {
		return nil, errors.New(path + " is not a schedule, which is a count and then so many names, each on a line")
	}
	return names, nil
}

// parseSchedule returns nil for any other text.
func parseSchedule(data []byte) []string {
	var lines []string
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 || lines[0] != strconv.Itoa(len(lines)-1) {
		return nil
	}
	return lines[1:]
}

func (j *Job) checkScheduleFile() error {
	for _, n := range j.nodes {
		if strings.Contains(n.name, "\n") {
			return fmt.Errorf("a schedule file cannot hold the line break in %.80q: rename that module", n.name)
		}
	}
	return j.mayReplace(j.workflow.ScheduleFile, "schedule", func(old []byte) bool { return parseSchedule(old) != nil })
}
