package check

import (
	"math"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// Value locates a constant in a pool of words. A scalar, vector or matrix is its lanes, as package
// sem has them, with abstract numbers 64 bits wide. An array or structure is the Values of its parts.
// The zero Value is the zero of every type.
type Value uint32

// Width returns the bits in each lane of t.
func (t Type) Width() int { return int([...]uint8{0, 1, 64, 64, 32, 32, 32, 16}[t&7]) }

// Lanes returns the components of a scalar, vector or matrix.
func (m *Module) Lanes(t Type, v Value) []uint64 { return m.values[v:][:t.Components()] }

// Element returns the i-th part of a composite.
func (m *Module) Element(t Type, v Value, i int) Value {
	switch {
	case v == 0:
		return 0
	case t < firstListed:
		return v + Value(i*m.Types[t].Elem.Rows())
	}
	return Value(m.values[int(v)+i])
}

// Int returns the value of a constant integer or bool expression.
func (m *Module) Int(id NodeID) int64 { return laneInt(m.Info[id].Type, m.values[m.Info[id].Value]) }

func laneInt(scalar Type, lane uint64) int64 {
	if scalar == I32 {
		return int64(int32(lane))
	}
	return int64(lane)
}

func (m *Module) components(id NodeID) []uint64 { return m.Lanes(m.Info[id].Type, m.Info[id].Value) }

func (m *Module) nextValue() Value { return Value(len(m.values)) }

func (m *Module) scalarValue(lane uint64) Value {
	m.values = append(m.values, lane)
	return m.nextValue() - 1
}

// reserve adds n words to the pool.
func (m *Module) reserve(n int) Value {
	m.values = append(m.values, make([]uint64, n)...)
	return m.nextValue() - Value(n)
}

func (c *checker) literal(id NodeID) {
	text := c.Word(id)
	t, lane := Bool, uint64(0)
	switch c.Nodes[id].Op {
	case syntax.KwTrue:
		lane = 1
	case syntax.IntLiteral:
		t, lane = c.intLiteral(id, text)
	case syntax.FloatLiteral:
		t, lane = c.floatLiteral(id, text)
	}
	c.Info[id] = Info{Type: t, Value: c.scalarValue(lane)}
}

func (c *checker) intLiteral(id NodeID, text string) (Type, uint64) {
	t, bits := AbstractInt, 63
	switch text[len(text)-1] {
	case 'i':
		t, bits, text = I32, 31, text[:len(text)-1]
	case 'u':
		t, bits, text = U32, 32, text[:len(text)-1]
	}
	if len(text) == 1 {
		return t, uint64(text[0] - '0')
	}
	n, err := strconv.ParseUint(text, 0, bits)
	if err != nil {
		c.outOfRange(id, t)
	}
	return t, n
}

func (c *checker) floatLiteral(id NodeID, text string) (Type, uint64) {
	t, hex := AbstractFloat, len(text) > 2 && text[1]|0x20 == 'x'
	switch suffix := text[len(text)-1]; {
	case hex && !strings.ContainsAny(text, "pP"):
		text += "p0"
	case suffix == 'f':
		t, text = F32, text[:len(text)-1]
	case suffix == 'h':
		c.need(wgsl.F16, id)
		t, text = F16, text[:len(text)-1]
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Abs(x) > largest[t] {
		c.outOfRange(id, t)
	}
	if hex && sem.Round(x, t.Width()) != x {
		c.fail(id, "this number is not exact in "+c.quoted(t))
	}
	return t, sem.FloatBits(x, t.Width())
}

var largest = [...]float64{AbstractFloat: math.MaxFloat64, F32: math.MaxFloat32, F16: 65504}

func (c *checker) outOfRange(id NodeID, t Type) {
	if c.unevaluated == 0 {
		c.fail(id, "the value cannot be represented as "+c.quoted(t))
	}
}

// convert gives an abstract expression the type t, to which it converts. Any other has it already.
func (c *checker) convert(id NodeID, t Type) {
	if info := &c.Info[id]; info.Type != t {
		info.Value = c.cast(id, info.Type, info.Value, t)
		info.Type = t
	}
}

type conversion struct {
	value Value
	to    Type
}

// cast converts a constant to another type of its shape. Errors blame id.
func (c *checker) cast(id NodeID, from Type, v Value, to Type) Value {
	if v == 0 || from == to {
		return v
	}
	if from < firstListed {
		result := c.nextValue()
		for _, lane := range c.Lanes(from, v) {
			c.values = append(c.values, c.castLane(id, from.Scalar(), lane, to.Scalar()))
		}
		return result
	}
	result, ok := c.converted[conversion{v, to}]
	if !ok {
		result = c.reserve(int(c.Types[to].Count))
		c.converted[conversion{v, to}] = result
		for i := range int(c.Types[to].Count) {
			part := c.cast(id, c.ElementType(from, i), c.Element(from, v, i), c.ElementType(to, i))
			c.values[int(result)+i] = uint64(part)
		}
	}
	return result
}

func (c *checker) castLane(id NodeID, from Type, lane uint64, to Type) uint64 {
	if from.IsFloat() && to.IsInteger() {
		lane, _ = sem.LaneWGSL(ConversionOp(from, to), to.Width(), from.Width(), lane, 0, 0)
		return lane
	}
	n := laneInt(from, lane)
	x := float64(n)
	if from.IsFloat() {
		x = sem.Float(lane, from.Width())
	}
	switch {
	case to == Bool && x == 0:
		return 0
	case to == Bool:
		return 1
	case to.IsFloat():
		if math.Abs(x) > largest[to] {
			c.outOfRange(id, to)
		}
		return sem.FloatBits(x, to.Width())
	case from == AbstractInt && laneInt(to, uint64(uint32(n))) != n:
		c.outOfRange(id, to)
	}
	return uint64(uint32(n))
}

// ConversionOp returns the instruction that converts between two different kinds of number.
func ConversionOp(from, to Type) spirv.Op {
	switch {
	case from.IsFloat():
		return (&Ops{spirv.OpFConvert, spirv.OpConvertFToS, spirv.OpConvertFToU}).For(to)
	case to.IsFloat():
		return (&Ops{0, spirv.OpConvertSToF, spirv.OpConvertUToF}).For(from)
	}
	return spirv.OpBitcast
}
