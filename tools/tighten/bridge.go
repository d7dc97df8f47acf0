package main

import "slices"

// A bridge adds the functions that stand between the two ways of calling (see waiting.go). One that waits calls any other
// through a stub, and any other calls it through an adapter.
type bridge struct {
	*module
	tables *tables

	// These are by body. Only a function that waits has a prologue.
	linked    []function
	flows     []*flow
	prologues []prologue

	reaches map[int64]reach
	added   []function
	indexOf map[helper]int64
}

// newBridge cuts the prologues of the functions that wait, and finds what each of them can reach.
func newBridge(m *module, t *tables, linked []function, flows []*flow) *bridge {
	b := &bridge{module: m, tables: t, linked: linked, flows: flows, reaches: map[int64]reach{}, indexOf: map[helper]int64{}}
	b.prologues = make([]prologue, len(flows))
	for body, f := range flows {
		if f != nil && f.waits {
			b.prologues[body] = f.cutPrologue(m)
		}
	}
	for body := range flows {
		b.reach(int64(m.imports + body))
	}
	return b
}

// A helper names an added function.
type helper struct {
	kind   string
	callee int64
}

// anyCallee stands for the callee of an indirect call. Its helpers take the function's number as their last parameter.
const anyCallee = -1

func (b *bridge) waits(index int64) bool {
	body := int(index) - b.imports
	return body >= 0 && b.flows[body] != nil && b.flows[body].waits
}

// target is what a function that waits calls in place of callee.
func (b *bridge) target(callee int64) int64 {
	if b.waits(callee) {
		return callee
	}
	return b.stub(callee)
}

// add returns the index of a helper, which it makes on the first call. All of a helper's values are i32s.
func (b *bridge) add(h helper, parameters int, code func() []instruction) int64 {
	if index, ok := b.indexOf[h]; ok {
		return index
	}
	const values = 5 // parameters and locals
	f := function{locals: []byte{1, byte(values - parameters), typeI32}, code: append(code(), bare(opEnd))}
	b.indexOf[h] = int64(b.imports + len(b.linked) + len(b.added))
	b.added = append(b.added, f)
	b.signatures = append(b.signatures, b.signature(parameters, 1))
	return b.indexOf[h]
}

var (
	goroutine = list(is(opGlobalGet, globalG), bare(opWrap))
	// pushAddress pushes the first parameter on the stack that the second points at.
	pushAddress = list(get(localSP), i32(wordBytes), bare(opI32Sub), tee(localSP), get(localReturn), bare(opExtend), store64(0))
)

// depth is the distance of the stack pointer from the top of its stack, which stays the same when the stack moves.
func (b *bridge) depth(sp instruction) []instruction {
	return slices.Concat(goroutine, list(load32(int64(b.tables.stackTop)), sp, bare(opI32Sub)))
}

// ifWaits starts an if on whether the function with some number waits.
func (b *bridge) ifWaits(number instruction) []instruction {
	return list(number, instruction{op: opI32Load8U, n: int64(b.tables.marks() - firstFunctionNumber), extra: "\x00"}, is(opIf, noResult))
}

// stub is a function that calls callee in Go's way, and waits for it to return.
func (b *bridge) stub(callee int64) int64 {
	const number, caller, callerDepth = 2, 3, 4
	parameters, call := 2, list(i32(0), is(opCall, callee))
	var shortCut []instruction
	if callee == anyCallee {
		parameters, call = 3, list(i32(0), get(number), callIndirect)
		shortCut = append(b.ifWaits(get(number)), get(localReturn), get(localSP), get(number), b.callWaiting(), bare(opReturn), bare(opEnd))
	}
	call = slices.Concat(pushAddress, list(get(localSP), is(opGlobalSet, globalSP)), call)
	return b.add(helper{"stub", callee}, parameters, func() []instruction {
		if callee != anyCallee && b.isShallow(callee) {
			return append(call, bare(opDrop), is(opGlobalGet, globalSP))
		}
		return slices.Concat(
			shortCut,
			goroutine, list(set(caller)), b.depth(get(localSP)), list(set(callerDepth)),
			call, list(is(opIf, noResult), get(caller), get(callerDepth), is(opCall, b.waiter()), bare(opReturn), bare(opEnd)),
			list(is(opGlobalGet, globalSP)),
		)
	})
}

// waiter is a function that resumes frames, as the runtime's main loop does, until the next one is that of a stub's caller.
// If that goroutine is about to resume a frame nearer to the top instead, a panic has ended the caller.
func (b *bridge) waiter() int64 {
	const caller, callerDepth = 0, 1
	depth := b.depth(is(opGlobalGet, globalSP))
	return b.add(helper{kind: "waiter"}, 2, func() []instruction {
		return slices.Concat(
			list(is(opLoop, noResult)),
			goroutine, list(get(caller), bare(opI32Ne)), depth, list(get(callerDepth), bare(opI32GtU), bare(opI32Or), is(opIf, noResult)),
			resumeNext, list(bare(opDrop), is(opBr, 1), bare(opEnd), bare(opEnd)),
			list(is(opGlobalGet, globalSP), i32(0)), depth, list(get(callerDepth), bare(opI32Eq), bare(opSelect)),
		)
	})
}

// grower is a function that enlarges the stack for one that has not made its frame yet. It takes that one's parameters,
// its address, and the extra of its prologue, and returns the new stack pointer.
func (b *bridge) grower(morestack int64) int64 {
	const entry, extra = 2, 3
	return b.add(helper{"grower", morestack}, 4, func() []instruction {
		return slices.Concat(
			pushAddress,
			// If the runtime has asked the goroutine to yield, morestack does only that.
			list(is(opLoop, noResult), get(entry), get(localSP), is(opCall, b.stub(morestack)), tee(localSP), get(extra), bare(opI32Sub)),
			goroutine, list(load32(int64(b.tables.stackGuard)), bare(opI32LeU), is(opBrIf, 0), bare(opEnd)),
			list(get(localSP), i32(wordBytes), bare(opI32Add)),
		)
	})
}

// adapt sends the calls of a function that does not wait through adapters, where they need one.
func (b *bridge) adapt(code []instruction) {
	for i, in := range code {
		switch {
		case in.op == opCall && b.waits(in.n):
			code[i].n = b.adapter(in.n)
		case in.op == opCallIndirect:
			code[i] = is(opCall, b.adapter(anyCallee))
		}
	}
}

// adapter is a function that is called in Go's way, and calls a callee that waits.
func (b *bridge) adapter(callee int64) int64 {
	const number = 1
	parameters, call := 1, list(is(opCall, callee))
	var shortCut []instruction
	if callee == anyCallee {
		parameters, call = 2, list(get(number), b.callWaiting())
		shortCut = append(b.ifWaits(get(number)), bare(opElse), get(localPC), get(number), callIndirect, bare(opReturn), bare(opEnd))
	}
	sp := is(opGlobalGet, globalSP)
	return b.add(helper{"adapter", callee}, parameters, func() []instruction {
		return slices.Concat(
			shortCut, b.depth(sp), list(sp, load32(0), sp, i32(wordBytes), bare(opI32Add)), call, list(is(opCall, b.answerer())),
		)
	})
}

// answerer is a function that turns the answer of an adapter's callee into Go's. It also takes the depth of the adapter.
//
// After a fault, the frames of the functions that it has ended are simply left behind, and the panic starts here.
func (b *bridge) answerer() int64 {
	const adapterDepth, answer = 0, 1
	// The runtime takes the caller of sigpanic for dead, so a function without a frame plays that part.
	standIn := int64(firstFunctionNumber+b.indices["runtime.memmove"]-b.imports) << pcBits
	return b.add(helper{kind: "answerer"}, 2, func() []instruction {
		return slices.Concat(
			list(get(answer), is(opIf, noResult), get(answer), is(opGlobalSet, globalSP), i32(0), bare(opReturn), bare(opEnd)),

			// A stub has seen a panic being recovered further up.
			b.depth(is(opGlobalGet, globalSP)), list(get(adapterDepth), bare(opI32LtS), is(opIf, noResult), i32(1), bare(opReturn), bare(opEnd)),

			b.depth(get(adapterDepth)), list(i32(wordBytes), bare(opI32Sub), is(opGlobalSet, globalSP)),
			list(is(opGlobalGet, globalSP), is(opI64Const, standIn), store64(0), i32(0), is(opCall, int64(b.indices[sigpanic]))),
		)
	})
}

// callWaiting is an indirect call of a function that waits.
func (b *bridge) callWaiting() instruction {
	return instruction{op: opCallIndirect, n: int64(b.signature(2, 1)), extra: "\x00"}
}

var callIndirect = instruction{op: opCallIndirect, n: goFunctionType, extra: "\x00"}

// resumeNext does one step of the runtime's wasm_pc_f_loop: it enters the function whose address is below the stack pointer.
var resumeNext = list(
	is(opGlobalGet, globalSP), i32(wordBytes), bare(opI32Sub), instruction{op: opI32Load16U, extra: "\x01"},
	is(opGlobalGet, globalSP), i32(wordBytes), bare(opI32Sub), instruction{op: opI32Load, n: pcBits / 8, extra: "\x01"},
	callIndirect,
)
