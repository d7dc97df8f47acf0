package main

import "slices"

// rewriteCode rewrites every function whose flow of control can be recovered, and adds the stubs that they need.
func rewriteCode(m *module, t *tables) error {
	functions := make([]function, len(m.bodies))
	for i, body := range m.bodies {
		functions[i] = decodeFunction(body)
	}
	mayWait := m.isReactor() && m.hasOneGoroutine(functions)
	barrierFlag, err := findBarrierFlag(m, functions)
	if err != nil && mayWait {
		return err
	}

	flows := make([]*flow, len(functions))
	waits := make([]bool, len(functions))
	for i := range functions {
		if f, ok := recoverFlow(m, functions[i].code); ok {
			flows[i] = f
			waits[i] = mayWait && m.isProgram(m.imports+i) && t.canRenumber(i) && !f.hasTailCall(m)
		}
	}

	s := stubs{module: m, tables: t, waits: waits, functions: slices.Clone(functions), indexOf: map[int64]int64{}}
	for i, f := range flows {
		if f == nil {
			continue
		}
		if waits[i] {
			f.resumeAt = f.resumeAt[:1]
			s.redirect(f)
			f.dropBarriers(barrierFlag)
		}
		f.simplify(m)
		t.renumber(f, i, waits[i])
		functions[i].code = f.structure()
	}
	functions = append(functions, s.functions[len(functions):]...)

	moveReturnAddresses(m, functions)
	for i, f := range flows {
		if f != nil {
			functions[i].shareFunctionNumber(firstFunctionNumber + i)
		}
	}
	m.setFunctions(functions)
	return nil
}
