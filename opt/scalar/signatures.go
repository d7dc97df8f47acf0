package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Signatures makes the calls that stay cheaper. It changes only functions whose callers it can all see.
type Signatures struct {
	m      *ir.Module
	sites  []ir.ID
	params []ir.ID
	temps  ir.Table[temporary]
	uses   analysis.Uses
}

// A temporary is what is known of a local variable.
type temporary struct {
	storedIn ir.ID // the region of the latest store to all of it
	calls    int
	copyOnly bool // it only carries a value into one call
}

// eachCallee yields the functions that may change, with their calls.
func (g *Signatures) eachCallee(m *ir.Module, calls *analysis.CallGraph, visit func(f ir.ID, sites []ir.ID)) {
	g.m = m
	g.sites = append(g.sites[:0], calls.Sites...)
	slices.SortStableFunc(g.sites, func(a, b ir.ID) int { return int(m.Arg(a, 0)) - int(m.Arg(b, 0)) })
	for rest := g.sites; len(rest) > 0; {
		f, n, visible := m.Arg(rest[0], 0), 0, true
		for ; n < len(rest) && m.Arg(rest[n], 0) == f; n++ {
			visible = visible && !m.Has(m.Parent(m.Parent(rest[n])), ir.Raw)
		}
		if info := calls.Of(f); visible && !info.Root && !info.Recursive && m.IsStructured(f) {
			g.params = m.Joins(g.params[:0], m.Body(f))
			visit(f, rest[:n])
		}
		rest = rest[n:]
	}
}

// PassByValue undoes how front ends pass arguments, each through a variable of its own.
// One that goes only in becomes a value, and a void function's one that comes back becomes its result.
func (g *Signatures) PassByValue(m *ir.Module, calls *analysis.CallGraph) {
	calls.Build(m)
	if len(calls.Sites) == 0 {
		return
	}
	removeUncalled(m, calls)
	g.m = m
	g.temps.Clear(m)
	for _, f := range calls.BottomUp {
		if m.IsStructured(f) {
			g.findTemporaries(f)
		}
	}
	g.eachCallee(m, calls, func(f ir.ID, sites []ir.ID) {
		if len(sites) == 1 {
			return // it will be inlined
		}
		pointers, last := 0, 0
		for i, param := range g.params {
			if !m.IsPointer(m.Type(param)) || m.StorageClass(param) != spirv.StorageClassFunction {
				continue
			}
			if g.canCopy(i, sites) && !slices.ContainsFunc(sites, func(call ir.ID) bool { return !g.isTemporary(m.Arg(call, i+1)) }) {
				g.copyIn(f, i, sites)
			} else {
				pointers, last = pointers+1, i
			}
		}
		if pointers != 1 || m.Op(m.Type(f)) != spirv.OpTypeVoid || !g.canCopy(last, sites) {
			return
		}
		if analysis.Leaves(m, m.Pointee(g.params[last])) <= target.MostLeavesReturned {
			g.copyOut(f, last, sites)
		}
	})
}

func (g *Signatures) findTemporaries(f ir.ID) {
	m := g.m
	for v := range m.Inside(f) {
		op := m.Op(v)
		if op == spirv.OpVariable {
			g.temps.Set(v, temporary{copyOnly: !m.Has(v, ir.Decorated)})
			continue
		}
		for i, arg := range m.Args(v) {
			if m.Op(arg) != spirv.OpVariable || m.Parent(arg) == ir.None {
				continue
			}
			switch t := g.temps.At(arg); {
			case op == spirv.OpStore && i == 0:
				t.storedIn = m.Parent(v)
			case op == spirv.OpFunctionCall && t.storedIn == m.Parent(v) && t.calls == 0:
				t.calls++
			default:
				t.copyOnly = false
			}
		}
	}
}

func (g *Signatures) isTemporary(v ir.ID) bool { return g.temps.Get(v).copyOnly }

func (g *Signatures) canCopy(index int, sites []ir.ID) bool {
	m, param := g.m, g.params[index]
	return m.Pointee(param) != ir.None && !m.Has(m.Pointee(param), ir.Opaque) && !m.Has(param, ir.Decorated) &&
		!slices.ContainsFunc(sites, func(call ir.ID) bool { return m.Type(m.Arg(call, index+1)) != m.Type(param) })
}

// copyIn turns a pointer parameter into a variable of the callee, which a new parameter fills.
func (g *Signatures) copyIn(f ir.ID, index int, sites []ir.ID) (variable ir.ID) {
	m := g.m
	variable = g.params[index]
	t := m.Pointee(variable)
	value := m.Before(variable).Emit(ir.OpParam, t)
	m.At(value).Flags = m.At(variable).Flags & ir.Relaxed
	m.InheritDebug(value, variable)
	if name := m.Note(variable, spirv.OpName); name != ir.None && m.Note(value, spirv.OpName) == ir.None {
		m.AddNote(value, m.Copy(name))
	}
	m.Remove(variable)
	m.At(variable).Op = spirv.OpVariable
	m.SetLits(variable, spirv.StorageClassFunction)
	b := m.Before(m.AfterJoins(m.Body(f)))
	m.InsertBefore(b.At, variable)
	b.Emit(spirv.OpStore, ir.None, variable, value)
	for _, call := range sites {
		loaded := m.Before(call).Emit(spirv.OpLoad, t, m.Arg(call, index+1))
		m.Args(call)[index+1] = loaded
	}
	return variable
}

// copyOut makes a void function return what it leaves in a pointer parameter, and each caller store that.
func (g *Signatures) copyOut(f ir.ID, index int, sites []ir.ID) {
	m, t := g.m, g.m.Pointee(g.params[index])
	for _, call := range sites {
		m.At(call).Type = t
		m.Before(m.Next(call)).Emit(spirv.OpStore, ir.None, m.Arg(call, index+1), call)
	}
	variable := g.copyIn(f, index, sites)
	m.At(f).Type = t
	for _, exit := range m.Exits(nil, f) {
		m.SetArgs(exit, m.Before(exit).Emit(spirv.OpLoad, t, variable))
	}
}

// DropParameters removes those that are not used, or that get the same constant or variable from every call.
func (g *Signatures) DropParameters(m *ir.Module, calls *analysis.CallGraph) (changed bool) {
	calls.Build(m)
	g.eachCallee(m, calls, func(f ir.ID, sites []ir.ID) {
		g.uses.Count(m, f)
		for i, param := range slices.Backward(g.params) {
			used := g.uses.Of(param) > 0
			if used && !g.getsOneValue(i, sites) {
				continue
			}
			m.Remove(param)
			if used {
				m.Become(param, m.Arg(sites[0], i+1))
				m.InsertBefore(m.AfterJoins(m.Body(f)), param)
			}
			for _, call := range sites {
				m.TruncateArgs(call, len(slices.Delete(m.Args(call), i+1, i+2)))
			}
			changed = true
		}
	})
	return changed
}

// getsOneValue reports whether all calls pass the same constant or module-level variable for a parameter.
func (g *Signatures) getsOneValue(index int, sites []ir.ID) bool {
	m, param := g.m, g.params[index]
	value := m.Arg(sites[0], index+1)
	return m.Parent(value) == ir.None && m.Type(value) == m.Type(param) && !m.Has(param, ir.Decorated) &&
		!slices.ContainsFunc(sites, func(call ir.ID) bool { return m.Arg(call, index+1) != value })
}
