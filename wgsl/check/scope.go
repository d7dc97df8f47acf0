package check

// binding is what a name means at the current place.
type binding struct {
	symbol   SymbolID
	memberOf NodeID // the latest structure that has a member of this name
	isInGap  bool   // it is in a declaration that did not parse
	// What the name means when nothing declares it, looked up once.
	known   bool
	builtin BuiltinID
	typ     Type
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
			c.overrideDepth = max(c.overrideDepth, c.exprDepth+int(c.Symbols[b.symbol].overrideDepth))
		}
	case b.isInGap && !IsPredeclared(c.Word(id)) && c.Word(id) != "buffer":
		panic(followsError)
	case !b.known:
		b.known = true
		b.typ = simpleType(c.Word(id))
		if b.typ == Void {
			b.builtin = BuiltinNamed(c.Word(id))
		}
	}
	return b
}
