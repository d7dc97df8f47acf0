package write

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// typing says whether a literal must show its type.
type typing bool

const (
	loose typing = false // its context converts it
	typed typing = true
)

func isZero(m *ir.Module, v ir.ID) bool { return m.IsNull(v) || m.Op(v) == spirv.OpUndef }

// isTable reports whether a variable only stands for a constant, so that it can be indexed at run time.
func isTable(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == spirv.OpVariable && m.Has(v, ir.ReadOnly) && m.NumArgs(v) > 0 && m.IsConstant(m.Arg(v, 0))
}

func (w *Writer) constant(v ir.ID, how typing) level {
	m := w.m
	switch t := m.Type(v); {
	case m.IsScalar(t):
		bits, _ := m.Bits(v)
		return w.literal(t, bits, how)
	case isZero(m, v) && (w.Compact || !m.IsVector(t)) || m.Op(v) != spirv.OpConstantComposite:
		w.zero(t)
	case m.IsAggregate(t) && (m.Op(t) == spirv.OpTypeArray || slices.ContainsFunc(m.Args(t), m.IsAggregate)):
		// These have a declaration, since their parts may be many, and shared.
		if w.values.at(v).name == 0 {
			w.nameGlobal(v, "table")
		}
		w.need(v, &w.constants)
		w.name(v)
	default:
		w.constructor(v)
	}
	return primary
}

func (w *Writer) zero(t ir.ID) {
	if w.m.IsScalar(t) {
		w.literal(t, 0, typed)
		return
	}
	w.typeName(t, ir.None)
	w.text("()")
}

// constructor builds a composite from an instruction's operands.
func (w *Writer) constructor(v ir.ID) {
	w.typeName(w.m.Type(v), ir.None)
	if t := w.m.Type(v); w.Compact && w.m.Op(t) == spirv.OpTypeMatrix && w.m.Op(v) == spirv.OpConstantComposite {
		var lanes []ir.ID
		for _, column := range w.m.Args(v) {
			lanes = append(lanes, w.m.Args(column)...)
		}
		if len(lanes) == w.m.Count(t)*w.m.Count(w.m.Arg(t, 0)) {
			w.arguments(lanes, loose)
			return
		}
	}
	if part := splatOf(w.m, v); part != ir.None {
		w.arguments([]ir.ID{part}, loose)
	} else {
		w.arguments(w.m.Args(v), loose)
	}
}

// splatOf is the scalar that every component of a constructed vector has, or None.
func splatOf(m *ir.Module, v ir.ID) ir.ID {
	if op := m.Op(v); op != spirv.OpConstantComposite && op != spirv.OpCompositeConstruct || !m.IsVector(m.Type(v)) {
		return ir.None
	}
	parts := m.Args(v)
	for _, part := range parts {
		if part != parts[0] || !m.IsScalar(m.Type(part)) {
			return ir.None
		}
	}
	return parts[0]
}

func (w *Writer) literal(t ir.ID, bits uint64, how typing) level {
	start := len(w.out)
	switch {
	case w.m.Op(t) == spirv.OpTypeBool:
		w.out = strconv.AppendBool(w.out, bits != 0)
	case w.m.Op(t) == spirv.OpTypeFloat:
		w.float(t, bits, how)
	case isSigned(w.m, t):
		w.out = strconv.AppendInt(w.out, int64(int32(bits)), 10)
	default:
		if bits > math.MaxUint16 && bits%100 != 0 && !w.Compact {
			w.out = strconv.AppendUint(append(w.out, "0x"...), bits, 16)
		} else {
			w.number(uint32(bits))
		}
		if how == typed || bits > math.MaxInt32 {
			w.text("u")
		}
	}
	if w.out[start] == '-' {
		return unary
	}
	return primary
}

// float writes the fewest digits that give the value back, after their trip through an abstract float.
func (w *Writer) float(t ir.ID, bits uint64, how typing) {
	width := w.m.Width(t)
	x, start := sem.Float(bits, width), len(w.out)
	format := byte('f')
	if size := math.Abs(x); size != 0 && (size < 1e-5 || size >= 1e9) {
		format = 'e'
	}
	if x == math.Trunc(x) && format == 'f' {
		w.out = strconv.AppendFloat(w.out, x, format, -1, 64)
	} else {
		w.out = strconv.AppendFloat(w.out, roundest(x, bits, width), format, -1, 64)
	}
	whole := !bytes.ContainsAny(w.out[start:], ".e")
	if whole && (!w.Compact || how == typed || bits == sem.SignBit(width)) {
		w.text(".0")
	}
	if width == 16 && how == typed {
		w.text("h")
	}
}

// roundest is the number with the fewest digits that rounds to x.
func roundest(x float64, bits uint64, width int) float64 {
	largest, precisions := float64(math.MaxFloat32), []int{-1, 8}
	if width == 16 {
		largest, precisions = 65504, []int{0, 1, 2, 3, 4}
	}
	var buffer [32]byte
	for _, precision := range precisions {
		y, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'e', precision, 32)), 64)
		if sem.FloatBits(y, width) == bits && math.Abs(y) <= largest {
			return y
		}
	}
	return x
}

func laneOf(m *ir.Module, v ir.ID, lane int) (bits uint64, ok bool) {
	if m.Op(v) == spirv.OpConstantComposite {
		v = m.Arg(v, lane)
	}
	return m.Bits(v)
}

func isOne(m *ir.Module, v ir.ID) bool {
	one := uint64(1)
	if t := m.Type(v); m.Op(m.Scalar(t)) == spirv.OpTypeFloat {
		one = sem.FloatBits(1, m.Width(t))
	}
	bits, ok := m.SplatBits(v)
	return ok && bits == one
}
