package main

import "runtime"

type (
	sized   interface{ size() int }
	named   interface{ Name() string }
	square  struct{ side int }
	label   struct{ text, suffix string }
	wrongly int // its method has another signature
)

func (s square) size() int    { return s.side * s.side }
func (l label) size() int     { return len(l.text) }
func (l label) Name() string  { return l.text + l.suffix }
func (w wrongly) size() int64 { return int64(w) }

var values = []any{square{3}, &square{4}, label{"a", "b"}, wrongly(1), "text", 2.5, []int{1}, [2]string{"x", "y"}}

// huge has so many pointers that the runtime builds its pointer mask from its parts.
type huge struct {
	count int
	rows  [40000]struct {
		value float64
		node  *node
	}
}

var hugeValue *huge

// useTypes does all that makes the runtime read the description of a type.
func useTypes() {
	others := []any{square{3}, label{"a", string(rune('a' + len(values)/8))}, [2]string{"x", "z"}}
	for _, value := range values {
		switch value := value.(type) {
		case named:
			print(value.Name(), value.(sized).size())
		case sized:
			print(value.size())
		case string:
			print(value)
		case []int:
			print(len(value))
			continue
		default:
			print("other")
		}
		for _, other := range others {
			print(" ", value == other)
		}
		println()
	}
	println("assertion", failsAssertion(values[0]))

	hugeValue = new(huge)
	byLabel := map[label]*node{}
	queue := make(chan *node, 100)
	for i := range 100 {
		hugeValue.rows[i*400].node = &node{value: i}
		byLabel[label{string(rune('a' + i)), "!"}] = &node{value: i}
		queue <- &node{value: i}
	}
	runtime.GC()
	churn()
	sum := 0
	for i := range 100 {
		sum += hugeValue.rows[i*400].node.value + byLabel[label{string(rune('a' + i)), "!"}].value + (<-queue).value
	}
	println("held", sum)
}

func failsAssertion(value any) (failed bool) {
	defer func() { failed = recover().(runtime.Error).Error() != "" }()
	return value.(named).Name() == ""
}
