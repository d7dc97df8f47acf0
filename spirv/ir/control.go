package ir

import "github.com/shaderopt/shaderopt/spirv"

// The nodes of the tree.
//
// A construct (Block, If, Switch, Loop or spirv.OpFunction) lists its regions in its Lits. A region holds
// its OpParams, then instructions, then one terminator: an OpExit, or OpUnreachable, OpKill and the like.
// A construct's OpResults follow it directly.
//
// An exit names a label and passes it arguments. If the label is an enclosing construct, the exit leaves
// it, and the arguments become its results; leaving the function is a return. If the label is a region,
// the exit starts it, and the arguments become its parameters: that is a continue for a loop's body, and
// a fallthrough for the next region of a switch.
const (
	// OpRegion's Args are the values of its parameters when its construct enters it. Its Lits are the
	// function control of a function, the loop control (if any) of a loop, or the values of a case, two words each.
	OpRegion spirv.Op = spirv.OpGLSL + 128 + iota
	// OpBlock runs its one region.
	OpBlock
	// OpIf runs its first region if its Arg is true, and otherwise its second.
	OpIf
	// OpSwitch runs the region that lists its Arg's value, or else the one that is flagged Default.
	OpSwitch
	// OpLoop runs its one region, which may start itself again.
	OpLoop
	// OpExit goes to its Target.
	OpExit
	// OpParam is a parameter of its region.
	OpParam
	// OpResult is a result of the construct before it.
	OpResult
)

// IsConstruct reports whether op is that of a Block, If, Switch or Loop.
func IsConstruct(op spirv.Op) bool { return op >= OpBlock && op <= OpLoop }

// IsOperation reports whether op is an instruction of SPIR-V or of a dialect, and not a node of the tree.
func IsOperation(op spirv.Op) bool { return op < OpRegion || op >= OpCustom }

// IsTerminator reports whether op ends a region.
func IsTerminator(op spirv.Op) bool { return op == OpExit || op < OpRegion && op.IsTerminator() }

// Regions are those of a construct or function.
func (m *Module) Regions(construct ID) []ID { return asIDs(m.Lits(construct)) }

// Region is one of them.
func (m *Module) Region(construct ID, i int) ID { return ID(m.Lit(construct, i)) }

// Body is the first region of a construct or function.
func (m *Module) Body(construct ID) ID { return m.Region(construct, 0) }

// Target is the label of an exit.
func (m *Module) Target(exit ID) ID { return m.insts[exit].Type }

// SetTarget changes the label of an exit.
func (m *Module) SetTarget(exit, label ID) { m.insts[exit].Type = label }

// IsExitTo reports whether v is an exit with the given label.
func (m *Module) IsExitTo(v, label ID) bool { return m.Op(v) == OpExit && m.Target(v) == label }

// Parent is the region of an instruction, or the construct of a region.
func (m *Module) Parent(v ID) ID { return m.insts[v].Parent }

// Next is the instruction after v, or its region after the last. Of a region, it is the first instruction.
func (m *Module) Next(v ID) ID { return m.insts[v].Next }

// Prev is the instruction before v, or its region before the first. Of a region, it is the last instruction.
func (m *Module) Prev(v ID) ID { return m.insts[v].Prev }

// Terminator is the last instruction of a region.
func (m *Module) Terminator(region ID) ID { return m.insts[region].Prev }

// IsJoin reports whether v is a parameter or a result.
func (m *Module) IsJoin(v ID) bool { return m.Op(v) == OpParam || m.Op(v) == OpResult }

// Joins appends the parameters of a region, or the results of a construct.
func (m *Module) Joins(list []ID, label ID) []ID {
	for v := m.Next(label); m.IsJoin(v); v = m.Next(v) {
		list = append(list, v)
	}
	return list
}

// AfterJoins is the first instruction after the parameters of a region, or the results of a construct.
func (m *Module) AfterJoins(label ID) ID {
	v := m.Next(label)
	for m.IsJoin(v) {
		v = m.Next(v)
	}
	return v
}

// JoinIndex finds the label of a parameter or result, and which argument of its exits feeds it.
func (m *Module) JoinIndex(join ID) (label ID, index int) {
	for label = m.Prev(join); m.IsJoin(label); label = m.Prev(label) {
		index++
	}
	return label, index
}

// NewJoin makes a parameter for a region or a result for a construct, which the caller inserts.
func (m *Module) NewJoin(label, typ ID) ID {
	if m.Op(label) == OpRegion {
		return m.New(OpParam, typ, nil, nil)
	}
	return m.New(OpResult, typ, nil, nil)
}

// AddJoin appends a parameter to a region or a result to a construct. The caller adds the arguments.
func (m *Module) AddJoin(label, typ ID) ID {
	join := m.NewJoin(label, typ)
	m.InsertBefore(m.AfterJoins(label), join)
	return join
}

// NewRegion makes an empty region for a construct, which does not list it yet.
func (m *Module) NewRegion(construct ID) ID {
	r := m.New(OpRegion, None, nil, nil)
	in := m.At(r)
	in.Parent, in.Next, in.Prev = construct, r, r
	return r
}

// NewConstruct makes a construct with empty regions, that is in no region. The selector is None for a Block or Loop.
func (m *Module) NewConstruct(op spirv.Op, selector ID, regions int) ID {
	c := m.New(op, None, nil, nil)
	for range regions {
		m.NewRegion(c)
	}
	in := m.At(c)
	in.operands, in.numLits = uint32(len(m.pool)), uint16(regions)
	if selector != None {
		m.pool = append(m.pool, uint32(selector))
		in.numArgs = 1
	}
	for i := range regions {
		m.pool = append(m.pool, uint32(c)+1+uint32(i))
	}
	return c
}

// NewFunction makes a function with an empty body. The caller lists it in Functions.
// One whose body has no terminator is a declaration.
func (m *Module) NewFunction(returnType ID, control uint32) ID {
	f := m.NewConstruct(spirv.OpFunction, None, 1)
	m.At(f).Type = returnType
	m.SetLits(m.Body(f), control)
	return f
}

// Control is the mask of a function's or a loop's control.
func (m *Module) Control(construct ID) uint32 {
	if lits := m.Lits(m.Body(construct)); len(lits) > 0 {
		return lits[0]
	}
	return 0
}

// IsStructured reports whether a function has a body that passes can work on.
func (m *Module) IsStructured(function ID) bool {
	return !m.Has(function, Raw) && IsTerminator(m.Op(m.Terminator(m.Body(function))))
}

// Contains reports whether v is outer, or lies inside that region or construct.
func (m *Module) Contains(outer, v ID) bool {
	for ; v != None; v = m.Parent(v) {
		if v == outer {
			return true
		}
	}
	return false
}

// Owner is the construct that a label is or belongs to.
func (m *Module) Owner(label ID) ID {
	if m.Op(label) == OpRegion {
		return m.Parent(label)
	}
	return label
}

// IsBareExit reports whether a region holds nothing but an exit.
func (m *Module) IsBareExit(region ID) bool { return m.Op(m.Next(region)) == OpExit }

// Guard matches an If that only decides whether to go on:
//
//	if c { ...; leave } else { exit to the If }
//
// in either order. It returns the region that leaves, and the value of c that enters it.
func (m *Module) Guard(v ID) (leaving ID, when, ok bool) {
	if m.Op(v) != OpIf || m.IsJoin(m.Next(v)) {
		return None, false, false
	}
	arms := m.Regions(v)
	for i, arm := range arms {
		if m.IsExitTo(m.Next(arms[1-i]), v) && !m.IsExitTo(m.Terminator(arm), v) {
			return arm, i == 0, true
		}
	}
	return None, false, false
}

// ExitIf matches a Guard that leaves by an exit and does nothing else: a conditional branch.
func (m *Module) ExitIf(v ID) (exit ID, when, ok bool) {
	if leaving, when, ok := m.Guard(v); ok && m.IsBareExit(leaving) {
		return m.Next(leaving), when, true
	}
	return None, false, false
}

// Step gives the Inst after v in a walk of everything inside root, in program order, or None at the end.
// Constructs come before their regions, and regions before their instructions. Start with v = root.
func (m *Module) Step(root, v ID) ID {
	in := &m.insts[v]
	if IsConstruct(in.Op) || in.Op == spirv.OpFunction {
		return m.Body(v)
	}
	if m.insts[in.Next].Op != OpRegion {
		return in.Next
	}
	return m.stepOut(root, in.Next)
}

// StepOver is Step without entering v.
func (m *Module) StepOver(root, v ID) ID {
	if next := m.Next(v); m.Op(next) != OpRegion {
		return next
	}
	return m.stepOut(root, m.Parent(v))
}

func (m *Module) stepOut(root, region ID) ID {
	if region == root {
		return None
	}
	construct := m.Parent(region)
	if next := m.NextRegion(region); next != None {
		return next
	}
	if construct == root {
		return None
	}
	return m.StepOver(root, construct)
}

// NextRegion is the region after the given one in its construct, or None.
func (m *Module) NextRegion(region ID) ID {
	regions := m.Regions(m.Parent(region))
	// Regions that were made together have consecutive IDs, which keeps a huge switch linear.
	i := int(region) - int(regions[0])
	if i < 0 || i >= len(regions) || regions[i] != region {
		for i = 0; regions[i] != region; i++ {
		}
	}
	if i+1 < len(regions) {
		return regions[i+1]
	}
	return None
}

// Inside yields everything inside a function, construct or region, in the order of Step.
// The loop's body may change operands and insert instructions, but not remove the one that it was given.
func (m *Module) Inside(root ID) func(func(ID) bool) {
	return func(yield func(ID) bool) {
		for v := m.Step(root, root); v != None && yield(v); v = m.Step(root, v) {
		}
	}
}

// Exits appends the exits that go to a label.
func (m *Module) Exits(list []ID, label ID) []ID {
	for v := range m.Inside(m.Owner(label)) {
		if m.IsExitTo(v, label) {
			list = append(list, v)
		}
	}
	return list
}

// EndsLoop reports whether a continue is the last thing that its loop's body does: it is the terminator,
// or the condition of a final choice between it and leaving the loop.
func (m *Module) EndsLoop(exit ID) bool {
	body := m.Target(exit)
	last := m.Terminator(body)
	if exit == last {
		return true
	}
	tested, _, ok := m.ExitIf(m.Prev(last))
	return ok && tested == exit && m.IsExitTo(last, m.Parent(body))
}

// OtherArm is the region of an If that the given one is not.
func (m *Module) OtherArm(arm ID) ID {
	arms := m.Regions(m.Parent(arm))
	if arms[0] == arm {
		return arms[1]
	}
	return arms[0]
}
