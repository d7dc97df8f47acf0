package check

import (
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// The sets of invocations among which a built-in can need uniformity.
const (
	wholeScope = iota // the workgroup, or the draw
	subgroupScope
	scopes
)

// requirement is the Ref of a call that must be uniform in a scope. Each kind is analysed on its own.
func requirement(scope int, severity wgsl.Severity) uint32 {
	return 1 + uint32(scope) + scopes*uint32(severity)
}

// demand is a vertex that must be uniform, because of a call of a built-in.
type demand struct {
	vertex  vertex
	builtin NodeID
}

// fork is control flow that depends on a condition.
type fork struct {
	vertex    vertex
	condition NodeID
}

// summary says which of a function's sources matter to its callers.
type summary struct {
	demands  []demand
	result   []vertex
	contents [][]vertex // by parameter: what a pointer leaves behind
}

// uniformity is the analysis that the WGSL specification describes.
type uniformity struct {
	*Module
	scope     int
	severity  wgsl.Severity
	summaries []summary // by function

	graph
	demands []demand
	forks   []fork

	fn        *Func
	flow      vertex
	result    vertex
	of        []vertex // by symbol: the value of a Let or Param
	variables variables
	carried   []assignment // a stack of the vertices that the enclosing loops' heads give to variables

	joins                      []join
	arrivals                   []arrival
	breaks, continues, returns joinID
}

func (u *uniformity) run(m *Module, scope int, severity wgsl.Severity) {
	u.Module, u.scope, u.severity = m, scope, severity
	u.summaries = cleared(u.summaries, len(m.Funcs))
	u.of = cleared(u.of, len(m.Symbols))
	u.variables.reset(len(m.Symbols))
	u.carried = u.carried[:0]
	u.joins = u.joins[:0]
	u.arrivals = append(u.arrivals[:0], arrival{})
	for _, i := range m.Order {
		u.function(&m.Funcs[i], &u.summaries[i])
	}
}

func (u *uniformity) function(f *Func, s *summary) {
	u.graph.reset(firstParam + vertex(2*f.NumParams))
	u.fn, u.flow, u.result, u.demands, u.forks = f, callSite, uniform, u.demands[:0], u.forks[:0]
	for i := range f.NumParams {
		param, source := f.Params+SymbolID(i), firstParam+vertex(2*i)
		u.variables.set(param, source+1)
		u.of[param] = source
		if f.Stage != 0 {
			u.of[param] = u.input(u.Symbols[param].Node)
		}
	}
	u.returns = u.newJoin()
	u.block(u.Nodes[f.Node].D)
	if u.Behavior(u.Nodes[f.Node].D)&Next != 0 {
		u.arrive(u.returns)
	}
	u.resume(u.returns)
	u.summarize(s)
}

func (u *uniformity) summarize(s *summary) {
	f := u.fn
	u.marks, u.mark = cleared(u.marks, len(u.heads)), 1
	found := make([]vertex, 0, 16)
	var unmet demand
	for _, d := range u.demands {
		found = u.reach(d.vertex, found[:0])
		for _, source := range found {
			if source == nonUniform {
				unmet = d
			} else {
				s.demands = append(s.demands, demand{source, d.builtin})
			}
		}
	}
	if unmet.builtin != 0 {
		u.fail(unmet)
	}
	u.mark++
	s.result = u.reach(u.result, nil)
	for i := range f.NumParams {
		if u.Types[u.Symbols[f.Params+SymbolID(i)].Type].Space == Function {
			u.mark++
			if s.contents == nil {
				s.contents = make([][]vertex, f.NumParams)
			}
			s.contents[i] = u.reach(u.variables.get(f.Params+SymbolID(i)), nil)
		}
	}
}

// fail reports a demand that is not met, with the first condition that is to blame.
func (u *uniformity) fail(d demand) {
	u.mark++
	u.reach(d.vertex, nil)
	suspects := slices.DeleteFunc(u.forks, func(f fork) bool { return u.marks[f.vertex] != u.mark })
	u.mark++
	cause := "a value that it depends on"
	for _, f := range suspects {
		if slices.Contains(u.reach(f.vertex, nil), nonUniform) {
			cause = "the condition '" + strings.Join(strings.Fields(u.Text(f.condition)), " ") + "'"
			break
		}
	}
	fault := u.ErrorAt(d.builtin, u.named(d.builtin)+" must be called uniformly, but in "+u.named(u.fn.Node)+" "+
		cause+" may differ between invocations")
	if u.severity == wgsl.Error {
		u.report(fault)
	} else {
		u.warn(fault, u.severity)
	}
}

// input returns the uniformity of an entry point's parameter, or of a member of one.
func (u *uniformity) input(decl NodeID) vertex {
	if t := u.Info[decl].Type; u.Types[t].Kind == Struct {
		v := uniform
		for _, member := range u.Members(t) {
			v = max(v, u.input(member.Node))
		}
		return v
	}
	if value := u.IO(decl).Builtin; value != nil {
		switch id := value.SPIRV; {
		case id == spirv.BuiltInWorkgroupId, id == wgsl.BuiltInWorkgroupIndex,
			id == spirv.BuiltInNumWorkgroups, id == spirv.BuiltInNumSubgroups,
			id == spirv.BuiltInSubgroupSize && u.fn.Stage == wgsl.Compute,
			id == spirv.BuiltInSubgroupId && u.scope == subgroupScope:
			return uniform
		}
	}
	return nonUniform
}

// here makes a value depend on the current control flow.
func (u *uniformity) here(v vertex) vertex { return u.both(v, u.flow) }

// under returns the control flow that follows a test of a condition, whose value is v.
func (u *uniformity) under(condition NodeID, v vertex) vertex {
	if v == uniform {
		return u.flow
	}
	flow := u.newVertex(v)
	u.link(flow, u.flow)
	u.forks = append(u.forks, fork{flow, condition})
	return flow
}

func (u *uniformity) block(id NodeID) {
	for stmt := u.Nodes[u.Bare(id)].A; stmt != 0; stmt = u.Nodes[stmt].Next {
		u.statement(stmt)
		if u.Behavior(stmt)&Next == 0 {
			break
		}
	}
}

func (u *uniformity) statement(id NodeID) {
	switch n := &u.Nodes[id]; n.Kind {
	case syntax.Var:
		u.variables.set(u.SymbolOf(id), u.here(u.value(n.C)))
	case syntax.Let:
		u.of[u.SymbolOf(id)] = u.here(u.value(n.C))
	case syntax.Assign, syntax.Increment:
		u.assign(n)
	case syntax.CallStmt:
		u.value(n.A)
	case syntax.Block:
		u.block(id)
	case syntax.Attributed:
		u.statement(n.B)
	case syntax.If, syntax.Switch:
		u.branch(id)
	case syntax.Loop, syntax.For, syntax.While:
		u.loop(id)
	case syntax.BreakIf:
		u.flow = u.under(n.A, u.value(n.A))
		u.arrive(u.breaks)
	case syntax.Break:
		u.arrive(u.breaks)
	case syntax.Continue:
		u.arrive(u.continues)
	case syntax.Return:
		u.result = u.both(u.result, u.here(u.value(n.A)))
		u.arrive(u.returns)
	}
}

func (u *uniformity) assign(n *syntax.Node) {
	if n.A == 0 {
		u.value(n.B)
		return
	}
	v := u.address(n.A)
	if n.Op != syntax.Equal {
		v = u.both(v, u.contents(n.A, u.Info[n.A].Space, ReadWrite))
	}
	v = u.both(v, u.value(n.B))
	if u.Info[n.A].Space == Function {
		u.store(n.A, u.Info[n.A].Type, v)
	}
}

// store writes a value of type t through a reference or pointer. After a write to a part, the variable still depends on its old value.
func (u *uniformity) store(target NodeID, t Type, v vertex) {
	root := u.Root(target)
	whole := u.Symbols[root].Type
	if u.Symbols[root].Kind == syntax.Param {
		whole = u.Types[whole].Elem
	}
	if t != whole {
		v = u.both(v, u.variables.get(root))
	}
	u.variables.set(root, u.here(v))
}

// branch analyses an If or a Switch.
func (u *uniformity) branch(id NodeID) {
	n := &u.Nodes[id]
	outerFlow, outerBreaks := u.flow, u.breaks
	condition := u.under(n.A, u.value(n.A))
	after, end := u.newJoin(), uniform
	arm := func(body NodeID) {
		u.flow = condition
		start := u.variables.now()
		u.statement(body)
		if body == 0 || u.Behavior(body)&Next != 0 {
			u.arrive(after)
		}
		u.variables.rewind(start)
		end = u.here(end)
	}
	if n.Kind == syntax.If {
		arm(n.B)
		arm(n.C)
	} else {
		u.breaks = after
		for clause := range u.List(n.B) {
			arm(u.Nodes[clause].B)
		}
	}
	u.resume(after)
	u.flow, u.breaks = end, outerBreaks
	if u.Behavior(id) == Next {
		u.flow = outerFlow
	}
}

func (u *uniformity) loop(id NodeID) {
	n := &u.Nodes[id]
	body, update := n.A, NodeID(0)
	if n.Kind != syntax.Loop {
		body, update = n.D, n.C
		u.statement(n.A)
	}
	outerFlow, outerBreaks, outerContinues := u.flow, u.breaks, u.continues
	head, outerCarried := u.newVertex(u.flow), len(u.carried)
	u.carryWritten(id, body)
	breaks, continues := u.newJoin(), u.newJoin()
	u.breaks, u.continues = breaks, continues
	u.flow = head
	if n.B != 0 {
		u.flow = u.under(n.B, u.value(n.B))
		u.arrive(breaks)
	}
	running := true
	for stmt := range u.List(u.Nodes[u.Bare(body)].A) {
		if u.Nodes[stmt].Kind == syntax.Continuing {
			update = u.Nodes[stmt].A
		} else if running {
			u.statement(stmt)
			running = u.Behavior(stmt)&Next != 0
		}
	}
	if running {
		u.arrive(continues)
	}
	if u.joins[continues].reached {
		u.resume(continues)
		u.statement(update)
		u.link(head, u.flow)
		for _, c := range u.carried[outerCarried:] {
			u.link(c.value, u.variables.get(c.variable))
		}
	}
	u.carried, u.breaks, u.continues = u.carried[:outerCarried], outerBreaks, outerContinues
	u.resume(breaks)
	if u.Behavior(id) == Next {
		u.flow = outerFlow
	}
}

// carryWritten gives a new vertex to each variable from outside a loop's body that the loop may write.
func (u *uniformity) carryWritten(loop, body NodeID) {
	firstNew := vertex(len(u.heads))
	carry := func(target NodeID) {
		root := u.Root(target)
		if old := u.variables.get(root); old < firstNew && u.Nodes[u.Symbols[root].Node].First < u.Nodes[body].First {
			u.variables.set(root, u.newVertex(old))
			u.carried = append(u.carried, assignment{root, u.variables.get(root)})
		}
	}
	// The nodes of a statement come right before it.
	for id := loop; u.Nodes[id].First >= u.Nodes[loop].First; id-- {
		switch n := &u.Nodes[id]; n.Kind {
		case syntax.Assign, syntax.Increment:
			if u.Info[n.A].Space == Function {
				carry(n.A)
			}
		case syntax.Call:
			for arg := range u.List(n.B) {
				if u.Types[u.Info[arg].Type].Space == Function {
					carry(arg)
				}
			}
		}
	}
}

// value returns the vertex of an expression, loading from it if it is a reference.
func (u *uniformity) value(id NodeID) vertex {
	info := &u.Info[id]
	if info.Stage != Runtime {
		return uniform
	}
	v := u.address(id)
	if info.Space != 0 {
		v = u.both(v, u.contents(id, info.Space, info.Access))
	}
	return v
}

// contents returns the vertex of what a reference or pointer leads to.
func (u *uniformity) contents(id NodeID, space Space, access Access) vertex {
	switch {
	case space == Function:
		return u.variables.get(u.Root(id))
	case access == Read:
		return uniform
	}
	return nonUniform
}

// address is value without the load.
func (u *uniformity) address(id NodeID) vertex {
	if u.Info[id].Stage != Runtime {
		return uniform
	}
	switch n := &u.Nodes[id]; n.Kind {
	case syntax.Ident:
		return u.of[u.SymbolOf(id)]
	case syntax.Call:
		return u.call(id)
	case syntax.Binary:
		x, outer := u.value(n.A), u.flow
		if n.Op == syntax.AndAnd || n.Op == syntax.OrOr {
			u.flow = u.under(n.A, x)
		}
		y := u.value(n.B)
		u.flow = outer
		return u.both(x, y)
	case syntax.Paren:
		return u.address(n.A)
	default: // a Unary, a Member or an Index
		if n.Op == syntax.And || u.Info[id].Space != 0 && u.Types[u.Info[n.A].Type].Kind != Pointer {
			return u.both(u.address(n.A), u.value(n.B))
		}
		return u.both(u.value(n.A), u.value(n.B))
	}
}

func (u *uniformity) call(id NodeID) vertex {
	if callee := u.Callee(id); callee != nil {
		return u.userCall(id, callee)
	}
	builtin, required := u.BuiltinOf(id), u.Info[id].Ref == requirement(u.scope, u.severity)
	v, last := uniform, uniform
	for arg := range u.List(u.Nodes[id].B) {
		last = u.value(arg)
		v = u.both(v, last)
	}
	if required {
		switch builtin {
		case WorkgroupUniformLoad, SubgroupShuffleUp, SubgroupShuffleDown, SubgroupShuffleXor:
		default:
			last = uniform
		}
		u.demands = append(u.demands, demand{u.here(last), id})
	}
	switch {
	case builtin.is(sameInSubgroup) && u.scope == subgroupScope:
		return v
	case builtin.is(derivative | atomic | subgroup),
		builtin == TextureLoad && u.Types[u.Info[u.Nodes[id].B].Type].Access == ReadWrite:
		return nonUniform
	}
	return v
}

func (u *uniformity) userCall(id NodeID, callee *Func) vertex {
	// What each of the callee's sources is here.
	sources := append(make([]vertex, 0, 32), uniform, nonUniform, u.flow)
	for arg := range u.List(u.Nodes[id].B) {
		sources = append(sources, u.here(u.value(arg)), uniform)
	}
	for i, arg := firstParam+1, u.Nodes[id].B; arg != 0; i, arg = i+2, u.Nodes[arg].Next {
		if u.Types[u.Info[arg].Type].Space == Function {
			sources[i] = u.contents(arg, Function, ReadWrite)
		}
	}
	all := func(list []vertex) (v vertex) {
		for _, source := range list {
			v = u.both(v, sources[source])
		}
		return v
	}
	s := &u.summaries[u.Symbols[callee.Symbol].Func]
	for _, d := range s.demands {
		u.demands = append(u.demands, demand{sources[d.vertex], d.builtin})
	}
	for i, arg := 0, u.Nodes[id].B; arg != 0 && s.contents != nil; i, arg = i+1, u.Nodes[arg].Next {
		if p := &u.Types[u.Info[arg].Type]; p.Space == Function {
			u.store(arg, p.Elem, u.both(all(s.contents[i]), sources[firstParam+vertex(2*i)]))
		}
	}
	return all(s.result)
}
