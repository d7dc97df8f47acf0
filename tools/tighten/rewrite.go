package main

import "slices"

// rewriteCode rewrites every function whose flow of control can be recovered. It returns their flows, by body.
func rewriteCode(m *module, t *tables) ([]*flow, error) {
	functions := make([]function, len(m.bodies))
	for i, body := range m.bodies {
		functions[i] = decodeFunction(body)
	}
	functions[m.indices["runtime.findfunc"]-m.imports] = t.findFunction(len(functions))
	mayWait := m.isReactor() && m.hasOneGoroutine(functions)
	barrierFlag, err := findBarrierFlag(m, functions)
	if err != nil && mayWait {
		return nil, err
	}

	var waiting []int
	flows := make([]*flow, len(functions))
	for i := range functions {
		f, ok := recoverFlow(m, functions[i].code)
		if !ok {
			continue
		}
		flows[i] = f
		f.waits = mayWait && m.isProgram(m.imports+i) && t.canRenumber(i) && !f.hasTailCall()
		if f.waits {
			waiting = append(waiting, i)
			f.resumeAt = f.resumeAt[:1]
			f.dropBarriers(barrierFlag)
		}
		f.code = peephole(f.code)
		if m.printsDetails(m.imports + i) {
			f.dropPrints(m, t)
			f.trapEarly(m)
		}
		f.shareFaults(m)
		f.simplify()
		t.renumber(f, i)
	}

	b := newBridge(m, t, slices.Clone(functions), flows)
	for _, i := range waiting {
		if err := b.wait(i); err != nil {
			return nil, err
		}
		functions[i].locals = slices.Clone(functions[i].locals)
		functions[i].locals[firstLocalCount]-- // the stack pointer has become a parameter
		m.signatures[i] = m.signature(2, 1)
	}
	for i, f := range flows {
		if f != nil {
			f.reorder()
			f.simplify()
			f.returnInPlace()
			functions[i].code = f.structure()
		}
		if mayWait && (f == nil || !f.waits) {
			b.adapt(functions[i].code)
		}
	}
	functions = append(functions, b.added...)

	moveReturnAddresses(m, functions)
	for i, f := range flows {
		if f != nil {
			functions[i].shareFunctionNumber(firstFunctionNumber + i)
		}
	}
	m.setFunctions(functions)
	m.shortenCopies()
	return flows, nil
}
