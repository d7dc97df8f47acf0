// Exercise uses all that depends on resuming a function or reading its frame, and prints what it finds.
package main

import (
	"runtime"
	"slices"
)

type node struct {
	left, right *node
	value       int
}

// grow moves the stack many times, while frames hold pointers into it and into the heap.
func grow(depth int, total *int) *node {
	local := depth
	if depth == 0 {
		runtime.GC()
		return nil
	}
	n := &node{value: depth}
	for range 2 {
		if n.left == nil {
			n.left = grow(depth-1, &local)
		}
		n.right = &node{value: local}
	}
	*total += n.right.value % 7
	return n
}

// tangle jumps into and across loops, and switches goroutines inside them.
func tangle(n int, out chan<- int) {
	sum, i := 0, 0
	if n%2 == 0 {
		goto second
	}
first:
	for j := range n {
		for k := j; k < n; k++ {
			switch (j + k) % 5 {
			case 0:
				runtime.Gosched()
			case 1:
				continue
			case 2:
				out <- sum
			}
			sum += len(make([]byte, 40000+k))
		}
	}
second:
	if i++; i < 4 {
		goto first
	}
	close(out)
}

// faults recovers from each kind of failed check, with a collection during the panic.
func faults(which int, items []int, p *node) (result *node) {
	for range 1 + which%2 { // in a loop a defer is a record, and otherwise inline
		defer func() {
			var total int
			grow(300, &total)
			if _, ok := recover().(runtime.Error); ok {
				result.value += 100
			}
		}()
	}
	result = &node{value: which}
	result.value += check(which, items, p)
	return result
}

//go:noinline
func check(which int, items []int, p *node) int {
	switch which {
	case 0:
		return items[len(items)+which]
	case 1:
		return len(items[which+1 : which])
	case 2:
		return p.value
	case 3:
		return which / (which - len(items))
	}
	return items[1]
}

func inlineDefer(items []int) (recovered any) {
	defer func() { runtime.GC(); recovered = recover() != nil }()
	return items[5]
}

func main() {
	total := 0
	for n := grow(3000, &total); n != nil; n = n.left {
		total += n.right.value
	}
	println("grow", total)

	for n := 9; n <= 10; n++ {
		out := make(chan int)
		go tangle(n, out)
		hash := uint32(0)
		for sum := range out {
			hash = hash*31 + uint32(sum)
		}
		println("tangle", hash)
	}

	for which := range 5 {
		println("fault", faults(which, []int{1, 2, 3}, nil).value)
	}
	println("inline", inlineDefer(nil).(bool))

	table := map[string]float64{}
	for i := range 5000 {
		table[string(rune('a'+i%700))] += float64(i) / 4
	}
	var values []float64
	for _, value := range table {
		values = append(values, value)
	}
	slices.Sort(values)
	println("map", len(values), int(values[350]))
}
