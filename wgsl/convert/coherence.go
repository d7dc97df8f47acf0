package convert

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// WGSL has no coherent or volatile memory, and its barriers order nothing between workgroups. Most shaders
// that say "coherent" only share data within a workgroup, across a barrier, and translate as they are. This
// file finds the two kinds that do not.
//
// A shader that waits for a value to change needs atomics for it:
//
//	while (flag == 0) {}
//
// A shader that writes data, then a signal, and reads such data once it has seen the signal, is refused,
// since WGSL's atomics order no other access:
//
//	part[group] = x; memoryBarrier(); if (atomicAdd(count, 1) == last) { sum(part) }

// A cell is a variable, or one member of a block.
type cell struct {
	variable ir.ID
	member   int
}

// A channel is a cell in shared memory, as atomics use it or as plain accesses do.
type channel struct {
	cell
	atomic bool
}

// channels is a set with one bit for each. Past 64 they share bits, which can only make a refusal more likely.
type channels uint64

// A pointee is what is known about the target of a pointer or an image.
type pointee struct {
	cell
	shared             bool // it is in a buffer, an image or workgroup memory
	coherent, volatile bool
	indexed            bool // the address is not constant
}

// A flowTracer follows which channels each value depends on, through data and through branches.
type flowTracer struct {
	m *ir.Module

	bits     map[channel]channels
	pointees map[ir.ID]pointee
	values   map[ir.ID]channels // also of a label: all that its exits carry
	contents map[cell]channels  // of memory that is not in a buffer
	changed  bool
	steps    int
	depth    int

	// These follow the order of the code.
	leftEarly channels // what decided whether the invocation got this far
	written   channels // coherently or atomically
	unfenced  channels // written plainly, which only a device's barrier is meant to publish
	published channels // written in a way that a later signal makes visible
	loop      *loopFlow

	signals    map[channels]channels // by signal: what was published before it was written
	reads      map[channels]channels // by channel: what a read of it depends on
	trusted    channels              // those whose reads can synchronize: atomics, and what a loop waits for
	loads      []coherentLoad
	hasBarrier bool
}

// A loopFlow describes a loop's body so far.
type loopFlow struct {
	loaded, volatile channels
	exits            channels // what leaving it depends on
	readCells        map[cell]bool
	advances         bool // it changes a counter or the like, so it does not just wait
	hasBarrier       bool
}

type coherentLoad struct {
	id ir.ID
	pointee
}

// racingLoads lists the loads that need atomics, in the entry point of a name or else in all. It may refuse the module.
func racingLoads(m *ir.Module, name string) map[ir.ID]bool {
	if !mayCommunicate(m) {
		return nil
	}
	racing := map[ir.ID]bool{}
	for _, entry := range m.EntryPoints {
		if name == "" || name == spirv.Text(m.Lits(entry)[1:]) {
			traceEntryPoint(m, m.Arg(entry, 0), racing)
		}
	}
	return racing
}

func traceEntryPoint(m *ir.Module, function ir.ID, racing map[ir.ID]bool) {
	t := flowTracer{
		m: m, bits: map[channel]channels{}, pointees: map[ir.ID]pointee{}, values: map[ir.ID]channels{}, contents: map[cell]channels{},
		signals: map[channels]channels{}, reads: map[channels]channels{},
	}
	for t.changed = true; t.changed; {
		t.changed, t.loads = false, t.loads[:0]
		t.leftEarly, t.written, t.unfenced, t.published = 0, 0, 0, 0
		t.loop = &loopFlow{readCells: map[cell]bool{}}
		t.function(function, 0)
	}
	for _, load := range t.loads {
		bit := t.bit(load.cell, false)
		// Without a barrier nothing orders one invocation's write before another's read. Only an indexed
		// element can be an invocation's own.
		unordered := !t.hasBarrier && t.written&(bit|t.bit(load.cell, true)) != 0
		if unordered && !load.indexed {
			t.trusted |= bit
		}
		if t.trusted&bit == 0 && (!unordered || !load.volatile) {
			continue
		}
		if m.StorageClass(load.variable) == spirv.StorageClassUniformConstant {
			refuse("reading a coherent or volatile image while another invocation may write it")
		}
		racing[load.id] = true
	}
	for signal, published := range t.signals {
		for data, causes := range t.reads {
			if signal&t.trusted&causes != 0 && data&published&^signal != 0 {
				refuse("passing data between workgroups through memory and a flag or counter")
			}
		}
	}
}

// mayCommunicate is a quick test that spares most shaders the analysis.
func mayCommunicate(m *ir.Module) bool {
	if m.Traits&ir.HasVolatile != 0 || m.HasCapability(spirv.CapabilityVulkanMemoryModel) {
		return true
	}
	for v := range ir.ID(m.Len()) {
		if op := m.Op(v); op >= spirv.OpAtomicLoad && op <= spirv.OpAtomicXor {
			return true
		}
	}
	return false
}

func (t *flowTracer) bit(c cell, atomic bool) channels {
	key := channel{c, atomic}
	if t.bits[key] == 0 {
		t.bits[key] = 1 << (len(t.bits) % 64)
	}
	return t.bits[key]
}

// ownWorkgroup stands for the built-ins that tell workgroups apart.
func (t *flowTracer) ownWorkgroup() channels { return t.bit(cell{}, false) }

func (t *flowTracer) depend(v ir.ID, on channels) {
	if on&^t.values[v] != 0 {
		t.values[v] |= on
		t.changed = true
	}
}

func (t *flowTracer) function(f ir.ID, control channels) {
	if t.m.IsStructured(f) {
		t.region(t.m.Body(f), control)
	}
}

// region traces code that runs or not depending on control.
func (t *flowTracer) region(region ir.ID, control channels) {
	const mostSteps = 1 << 24 // a function is traced again for each call
	m := t.m
	t.depth++
	if t.depth > maxNesting || t.steps > mostSteps {
		refuse("calls and branches that nest so deeply")
	}
	label := region // of the joins that come next
	for v := m.Next(region); v != region; v = m.Next(v) {
		t.steps++
		var operands channels
		for _, arg := range m.Args(v) {
			operands |= t.values[arg]
		}
		switch op := m.Op(v); {
		case m.IsJoin(v):
			t.depend(v, t.values[label])
		case ir.IsConstruct(op):
			label = v
			t.construct(v, control|operands)
		case op == ir.OpExit:
			t.depend(m.Target(v), control|operands)
			if target := m.Target(v); target != m.Parent(region) || m.Op(target) == ir.OpLoop {
				t.leftEarly |= control
				t.loop.exits |= control
			}
		case op == spirv.OpFunctionCall:
			t.call(v, control)
		default:
			t.depend(v, operands|t.access(v, control|t.leftEarly|operands))
		}
	}
	t.depth--
}

func (t *flowTracer) construct(v ir.ID, control channels) {
	m, outer := t.m, t.loop
	if m.Op(v) != ir.OpLoop {
		for _, region := range m.Regions(v) {
			t.region(region, control)
		}
		return
	}
	body := m.Body(v)
	for _, initial := range m.Args(body) {
		t.depend(body, t.values[initial])
	}
	loop := &loopFlow{readCells: map[cell]bool{}, advances: m.NumArgs(body) > 0}
	t.loop = loop
	t.region(body, control)
	t.loop = outer
	outer.hasBarrier = outer.hasBarrier || loop.hasBarrier
	outer.loaded |= loop.loaded
	outer.volatile |= loop.volatile
	switch {
	case loop.hasBarrier:
	case loop.advances:
		t.trusted |= loop.exits & loop.volatile
	default:
		t.trusted |= loop.exits & loop.loaded
	}
}

func (t *flowTracer) call(v ir.ID, control channels) {
	m, f := t.m, t.m.Arg(v, 0)
	if !m.IsStructured(f) {
		return
	}
	for i, param := range m.Joins(nil, m.Body(f)) {
		arg := m.Arg(v, i+1)
		t.pointees[param] = t.pointee(arg)
		t.depend(param, t.values[arg])
	}
	t.function(f, control)
	t.depend(v, t.values[f])
}

func (t *flowTracer) pointee(v ir.ID) pointee {
	if t.m.Op(v) != spirv.OpVariable {
		return t.pointees[v]
	}
	p := pointee{cell: cell{v, -1}}
	switch t.m.StorageClass(v) {
	case spirv.StorageClassStorageBuffer, spirv.StorageClassUniform, spirv.StorageClassUniformConstant, spirv.StorageClassWorkgroup:
		p.shared = true
	}
	p.volatile = t.m.Decoration(v, spirv.DecorationVolatile) != ir.None
	p.coherent = p.volatile || t.m.Decoration(v, spirv.DecorationCoherent) != ir.None
	return p
}

// chain follows an access chain.
func (t *flowTracer) chain(v ir.ID) pointee {
	m, base := t.m, t.m.Arg(v, 0)
	p := t.pointee(base)
	for _, index := range m.Args(v)[1:] {
		p.indexed = p.indexed || !m.IsConstant(index)
	}
	block := m.Pointee(base)
	if !p.shared || p.member >= 0 || m.NumArgs(v) == 1 || m.Op(block) != spirv.OpTypeStruct {
		return p
	}
	member, _ := m.Bits(m.Arg(v, 1))
	p.member = int(member)
	for note := m.At(block).Notes; note != ir.None && m.Has(block, ir.Volatile); note = m.Next(note) {
		if m.Op(note) == spirv.OpMemberDecorate && m.Lit(note, 0) == uint32(member) {
			p.volatile = p.volatile || m.Lit(note, 1) == spirv.DecorationVolatile
			p.coherent = p.coherent || p.volatile || m.Lit(note, 1) == spirv.DecorationCoherent
		}
	}
	return p
}

// access traces an instruction that may use memory, and returns what it reads there. causes is all that it depends on.
func (t *flowTracer) access(v ir.ID, causes channels) channels {
	m := t.m
	switch op := m.Op(v); {
	case ir.IsAccessChain(op):
		t.pointees[v] = t.chain(v)
	case op == spirv.OpCopyObject, op == spirv.OpLoad && m.Op(m.Type(v)) == spirv.OpTypeImage:
		t.pointees[v] = t.pointee(m.Arg(v, 0))
	case op == spirv.OpLoad || op == spirv.OpImageRead:
		return t.read(v, t.accessed(v), false, causes)
	case op == spirv.OpStore || op == spirv.OpImageWrite:
		t.write(t.accessed(v), false, causes)
	case op >= spirv.OpAtomicLoad && op <= spirv.OpAtomicXor:
		p := t.pointee(m.Arg(v, 0))
		if op != spirv.OpAtomicLoad {
			t.write(p, true, causes)
		}
		if op != spirv.OpAtomicStore {
			return t.read(v, p, true, causes)
		}
	case op == spirv.OpControlBarrier || op == spirv.OpMemoryBarrier:
		if op == spirv.OpControlBarrier {
			t.hasBarrier, t.loop.hasBarrier = true, true
		}
		if scope, _ := m.Bits(m.Arg(v, m.NumArgs(v)-2)); scope != spirv.ScopeWorkgroup && scope != spirv.ScopeSubgroup {
			t.published |= t.written | t.unfenced
		}
	}
	return 0
}

// accessed is the target of a load or a store. In Vulkan's memory model it is the access that is coherent or volatile.
func (t *flowTracer) accessed(v ir.ID) pointee {
	p := t.pointee(t.m.Arg(v, 0))
	if op := t.m.Op(v); op == spirv.OpImageRead || op == spirv.OpImageWrite {
		p.indexed = !t.m.IsConstant(t.m.Arg(v, 1))
	} else if lits := t.m.Lits(v); len(lits) > 0 {
		p.volatile = p.volatile || lits[0]&spirv.MemoryAccessVolatile != 0
		p.coherent = p.coherent || p.volatile || lits[0]&spirv.MemoryAccessNonPrivatePointer != 0
	}
	return p
}

// betweenWorkgroups reports whether other workgroups can see some memory.
func (t *flowTracer) betweenWorkgroups(p pointee) bool {
	return p.shared && t.m.StorageClass(p.variable) != spirv.StorageClassWorkgroup
}

func (t *flowTracer) read(v ir.ID, p pointee, atomic bool, causes channels) channels {
	t.loop.readCells[p.cell] = true
	result := t.contents[p.cell]
	if !p.shared {
		builtIn, _ := t.m.DecorationValue(p.variable, spirv.DecorationBuiltIn)
		if builtIn == spirv.BuiltInWorkgroupId || builtIn == spirv.BuiltInGlobalInvocationId {
			return t.ownWorkgroup()
		}
		return result
	}
	if !p.coherent && !atomic {
		// Shaders that forget "coherent" work on many GPUs. Their reads are taken to be of the workgroup's own
		// data if the address depends on which workgroup this is.
		if t.betweenWorkgroups(p) && t.values[t.m.Arg(v, 0)]&t.ownWorkgroup() == 0 {
			t.reads[t.bit(p.cell, false)] |= causes
		}
		return result
	}
	bit := t.bit(p.cell, atomic)
	if atomic {
		t.trusted |= bit
	} else {
		t.loads = append(t.loads, coherentLoad{v, p})
		t.loop.loaded |= bit
		if p.volatile {
			t.loop.volatile |= bit
		}
	}
	if t.betweenWorkgroups(p) {
		t.reads[bit] |= causes
		if !atomic { // a plain load also sees what atomics wrote
			t.reads[t.bit(p.cell, true)] |= causes
		}
	}
	return result | bit
}

func (t *flowTracer) write(p pointee, atomic bool, causes channels) {
	t.loop.advances = t.loop.advances || t.loop.readCells[p.cell] && !atomic
	if !t.betweenWorkgroups(p) {
		if causes&^t.contents[p.cell] != 0 {
			t.contents[p.cell] |= causes
			t.changed = true
		}
		return
	}
	if !p.coherent && !atomic {
		t.unfenced |= t.bit(p.cell, false)
		return
	}
	// Whichever way a signal is written, it may be read in either.
	t.signals[t.bit(p.cell, false)] |= t.published
	t.signals[t.bit(p.cell, true)] |= t.published
	t.written |= t.bit(p.cell, atomic)
	if !atomic {
		t.published |= t.bit(p.cell, false)
	}
}
