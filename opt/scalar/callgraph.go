package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A CallGraph says who calls whom.
type CallGraph struct {
	// BottomUp lists the functions that are used, callees before their callers.
	BottomUp []ir.ID
	// Sites are the calls in those functions.
	Sites []ir.ID

	m       *ir.Module
	callees []Callee
	index   []uint32 // by function
	path    []*Callee
}

// A Callee is one function of a CallGraph.
type Callee struct {
	Function  ir.ID
	Calls     int
	Root      bool // it is used from outside, so its signature is fixed
	Recursive bool

	names  bool // a function, in an instruction that must stay behind it
	inline bool
	copies int  // that there would be if all calls were inlined
	depth  int  // of its constructs and of the calls that will be inlined with it
	long   bool // it ends a chain of calls too long to inline in one go

	seen, done          bool
	first, next, finish int // its calls in Sites, and those that the search has yet to follow
}

// Of is a function's node.
func (g *CallGraph) Of(f ir.ID) *Callee { return &g.callees[g.index[f]] }

// Reaches reports whether a function, which may have been removed from the module, is used.
func (g *CallGraph) Reaches(f ir.ID) bool {
	return int(f) < len(g.index) && int(g.index[f]) < len(g.callees) && g.Of(f).Function == f && g.Of(f).seen
}

// Build looks at a module.
func (g *CallGraph) Build(m *ir.Module) {
	g.m, g.BottomUp, g.Sites, g.callees = m, g.BottomUp[:0], g.Sites[:0], g.callees[:0]
	if len(m.Functions) > 0 {
		g.index = slices.Grow(g.index[:0], int(slices.Max(m.Functions))+1)
		g.index = g.index[:cap(g.index)]
	}
	for i, f := range m.Functions {
		g.index[f] = uint32(i)
		g.callees = append(g.callees, Callee{Function: f, Root: m.Decoration(f, spirv.DecorationLinkageAttributes) != ir.None})
	}
	for _, entry := range m.EntryPoints {
		g.Of(m.Arg(entry, 0)).Root = true
	}
	for _, v := range m.Globals {
		if op := m.Op(v); op != spirv.OpVariable && !isDebugInfo(m, v) {
			g.pin(m.Args(v))
		}
	}
	for again := true; again; { // a search may find a function's address taken
		again = false
		for i := range g.callees {
			if c := &g.callees[i]; c.Root && !c.seen {
				g.search(c)
				again = true
			}
		}
	}
}

func (g *CallGraph) pin(operands []ir.ID) (found bool) {
	for _, v := range operands {
		if g.m.Op(v) == spirv.OpFunction {
			g.Of(v).Root, found = true, true
		}
	}
	return found
}

func (g *CallGraph) search(root *Callee) {
	g.enter(root)
	for len(g.path) > 0 {
		c := g.path[len(g.path)-1]
		if c.next == c.finish {
			c.done, g.path, g.BottomUp = true, g.path[:len(g.path)-1], append(g.BottomUp, c.Function)
			continue
		}
		callee := g.Of(g.m.Arg(g.Sites[c.next], 0))
		c.next++
		if callee.Calls++; !callee.seen {
			g.enter(callee)
		} else if !callee.done {
			callee.Recursive = true
		}
	}
}

func (g *CallGraph) enter(c *Callee) {
	c.seen, c.first, c.next = true, len(g.Sites), len(g.Sites)
	if len(g.callees) > 1 { // a lone function can only call itself, which is then left as it is
		g.findCalls(c, g.m.Body(c.Function))
	}
	c.finish, g.path = len(g.Sites), append(g.path, c)
}

func (g *CallGraph) findCalls(c *Callee, region ir.ID) {
	m := g.m
	for v := m.Next(region); v != region; v = m.Next(v) {
		switch op := m.Op(v); {
		case op == spirv.OpFunctionCall:
			g.Sites = append(g.Sites, v)
		case ir.IsConstruct(op):
			for _, inner := range m.Regions(v) {
				g.findCalls(c, inner)
			}
		case op == spirv.OpExtInst || op > spirv.OpUnreachable && op < spirv.OpGLSL: // kernels and extensions may name a function
			c.names = g.pin(m.Args(v)) || c.names
		}
	}
}

func (g *CallGraph) countCopies() {
	const plenty = 1 << 12
	for _, f := range slices.Backward(g.BottomUp) {
		c := g.Of(f)
		if c.Root {
			c.copies++
		}
		for _, site := range g.Sites[c.first:c.finish] {
			callee := g.Of(g.m.Arg(site, 0))
			callee.copies = min(callee.copies+c.copies, plenty)
		}
	}
}

// RemoveUnused drops the functions that nothing calls any more.
func (g *CallGraph) RemoveUnused() {
	m := g.m
	if len(m.Functions) == 1 && g.callees[0].Root {
		return
	}
	g.Build(m)
	m.Functions = slices.DeleteFunc(m.Functions, func(f ir.ID) bool { return !g.Of(f).seen })
}
