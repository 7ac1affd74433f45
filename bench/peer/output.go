package peer

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var errorParagraph = regexp.MustCompile(`(?m)^(ERROR|Fatal error).*(\n.+)*`)

// complaint returns, on one line, the first error in a peer's output, or else
// the end of that output.
func complaint(output []byte) []byte {
	text := errorParagraph.Find(output)
	if text == nil {
		text = output[max(0, len(output)-400):]
	}
	return bytes.Join(bytes.Fields(text), []byte{' '})
}

// labelled returns the rest of the last line of text that starts with label.
func labelled(text, label string) (string, error) {
	i := strings.LastIndex("\n"+text, "\n"+label)
	if i < 0 {
		return "", fmt.Errorf("the output has no line that starts with %q", label)
	}
	rest, _, _ := strings.Cut(text[i+len(label):], "\n")
	return strings.TrimSpace(rest), nil
}

// scanLabelled parses the numbers that follow label on its line.
func scanLabelled(text, label string, values ...*float64) error {
	rest, err := labelled(text, label)
	if err != nil {
		return err
	}
	return scanNumbers(rest, values...)
}

// scanNumbers parses the first words of line, which must be finite numbers.
func scanNumbers(line string, values ...*float64) error {
	words := strings.Fields(line)
	if len(words) < len(values) {
		return fmt.Errorf("the output has %q in place of %d numbers", line, len(values))
	}
	for i, v := range values {
		x, err := strconv.ParseFloat(words[i], 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("the output has %q in place of a finite number", words[i])
		}
		*v = x
	}
	return nil
}
