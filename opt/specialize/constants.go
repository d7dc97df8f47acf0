// Package specialize narrows a module to one use. It pins specialization constants, picks an entry point, pins or expects
// the values of uniforms, and finds the uniforms for which that pays.
package specialize

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// HasConstant reports whether a specialization constant has a name or id.
func HasConstant(m *ir.Module, key string) bool { return len(withID(m, idOf(m, key))) > 0 }

// Pin gives specialization constants, by name or id, their final values, and folds all that depends on them.
func Pin(m *ir.Module, values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		for _, v := range withID(m, idOf(m, key)) {
			if err := setDefault(m, v, key, values[key]); err != nil {
				return err
			}
			freeze(m, v)
		}
	}
	for _, v := range m.Globals {
		if m.IsConstant(v) {
			rewrite.Undecorate(m, v, spirv.DecorationSpecId)
		}
	}
	Fold(m)
	return nil
}

// SetDefaults changes the default values of specialization constants, given as "ID:VALUE ...".
// One list may serve many shaders, so an id that this one lacks is no error.
func SetDefaults(m *ir.Module, pairs string) error {
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, ":")
		id, err := strconv.ParseUint(key, 0, 32)
		if err != nil || value == "" {
			return errors.New("takes ID:VALUE pairs, not " + strconv.Quote(pair))
		}
		for _, v := range withID(m, int64(id)) {
			if err := setDefault(m, v, key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// Freeze pins every specialization constant to its default value. What is computed from them is left to [Fold].
func Freeze(m *ir.Module) {
	for _, v := range m.Globals {
		if op := m.Op(v); op >= spirv.OpSpecConstantTrue && op <= spirv.OpSpecConstant {
			freeze(m, v)
			rewrite.Undecorate(m, v, spirv.DecorationSpecId)
		}
	}
	propagate(m, false)
}

const noID = -1

func idOf(m *ir.Module, key string) int64 {
	if id, err := strconv.ParseUint(key, 10, 32); err == nil {
		return int64(id)
	}
	for _, v := range m.Globals {
		if id, ok := m.DecorationValue(v, spirv.DecorationSpecId); ok && m.Name(v) == key {
			return int64(id)
		}
	}
	return noID
}

// withID lists the scalars that have an id. There may be several: glslang repeats those of a workgroup's size.
func withID(m *ir.Module, id int64) (constants []ir.ID) {
	for _, v := range m.Globals {
		if own, ok := m.DecorationValue(v, spirv.DecorationSpecId); ok && int64(own) == id && m.IsScalar(m.Type(v)) {
			constants = append(constants, v)
		}
	}
	return constants
}

func setDefault(m *ir.Module, v ir.ID, key, text string) error {
	t := m.Type(v)
	bits, ok := parse(m, t, text)
	switch {
	case !ok:
		return errors.New("the specialization constant " + key + " cannot have the value " + strconv.Quote(text))
	case m.Op(t) != spirv.OpTypeBool:
		m.At(v).Op = spirv.OpSpecConstant
		m.SetLits(v, m.AppendLiteral(nil, t, bits)...)
	case bits != 0:
		m.At(v).Op = spirv.OpSpecConstantTrue
	default:
		m.At(v).Op = spirv.OpSpecConstantFalse
	}
	return nil
}

func parse(m *ir.Module, t ir.ID, text string) (bits uint64, ok bool) {
	switch width := m.Width(t); {
	case m.Op(t) == spirv.OpTypeBool:
		value, err := strconv.ParseBool(text)
		if value {
			bits = 1
		}
		return bits, err == nil
	case m.Op(t) == spirv.OpTypeFloat:
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || len(m.Lits(t)) > 1 { // which names an encoding other than IEEE 754's
			return 0, false
		}
		bits = sem.FloatBits(x, width)
		return bits, sem.IsFinite(bits, width)
	case m.Lit(t, 1) != 0 && !strings.HasPrefix(text, "0x"): // hexadecimal gives the bits, so it may reach the sign
		n, err := strconv.ParseInt(text, 0, width)
		return uint64(n), err == nil
	default:
		n, err := strconv.ParseUint(text, 0, width)
		return n, err == nil
	}
}

// freeze makes a scalar an ordinary constant. Until propagate has run, it is not the interned one.
func freeze(m *ir.Module, v ir.ID) {
	m.At(v).Op -= spirv.OpSpecConstantTrue - spirv.OpConstantTrue
}
