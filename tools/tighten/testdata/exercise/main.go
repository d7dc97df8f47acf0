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

// tangle jumps into and across loops, and yields inside them.
func tangle(n int, out func(int)) {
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
				out(sum)
			}
			sum += len(make([]byte, 40000+k))
		}
	}
second:
	if i++; i < 4 {
		goto first
	}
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

// faultInDeferred has a deferred call fault during another panic, after the stack has moved. The runtime is that call's caller.
func faultInDeferred(items []int) (result *node) {
	kept := node{value: 7}
	defer func() {
		var total int
		grow(2000, &total)
		if _, ok := recover().(runtime.Error); ok {
			result = &node{value: kept.value}
		}
	}()
	defer func() { kept.value += descend(1000, items) }()
	panic("first")
}

// descend ends in a function that is too small to check the stack, at every depth of the stack in turn.
func descend(depth int, items []int) int {
	if depth == 0 {
		return pick(items, len(items))
	}
	return pick(items, 0) + descend(depth-1, items)
}

var pick = func(items []int, i int) int { return check(4, items[i:], nil) }

type stepper interface{ step(depth int) int }

// A wrapped gets its method by a tail call.
type wrapped struct{ *sinker }

type sinker struct {
	next    stepper
	cleanUp int
}

// step recurses through every kind of call, and panics at the bottom. Some frames on the way have deferred calls,
// and a few of those recover, so that the frames above them must go on and those below must not.
func (s *sinker) step(depth int) (sum int) {
	switch {
	case depth == 0:
		return len(make([]byte, s.cleanUp-1<<40)) // the runtime panics
	case depth%50 == 0:
		return s.guarded(depth)
	case depth%7 == 0:
		for range slices.Values([]int{1}) {
			sum = s.next.step(depth-1) + 2
		}
		return sum
	}
	return s.next.step(depth-1) + 1
}

func (s *sinker) guarded(depth int) (sum int) {
	defer func() {
		s.cleanUp++
		runtime.GC()
		if depth%150 == 0 && recover() != nil {
			sum = 1000
		}
	}()
	sum = s.next.step(depth - 1)
	if depth%200 == 0 {
		panic("again")
	}
	return sum
}

// churn rewires a list while its garbage starts many collections.
func churn() (sum int) {
	nodes := make([]*node, 64)
	for i := range 6000 {
		garbage = make([]byte, 20000)
		fresh := &node{value: i, left: nodes[i*7%64]}
		nodes[i*7%64], nodes[i%64] = nodes[i%64], fresh
	}
	for _, n := range nodes {
		for ; n != nil; n = n.left {
			sum += n.value
		}
	}
	return sum
}

// copies moves bytes of every short length over themselves, in both directions, and then arrays of odd sizes.
func copies() (hash uint32) {
	var bytes [300]byte
	mix := func() {
		for i := range bytes {
			hash = hash*31 + uint32(bytes[i])
			bytes[i] = byte(i + 1)
		}
	}
	for length := range 40 {
		for from := range 20 {
			copy(bytes[10:10+length], bytes[from:])
			mix()
		}
	}
	for from := range 20 {
		*(*[45]byte)(bytes[10:]) = [45]byte(bytes[from:])
		*(*[128]byte)(bytes[100:]) = [128]byte(bytes[90+from:])
		*(*[53]byte)(bytes[230+from/2:]) = [53]byte{}
		mix()
	}
	return hash
}

var garbage []byte

func main() { run() }

func run() {
	s := &sinker{}
	s.next = wrapped{s}
	println("sink", s.step(780), s.cleanUp)
	println("churn", churn())
	useTypes()
	println("copies", copies())

	total := 0
	for n := grow(3000, &total); n != nil; n = n.left {
		total += n.right.value
	}
	println("grow", total)

	for n := 9; n <= 10; n++ {
		hash := uint32(0)
		pipe(func(out func(int)) { tangle(n, out) }, func(sum int) { hash = hash*31 + uint32(sum) })
		println("tangle", hash)
	}

	for which := range 5 {
		println("fault", faults(which, []int{1, 2, 3}, nil).value)
	}
	println("deferred", faultInDeferred([]int{1, 2}).value)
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
