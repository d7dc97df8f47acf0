// Package order sorts slices of any type with one copy of the algorithm. Package slices makes a copy for each type of
// element, and each adds about a kilobyte to the download.
package order

import "sort"

// Stable sorts a slice, and keeps equal elements in their order.
func Stable[E any](list []E, compare func(a, b E) int) {
	for i := 1; i < len(list); i++ {
		if compare(list[i], list[i-1]) < 0 {
			sort.Stable(&sorter[E]{list, compare})
			return
		}
	}
}

type sorter[E any] struct {
	list    []E
	compare func(a, b E) int
}

func (s *sorter[E]) Len() int           { return len(s.list) }
func (s *sorter[E]) Less(i, j int) bool { return s.compare(s.list[i], s.list[j]) < 0 }
func (s *sorter[E]) Swap(i, j int)      { s.list[i], s.list[j] = s.list[j], s.list[i] }
