package main

import "slices"

// simplify repeats the small rewrites until they find nothing.
func (f *flow) simplify() {
	for size := 0; size != len(f.code); {
		size = len(f.code)
		f.threadJumps()
		f.dropDeadCode()
		if f.isPlain() {
			f.dropDeadWrites()
		}
		f.code = peephole(f.code)
	}
}

// shareFaults sends every failed nil or bounds check to one call of sigpanic. The runtime takes the frame
// that calls sigpanic for dead, so the return address of any one check will do. A function that waits just ends.
func (f *flow) shareFaults(m *module) {
	fault, callLength := int64(f.labels), len(pushReturn)+3
	if f.waits {
		fault = f.unwindLabel()
	}
	var shared, kept []instruction
	for _, in := range f.code {
		kept = append(kept, in)
		call := len(kept) - callLength
		if in.op != opReturn || call < 0 || !startsWith(kept[call:], pushReturn...) {
			continue
		}
		start := call
		if callee := m.callee(kept[len(kept)-2]); failsBounds(callee) {
			start = skipArguments(kept, call, 2*wordBytes)
		} else if callee != sigpanic {
			continue
		}
		shared = append(slices.Clone(kept[call:len(kept)-2]), is(opCall, int64(m.indices[sigpanic])), in)
		kept = append(kept[:start], is(opJump, fault))
	}
	f.code = kept
	if shared != nil && !f.waits {
		f.code = slices.Concat(kept, []instruction{is(opLabel, fault)}, shared)
		f.labels++
	}
}

// skipArguments steps back from a call over the stores of its arguments, which take size bytes, and the values that they need.
func skipArguments(code []instruction, at int, size int64) int {
	for {
		last := code[at-1]
		start := operandStart(code, at-1)
		switch {
		case start >= 0 && last.op == opLocalSet && last.n != localSP:
			at = start
		case start > 0 && isStore(last.op) && last.n < size && endsWith(code[:start], get(localSP)):
			at = start - 1
		default:
			return at
		}
	}
}

// operandStart finds where the value on top of the stack at code[end] starts to be computed, or is -1.
func operandStart(code []instruction, end int) int {
	for needed := 1; end > 0 && inputs(code[end-1].op) >= 0; {
		end--
		needed += inputs(code[end].op) - 1
		if needed == 0 {
			return end
		}
	}
	return -1
}

func isJump(op int) bool { return op == opJump || op == opJumpIf }

// leaves reports whether the instruction after this one is never the next to run.
func leaves(op int) bool { return op == opJump || op == opReturn || op == opUnreachable }

// threadJumps makes a jump to a jump go straight on.
func (f *flow) threadJumps() {
	onward := map[int64]int64{}
	for i, in := range f.code[1:] {
		if f.code[i].op == opLabel && (in.op == opJump || in.op == opLabel) {
			onward[f.code[i].n] = in.n
		}
	}
	for i, in := range f.code {
		if label, ok := onward[in.n]; ok && isJump(in.op) {
			f.code[i].n = label
		}
	}
}

// dropDeadCode removes the labels that nothing names, and the code that only they led to.
func (f *flow) dropDeadCode() {
	named := make([]bool, f.labels)
	for _, label := range f.resumeAt {
		named[max(label, 0)] = true
	}
	for _, in := range f.code {
		if isJump(in.op) {
			named[in.n] = true
		}
	}
	kept, reached, depth := f.code[:0], true, 0
	for _, in := range f.code {
		if in.op == opLabel && !named[in.n] {
			continue
		}
		reached = reached || in.op == opLabel
		if reached {
			kept = append(kept, in)
		}
		depth += nesting(in.op)
		if depth == 0 && leaves(in.op) {
			reached = false
		}
	}
	f.code = kept
}

// returnInPlace replaces each jump to a bare return by a return. That is longer, but always the same bytes,
// whereas a branch must count the blocks around it. Such jumps follow every call and check.
func (f *flow) returnInPlace() {
	returns := map[int64][]instruction{}
	for i, in := range f.code {
		if startsWith(f.code[i:], is(opLabel, anything), i32(anything), bare(opReturn)) {
			returns[in.n] = f.code[i+1 : i+3]
		}
	}
	var code []instruction
	for _, in := range f.code {
		switch answer := returns[in.n]; {
		case in.op == opJumpIf && answer != nil:
			code = append(code, is(opIf, noResult), answer[0], answer[1], bare(opEnd))
		case in.op == opJump && answer != nil:
			code = append(code, answer...)
		default:
			code = append(code, in)
		}
	}
	f.code = code
	f.dropDeadCode()
}
