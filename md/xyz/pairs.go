package xyz

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft-hpc/weft/md/internal/scan"
)

// A pair is a key of the comment line, in lower case, and its value without quotes.
type pair struct{ key, value string }

// splitPairs returns the key=value pairs of a comment line, and drops other words.
func splitPairs(line string) ([]pair, error) {
	var pairs []pair
	// Numbers and flags after a bare value belong to it, as in pbc=T T F.
	open, strays := false, 0
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		key, rest, closed := token(line, "=")
		if !closed {
			// Each of these costs a search to the end of the line.
			if strays++; strays > mostStrays {
				return nil, errors.New("the comment line has quotes or brackets that are never closed")
			}
		}
		after, isKey := strings.CutPrefix(strings.TrimSpace(rest), "=")
		if !isKey {
			_, notNumber := scan.Float([]byte(strings.Trim(key, ",")))
			_, isFlag := parseFlag(strings.Trim(key, ","))
			if open = open && (notNumber == nil || isFlag) && len(pairs[len(pairs)-1].value) < longestBare; open {
				pairs[len(pairs)-1].value += " " + key
			}
			line = rest
			continue
		}
		after = strings.TrimSpace(after)
		value, rest, closed := token(after, "")
		if !closed {
			return nil, fmt.Errorf("the value of %.40q opens with %c and is never closed", key, after[0])
		}
		pairs, line = append(pairs, pair{strings.ToLower(key), value}), rest
		open = len(value) == len(after)-len(rest)
	}
	return pairs, nil
}

// These keep the time for a long line linear.
const (
	longestBare = 1 << 10
	mostStrays  = 8
)

var closers = map[byte]byte{'"': '"', '\'': '\'', '[': ']', '{': '}'}

// token cuts a quoted or bracketed string from the start of text, or else a word that
// ends at a space or at one of stops. An opening that is never closed counts as a word.
func token(text, stops string) (value, rest string, closed bool) {
	if text == "" {
		return "", "", true
	}
	closer, enclosed := closers[text[0]]
	if enclosed {
		var inside []byte
		for i, depth := 1, 1; i < len(text); i++ {
			switch c := text[i]; {
			case c == '\\' && i+1 < len(text):
				i++
			case c == closer:
				depth--
			case c == text[0]:
				depth++
			}
			if depth == 0 {
				return string(inside), text[i+1:], true
			}
			inside = append(inside, text[i])
		}
	}
	end := strings.IndexFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(stops, r) })
	if end < 0 {
		end = len(text)
	}
	return text[:end], text[end:], !enclosed
}

// items returns the elements of a vector or matrix in any of its spellings.
func items(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",[]", r) })
}

func parseFlag(word string) (value, ok bool) {
	value, err := strconv.ParseBool(strings.ToLower(word))
	return value, err == nil
}
