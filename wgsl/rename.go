package wgsl

import "strings"

// A Rename is a declaration's old and new name. A member's old name is "Structure.member".
type Rename struct{ From, To string }

// Compose returns the renames that lead from the oldest names to the newest. The first list has no members.
func Compose(first, second []Rename) []Rename {
	if len(first) == 0 {
		return second
	}
	oldest := map[string]string{}
	for _, earlier := range first {
		oldest[earlier.To] = earlier.From
	}
	renamedAgain := map[string]bool{}
	for i, later := range second {
		name, _, _ := strings.Cut(later.From, ".")
		if from, ok := oldest[name]; ok {
			second[i].From, renamedAgain[later.From] = from+later.From[len(name):], true
		}
	}
	for _, earlier := range first {
		if !renamedAgain[earlier.To] {
			second = append(second, earlier)
		}
	}
	return second
}
