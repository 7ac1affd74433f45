package expr

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of a formula.
const (
	MaxFormula = 1 << 16 // bytes
	MaxNesting = 200
	// MaxOperations counts those on real numbers. Each stencil of a stencil
	// multiplies them, so a short formula could otherwise fill the memory.
	MaxOperations = 1 << 18
)

// SyntaxError is what is wrong with a formula, and where.
type SyntaxError struct {
	// Column counts characters from 1.
	Column int
	Cause  string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("at character %d of the formula: %s", e.Column, e.Cause)
}

// Names gives the names in a formula their meanings.
type Names = map[string]Expr

// Parse reads a formula in the given names. From the loosest to the tightest,
// its operators are
//
//	||
//	&&
//	<  <=  >  >=  ==  !=
//	+  -
//	*  /
//	-  +  !   before a value
//	^         the power, grouping from the right; ** is the same
//
// so -x^2 is -(x^2), and x^-2 needs no brackets. Unless names says otherwise, pi
// and I are the usual constants, and the gamma matrices have the names of
// [Gamma]. The functions are listed in docs/expressions.md. The error is a
// [*SyntaxError].
func Parse(formula string, names Names) (t Tensor, err error) {
	p := &parser{formula: formula, names: names, count: newCounter()}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case ShapeError:
			err = &SyntaxError{1 + utf8.RuneCountInString(formula[:p.blame]), string(r)}
		default:
			panic(r)
		}
	}()
	if len(formula) > MaxFormula {
		fail("it has %d bytes, and the limit is %d", len(formula), MaxFormula)
	}
	p.advance()
	t = p.infix(0)
	p.expect("", "an operator")
	return t, nil
}

// MustParse is Parse for a formula in the program's own text. It panics with the
// error.
func MustParse(formula string, names Names) Tensor {
	t, err := Parse(formula, names)
	if err != nil {
		panic(err)
	}
	return t
}

// parser reports errors through fail, as the operations that it calls do.
type parser struct {
	formula string
	names   map[string]Expr
	token   string // empty at the end
	start   int    // of the token
	blame   int    // where an error would lie
	depth   int
	count   func(*node) *node // of the nodes that it has not seen yet
}

// newCounter returns a function that fails once it has seen too many nodes.
func newCounter() func(*node) *node {
	operations := 0
	return walk(func(n, _, _, _ *node) *node {
		if operations++; operations > MaxOperations {
			fail("it expands to over %d operations: assign a part of it to a field first", MaxOperations)
		}
		return n
	})
}

var tokenPattern = regexp.MustCompile(`^(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[\pL_][\pL\pN_]*|\*\*|[<>=!]=|&&|\|\||(?s:.))?`)

// advance moves to the next token and returns the one that it leaves.
func (p *parser) advance() string {
	token := p.token
	rest := strings.TrimLeftFunc(p.formula[p.start+len(token):], unicode.IsSpace)
	p.start, p.token = len(p.formula)-len(rest), tokenPattern.FindString(rest)
	return token
}

func (p *parser) unexpected(what string) {
	if p.blame = p.start; p.token == "" {
		fail("it ends where %s should follow", what)
	}
	fail("%q stands where %s should", p.token, what)
}

func (p *parser) expect(token, what string) {
	if p.token != token {
		p.unexpected(what)
	}
	p.advance()
}

// infixes has the operators of each precedence, the loosest first.
var infixes = []map[string]func(x, y Expr) Tensor{
	{"||": Or},
	{"&&": And},
	{"<": Less, "<=": LessEqual, ">": Greater, ">=": GreaterEqual, "==": Equal, "!=": NotEqual},
	{"+": func(x, y Expr) Tensor { return Add(x, y) }, "-": Sub},
	{"*": func(x, y Expr) Tensor { return Mul(x, y) }, "/": Div},
}

func (p *parser) infix(precedence int) Tensor {
	if precedence == len(infixes) {
		return p.prefix()
	}
	operators := infixes[precedence]
	x := p.infix(precedence + 1)
	for count := 0; operators[p.token] != nil; count++ {
		at := p.start
		f := operators[p.advance()]
		if p.blame = at; count > 0 && operators["<"] != nil {
			fail("comparisons do not chain: write a < b && b < c")
		}
		y := p.infix(precedence + 1)
		p.blame = at
		x = f(x, y).eachPart(p.count)
	}
	return x
}

func (p *parser) prefix() Tensor {
	if p.depth++; p.depth > MaxNesting {
		p.blame = p.start
		fail("it is nested over %d deep", MaxNesting)
	}
	defer func() { p.depth-- }()
	at := p.start
	if f := map[string]func(Expr) Tensor{"-": Neg, "+": Expr.Tensor, "!": Not}[p.token]; f != nil {
		p.advance()
		x := p.prefix()
		p.blame = at
		return f(x)
	}
	x := p.operand()
	if at = p.start; p.token == "^" || p.token == "**" {
		p.advance()
		y := p.prefix()
		p.blame = at
		return raise(x, y).eachPart(p.count)
	}
	return x
}

func raise(x, y Expr) Tensor {
	if t := y.Tensor(); t.shape == Real && t.part(0).op == opNumber {
		return Pow(x, t.part(0).value)
	}
	return Raise(x, y)
}

func (p *parser) operand() Tensor {
	first, _ := utf8.DecodeRuneInString(p.token)
	p.blame = p.start
	switch {
	case first == '(':
		p.advance()
		x := p.infix(0)
		p.expect(")", "an operator or )")
		return x
	case '0' <= first && first <= '9' || first == '.' && len(p.token) > 1:
		x, err := strconv.ParseFloat(p.token, 64)
		if err != nil {
			fail("%s is out of range", p.token)
		}
		p.advance()
		return Const(x)
	case first != '_' && !unicode.IsLetter(first):
		p.unexpected("a value")
	}
	name := p.advance()
	if p.token == "(" {
		return p.call(name)
	}
	if x := p.names[name]; x != nil {
		return x.Tensor()
	}
	if g, ok := ParseGamma(name); ok {
		return g.Tensor()
	}
	x, ok := map[string]Tensor{"pi": Const(math.Pi), "I": I}[name]
	if !ok {
		var known []string
		for n := range p.names {
			known = append(known, n)
		}
		slices.Sort(known)
		fail("%q is not known; the names are %v", name, known)
	}
	return x
}

func (p *parser) call(name string) Tensor {
	at, f := p.blame, lookUp(name)
	var args []Expr
	for more := true; more; more = p.token == "," {
		p.advance()
		args = append(args, p.infix(0))
	}
	p.expect(")", "an operator, a comma or )")
	if p.blame = at; len(args) < f.least || len(args) > f.most {
		fail("%s cannot take %d arguments", name, len(args))
	}
	return f.apply(args).eachPart(p.count)
}
