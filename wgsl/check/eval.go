package check

import (
	"math"
	"math/bits"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// evaluate gives a typed expression its value, if it is constant.
func (c *checker) evaluate(id NodeID, eval func(*checker, NodeID) Value) {
	if c.Info[id].Stage == Constant && c.unevaluated == 0 {
		c.Info[id].Value = eval(c, id)
	}
}

func (c *checker) operand(id NodeID) sem.Value {
	t := c.Info[id].Type
	return sem.Value{Width: t.Width(), Rows: t.Rows(), Lanes: c.components(id)}
}

// compute applies op, whose result has the type t. No result may be infinite or NaN.
func (c *checker) compute(id NodeID, op spirv.Op, t Type, args ...sem.Value) (Value, sem.Status) {
	v := c.reserve(t.Components())
	status := sem.Eval(op, sem.Value{Width: t.Width(), Rows: t.Rows(), Lanes: c.Lanes(t, v)}, args...)
	for _, lane := range c.Lanes(t, v) {
		if t.IsFloat() && !sem.IsFinite(lane, t.Width()) {
			c.outOfRange(id, t.Scalar())
		}
	}
	return v, status
}

func (c *checker) evalUnary(id NodeID) Value {
	n := &c.Nodes[id]
	v, _ := c.compute(id, UnaryOp(n.Op, c.Info[id].Type), c.Info[id].Type, c.operand(n.A))
	return v
}

func (c *checker) evalBinary(id NodeID) Value {
	n, t := &c.Nodes[id], c.Info[id].Type
	left, x, y := c.Info[n.A].Type, c.operand(n.A), c.operand(n.B)
	v, status := c.compute(id, BinaryOp(n.Op, left, c.Info[n.B].Type), t, x, y)
	if !t.IsInteger() {
		return v
	}
	for i := range t.Components() {
		a, b, result := x.Lanes[i%len(x.Lanes)], y.Lanes[i%len(y.Lanes)], &c.values[int(v)+i]
		ok := true
		switch n.Op {
		case syntax.ShiftLeft:
			ok = a == 0 || b < 64 && laneInt(t.Scalar(), *result)>>b == laneInt(t.Scalar(), a)
		case syntax.ShiftRight:
			*result = uint64(laneInt(t.Scalar(), a)>>b) & sem.Mask(t.Width()) // an abstract shift has no limit
		case syntax.Slash, syntax.Percent:
			ok = status != sem.Undefined
		case syntax.Plus, syntax.Minus, syntax.Star:
			ok = t.Scalar() != AbstractInt || !overflows(n.Op, int64(a), int64(b), int64(*result))
		}
		if !ok {
			c.outOfRange(id, t.Scalar())
		}
	}
	return v
}

// overflows reports whether the wrapped result of a op b is not the true one.
func overflows(op syntax.TokenKind, a, b, result int64) bool {
	switch op {
	case syntax.Plus:
		return (result > a) != (b > 0)
	case syntax.Minus:
		return (result < a) != (b > 0)
	}
	return a != 0 && (result/a != b || a == -1 && b == math.MinInt64)
}

// anyLane reports whether a comparison holds for some component of two constants of one type.
func (c *checker) anyLane(op syntax.TokenKind, x, y NodeID) bool {
	t := c.Info[x].Type
	v, _ := c.compute(x, BinaryOp(op, t, t), t.With(Bool), c.operand(x), c.operand(y))
	return slices.Contains(c.Lanes(t, v), 1)
}

func (c *checker) evalConstructor(id NodeID) Value {
	t, v := c.Info[id].Type, c.nextValue()
	for arg := range c.List(c.Nodes[id].B) {
		if t < firstListed {
			c.values = append(c.values, c.components(arg)...)
		} else {
			c.values = append(c.values, uint64(c.Info[arg].Value))
		}
	}
	for t.IsVector() && c.nextValue() < v+Value(t.Rows()) {
		c.values = append(c.values, c.values[v])
	}
	return v
}

func (c *checker) evalBuiltin(id NodeID) Value {
	var buffer [4]sem.Value
	args := buffer[:0]
	for arg := range c.List(c.Nodes[id].B) {
		args = append(args, c.operand(arg))
	}
	t, builtin, op := c.Info[id].Type, c.BuiltinOf(id), c.OpOf(id)
	switch builtin {
	case Frexp, Modf:
		return c.evalSplit(op, t, args[0])
	case Bitcast:
		op = spirv.OpBitcast
	case Select:
		op, args[0], args[2] = spirv.OpSelect, args[2], args[0]
	case Saturate:
		one := sem.Value{Width: t.Width(), Lanes: c.Lanes(t.Scalar(), c.scalarValue(sem.FloatBits(1, t.Width())))}
		op = spirv.GLSLFClamp
		args = append(args, sem.Value{Width: t.Width(), Lanes: c.Lanes(t, 0)}, one)
	case Dot:
		if t == AbstractInt {
			return c.evalAbstractDot(id, args[0].Lanes, args[1].Lanes)
		}
	case Dot4I8Packed:
		op = spirv.OpSDot
	case Dot4U8Packed:
		op = spirv.OpUDot
	case QuantizeToF16, Pack2x16float:
		c.cast(id, F32.Vec(len(args[0].Lanes)), c.Info[c.Nodes[id].B].Value, F16.Vec(len(args[0].Lanes)))
	}
	if op == 0 {
		return c.evalBits(builtin, t, args[0].Lanes)
	}
	v, status := c.compute(id, op, t, args...)
	if status == sem.Undefined && builtin == Pow {
		c.outOfRange(id, t.Scalar())
	}
	return v
}

func (c *checker) evalAbstractDot(id NodeID, x, y []uint64) Value {
	var sum int64
	for i := range x {
		a, b := int64(x[i]), int64(y[i])
		if overflows(syntax.Star, a, b, a*b) || overflows(syntax.Plus, sum, a*b, sum+a*b) {
			c.outOfRange(id, AbstractInt)
		}
		sum += a * b
	}
	return c.scalarValue(uint64(sum))
}

// evalSplit builds the structure that frexp or modf returns.
func (c *checker) evalSplit(op spirv.Op, t Type, x sem.Value) Value {
	n := len(x.Lanes)
	v := c.reserve(2*n + 2)
	words := c.values[v:]
	words[0], words[1] = uint64(v)+2, uint64(v)+2+uint64(n)
	sem.Eval(op, sem.Value{Width: x.Width, Lanes: words[2:]}, x)
	for i := 2 + n; i < len(words) && c.ElementType(t, 1).Scalar() == AbstractInt; i++ {
		words[i] = uint64(laneInt(I32, words[i]))
	}
	return v
}

// evalBits computes the integer built-ins that have no opcode of their own.
func (c *checker) evalBits(builtin BuiltinID, t Type, x []uint64) Value {
	v := c.reserve(t.Components())
	out := c.Lanes(t, v)
	for i := range max(len(x), len(out)) {
		switch lane := x[i%len(x)]; builtin {
		case Abs:
			out[i] = lane
		case CountLeadingZeros:
			out[i] = uint64(bits.LeadingZeros32(uint32(lane)))
		case CountTrailingZeros:
			out[i] = uint64(bits.TrailingZeros32(uint32(lane)))
		case Unpack4xI8:
			out[i] = uint64(uint32(int8(lane >> (8 * i))))
		case Unpack4xU8:
			out[i] = lane >> (8 * i) & 0xff
		case Pack4xI8Clamp:
			out[0] |= uint64(uint8(min(max(int32(lane), -128), 127))) << (8 * i)
		case Pack4xU8Clamp:
			out[0] |= min(lane, 255) << (8 * i)
		default:
			out[0] |= lane & 0xff << (8 * i)
		}
	}
	return v
}
