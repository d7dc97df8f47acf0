package check

import (
	"cmp"
	"slices"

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
			states[fn], stack = resolving, append(stack, frame{fn, c.Funcs[fn].calls.start})
		case resolving:
			c.failName(c.Funcs[fn].Node, c.named(c.Funcs[fn].Node)+" calls itself, and WGSL has no recursion")
		}
	}
	for root := range c.Funcs {
		for enter(int32(root)); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.call == c.Funcs[top.fn].calls.end {
				states[top.fn], c.Order, stack = resolved, append(c.Order, top.fn), stack[:len(stack)-1]
				continue
			}
			top.call++
			if callee := c.Callee(c.calls[top.call-1]); callee != nil {
				enter(c.Symbols[callee.Symbol].Func)
			}
		}
	}
}

// checkCalls gathers the samplings of f and checks its pointer arguments. Its callees are done.
func (c *checker) checkCalls(f *Func) {
	f.pairs.start = int32(len(c.pairs))
	for _, call := range c.calls[f.calls.start:f.calls.end] {
		callee := c.Callee(call)
		if callee == nil {
			args := c.TextureArgs(call)
			c.pairs = append(c.pairs, Sampling{c.Root(args.Texture), c.Root(args.Sampler)})
			continue
		}
		for _, pair := range c.Samplings(callee) {
			c.pairs = append(c.pairs, Sampling{c.passed(call, pair.Texture), c.passed(call, pair.Sampler)})
		}
		if c.hasPointerParams {
			c.checkAliasing(f, call, callee)
		}
	}
	own := c.pairs[f.pairs.start:]
	slices.SortFunc(own, func(a, b Sampling) int {
		return cmp.Or(cmp.Compare(a.Texture, b.Texture), cmp.Compare(a.Sampler, b.Sampler))
	})
	f.pairs.end = f.pairs.start + int32(len(slices.Compact(own)))
	c.pairs = c.pairs[:f.pairs.end]
}

// passed returns what a global or a parameter of the callee is to the caller.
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
func (c *checker) checkAliasing(caller *Func, call NodeID, callee *Func) {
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
			uses := c.uses[caller.uses.start:caller.uses.end]
			uses[slices.IndexFunc(uses, func(u use) bool { return u.symbol == root })].access |= access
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
	gather := func(f *Func) {
		for _, u := range c.uses[f.uses.start:f.uses.end] {
			if u.symbol == global {
				access |= u.access
			}
		}
	}
	gather(f)
	c.Reach(f, func(symbol SymbolID, _ NodeID) {
		if s := &c.Symbols[symbol]; s.Kind == syntax.Func {
			gather(&c.Funcs[s.Func])
		}
	})
	return access
}
