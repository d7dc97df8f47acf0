package main

import "slices"

// The runtime walks the stack only during a call that may unwind. A function is shallow if it leads to no such call, and
// needs little stack with all that it calls. Nothing ever sees its frame, so it gets no return address. Nor does it
// check the stack: below the guard, Go keeps room for chains of functions that do not check.

// A reach is what calling a function may lead to.
type reach struct {
	stack  int64 // in bytes
	mayEnd bool  // by a fault or a panic
}

// unbounded is the reach of a function that may unwind, or that calls itself.
var unbounded = reach{stack: 1 << 30, mayEnd: true}

// isShallow leaves half of the room below the guard to callers that do not check either.
func (b *bridge) isShallow(index int64) bool {
	return b.reach(index).stack <= int64(b.tables.uncheckedStack/2)
}

func (b *bridge) mayEnd(index int64) bool { return b.reach(index).mayEnd }

func (b *bridge) reach(index int64) reach {
	if r, known := b.reaches[index]; known {
		return r
	}
	b.reaches[index] = unbounded // for recursion
	body := int(index) - b.imports
	if !b.waits(index) {
		if b.alwaysReturns(body) {
			b.reaches[index] = reach{stack: b.tables.frameSize(body) + wordBytes}
		}
		return b.reaches[index]
	}

	var r reach
	f := b.flows[body]
	for i, in := range f.code {
		var callee reach
		switch {
		case startsWith(f.code[i:], directCall...):
			callee = b.reach(f.code[i+len(directCall)-1].n)
		case in.op == opCallIndirect:
			callee = unbounded
		case isJump(in.op) && in.n == f.unwindLabel():
			r.mayEnd = r.mayEnd || !endsWith(f.code[:i], reloadSP...) // or else it follows a call
		case in.op == opLabel && in.n == f.unwindLabel():
			r.mayEnd = r.mayEnd || !leaves(f.code[i-1].op)
		}
		r = reach{max(r.stack, callee.stack), r.mayEnd || callee.mayEnd}
	}
	r.stack += b.prologues[body].frame + wordBytes
	b.reaches[index] = r
	return r
}

// alwaysReturns holds for a function such as memmove: it calls no other in Go's way, and does not switch stacks.
func (b *bridge) alwaysReturns(body int) bool {
	code := b.linked[body].code
	for i, in := range code {
		callsGo := in.op == opCall && int(in.n) >= b.imports && b.signatures[int(in.n)-b.imports] == goFunctionType
		if callsGo || in.op == opCallIndirect || in.op == opReturn && !endsWith(code[:i], i32(0)) {
			return false
		}
	}
	return endsWith(code, bare(opUnreachable), bare(opEnd))
}

// frameSize is the largest that a function's frame gets.
func (t *tables) frameSize(body int) int64 {
	index, found := t.recordOf(body)
	if !found {
		return unbounded.stack
	}
	sizes := decodePCTable(t.slice(t.modulePCTables), t.records[index].get(t.recordFrameSizes))
	return int64(slices.Max(append(sizes, 0)))
}
