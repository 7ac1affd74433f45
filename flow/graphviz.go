package flow

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// Graphviz reads escapes and HTML entities in a label.
var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`, "\r", `\n`)

// WriteGraph writes the modules and their inputs in Graphviz's language. An edge
// from an output with a suffix bears that suffix.
func (j *Job) WriteGraph(w io.Writer) error {
	b := bufio.NewWriter(w)
	fmt.Fprintln(b, "digraph workflow {\n\tnode [shape=box];")
	for step, n := range j.order {
		fmt.Fprintf(b, "\tm%d [label=\"%s\"];\n", n.id, labelEscapes.Replace(fmt.Sprintf("%s\n%s\nstep %d", n.name, n.kind, step+1)))
		for _, o := range distinct(n.inputs) {
			fmt.Fprintf(b, "\tm%d -> m%d [label=\"%s\"];\n", o.maker.id, n.id, labelEscapes.Replace(o.suffix))
		}
	}
	fmt.Fprintln(b, "}")
	return b.Flush()
}
