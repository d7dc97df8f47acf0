package specialize

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Reason is a use of a value that costs less once the value is known.
type Reason uint8

// The reasons.
const (
	Divisor   Reason = iota // a division by a constant is a multiplication or a shift
	TripCount               // a loop can be unrolled, and needs no guard from the browser
	Branch                  // an arm or a test goes away
	Index                   // an address needs less arithmetic
	Reasons                 // how many there are
)

// Advice is a scalar or a whole vector of a uniform that is worth pinning.
type Advice struct {
	Name     string
	Variable ir.ID
	Offset   uint64
	Scalar   string // the type of each lane, such as "u32"
	Lanes    int
	Reasons  [Reasons]bool
}

// Advise finds the uniforms of an entry point that are worth pinning, in the order of their offsets. The module should have been
// through a sweep. It follows each costly use back to the loads that it is computed from, one lane at a time.
func Advise(m *ir.Module, entry ir.ID) []Advice {
	a := adviser{layout: newLayout(m), feeds: map[ir.ID][]ir.ID{}}
	a.fixed.Clear(m)
	a.wanted.Clear(m)
	for _, f := range functionsOf(m, entry) {
		if !m.IsStructured(f) {
			continue
		}
		for v := range m.Inside(f) {
			a.visit(v)
		}
	}
	for len(a.pending) > 0 {
		v := a.pending[len(a.pending)-1]
		a.pending = a.pending[:len(a.pending)-1]
		a.followBack(v, a.wanted.Get(v))
	}
	return a.advice()
}

// uses has a bit for each of four lanes and each Reason.
type uses uint16

const (
	firstLane uses = 0x1111
	allLanes  uses = 0xf
)

func usedAs(reason Reason) uses { return allLanes << (4 * reason) }

// lane returns the uses of one lane, as those of a scalar.
func (u uses) lane(i int) uses { return u >> min(i, 3) & firstLane }

// spread gives every lane the uses of all.
func (u uses) spread() uses { return (u.lane(0) | u.lane(1) | u.lane(2) | u.lane(3)) * allLanes }

type adviser struct {
	*layout
	fixed   ir.Table[bool] // it would be a constant if all uniforms were
	wanted  ir.Table[uses]
	feeds   map[ir.ID][]ir.ID // the values that a parameter or a result may have
	pending []ir.ID
	found   []finding
}

type finding struct {
	scalar, vector part // the latter is the scalar itself if it is in no vector
	uses           uses
}

func (a *adviser) isFixed(v ir.ID) bool {
	return a.fixed.Get(v) || a.m.Parent(v) == ir.None && (a.m.Op(v) != spirv.OpVariable || isUniform(a.m, v))
}

func (a *adviser) isFloat(v ir.ID) bool { return a.m.Op(a.m.Scalar(a.m.Type(v))) == spirv.OpTypeFloat }

// isPure reports whether an instruction's value depends on nothing but its operands and memory that never changes.
func isPure(m *ir.Module, v ir.ID) bool {
	op := m.Op(v)
	return ir.IsOperation(op) && op != spirv.OpVariable && op != spirv.OpFunctionCall && m.Effects(v)&^ir.Guarded == 0
}

// visit notes whether an instruction is fixed, and whether it is one of the costly uses.
func (a *adviser) visit(v ir.ID) {
	m, op := a.m, a.m.Op(v)
	if isPure(m, v) {
		a.fixed.Set(v, !slices.ContainsFunc(m.Args(v), func(arg ir.ID) bool { return !a.isFixed(arg) }))
	}
	switch {
	case op == ir.OpExit:
		a.feed(m.Target(v), m.Args(v))
	case op == ir.OpRegion:
		a.feed(v, m.Args(v))
	case op == ir.OpIf || op == ir.OpSwitch:
		a.want(m.Arg(v, 0), usedAs(a.reasonOfBranch(v)))
	case op == spirv.OpSelect && a.isFixed(m.Arg(v, 0)):
		a.want(m.Arg(v, 0), usedAs(Branch))
	case op >= spirv.OpUDiv && op <= spirv.OpFMod && a.isFixed(m.Arg(v, 1)):
		a.want(m.Arg(v, 1), usedAs(Divisor))
	case ir.IsAccessChain(op):
		for _, index := range m.Args(v)[1:] {
			a.want(index, usedAs(Index))
		}
	case op == spirv.OpVectorExtractDynamic, op == spirv.OpImageFetch, op == spirv.OpImageRead, op == spirv.OpImageWrite:
		a.want(m.Arg(v, 1), usedAs(Index))
	}
}

func (a *adviser) feed(label ir.ID, values []ir.ID) {
	if a.m.Op(label) == spirv.OpFunction {
		return
	}
	join := a.m.Next(label)
	for _, value := range values {
		a.feeds[join] = append(a.feeds[join], value)
		join = a.m.Next(join)
	}
}

// reasonOfBranch tells the test that ends a loop from any other.
func (a *adviser) reasonOfBranch(construct ir.ID) Reason {
	m := a.m
	for _, region := range m.Regions(construct) {
		last := m.Terminator(region)
		if m.Op(last) != ir.OpExit {
			continue
		}
		continuesAtEnd := m.Op(m.Target(last)) == ir.OpRegion && m.Op(m.Owner(m.Target(last))) == ir.OpLoop && m.EndsLoop(last)
		if m.Op(m.Target(last)) == ir.OpLoop || continuesAtEnd {
			return TripCount
		}
	}
	return Branch
}

func (a *adviser) want(v ir.ID, u uses) {
	if a.m.Parent(v) == ir.None {
		return
	}
	// Knowing one float of several that meet in a sum saves nothing, unless the sum is a loop's counter.
	if a.isFloat(v) && !a.isFixed(v) {
		u &= usedAs(TripCount)
	}
	if wanted := a.wanted.At(v); u&^*wanted != 0 {
		*wanted |= u
		a.pending = append(a.pending, v)
	}
}

// followBack passes the uses of a value on to what it is computed from.
func (a *adviser) followBack(v ir.ID, u uses) {
	m, op := a.m, a.m.Op(v)
	switch {
	case m.IsJoin(v):
		for _, value := range a.feeds[v] {
			a.wantOperand(v, value, u)
		}
	case op == spirv.OpLoad || op == spirv.OpCompositeExtract && a.source(v).variable != ir.None:
		a.record(a.source(v), u)
	case op == spirv.OpCompositeExtract && m.IsVector(m.Type(m.Arg(v, 0))):
		a.want(m.Arg(v, 0), u.lane(0)<<min(m.Lit(v, 0), 3))
	case op == spirv.OpVectorShuffle:
		first := uint32(m.Lanes(m.Type(m.Arg(v, 0))))
		for i, from := range m.Lits(v) {
			if from < first {
				a.want(m.Arg(v, 0), u.lane(i)<<min(from, 3))
			} else {
				a.want(m.Arg(v, 1), u.lane(i)<<min(from-first, 3))
			}
		}
	case op == spirv.OpCompositeConstruct && m.IsVector(m.Type(v)):
		lane := 0
		for _, arg := range m.Args(v) {
			for i := range m.Lanes(m.Type(arg)) {
				a.want(arg, u.lane(lane)<<min(i, 3))
				lane++
			}
		}
	case isPure(m, v):
		for _, arg := range m.Args(v) {
			a.wantOperand(v, arg, u)
		}
	}
}

func (a *adviser) wantOperand(user, operand ir.ID, u uses) {
	m := a.m
	isCounter := func(v ir.ID) bool { return m.Op(v) == ir.OpParam || m.Op(v) == spirv.OpFAdd || m.Op(v) == spirv.OpFSub }
	// A float pays where its user is then known too, or where it starts, steps or ends a counter.
	if a.isFloat(operand) && !a.isFixed(user) {
		u &= usedAs(TripCount)
		if !isCounter(user) && !slices.ContainsFunc(m.Args(user), isCounter) || !isCounter(operand) && !a.isFixed(operand) {
			return
		}
	}
	if m.Lanes(m.Type(operand)) != m.Lanes(m.Type(user)) {
		u = u.spread()
	}
	a.want(operand, u)
}

func (a *adviser) record(p part, u uses) {
	m := a.m
	if p.variable == ir.None || !m.IsScalar(p.typ) && !m.IsVector(p.typ) {
		return
	}
	for lane := range m.Lanes(p.typ) {
		if scalar := a.lane(p, lane); u.lane(lane) != 0 {
			a.found = append(a.found, finding{scalar, a.vectorAround(scalar), u.lane(lane)})
		}
	}
}

// vectorAround is the vector that holds a scalar with its lanes side by side, or else the scalar.
func (a *adviser) vectorAround(scalar part) part {
	p := a.whole(scalar.variable)
	for !a.m.IsVector(p.typ) {
		index, ok := a.holding(p, scalar.offset)
		if !ok {
			return scalar
		}
		p = a.inner(p, index)
	}
	if p.rowMajor {
		return scalar
	}
	return p
}

// advice merges the findings for each scalar, and those for a vector whose lanes all have some.
func (a *adviser) advice() (list []Advice) {
	m := a.m
	order.Stable(a.found, func(x, y finding) int { return compareParts(x.scalar, y.scalar) })
	var merged []finding
	for _, f := range a.found {
		if last := len(merged) - 1; last >= 0 && merged[last].scalar == f.scalar {
			merged[last].uses |= f.uses
		} else {
			merged = append(merged, f)
		}
	}
	for len(merged) > 0 {
		p := merged[0].vector
		if last := m.Lanes(p.typ) - 1; last >= len(merged) || merged[last].vector != p {
			p = merged[0].scalar
		}
		advice := Advice{Name: a.nameOf(p), Variable: p.variable, Offset: p.offset, Scalar: scalarName(m, p.typ), Lanes: m.Lanes(p.typ)}
		for _, f := range merged[:advice.Lanes] {
			for reason := range Reasons {
				advice.Reasons[reason] = advice.Reasons[reason] || f.uses&usedAs(reason) != 0
			}
		}
		list = append(list, advice)
		merged = merged[advice.Lanes:]
	}
	return list
}

func compareParts(a, b part) int {
	return cmp.Or(cmp.Compare(a.variable, b.variable), cmp.Compare(a.offset, b.offset))
}
