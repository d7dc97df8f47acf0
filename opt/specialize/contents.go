package specialize

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Contents are the bytes of uniform variables that are known, in order. They are bytes and not members because
// a translation may declare a buffer as an array of words.
type Contents []Byte

// A Byte is one of them.
type Byte struct {
	Variable ir.ID
	Offset   uint64
	Value    byte
}

func compareBytes(a, b Byte) int {
	return cmp.Or(cmp.Compare(a.Variable, b.Variable), cmp.Compare(a.Offset, b.Offset))
}

// from returns the known bytes from the start of a part on.
func (c Contents) from(p part) Contents {
	i, _ := slices.BinarySearchFunc(c, Byte{Variable: p.variable, Offset: p.offset}, compareBytes)
	return c[i:]
}

// touches reports whether any byte from the start of a part up to end is known.
func (c Contents) touches(p part, end uint64) bool {
	c = c.from(p)
	return len(c) > 0 && c[0].Variable == p.variable && c[0].Offset < end
}

// bits is the value of a scalar, if all its bytes are known.
func (c Contents) bits(scalar part, size int) (bits uint64, ok bool) {
	c = c.from(scalar)
	for i := range size {
		if i >= len(c) || c[i].Variable != scalar.variable || c[i].Offset != scalar.offset+uint64(i) {
			return 0, false
		}
		bits |= uint64(c[i].Value) << (8 * i)
	}
	return bits, true
}

// Without leaves out the bytes that other contents have too.
func (c Contents) Without(other Contents) Contents {
	return slices.DeleteFunc(c, func(b Byte) bool {
		_, found := slices.BinarySearchFunc(other, b, compareBytes)
		return found
	})
}

// Moved gives the same contents to other variables. It leaves out those for which to returns None.
func (c Contents) Moved(to func(variable ir.ID) ir.ID) (moved Contents) {
	for _, b := range c {
		b.Variable = to(b.Variable)
		if b.Variable != ir.None {
			moved = append(moved, b)
		}
	}
	order.Stable(moved, compareBytes)
	return moved
}

// Resolve turns names and values into the contents of some of the variables. A value lists all the scalars of its part,
// between commas. For each name that leads nowhere it calls missing, and stops if that returns an error.
func Resolve(m *ir.Module, variables []ir.ID, values map[string]string, missing func(name string, why NoSuchName) error) (Contents, error) {
	r := resolver{layout: newLayout(m)}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		texts := strings.Split(values[name], ",")
		parts, err := r.find(variables, name, len(texts))
		if why, ok := errors.AsType[NoSuchName](err); ok {
			err = missing(name, why)
		}
		for _, p := range parts {
			err = cmp.Or(err, r.assign(p, name, texts))
		}
		if err != nil {
			return nil, err
		}
	}
	order.Stable(r.contents, compareBytes)
	r.contents = slices.Compact(r.contents)
	for i := 1; i < len(r.contents); i++ {
		if b := r.contents[i]; compareBytes(b, r.contents[i-1]) == 0 {
			scalar, _ := r.scalarAt(b.Variable, b.Offset)
			return nil, errors.New("the uniform " + r.nameOf(scalar) + " is given two different values")
		}
	}
	return r.contents, nil
}

type resolver struct {
	*layout
	contents Contents
	texts    []string // the scalars of the present value that have no place yet
}

func (r *resolver) assign(p part, name string, texts []string) error {
	if wanted := r.measure(p.typ).scalars; wanted != len(texts) {
		return errors.New("the uniform " + name + " is " + r.describe(r.unwrapped(p)) + ", so its count of values is " +
			strconv.Itoa(wanted) + ", not " + strconv.Itoa(len(texts)))
	}
	r.texts = texts
	if reason := r.place(p); reason != "" {
		return errors.New("the uniform " + name + " cannot have the value " + strconv.Quote(r.texts[0]) + ": " + reason)
	}
	return nil
}

// place gives the next values to the scalars of a part, or says why the first of r.texts does not fit.
func (r *resolver) place(p part) (reason string) {
	m := r.m
	if count := m.Count(p.typ); count > 0 || m.Op(p.typ) == spirv.OpTypeStruct {
		for i := 0; i < count && reason == ""; i++ {
			reason = r.place(r.inner(p, i))
		}
		return reason
	}
	bits, ok := parseUniform(m, p.typ, strings.TrimSpace(r.texts[0]))
	if !ok {
		return "it is " + r.describe(p)
	}
	for i := range uint64(m.Width(p.typ) / 8) {
		r.contents = append(r.contents, Byte{p.variable, p.offset + i, byte(bits >> (8 * i))})
	}
	r.texts = r.texts[1:]
	return ""
}

// parseUniform reads what a specialization constant may be set to, and what else a buffer may hold.
func parseUniform(m *ir.Module, t ir.ID, text string) (bits uint64, ok bool) {
	width := m.Width(t)
	if width < 8 || m.Op(t) == spirv.OpTypeFloat && len(m.Lits(t)) > 1 { // no number, or a float that is not IEEE 754's
		return 0, false
	}
	if digits, isHex := strings.CutPrefix(text, "0x"); isHex && !strings.Contains(digits, "p") { // the bits, also of a float
		bits, err := strconv.ParseUint(digits, 16, width)
		return bits, err == nil
	}
	isFloat := m.Op(t) == spirv.OpTypeFloat
	if x, err := strconv.ParseFloat(text, 64); isFloat && err == nil && (math.IsNaN(x) || math.IsInf(x, 0)) {
		return sem.FloatBits(x, width), true
	}
	if !isFloat && m.Dialect != ir.WGSL && (text == "true" || text == "false") { // in a block, GLSL's bool is an integer
		t = m.BoolType()
	}
	return parse(m, t, text)
}

// scalarAt finds the scalar that holds a byte, with the indices that lead to it.
func (l *layout) scalarAt(variable ir.ID, offset uint64) (scalar part, indices []uint32) {
	scalar = l.whole(variable)
	for {
		index, ok := l.holding(scalar, offset)
		if !ok {
			return scalar, indices
		}
		scalar = l.inner(scalar, index)
		indices = append(indices, uint32(index))
	}
}

// ByAddress spells contents as the names and values that [Resolve] takes, without any name of the module's own.
func (c Contents) ByAddress(m *ir.Module) map[string]string {
	l, values := newLayout(m), map[string]string{}
	for _, b := range c {
		scalar, _ := l.scalarAt(b.Variable, b.Offset)
		if bits, ok := c.bits(scalar, m.Width(scalar.typ)/8); ok && scalar.offset == b.Offset {
			values[address(m, b.Variable)+"+"+strconv.FormatUint(b.Offset, 10)] = "0x" + strconv.FormatUint(bits, 16)
		}
	}
	return values
}
