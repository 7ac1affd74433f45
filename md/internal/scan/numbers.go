package scan

import (
	"bytes"
	"errors"
	"math"
	"strconv"
)

// Float parses a number, whose exponent may follow Fortran's D.
func Float(word []byte) (float64, error) {
	x, err := strconv.ParseFloat(string(word), 64)
	if err == nil {
		return x, nil
	}
	if i := bytes.IndexAny(word, "dD"); i >= 0 {
		return strconv.ParseFloat(string(word[:i])+"e"+string(word[i+1:]), 64)
	}
	return x, err
}

// Integer parses word i, which an error calls what.
func (s *Scanner) Integer(i int, what string, lo, hi int64) int64 {
	n, err := strconv.ParseInt(string(s.Words[i]), 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		s.Fail("%s %.40q is not an integer; write it in digits only", what, s.Words[i])
	} else if err != nil || n < lo || n > hi {
		s.Fail("%s %.40s is out of range; it must be from %d to %d", what, s.Words[i], lo, hi)
	}
	return n
}

// Number parses word i, which an error calls what.
func (s *Scanner) Number(i int, what string) float64 {
	x, err := Float(s.Words[i])
	if errors.Is(err, strconv.ErrSyntax) {
		s.Fail("%s %.40q is not a number; write it like -1.5 or 2e-3", what, s.Words[i])
	} else if math.IsNaN(x) || math.IsInf(x, 0) {
		s.Fail("%s %.40s is not finite", what, s.Words[i])
	}
	return x
}

// Vector parses words i to i+2.
func (s *Scanner) Vector(i int, what string) [3]float64 {
	return [3]float64{s.Number(i, what), s.Number(i+1, what), s.Number(i+2, what)}
}

// ID parses word i as an atom's id.
func (s *Scanner) ID(i int) int64 { return s.Integer(i, "atom id", 1, math.MaxInt64) }

// ImageFlag parses word i as the number of edges that an atom has travelled.
func (s *Scanner) ImageFlag(i int) int32 {
	return int32(s.Integer(i, "image flag", math.MinInt32, math.MaxInt32))
}
