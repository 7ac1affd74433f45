package hadrons

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/qcd"
)

// sinkOrder is that of a meson file's records. A negative comes just before its matrix.
var sinkOrder = []expr.Gamma{
	expr.Gamma5, expr.GammaT, expr.GammaTGamma5, expr.GammaX, expr.GammaXGamma5, expr.GammaY, expr.GammaYGamma5, expr.GammaZ,
	expr.GammaZGamma5, expr.Identity, expr.SigmaXT, expr.SigmaXY, expr.SigmaXZ, expr.SigmaYT, expr.SigmaYZ, expr.SigmaZT,
}

// sourceOrder is that of the records of one sink, when all pairs are wanted.
var sourceOrder = []expr.Gamma{
	expr.Identity, expr.Gamma5, expr.GammaX, expr.GammaY, expr.GammaZ, expr.GammaT, expr.GammaXGamma5, expr.GammaYGamma5,
	expr.GammaZGamma5, expr.GammaTGamma5, expr.SigmaXT, expr.SigmaXY, expr.SigmaXZ, expr.SigmaYT, expr.SigmaYZ, expr.SigmaZT,
}

func sinkRank(g expr.Gamma) int {
	if i := slices.Index(sinkOrder, g); i >= 0 {
		return 2*i + 1
	}
	return 2 * slices.Index(sinkOrder, g.Neg())
}

// A comma counts as a space, since Grid passes over one between pairs.
var gammaToken = regexp.MustCompile(`[()]|[^(),\s]+`)

// parseGroups reads gamma names from a text that repeats a pattern, in which G stands
// for a name. It returns those of each repeat.
func parseGroups(text, pattern, example string) (groups [][]expr.Gamma, err error) {
	malformed := fmt.Errorf("it must be a list like %s", example)
	for tokens := range slices.Chunk(gammaToken.FindAllString(text, -1), len(pattern)) {
		var group []expr.Gamma
		for i, token := range tokens {
			gamma, known := expr.ParseGamma(token)
			switch bracket := token == "(" || token == ")"; {
			case bracket && token[0] == pattern[i]:
			case bracket || pattern[i] != 'G':
				return nil, fmt.Errorf("%.40q is out of place: %w", token, malformed)
			case !known:
				return nil, fmt.Errorf("%.40q is no gamma matrix: the names are %v, each with or without Minus in front", token, sourceOrder)
			default:
				group = append(group, gamma)
			}
		}
		if len(tokens) < len(pattern) {
			return nil, fmt.Errorf("it ends too soon: %w", malformed)
		}
		groups = append(groups, group)
	}
	return groups, nil
}

var errNoGammas = errors.New("option gammas is empty, so there is nothing to compute")

// GammaPairs is written "all", or as "(Sink Source)" for each pair.
type GammaPairs []qcd.GammaPair

// AllGammas returns the 256 pairs.
func AllGammas() (all GammaPairs) {
	for _, sink := range sinkOrder {
		for _, source := range sourceOrder {
			all = append(all, qcd.GammaPair{Sink: sink, Source: source})
		}
	}
	return all
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (pairs *GammaPairs) UnmarshalText(text []byte) error {
	if strings.TrimSpace(string(text)) == "all" {
		*pairs = AllGammas()
		return nil
	}
	groups, err := parseGroups(string(text), "(GG)", `(Gamma5 Gamma5)(GammaX GammaX), or "all"`)
	*pairs = nil
	for _, g := range groups {
		*pairs = append(*pairs, qcd.GammaPair{Sink: g[0], Source: g[1]})
	}
	return err
}

// MarshalText implements [encoding.TextMarshaler].
func (pairs GammaPairs) MarshalText() (text []byte, err error) {
	if slices.Equal(pairs, AllGammas()) {
		return []byte("all"), nil
	}
	for _, pair := range pairs {
		text = fmt.Appendf(text, "(%v %v)", pair.Sink, pair.Source)
	}
	return text, nil
}

// sorted returns the pairs in the order of a file's records.
func (pairs GammaPairs) sorted() GammaPairs {
	return slices.SortedStableFunc(slices.Values(pairs), func(a, b qcd.GammaPair) int { return cmp.Compare(sinkRank(a.Sink), sinkRank(b.Sink)) })
}

// Ends is the operators of a baryon: Left at its source and Right at its sink.
type Ends struct{ Left, Right qcd.Interpolator }

// BaryonGammas is written as "((A B) (A B))" for each element. A shorthand such as
// j12 may stand for an "(A B)".
type BaryonGammas []Ends

var shorthands = map[string]string{
	"j12":      "(Identity SigmaXZ)",
	"j12_alt1": "(Gamma5 MinusSigmaYT)",
	"j12_alt2": "(Identity GammaYGamma5)",
	"j32X":     "(Identity MinusGammaZGamma5)",
	"j32Y":     "(Identity GammaT)",
	"j32Z":     "(Identity GammaXGamma5)",
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (list *BaryonGammas) UnmarshalText(text []byte) error {
	spelled := gammaToken.ReplaceAllStringFunc(string(text), func(token string) string { return cmp.Or(shorthands[token], token) })
	groups, err := parseGroups(spelled, "((GG)(GG))", "((Identity SigmaXZ) (Identity SigmaXZ)) (j32X j32Y)")
	*list = nil
	for _, g := range groups {
		*list = append(*list, Ends{qcd.Interpolator{A: g[0], B: g[1]}, qcd.Interpolator{A: g[2], B: g[3]}})
	}
	return err
}

// MarshalText implements [encoding.TextMarshaler].
func (list BaryonGammas) MarshalText() (text []byte, err error) {
	for _, e := range list {
		text = fmt.Appendf(text, "((%v %v) (%v %v))", e.Left.A, e.Left.B, e.Right.A, e.Right.B)
	}
	return text, nil
}
