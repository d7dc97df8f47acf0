package check

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// orderFuncs puts callees before their callers, and rejects recursion.
func (c *checker) orderFuncs() {
	type frame struct{ fn, call int32 }
	stack := make([]frame, 0, 16)
	states := make([]state, len(c.Funcs))
	enter := func(fn int32) {
		switch states[fn] {
		case unresolved:
			states[fn] = resolving
			stack = append(stack, frame{fn, c.Funcs[fn].calls.start})
		case resolving:
			c.failName(c.Funcs[fn].Node, c.named(c.Funcs[fn].Node)+" calls itself, and WGSL has no recursion")
		}
	}
	for root := range c.Funcs {
		for enter(int32(root)); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.call == c.Funcs[top.fn].calls.end {
				states[top.fn] = resolved
				c.Order = append(c.Order, top.fn)
				stack = stack[:len(stack)-1]
				continue
			}
			top.call++
			if callee := c.Callee(c.calls[top.call-1]); callee != nil {
				enter(c.Symbols[callee.Symbol].Func)
			}
		}
	}
}

// checkCalls gathers the samplings of f and checks its pointer arguments. Its callees have been checked already.
func (c *checker) checkCalls(f *Func, rank int32) {
	f.rank, f.pairs.start = rank, int32(len(c.pairs))
	for i := f.uses.start; i < f.uses.end; i++ {
		s := &c.Symbols[c.uses[i].symbol]
		s.use, s.firstUser = i, cmp.Or(s.firstUser, rank)
	}
	for _, call := range c.calls[f.calls.start:f.calls.end] {
		callee := c.Callee(call)
		if callee == nil {
			args := c.TextureArgs(call)
			c.pairs = append(c.pairs, sampling(c.Root(args.Texture), c.Root(args.Sampler)))
			continue
		}
		for i := callee.pairs.start; i < callee.pairs.end && callee.samplesParams; i++ {
			if pair := c.pairs[i]; c.hasParam(pair) {
				c.pairs = append(c.pairs, sampling(c.passed(call, pair.Texture()), c.passed(call, pair.Sampler())))
			}
		}
		if c.hasPointerParams {
			c.checkAliasing(call, callee)
		}
	}
	own := distinct(c.pairs[f.pairs.start:])
	f.pairs.end, f.samplesParams = f.pairs.start+int32(len(own)), slices.ContainsFunc(own, c.hasParam)
	c.pairs = c.pairs[:f.pairs.end]
}

// A Sampling is a texture and a sampler that meet in one call of a built-in.
type Sampling uint64

func sampling(texture, sampler SymbolID) Sampling { return Sampling(texture)<<32 | Sampling(sampler) }

// Texture is a variable, or a parameter.
func (s Sampling) Texture() SymbolID { return SymbolID(s >> 32) }

// Sampler is a variable, or a parameter.
func (s Sampling) Sampler() SymbolID { return SymbolID(s) }

func (m *Module) hasParam(s Sampling) bool { return max(s.Texture(), s.Sampler()) >= m.Globals }

func distinct(pairs []Sampling) []Sampling {
	slices.Sort(pairs)
	return slices.Compact(pairs)
}

// Samplings returns the pairs of variables that meet in an entry point or its callees.
func (m *Module) Samplings(entry *Func) (pairs []Sampling) {
	m.eachReached(entry, func(f *Func) { pairs = append(pairs, m.pairs[f.pairs.start:f.pairs.end]...) })
	return distinct(slices.DeleteFunc(pairs, m.hasParam))
}

// passed translates a callee's symbol for the caller: a global stays, and a parameter becomes the root of its argument.
func (c *checker) passed(call NodeID, symbol SymbolID) SymbolID {
	if symbol < c.Globals {
		return symbol
	}
	arg := c.Nodes[call].B
	for range symbol - c.Callee(call).Params {
		arg = c.Nodes[arg].Next
	}
	return c.Root(arg)
}

// checkAliasing rejects a call that reaches one variable by two names and writes through either.
// A parameter's Access gathers what its function, with its callees, does through it.
func (c *checker) checkAliasing(call NodeID, callee *Func) {
	conflict := func(a, b Access) bool { return a != 0 && b != 0 && (a|b)&Write != 0 }
	for param, arg := callee.Params, c.Nodes[call].B; arg != 0; param, arg = param+1, c.Nodes[arg].Next {
		if c.Types[c.Symbols[param].Type].Kind != Pointer {
			continue
		}
		root, access, others := c.Root(arg), c.Symbols[param].Access, Access(0)
		for earlier := callee.Params; earlier < param; earlier++ {
			if c.Symbols[earlier].Access != 0 && c.passed(call, earlier) == root {
				others |= c.Symbols[earlier].Access
			}
		}
		if root < c.Globals {
			others |= c.accessTo(root, callee)
			c.uses[c.Symbols[root].use].access |= access
		} else if c.Symbols[root].Kind == syntax.Param {
			c.Symbols[root].Access |= access
		}
		if conflict(access, others) {
			c.fail(arg, c.named(callee.Node)+" also reaches "+c.named(c.Symbols[root].Node)+
				" by another name, and one of the two is written")
		}
	}
}

// accessTo returns how f and its callees access a global, by name or by passing it on.
func (c *checker) accessTo(global SymbolID, f *Func) (access Access) {
	if c.Symbols[global].firstUser > f.rank {
		return 0
	}
	c.eachReached(f, func(f *Func) {
		for _, u := range c.uses[f.uses.start:f.uses.end] {
			if u.symbol == global {
				access |= u.access
			}
		}
	})
	return access
}

// eachReached visits f, and each function that it calls directly or not.
func (m *Module) eachReached(f *Func, visit func(*Func)) {
	visit(f)
	m.Reach(f, func(symbol SymbolID, _ NodeID) {
		if s := &m.Symbols[symbol]; s.Kind == syntax.Func {
			visit(&m.Funcs[s.Func])
		}
	})
}

// Reach calls visit once for each module-scope name that f mentions, directly or through its
// callees, with the place of one mention. Visit must not call Reach.
func (m *Module) Reach(f *Func, visit func(SymbolID, NodeID)) {
	m.stamp++
	for todo := append(make([]*Func, 0, 32), f); len(todo) > 0; {
		f, todo = todo[len(todo)-1], todo[:len(todo)-1]
		for _, u := range m.uses[f.uses.start:f.uses.end] {
			s := &m.Symbols[u.symbol]
			if s.stamp == m.stamp {
				continue
			}
			s.stamp = m.stamp
			visit(u.symbol, u.node)
			if s.Kind == syntax.Func {
				todo = append(todo, &m.Funcs[s.Func])
			}
		}
	}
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

// onlyIn notes that, because of the node id, only the given stages may call the current function.
func (c *checker) onlyIn(stages wgsl.Stages, id NodeID) {
	for i := range wgsl.StageNames {
		if c.fn != nil && stages>>i&1 == 0 && c.fn.barred[i] == 0 {
			c.fn.barred[i] = id
		}
	}
}
