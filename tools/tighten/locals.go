package main

// A localSet has a bit for each local. Go uses at most fifty.
type localSet uint64

// liveAfter says, for each instruction, which locals may be read after it before they are written.
func (f *flow) liveAfter() []localSet {
	after := make([]localSet, len(f.code))
	atLabel := make([]localSet, f.labels)
	for changed := true; changed; {
		changed = false
		var live localSet
		var atEnds []localSet // of the ifs around the instruction
		for i := len(f.code) - 1; i >= 0; i-- {
			in := f.code[i]
			after[i] = live
			switch in.op {
			case opLabel:
				changed = changed || atLabel[in.n] != live
				atLabel[in.n] = live
			case opJump:
				live = atLabel[in.n]
			case opJumpIf:
				live |= atLabel[in.n]
			case opReturn, opUnreachable:
				live = 0
			case opLocalGet:
				live |= 1 << in.n
			case opLocalSet, opLocalTee:
				live &^= 1 << in.n
			case opEnd:
				atEnds = append(atEnds, live)
			case opIf:
				live |= atEnds[len(atEnds)-1]
				atEnds = atEnds[:len(atEnds)-1]
			}
		}
	}
	return after
}

// isPlain reports whether the only constructs of a function are ifs with one arm, as liveAfter needs. Assembly has others.
func (f *flow) isPlain() bool {
	for _, in := range f.code {
		isLocal := in.op >= opLocalGet && in.op <= opLocalTee
		if in.op == opBlock || in.op == opLoop || in.op == opElse || in.op == opBr || in.op == opBrIf || isLocal && in.n >= 64 {
			return false
		}
	}
	return true
}

// dropDeadWrites removes the writes of locals that nothing reads. Those of the stack pointer are part of the shapes of calls.
func (f *flow) dropDeadWrites() {
	live := f.liveAfter()
	var out []instruction
	for i, in := range f.code {
		isDead := (in.op == opLocalSet || in.op == opLocalTee) && live[i]>>in.n&1 == 0 && in.n != localSP
		switch {
		case !isDead:
			out = append(out, in)
		case in.op == opLocalSet:
			out = append(out, bare(opDrop))
		}
	}
	f.code = out
}
