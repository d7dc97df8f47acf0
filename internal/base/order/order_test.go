package order

import (
	"slices"
	"testing"
)

func TestEqualElementsKeepTheirOrder(t *testing.T) {
	words := []string{"ccc", "b", "aaa", "a", "dd"}
	Stable(words, func(a, b string) int { return len(a) - len(b) })
	if want := []string{"b", "a", "dd", "ccc", "aaa"}; !slices.Equal(words, want) {
		t.Error(words)
	}
}
