package hadrons

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/qcd"
)

// Phases multiply a quark's hops over the lattice's edges. They are written as four
// numbers, each real or "(re,im)". The zero value is periodic, and is written as
// nothing. Otherwise none may be zero.
type Phases [4]complex128

// Antiperiodic is periodic in space and antiperiodic in time.
var Antiperiodic = Phases(qcd.Antiperiodic.Phase)

var errOpen = errors.New("a phase of zero is an open boundary, which Weft does not have")

var complexWord = regexp.MustCompile(`\([^()]*\)|\S+`)

func parsePhase(word string) (complex128, error) {
	first, second := word, "0"
	if len(word) > 1 && word[0] == '(' && word[len(word)-1] == ')' {
		var both bool
		if first, second, both = strings.Cut(word[1:len(word)-1], ","); !both {
			second = "0"
		}
	}
	re, errRe := parseReal(first)
	im, errIm := parseReal(second)
	if err := cmp.Or(errRe, errIm); err != nil {
		return 0, fmt.Errorf("%w: a phase is real, or (re,im)", err)
	}
	if re == 0 && im == 0 {
		return 0, errOpen
	}
	return complex(re, im), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (b *Phases) UnmarshalText(text []byte) error {
	words := complexWord.FindAllString(string(text), -1)
	return parseAxes((*[4]complex128)(b), words, min(4, 4*len(words)), parsePhase)
}

// MarshalText implements [encoding.TextMarshaler].
func (b Phases) MarshalText() ([]byte, error) {
	if b == (Phases{}) {
		return nil, nil
	}
	var words [4]string
	for i, z := range b {
		if words[i] = fmt.Sprint(real(z)); imag(z) != 0 {
			words[i] = fmt.Sprintf("(%v,%v)", real(z), imag(z))
		}
	}
	return spellAxes(words)
}

// Twist is a momentum that an action spreads over the links. It is written as four
// numbers, as the name of a [Momentum] object, or as nothing.
type Twist struct {
	Momentum Momentum
	// Object, if not empty, names the momentum to use.
	Object string
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Twist) UnmarshalText(text []byte) error {
	*t = Twist{}
	words := strings.Fields(string(text))
	if len(words) == 1 {
		if _, err := parseReal(words[0]); err != nil {
			t.Object = words[0]
			return nil
		}
	}
	return parseAxes((*[4]float64)(&t.Momentum), words, min(4, 4*len(words)), parseReal)
}

// MarshalText implements [encoding.TextMarshaler].
func (t Twist) MarshalText() ([]byte, error) {
	if t.Object != "" {
		return []byte(t.Object), nil
	}
	return t.Momentum.MarshalText()
}

// planBoundary returns a function that gives the boundary. A twist that is an object
// may have its value only when the task runs.
func planBoundary(p *flow.Plan, phases Phases, twist Twist) (func() qcd.Boundary, error) {
	if phases == (Phases{}) {
		phases = Phases{1, 1, 1, 1}
	}
	if slices.Contains(phases[:], 0) {
		return nil, fmt.Errorf("option boundary: %w", errOpen)
	}
	momentum, err := &twist.Momentum, error(nil)
	if twist.Object != "" {
		momentum, err = input[*Momentum](p, "twist", twist.Object)
	}
	return func() qcd.Boundary { return qcd.Boundary{Phase: phases, Twist: *momentum} }, err
}

// ConstantMomentum is MUtilities::Momentum. It makes a [Momentum] for a [Twist] to name.
type ConstantMomentum struct {
	Mom Momentum `xml:"mom"`
	// Output must be empty.
	Output string `xml:"output"`
}

// Plan implements [flow.Module].
func (m *ConstantMomentum) Plan(p *flow.Plan) (flow.Task, error) {
	if m.Output != "" {
		return nil, errors.New("option output: Weft writes no file of a momentum, so it must be empty")
	}
	flow.Make(p, "", new(m.Mom), 0)
	return func(context.Context, *flow.Run) error { return nil }, m.Mom.check("mom")
}
