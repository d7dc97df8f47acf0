package loop

import (
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Report is the analysis of a loop, in terms for people.
type Report struct {
	Exits        int
	Ends         bool // for sure, its inner loops too
	Exact        bool // MaxTrips is the count
	MaxTrips     uint64
	Formula      string // of a count that is known only at run time
	Inductions   []Induction
	Dependences  []Dependence
	Effects      []string
	Instructions int
	Registers    int
}

// An Induction is a variable that changes in the same way on every trip.
type Induction struct {
	Name, Start, Step string
	Range             *analysis.Range
}

// A Dependence is a pair of accesses to one variable that may overlap on different trips.
type Dependence struct {
	From, To string
	// Distance is the number of trips from one to the other, if that is known.
	Distance *int64
}

// Describe analyses a loop.
func (e *Engine) Describe(loop ir.ID) Report {
	l := &e.l
	l.Resolve, l.SimulateUpTo = nil, analysis.MaxSimulatedTrips
	ends := true
	for v := range e.m.Inside(loop) {
		if ends && e.m.Op(v) == ir.OpLoop {
			l.Analyze(v)
			ends = l.Ends
		}
	}
	l.Analyze(loop)
	r := Report{
		Exits: len(l.Leaves), Ends: ends && l.Ends, Exact: l.Exact() || len(l.Continues) == 0, MaxTrips: l.TripCount(),
		Inductions: e.inductions(), Dependences: e.dependences(), Effects: describeEffects(l.Effects), Instructions: l.Size,
	}
	r.Registers, _ = e.pressure.Of(e.m, loop)
	if b := &l.Bound; l.Min != l.Max && l.HasBound && (b.Approaches() || b.Holds == analysis.Less|analysis.Greater && b.Stride() == 1) {
		r.Formula = e.formula(b)
	}
	return r
}

// formula spells the trips that a bound allows.
func (e *Engine) formula(b *analysis.Bound) string {
	distance, sign := analysis.Linear{Width: b.Step.Width}, b.Step.Const/b.Stride()
	end := e.l.Linear(b.End)
	if !distance.Add(&end, sign) || !distance.Add(&b.Start, -sign) {
		return ""
	}
	distance.Const += int64(b.Holds&analysis.Equal/analysis.Equal) + b.Stride() - 1
	text := e.spell(&distance)
	if b.Stride() > 1 {
		text = "(" + text + ") / " + strconv.FormatInt(b.Stride(), 10)
	}
	if !b.IsEquality() {
		text = "max(0, " + text + ")"
	}
	if !e.l.TestsFirst() {
		text += " + 1"
	}
	return text
}

func (e *Engine) inductions() (list []Induction) {
	m, l := e.m, &e.l
	for i, param := range l.Params {
		if c := l.Counter(param); c != nil {
			induction := Induction{Name: e.nameOf(param), Start: e.spell(&c.Start), Step: e.spell(&c.Step)}
			if width := c.Step.Width; width <= 32 {
				signed := m.Lit(m.Type(param), 1) != 0
				if r := l.CounterRange(c, !l.TestsFirst()).As(width, signed); r != analysis.Domain(width, signed) {
					induction.Range = &r
				}
			}
			list = append(list, induction)
			continue
		}
		if len(l.Continues) != 1 || !m.IsScalar(m.Type(param)) {
			continue
		}
		next := l.Origin(m.Arg(l.Continues[0], i))
		if operator, ok := stepOperator(m.Op(next)); ok && m.Arg(next, 0) == param && l.Invariant(m.Arg(next, 1)) {
			list = append(list, Induction{Name: e.nameOf(param), Start: e.nameOf(m.Arg(l.Body, i)), Step: operator + e.nameOf(m.Arg(next, 1))})
		}
	}
	return list
}

func stepOperator(op spirv.Op) (string, bool) {
	switch op {
	case spirv.OpFAdd:
		return "", true
	case spirv.OpFSub:
		return "-", true
	case spirv.OpFMul, spirv.OpIMul:
		return "* ", true
	case spirv.OpFDiv, spirv.OpUDiv, spirv.OpSDiv:
		return "/ ", true
	case spirv.OpShiftLeftLogical:
		return "<< ", true
	case spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic:
		return ">> ", true
	}
	return "", false
}

func (e *Engine) dependences() (list []Dependence) {
	const most = 16
	l := &e.l
	e.accesses = l.Accesses(e.accesses[:0])
	if len(e.accesses)*len(e.accesses) > mostAccessPairs {
		return []Dependence{{From: "many accesses", To: "many accesses"}}
	}
	for i := range e.accesses {
		for j := i; j < len(e.accesses) && len(list) < most; j++ {
			a, b := &e.accesses[i], &e.accesses[j]
			if a.Path.Root == ir.None || b.Path.Root == ir.None || e.m.Parent(e.m.Arg(a.Inst, 0)) != ir.None && e.m.Op(e.m.Arg(a.Inst, 0)) == spirv.OpVariable {
				continue // a whole local variable is only a call's argument
			}
			distance, dependent := e.aliasing.Distance(l, a, l, b)
			if !dependent || distance == (analysis.Range{}) {
				continue
			}
			if distance.Lo >= 0 {
				a, b = b, a
			}
			d := Dependence{From: e.describeAccess(a), To: e.describeAccess(b)}
			if trips := max(distance.Lo, -distance.Lo); distance.Lo == distance.Hi {
				d.Distance = &trips
			}
			list = append(list, d)
		}
	}
	return list
}

func (e *Engine) describeAccess(a *analysis.Access) string {
	if e.m.Op(a.Inst) == spirv.OpStore {
		return "store " + e.namePath(e.m.Arg(a.Inst, 0))
	}
	return "load " + e.namePath(e.m.Arg(a.Inst, 0))
}

func describeEffects(effects ir.Effects) (list []string) {
	for mem, name := range [...]string{"locals", "privates", "outputs", "workgroup memory", "buffers"} {
		if effects&ir.Memory(mem).Reads() != 0 {
			list = append(list, "reads "+name)
		}
		if effects&ir.Memory(mem).Writes() != 0 {
			list = append(list, "writes "+name)
		}
	}
	if effects&ir.Ordered != 0 {
		list = append(list, "ordered")
	}
	if effects&ir.Convergent != 0 {
		list = append(list, "convergent")
	}
	return list
}
