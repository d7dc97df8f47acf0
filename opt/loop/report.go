package loop

import (
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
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
func (e *Engine) Describe(loop ir.ID) Report { return (&describer{&e.site}).describe(loop) }

// A describer puts the analysis of the site's loop into words.
type describer struct{ *site }

func (d *describer) describe(loop ir.ID) Report {
	l := &d.l
	l.Outside, l.SimulateUpTo = nil, target.MostSimulatedTrips
	ends := true
	for v := range d.m.Inside(loop) {
		if ends && d.m.Op(v) == ir.OpLoop {
			l.Analyze(v)
			ends = l.Ends
		}
	}
	l.Analyze(loop)
	r := Report{
		Exits: len(l.Leaves), Ends: ends && l.Ends, Exact: l.Exact() || len(l.Continues) == 0, MaxTrips: l.TripCount(),
		Inductions: d.inductions(), Dependences: d.dependences(), Effects: describeEffects(l.Effects), Instructions: l.Size,
	}
	d.divergence.Forget(d.m) // the report counts values, whoever has them
	live, _ := d.pressure.Of(&d.divergence.Divergence, loop)
	r.Registers = live.Values
	if b := &l.Bound; l.Min != l.Max && l.HasBound && b.HasFormula() {
		r.Formula = d.formula(b)
	}
	return r
}

// formula spells the trips that a bound allows.
func (d *describer) formula(b *analysis.Bound) string {
	distance, sign := analysis.Linear{Width: b.Step.Width}, b.Step.Const/b.Stride()
	end := d.l.Linear(b.End)
	if !distance.Add(&end, sign) || !distance.Add(&b.Start, -sign) {
		return ""
	}
	distance.Const += b.Inclusive() + b.Stride() - 1
	text := d.spell(&distance)
	if b.Stride() > 1 {
		text = "(" + text + ") / " + strconv.FormatInt(b.Stride(), 10)
	}
	if !b.IsEquality() {
		text = "max(0, " + text + ")"
	}
	if !d.l.TestsFirst() {
		text += " + 1"
	}
	return text
}

func (d *describer) inductions() (list []Induction) {
	m, l := d.m, &d.l
	for i, param := range l.Params {
		if c := l.Counter(param); c != nil {
			induction := Induction{Name: d.nameOf(param), Start: d.spell(&c.Start), Step: d.spell(&c.Step)}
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
			list = append(list, Induction{Name: d.nameOf(param), Start: d.nameOf(m.Arg(l.Body, i)), Step: operator + d.nameOf(m.Arg(next, 1))})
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

func (d *describer) dependences() (list []Dependence) {
	l := &d.l
	d.findAccesses()
	if len(d.accesses)*len(d.accesses) > target.MostAccessPairs {
		return []Dependence{{From: "many accesses", To: "many accesses"}}
	}
	for i := range d.accesses {
		for j := i; j < len(d.accesses) && len(list) < target.MostListedDependences; j++ {
			a, b := &d.accesses[i], &d.accesses[j]
			if a.Path.Root == ir.None || b.Path.Root == ir.None {
				continue
			}
			if pointer := d.m.Arg(a.Inst, 0); d.m.Parent(pointer) != ir.None && d.m.Op(pointer) == spirv.OpVariable {
				continue // a whole local variable is only a call's argument
			}
			distance, dependent := d.aliasing.Distance(l, a, l, b)
			if !dependent || distance == (analysis.Range{}) {
				continue
			}
			if distance.Lo >= 0 {
				a, b = b, a
			}
			found := Dependence{From: d.describeAccess(a), To: d.describeAccess(b)}
			if trips := max(distance.Lo, -distance.Lo); distance.Lo == distance.Hi {
				found.Distance = &trips
			}
			list = append(list, found)
		}
	}
	return list
}

func (d *describer) describeAccess(a *analysis.Access) string {
	if d.m.Op(a.Inst) == spirv.OpStore {
		return "store " + d.namePath(d.m.Arg(a.Inst, 0))
	}
	return "load " + d.namePath(d.m.Arg(a.Inst, 0))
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
