package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Globals holds the passes over module-level variables.
type Globals struct {
	m      *ir.Module
	uses   []usage          // beside the module's Globals
	index  ir.Table[uint32] // of each of those: one more than its index
	stores []ir.ID
}

type usage struct {
	user    ir.ID // a function that uses it
	shared  bool  // others do too
	pinned  bool  // something at module level uses it
	read    bool
	escapes bool // something other than a load, a store or an access chain uses it
	stores  int
	stored  ir.ID // what a store to all of it gives it

	remove, dropStores bool // what the running pass has decided
}

func (g *Globals) usage(v ir.ID) *usage {
	if i := g.index.Get(v); i != 0 {
		return &g.uses[i-1]
	}
	return nil
}

func (g *Globals) findUses(m *ir.Module) {
	g.m = m
	g.uses = slices.Grow(g.uses[:0], len(m.Globals))[:len(m.Globals)]
	g.stores = g.stores[:0]
	clear(g.uses)
	g.index.Clear(m)
	for i, v := range m.Globals {
		g.index.Set(v, uint32(i)+1)
	}
	for _, v := range slices.Concat(m.Modes, m.Globals) {
		if !m.IsDebugInfo(v) {
			g.pin(v)
		}
		for note := m.At(v).Notes; note != ir.None; note = m.Next(note) {
			g.pin(note)
		}
	}
	for _, f := range m.Functions {
		g.findUsesIn(f, m.Body(f))
	}
}

func (g *Globals) pin(user ir.ID) {
	for _, arg := range g.m.Args(user) {
		if u := g.usage(arg); u != nil {
			u.pinned = true
		}
	}
}

func (g *Globals) findUsesIn(f, region ir.ID) {
	m := g.m
	g.findUsesBy(f, region)
	for v := m.Next(region); v != region; v = m.Next(v) {
		g.findUsesBy(f, v)
		if ir.IsConstruct(m.Op(v)) {
			for _, inner := range m.Regions(v) {
				g.findUsesIn(f, inner)
			}
		}
	}
}

func (g *Globals) findUsesBy(f, v ir.ID) {
	m, op := g.m, g.m.Op(v)
	if op >= spirv.OpSNegate && op <= spirv.OpSMulExtended { // arithmetic takes no pointers
		return
	}
	for i, arg := range m.Args(v) {
		root := m.Root(arg)
		if m.Op(root) != spirv.OpVariable && m.Op(root) != spirv.OpUntypedVariableKHR || m.Parent(root) != ir.None {
			continue
		}
		u := g.usage(root)
		u.shared = u.shared || u.user != ir.None && u.user != f
		u.user = f
		switch {
		case ir.IsAccessChain(op) && m.Op(m.Type(v)) == spirv.OpTypePointer:
		case op == spirv.OpLoad:
			u.read = true
		case op == spirv.OpStore && i == 0:
			u.stores++
			if arg == root {
				u.stored = m.Arg(v, 1)
			}
			g.stores = append(g.stores, v)
		default:
			u.escapes = true
		}
	}
}

func isPrivate(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == spirv.OpVariable && m.StorageClass(v) == spirv.StorageClassPrivate && !m.Has(v, ir.Decorated)
}

func isShared(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == spirv.OpVariable && m.StorageClass(v) == spirv.StorageClassWorkgroup && !m.Has(v, ir.Decorated) &&
		m.Traits&ir.SharedAliases == 0
}

// Localize finds a cheaper home for each private variable: none if it is never read, a constant if it only
// ever holds one, and the entry point if nothing else uses it. Workgroup variables that are never read go
// too. It reports whether a sweep has more to do.
func (g *Globals) Localize(c *pass.Context, calls *analysis.CallGraph) (changed bool) {
	m := c.M
	if !slices.ContainsFunc(m.Globals, func(v ir.ID) bool { return isPrivate(m, v) || isShared(m, v) }) {
		return false
	}
	calls.Build(m)
	g.findUses(m)
	for i, v := range m.Globals {
		u := &g.uses[i]
		if !isPrivate(m, v) && !(isShared(m, v) && !u.read) || u.pinned || u.escapes || u.user == ir.None {
			continue
		}
		switch initialized := m.NumArgs(v) > 0; {
		case !u.read:
			u.dropStores = true
		case !u.shared && calls.Of(u.user).Calls == 0 && m.IsStructured(u.user) && isEntryPoint(m, u.user):
			u.remove = true
		case u.stores == 0 && initialized && m.IsConstant(m.Arg(v, 0)) && !m.Has(v, ir.ReadOnly):
			m.At(v).Flags |= ir.ReadOnly
		case u.stores == 1 && !initialized && m.IsConstant(u.stored): // a load before the store may give anything
			m.SetArgs(v, u.stored)
			m.At(v).Flags |= ir.ReadOnly
			u.dropStores = true
		default:
			continue
		}
		changed = true
	}
	for _, store := range g.stores {
		if g.usage(m.Root(m.Arg(store, 0))).dropStores {
			m.Remove(store)
		}
	}
	g.moveToUsers()
	return changed
}

func isEntryPoint(m *ir.Module, f ir.ID) bool {
	return slices.ContainsFunc(m.EntryPoints, func(entry ir.ID) bool { return m.Arg(entry, 0) == f })
}

// moveToUsers makes each variable that is marked for removal a local one of its user.
func (g *Globals) moveToUsers() {
	m := g.m
	for i, v := range m.Globals {
		if u := &g.uses[i]; u.remove {
			m.At(v).Type = m.Pointer(spirv.StorageClassFunction, m.Pointee(v))
			m.SetLits(v, spirv.StorageClassFunction)
			m.InsertBefore(m.AfterJoins(m.Body(u.user)), v)
			m.At(v).Flags &^= ir.ReadOnly
		}
	}
	for _, f := range m.Functions {
		if slices.ContainsFunc(g.uses, func(u usage) bool { return u.remove && u.user == f }) {
			g.retypeChains(f)
		}
	}
	g.removeMarked()
}

func (g *Globals) retypeChains(f ir.ID) {
	m := g.m
	for v := range m.Inside(f) {
		if !ir.IsAccessChain(m.Op(v)) {
			continue
		}
		if m.StorageClass(v) == spirv.StorageClassPrivate && m.StorageClass(m.Arg(v, 0)) == spirv.StorageClassFunction {
			t := m.Pointer(spirv.StorageClassFunction, m.Pointee(v))
			m.At(v).Type = t
		}
	}
}

func (g *Globals) removeMarked() {
	m := g.m
	removed := func(v ir.ID) bool { u := g.usage(v); return u != nil && u.remove }
	for _, entry := range m.EntryPoints {
		m.TruncateArgs(entry, len(slices.DeleteFunc(m.Args(entry), removed)))
	}
	kept := m.Globals[:0]
	for i, v := range m.Globals {
		if !g.uses[i].remove {
			kept = append(kept, v)
		}
	}
	m.Globals = kept
}

// RemoveUnused drops the variables and constants that no function uses and no user relies on.
func (g *Globals) RemoveUnused(c *pass.Context) {
	m := c.M
	g.findUses(m)
	for i, v := range m.Globals {
		u := &g.uses[i]
		switch op := m.Op(v); {
		case op == spirv.OpVariable || op == spirv.OpUntypedVariableKHR:
			u.remove = u.user == ir.None && !u.pinned && !mustStay(c, v)
		case op >= spirv.OpSpecConstantTrue && op <= spirv.OpSpecConstantOp:
			u.remove = !m.Has(v, ir.Decorated) && !c.PreserveSpecConstants // the writer still brings in one that is used
		}
	}
	g.removeMarked()
}

func mustStay(c *pass.Context, v ir.ID) bool {
	m := c.M
	if m.Decoration(v, spirv.DecorationLinkageAttributes) != ir.None {
		return true
	}
	switch m.StorageClass(v) {
	case spirv.StorageClassFunction, spirv.StorageClassPrivate, spirv.StorageClassWorkgroup:
		return false
	case spirv.StorageClassInput:
		return c.PreserveInterface || analysis.ActsUnread(m, v)
	case spirv.StorageClassUniform, spirv.StorageClassUniformConstant, spirv.StorageClassStorageBuffer, spirv.StorageClassPushConstant:
		return c.PreserveBindings || c.PreserveInterface && slices.ContainsFunc(m.EntryPoints, func(entry ir.ID) bool {
			return slices.Contains(m.Args(entry), v)
		})
	}
	return true
}
