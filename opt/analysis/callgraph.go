package analysis

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A CallGraph says who calls whom. It keeps its storage from one module to the next.
type CallGraph struct {
	// BottomUp lists the functions that are used, callees before their callers.
	BottomUp []ir.ID
	// Sites are the calls in those functions.
	Sites []ir.ID

	m       *ir.Module
	callees []Callee
	index   []uint32  // by function, into callees
	path    []*Callee // of the depth-first search, which does not recurse because a chain of calls may be very long
}

// A Callee is one function of a CallGraph.
type Callee struct {
	Function ir.ID
	Index    int // its place among the module's functions
	Calls    int
	// Copies is how many of its body there would be if all calls were inlined.
	Copies int

	Root      bool // it is used from outside, so its signature is fixed
	Recursive bool
	// NamesFunction says that one of its instructions has a function as an operand. SPIR-V wants that function declared first.
	NamesFunction bool

	reached, finished  bool
	firstSite, endSite int // its calls in Sites
	nextSite           int // the first of them that the search has yet to follow
}

// Of is a function's node.
func (g *CallGraph) Of(f ir.ID) *Callee { return &g.callees[g.index[f]] }

// Reaches reports whether a function, which may have been removed from the module, is used.
func (g *CallGraph) Reaches(f ir.ID) bool {
	return int(f) < len(g.index) && int(g.index[f]) < len(g.callees) && g.Of(f).Function == f && g.Of(f).reached
}

// Build looks at a module.
func (g *CallGraph) Build(m *ir.Module) {
	g.m, g.BottomUp, g.Sites, g.callees = m, g.BottomUp[:0], g.Sites[:0], g.callees[:0]
	if len(m.Functions) > 0 {
		g.index = slices.Grow(g.index[:0], int(slices.Max(m.Functions))+1)
		g.index = g.index[:cap(g.index)]
	}
	for i, f := range m.Functions {
		exported := m.Decoration(f, spirv.DecorationLinkageAttributes) != ir.None
		g.index[f] = uint32(i)
		g.callees = append(g.callees, Callee{Function: f, Index: i, Root: exported})
	}
	for _, entry := range m.EntryPoints {
		g.Of(m.Arg(entry, 0)).Root = true
	}
	for _, v := range m.Globals {
		if m.Op(v) != spirv.OpVariable && !m.IsDebugInfo(v) {
			g.makeRoots(m.Args(v))
		}
	}
	// A search may find a function's address taken, which makes another root.
	for again := true; again; {
		again = false
		for i := range g.callees {
			if c := &g.callees[i]; c.Root && !c.reached {
				g.search(c)
				again = true
			}
		}
	}
	g.countCopies()
}

// makeRoots marks the functions among some operands, and reports whether there were any.
func (g *CallGraph) makeRoots(operands []ir.ID) (found bool) {
	for _, v := range operands {
		if g.m.Op(v) == spirv.OpFunction {
			g.Of(v).Root = true
			found = true
		}
	}
	return found
}

func (g *CallGraph) search(root *Callee) {
	g.enter(root)
	for len(g.path) > 0 {
		caller := g.path[len(g.path)-1]
		if caller.nextSite == caller.endSite {
			caller.finished = true
			g.path = g.path[:len(g.path)-1]
			g.BottomUp = append(g.BottomUp, caller.Function)
			continue
		}
		callee := g.Of(g.m.Arg(g.Sites[caller.nextSite], 0))
		caller.nextSite++
		callee.Calls++
		if !callee.reached {
			g.enter(callee)
		} else if !callee.finished {
			callee.Recursive = true
		}
	}
}

func (g *CallGraph) enter(c *Callee) {
	c.reached, c.firstSite, c.nextSite = true, len(g.Sites), len(g.Sites)
	if len(g.callees) > 1 { // a lone function can only call itself, which is then left as it is
		g.findCalls(c, g.m.Body(c.Function))
	}
	c.endSite = len(g.Sites)
	g.path = append(g.path, c)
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
			c.NamesFunction = g.makeRoots(m.Args(v)) || c.NamesFunction
		}
	}
}

func (g *CallGraph) countCopies() {
	for _, f := range slices.Backward(g.BottomUp) {
		caller := g.Of(f)
		if caller.Root {
			caller.Copies++
		}
		for _, site := range g.Sites[caller.firstSite:caller.endSite] {
			callee := g.Of(g.m.Arg(site, 0))
			callee.Copies = min(callee.Copies+caller.Copies, target.MostCountedCalls)
		}
	}
}
