package check

import (
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// Chromium's limits. A writer of WGSL must stay within them too.
const (
	MaxExpressionDepth = 512
	MaxStatementDepth  = 127
	MaxTypeDepth       = 255
	MaxParams          = 255
	MaxMembers         = 16383
	MaxCases           = 16383
	MaxArrayCount      = 65535 // outside storage buffers
	MaxArrayArgs       = 32767

	// maxDependencyDepth bounds chains of declarations that each mention a later one.
	maxDependencyDepth = 500
	// maxOverrideDepth bounds an override's default, with the defaults of those that it mentions written out.
	// Back ends follow such an expression by recursion.
	maxOverrideDepth = 1023
)

type state uint8

const (
	unresolved state = iota
	resolving
	resolved
	faulty
)

// checker is the state of one run.
type checker struct {
	*Module
	bindings   []binding  // by syntax.Name
	scope      []SymbolID // the local declarations now visible
	resolving  []SymbolID // the module-scope declarations that wait for the current one, and that one
	scopeDepth int32
	exprDepth  int
	stmtDepth  int
	declDepth  int
	// overrideDepth is the depth so far of the declaration being resolved, in the sense of maxOverrideDepth.
	overrideDepth int

	fn          *Func
	filters     wgsl.Filters
	within      construct
	loop        loop
	unevaluated int // inside the operand that a constant && or || skips

	pinned           map[string]bool // for each pin that names an override, whether its value fits
	hasPointerParams bool
	needsUniformity  [wgsl.Off][scopes]bool // by the severity of a failure
	converted        map[conversion]Value
	severities       map[filter]wgsl.Severity
	wideMembers      map[memberName]int // the indices of the members of wide structures
	seen             keySet
}

func (c *checker) run(m *Module) {
	*c = checker{
		Module: m, bindings: cleared(c.bindings, m.NameCount()), scope: c.scope[:0], resolving: c.resolving[:0],
		converted: wgsl.Emptied(c.converted), severities: wgsl.Emptied(c.severities), wideMembers: wgsl.Emptied(c.wideMembers),
		seen: keySet{rounds: wgsl.Emptied(c.seen.rounds)},
	}
	c.noteGaps()
	c.declareGlobals()
	c.checkDeclarations()
	if len(c.Errors) == 0 {
		c.checkAcrossFunctions()
	}
}

func (c *checker) checkDeclarations() {
	for s := SymbolID(1); s < c.Globals; s++ {
		c.attempt(func() { c.resolve(s, 0) })
	}
	if len(c.Errors) == 0 {
		c.attempt(c.checkOverrideIDs)
	}
	for id := range c.List(c.Decls) {
		if c.Nodes[id].Kind == syntax.ConstAssert {
			c.attempt(func() { c.constAssert(id) })
		}
	}
	for i := range c.Funcs {
		if f := &c.Funcs[i]; !c.attempt(func() { c.signature(f) }) {
			c.Symbols[f.Symbol].state = faulty
		}
	}
	for i := range c.Funcs {
		if f := &c.Funcs[i]; c.Symbols[f.Symbol].state != faulty {
			c.attempt(func() { c.body(f) })
		}
	}
}

// checkAcrossFunctions runs the analyses that need every function to be sound.
func (c *checker) checkAcrossFunctions() {
	c.orderFuncs()
	for before, i := range c.Order {
		c.checkCalls(&c.Funcs[i], int32(before+1))
	}
	for i := range c.Funcs {
		if f := &c.Funcs[i]; f.Stage != 0 {
			c.attempt(func() { c.checkReach(f) })
		}
	}
	for severity := range wgsl.Off {
		for scope, needed := range c.needsUniformity[severity] {
			if needed && (severity == wgsl.Error || c.ReportsAll) {
				c.flow.run(c.Module, scope, severity)
			}
		}
	}
}

// fail ends the check with an error at a node. It and the other helpers for messages are not inlined, since
// their hundreds of calls would make the WebAssembly module larger.
//
//go:noinline
func (c *checker) fail(id NodeID, message string) { panic(c.ErrorAt(id, message)) }

// failName is fail with an error that spans only the node's name or keyword.
//
//go:noinline
func (c *checker) failName(id NodeID, message string) {
	panic(c.ErrorAtToken(c.Nodes[id].Token, message))
}

// A keySet finds duplicates. Restarting it costs nothing, however large it has been.
type keySet struct {
	rounds map[uint64]uint32
	round  uint32
}

func (s *keySet) restart()            { s.round++ }
func (s *keySet) has(key uint64) bool { return s.rounds[key] == s.round }

// repeats adds a key, and reports whether the set had it.
func (s *keySet) repeats(key uint64) bool {
	had := s.has(key)
	s.rounds[key] = s.round
	return had
}

func (c *checker) declareGlobals() {
	for id := range c.List(c.Decls) {
		switch n := &c.Nodes[id]; n.Kind {
		case syntax.Enable, syntax.Requires, syntax.Diagnostic:
			c.directive(id)
		case syntax.ConstAssert:
		default:
			s := SymbolID(len(c.Symbols))
			c.scope = c.scope[:0] // so that a fault closes no scope
			if !c.attempt(func() { c.declare(id, Symbol{}) }) {
				c.Symbols[s].state = faulty
			} else if n.Kind == syntax.Func {
				c.Symbols[s].Func, c.Symbols[s].state = int32(len(c.Funcs)), resolved
				c.Funcs = append(c.Funcs, Func{Symbol: s, Node: id})
			}
		}
	}
	c.Globals, c.scope = SymbolID(len(c.Symbols)), c.scope[:0]
}

// resolve checks a module-scope declaration other than a function. All of them are resolved before
// any function is entered, so no local name is ever in the way.
func (c *checker) resolve(symbol SymbolID, mention NodeID) {
	switch c.Symbols[symbol].state {
	case resolved:
		return
	case faulty:
		panic(followsError)
	case resolving:
		c.failName(c.Symbols[symbol].Node, c.named(mention)+" depends on itself")
	}
	c.declDepth += 1 + c.exprDepth
	if c.declDepth > maxDependencyDepth+MaxExpressionDepth {
		c.fail(mention, "too long a chain of declarations that are used before they are declared")
	}
	exprDepth, unevaluated, overrideDepth := c.exprDepth, c.unevaluated, c.overrideDepth
	c.exprDepth, c.unevaluated, c.overrideDepth = 0, 0, 0
	s := &c.Symbols[symbol] // no symbol is added until the first function is entered
	s.state = resolving
	c.resolving = append(c.resolving, symbol)
	switch s.Kind {
	case syntax.Alias:
		s.Type = c.typeOf(c.Nodes[s.Node].B)
	case syntax.Struct:
		s.Type = c.structure(s.Node)
	case syntax.Const:
		c.constant(s.Node, s)
	case syntax.Override:
		c.override(s.Node, s)
		if c.overrideDepth > maxOverrideDepth {
			c.failName(s.Node, "too long a chain of overrides whose defaults depend on each other")
		}
		s.overrideDepth = int32(c.overrideDepth)
	case syntax.Var:
		c.variable(s.Node, s)
	}
	s.state, c.resolving = resolved, c.resolving[:len(c.resolving)-1]
	c.exprDepth, c.unevaluated, c.overrideDepth = exprDepth, unevaluated, overrideDepth
	c.declDepth -= 1 + exprDepth
}
