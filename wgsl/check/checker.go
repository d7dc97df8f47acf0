package check

import (
	"math/bits"
	"slices"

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
)

type state uint8

const (
	unresolved state = iota
	resolving
	resolved
)

// checker is the state of one run.
type checker struct {
	*Module
	bindings   []binding  // by syntax.Name
	scope      []SymbolID // the local declarations now visible
	scopeDepth int32
	exprDepth  int
	stmtDepth  int
	declDepth  int

	fn          *Func
	filters     wgsl.Filters
	within      construct
	loop        loop
	unevaluated int // inside the operand that a constant && or || skips

	pinned           map[string]bool // for each pin that names an override, whether its value fits
	hasPointerParams bool
	needsUniformity  [scopes]bool
	converted        map[conversion]Value
	severities       map[filter]wgsl.Severity
	wideMembers      map[memberName]int // the indices of the members of wide structures
	seen             keySet
}

// binding is what a name means at the current place.
type binding struct {
	symbol   SymbolID
	memberOf NodeID // the latest structure that has a member of this name
	// What the name means when nothing declares it, looked up once.
	known   bool
	builtin BuiltinID
	typ     Type
}

func (c *checker) run(m *Module) {
	*c = checker{
		Module: m, bindings: cleared(c.bindings, m.NameCount()), scope: c.scope[:0],
		converted: wgsl.Emptied(c.converted), severities: wgsl.Emptied(c.severities), wideMembers: wgsl.Emptied(c.wideMembers),
		seen: keySet{rounds: wgsl.Emptied(c.seen.rounds)},
	}
	c.declareGlobals()
	for s := SymbolID(1); s < c.Globals; s++ {
		c.resolve(s, 0)
	}
	c.checkOverrideIDs()
	for id := range c.List(c.Decls) {
		if c.Nodes[id].Kind == syntax.ConstAssert {
			c.constAssert(id)
		}
	}
	for i := range c.Funcs {
		c.signature(&c.Funcs[i])
	}
	for i := range c.Funcs {
		c.body(&c.Funcs[i])
	}
	c.orderFuncs()
	for before, i := range c.Order {
		c.checkCalls(&c.Funcs[i], int32(before+1))
	}
	for i := range c.Funcs {
		if c.Funcs[i].Stage != 0 {
			c.checkReach(&c.Funcs[i])
		}
	}
	for scope, needed := range c.needsUniformity {
		if needed {
			c.flow.run(m, scope)
		}
	}
}

func (c *checker) fail(id NodeID, message string) { panic(c.ErrorAt(id, message)) }

// failName blames only the name or keyword of a node.
func (c *checker) failName(id NodeID, message string) {
	panic(c.ErrorAtToken(c.Nodes[id].Token, message))
}

func (c *checker) need(extension wgsl.Extensions, id NodeID) {
	if c.Enables&extension != extension {
		name := wgsl.ExtensionNames[bits.TrailingZeros8(uint8(extension))]
		c.fail(id, "'"+c.Text(id)+"' needs 'enable "+name+";'")
	}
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
		case syntax.Enable:
			for name := range c.List(n.A) {
				c.Enables |= 1 << c.oneOf(name, wgsl.ExtensionNames[:], "an extension")
			}
			if c.Enables&wgsl.SubgroupSizeControl != 0 {
				c.Enables |= wgsl.Subgroups
			}
		case syntax.Requires:
			for name := range c.List(n.A) {
				c.Requires |= 1 << c.oneOf(name, wgsl.FeatureNames[:], "a language feature")
			}
		case syntax.Diagnostic:
			c.diagnostic(id, c.Decls)
		case syntax.ConstAssert:
		default:
			s := c.declare(id, Symbol{})
			if n.Kind == syntax.Func {
				c.Symbols[s].Func, c.Symbols[s].state = int32(len(c.Funcs)), resolved
				c.Funcs = append(c.Funcs, Func{Symbol: s, Node: id})
			}
		}
	}
	c.Globals, c.scope = SymbolID(len(c.Symbols)), c.scope[:0]
}

// oneOf returns the position among names of a word that is not looked up in any scope.
func (c *checker) oneOf(id NodeID, names []string, what string) int {
	i := slices.Index(names, c.Text(id))
	if i < 0 {
		c.fail(id, "'"+c.Text(id)+"' is not "+what)
	}
	return i
}

// filter is a rule in a list of directives or attributes.
type filter struct {
	list NodeID
	rule string
}

// diagnostic applies a directive or attribute, which belongs to the list at siblings.
func (c *checker) diagnostic(id, siblings NodeID) {
	if c.Len(c.Nodes[id].A) != 2 {
		c.fail(id, "a diagnostic filter takes a severity and a rule")
	}
	severity := wgsl.Severity(c.oneOf(c.Nodes[id].A, wgsl.SeverityNames[:], "a severity"))
	rule := c.Nodes[c.Nodes[id].A].Next
	name := c.Nodes[rule]
	if name.Kind == syntax.Member {
		name = c.Nodes[name.A]
	}
	if name.Kind != syntax.Ident || name.A != 0 {
		c.fail(rule, "expected the name of a rule")
	}
	key := filter{siblings, c.Text(rule)}
	if earlier, ok := c.severities[key]; ok && (earlier != severity || c.Nodes[id].Kind == syntax.Attribute) {
		c.fail(rule, "'"+key.rule+"' already has a diagnostic filter here")
	}
	c.severities[key] = severity
	if i := slices.Index(wgsl.RuleNames[:], c.Text(rule)); i >= 0 {
		c.filters[i], c.Filters[i] = severity, max(c.Filters[i], severity)
	}
}

// declare makes the name that id declares visible in the current scope.
func (c *checker) declare(id NodeID, s Symbol) SymbolID {
	s.Kind, s.Node, s.depth = c.Nodes[id].Kind, id, c.scopeDepth
	c.Symbols = append(c.Symbols, s)
	symbol := SymbolID(len(c.Symbols) - 1)
	c.Info[id].Ref = uint32(symbol)
	c.bind(symbol)
	return symbol
}

func (c *checker) bind(symbol SymbolID) {
	s := &c.Symbols[symbol]
	b := &c.bindings[c.Name(s.Node)]
	if b.symbol != 0 && c.Symbols[b.symbol].depth == s.depth {
		c.failName(s.Node, c.named(s.Node)+" is already declared in this scope")
	}
	s.shadows, b.symbol = b.symbol, symbol
	c.scope = append(c.scope, symbol)
}

func (c *checker) openScope() (mark int) {
	c.scopeDepth++
	return len(c.scope)
}

func (c *checker) closeScope(mark int) {
	for _, symbol := range c.scope[mark:] {
		s := &c.Symbols[symbol]
		c.bindings[c.Name(s.Node)].symbol = s.shadows
	}
	c.scope = c.scope[:mark]
	c.scopeDepth--
}

// lookup returns what an Ident means, and resolves a module-scope declaration on first use.
func (c *checker) lookup(id NodeID) *binding {
	b := &c.bindings[c.Name(id)]
	switch {
	case b.symbol != 0:
		c.Info[id].Ref = uint32(b.symbol)
		if b.symbol < c.Globals {
			c.resolve(b.symbol, id)
		}
	case !b.known:
		b.known = true
		if b.typ = simpleType(c.Word(id)); b.typ == Void {
			b.builtin = BuiltinNamed(c.Word(id))
		}
	}
	return b
}

// resolve checks a module-scope declaration other than a function. All of them are resolved before
// any function is entered, so no local name is ever in the way.
func (c *checker) resolve(symbol SymbolID, mention NodeID) {
	switch c.Symbols[symbol].state {
	case resolved:
		return
	case resolving:
		c.failName(c.Symbols[symbol].Node, c.named(mention)+" depends on itself")
	}
	if c.declDepth += 1 + c.exprDepth; c.declDepth > maxDependencyDepth+MaxExpressionDepth {
		c.fail(mention, "too long a chain of declarations that are used before they are declared")
	}
	exprDepth, unevaluated := c.exprDepth, c.unevaluated
	c.exprDepth, c.unevaluated = 0, 0
	s := &c.Symbols[symbol] // no symbol is added until the first function is entered
	s.state = resolving
	switch s.Kind {
	case syntax.Alias:
		s.Type = c.typeOf(c.Nodes[s.Node].B)
	case syntax.Struct:
		s.Type = c.structure(s.Node)
	case syntax.Const:
		c.constant(s.Node, s)
	case syntax.Override:
		c.override(s.Node, s)
	case syntax.Var:
		c.variable(s.Node, s)
	}
	s.state = resolved
	c.exprDepth, c.unevaluated = exprDepth, unevaluated
	c.declDepth -= 1 + exprDepth
}

// record notes the current function's mention of, or access to, a module-scope symbol.
func (c *checker) record(symbol SymbolID, id NodeID, access Access) {
	if c.fn == nil {
		return
	}
	s := &c.Symbols[symbol]
	if s.use >= c.fn.uses.start && int(s.use) < len(c.uses) && c.uses[s.use].symbol == symbol {
		c.uses[s.use].access |= access
		return
	}
	s.use = int32(len(c.uses))
	c.uses = append(c.uses, use{symbol, id, access})
}

// access notes a read or write through a reference or pointer, for the alias analysis.
func (c *checker) access(id NodeID, access Access) {
	if !c.hasPointerParams {
		return
	}
	if root := c.Root(id); root < c.Globals {
		c.record(root, id, access)
	} else if c.Symbols[root].Kind == syntax.Param {
		c.Symbols[root].Access |= access
	}
}

// onlyIn notes that id makes the current function unfit for all other stages.
func (c *checker) onlyIn(stages wgsl.Stages, id NodeID) {
	for i := range wgsl.StageNames {
		if c.fn != nil && stages>>i&1 == 0 && c.fn.barred[i] == 0 {
			c.fn.barred[i] = id
		}
	}
}
