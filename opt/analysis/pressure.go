package analysis

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Registers measure the values that are live at one place.
type Registers struct {
	Values int // whatever their size
	// Vector counts the 32-bit lanes of which each invocation needs its own. These decide how many waves fit.
	Vector int
	// Scalar counts those of uniform values, which a wave keeps once.
	Scalar int
}

// Plus is the sum of two measures.
func (r Registers) Plus(other Registers) Registers {
	return Registers{r.Values + other.Values, r.Vector + other.Vector, r.Scalar + other.Scalar}
}

func (r Registers) minus(other Registers) Registers {
	return Registers{r.Values - other.Values, r.Vector - other.Vector, r.Scalar - other.Scalar}
}

// Max is the larger of two measures, in each of the three.
func (r Registers) Max(other Registers) Registers {
	return Registers{max(r.Values, other.Values), max(r.Vector, other.Vector), max(r.Scalar, other.Scalar)}
}

// RegistersOf measures one value.
func (d *Divergence) RegistersOf(v ir.ID) Registers {
	lanes := target.Registers(d.m, d.m.Type(v))
	if d.Uniform(v) {
		return Registers{Values: 1, Scalar: lanes}
	}
	return Registers{Values: 1, Vector: lanes}
}

// Pressure finds how many registers some code needs, and keeps its storage. It numbers the instructions in program order,
// and takes a value to be live from its definition to its last use, or to the end of a loop that uses it.
type Pressure struct {
	d        *Divergence
	ranges   []liveRange
	index    ir.Table[uint32] // of a value: one more than its index into ranges
	change   []Registers      // at each position
	position int
	// loopStarts has the first position of each loop around the walk's place, outermost first.
	loopStarts []int
	extensions []extension
}

type liveRange struct {
	value      ir.ID
	start, end int // a start of zero is before the code
	keptBy     int // the start of the last loop that it was listed for
}

// An extension says that a range lasts to the end of one of the loops around the walk's place.
type extension struct{ index, loopDepth int }

// Of is the most that is live at one place in a function or a loop, and how much of that comes from outside it.
func (p *Pressure) Of(d *Divergence, root ir.ID) (most, fromOutside Registers) {
	p.d = d
	p.ranges = p.ranges[:0]
	p.loopStarts = p.loopStarts[:0]
	p.extensions = p.extensions[:0]
	p.position = 0
	p.index.Clear(d.m)
	p.code(d.m.Body(root))

	p.change = append(p.change[:0], make([]Registers, p.position+1)...)
	for _, r := range p.ranges {
		size := d.RegistersOf(r.value)
		if r.start == 0 {
			fromOutside = fromOutside.Plus(size)
		} else if r.end > r.start {
			p.change[r.start] = p.change[r.start].Plus(size)
			p.change[r.end] = p.change[r.end].minus(size)
		}
	}
	var live Registers
	for _, change := range p.change {
		live = live.Plus(change)
		most = most.Max(live)
	}
	return most.Plus(fromOutside), fromOutside
}

func (p *Pressure) code(region ir.ID) {
	m := p.d.m
	for v := m.Next(region); v != region; v = m.Next(v) {
		p.position++
		p.useOperands(v)
		if ir.IsConstruct(m.Op(v)) {
			p.construct(v)
		} else if m.Type(v) != ir.None && m.Op(v) != ir.OpExit {
			p.rangeOf(v, p.position)
		}
	}
}

func (p *Pressure) construct(v ir.ID) {
	m := p.d.m
	for _, region := range m.Regions(v) {
		p.useOperands(region)
	}
	if m.Op(v) != ir.OpLoop {
		for _, region := range m.Regions(v) {
			p.code(region)
		}
		return
	}
	depth, first := len(p.loopStarts), len(p.extensions)
	p.loopStarts = append(p.loopStarts, p.position+1)
	p.code(m.Body(v))
	p.loopStarts = p.loopStarts[:depth]
	kept := p.extensions[:first]
	for _, entry := range p.extensions[first:] {
		if entry.loopDepth == depth {
			p.ranges[entry.index].end = p.position
		} else {
			kept = append(kept, entry)
		}
	}
	p.extensions = kept
}

func (p *Pressure) useOperands(user ir.ID) {
	m := p.d.m
	for _, arg := range m.Args(user) {
		if m.Parent(arg) == ir.None || m.Op(arg) == spirv.OpVariable {
			continue
		}
		r := p.rangeOf(arg, 0)
		r.end = p.position
		// The outermost loop that began after the value needs it on every trip.
		for depth, start := range p.loopStarts {
			if start <= r.start {
				continue
			}
			if r.keptBy != start {
				r.keptBy = start
				p.extensions = append(p.extensions, extension{int(p.index.Get(arg)) - 1, depth})
			}
			break
		}
	}
}

func (p *Pressure) rangeOf(v ir.ID, start int) *liveRange {
	if p.index.Get(v) == 0 {
		p.ranges = append(p.ranges, liveRange{value: v, start: start, end: start})
		p.index.Set(v, uint32(len(p.ranges)))
	}
	return &p.ranges[p.index.Get(v)-1]
}
