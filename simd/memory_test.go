package simd

import (
	"strings"
	"testing"
)

func TestLeastLimitIsNamed(t *testing.T) {
	defer func(old func() []limit) { residentLimits = old }(residentLimits)
	held := float64(mapped.Load())
	residentLimits = func() []limit { return []limit{{held + 9e7, "wide"}, {held + 2e7, "narrow"}} }
	if err := CheckMemory(1e7); err != nil {
		t.Error(err)
	}
	if err := CheckMemory(1e12); err == nil || !strings.Contains(err.Error(), "narrow") {
		t.Errorf("got %v", err)
	}
}
