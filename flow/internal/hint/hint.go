// Package hint finds the name that a misspelt one was meant to be.
package hint

import (
	"fmt"
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the word, since a comparison takes the product of two lengths.
const longest = 100

// Nearest returns "; did you mean NAME?", or nothing if no name shares half of
// the word. Of equally near names it takes the first in the alphabet.
func Nearest(word string, names iter.Seq[string]) string {
	if len(word) > longest {
		return ""
	}
	lower := strings.ToLower(word)
	best, least := "", max(2, len(word)/2)
	for name := range names {
		if name == word || len(name) > len(word)+least || len(name) < len(word)-least {
			continue
		}
		d := levenshtein.ComputeDistance(lower, strings.ToLower(name))
		if d < least || d == least && (best == "" || name < best) {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
