package analysis

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Divergence finds the values of a function on which the invocations that run an instruction together may disagree.
// The others are uniform: a GPU keeps them once for a whole wave, and a branch on one runs only one of its arms.
//
// A value diverges if an operand does, or if it is a join that invocations reach by different edges or on different trips:
//
//	for i in 0..u.n { ... }                  i is uniform
//	for i in 0..u.n { if d[id] { break } }   i is uniform inside the loop, and divergent after it
type Divergence struct {
	// TrustsMemory takes a load from a uniform address to be uniform, as it is on a GPU. That is good enough for costs.
	// It is not for legality, since another invocation may write in between.
	TrustsMemory bool

	m        *ir.Module
	analysed ir.ID // values from this ID on were made later, and are judged by their operands
	// divergent marks values, and the labels at which some invocations may wait while others are still inside.
	divergent ir.Table[bool]
	again     bool // something that earlier code depends on has turned out to be divergent
}

// Analyze looks at a function. It starts by taking everything to be uniform, and repeats until nothing more diverges.
func (d *Divergence) Analyze(m *ir.Module, function ir.ID) {
	d.m, d.analysed = m, ir.ID(m.Len())
	d.divergent.Clear(m)
	body := m.Body(function)
	for param := m.Next(body); m.Op(param) == ir.OpParam; param = m.Next(param) {
		d.divergent.Set(param, !isUniformBuiltIn(m, param)) // only an entry point's can be a built-in
	}
	for range target.MostDivergenceRounds {
		d.again = false
		d.code(body)
		if !d.again {
			return
		}
	}
	d.Forget(m)
}

// Forget drops what was found. Only values that are computed from constants and uniform buffers then count as uniform.
func (d *Divergence) Forget(m *ir.Module) { d.m, d.analysed = m, 0 }

// Uniform reports whether all invocations that compute a value together get the same.
func (d *Divergence) Uniform(v ir.ID) bool {
	m := d.m
	if d.TrustsMemory && m.Op(v) == spirv.OpVariable && isSharedMemory(m.StorageClass(v)) {
		return true
	}
	if v >= d.analysed || m.Parent(v) == ir.None {
		return Uniform(m, v)
	}
	return !d.divergent.Get(v)
}

func (d *Divergence) anyDivergent(values []ir.ID) bool {
	for _, v := range values {
		if !d.Uniform(v) {
			return true
		}
	}
	return false
}

func (d *Divergence) code(region ir.ID) {
	m := d.m
	for v := m.AfterJoins(region); v != region; v = m.Next(v) {
		switch op := m.Op(v); {
		case op == ir.OpResult: // the exits to its construct have decided
		case op == ir.OpExit:
			d.exit(v)
		case ir.IsConstruct(op):
			d.construct(v)
		case d.isSource(v) || d.anyDivergent(m.Args(v)):
			d.divergent.Set(v, true)
		}
	}
}

// isSource reports whether an operation may diverge even if its operands do not.
func (d *Divergence) isSource(v ir.ID) bool {
	m := d.m
	switch m.Op(v) {
	case spirv.OpVariable:
		return !m.Has(v, ir.ReadOnly) // each invocation has its own
	case spirv.OpLoad:
		if d.TrustsMemory {
			return false
		}
	case spirv.OpFunctionCall:
		return true
	}
	return m.Effects(v)&^ir.Guarded != 0
}

func (d *Divergence) construct(v ir.ID) {
	m := d.m
	if d.anyDivergent(m.Args(v)) {
		d.divergent.Set(v, true)
	}
	for _, region := range m.Regions(v) {
		// A case that is fallen into is also entered from the switch, so its parameters diverge if the selector does.
		d.pass(region, region, m.Op(v) == ir.OpSwitch && d.divergent.Get(v))
		d.code(region)
	}
}

func (d *Divergence) exit(v ir.ID) {
	m, label := d.m, d.m.Target(v)
	if m.Op(label) == spirv.OpFunction {
		return // those who return are never seen again
	}
	apart := d.othersWait(v, label)
	if apart && !d.divergent.Get(label) {
		d.divergent.Set(label, true)
		// The next trip of a loop comes to the earlier exits with some invocations waiting.
		d.again = d.again || m.Op(m.Owner(label)) == ir.OpLoop
	}
	d.pass(v, label, apart)
}

// othersWait reports whether some invocations that entered an exit's label may come to it by another edge or at another time.
func (d *Divergence) othersWait(exit, label ir.ID) bool {
	m, owner := d.m, d.m.Owner(label)
	for v := m.Parent(exit); ; v = m.Parent(v) {
		if d.divergent.Get(v) {
			return true
		}
		// Those that have left a loop take no part in its next trip, so a continue does not ask about the loop itself.
		if v == label || v == owner {
			return false
		}
	}
}

// pass makes the joins of a label divergent where an edge's arguments are, or all of them if the edge is taken apart.
func (d *Divergence) pass(edge, label ir.ID, apart bool) {
	m := d.m
	isContinue := edge != label && m.Op(label) == ir.OpRegion
	join := m.Next(label)
	for _, arg := range m.Args(edge) {
		if (apart || !d.Uniform(arg)) && !d.divergent.Get(join) {
			d.divergent.Set(join, true)
			d.again = d.again || isContinue
		}
		join = m.Next(join)
	}
}

// isSharedMemory reports whether all invocations of a workgroup see one instance of a storage class's variables.
func isSharedMemory(class uint32) bool {
	return class == spirv.StorageClassStorageBuffer || class == spirv.StorageClassUniform || class == spirv.StorageClassWorkgroup
}

// isUniformBuiltIn reports whether an input is the same in all invocations of a workgroup.
func isUniformBuiltIn(m *ir.Module, input ir.ID) bool {
	builtIn, _ := m.DecorationValue(input, spirv.DecorationBuiltIn)
	return builtIn == spirv.BuiltInWorkgroupId || builtIn == spirv.BuiltInNumWorkgroups
}
