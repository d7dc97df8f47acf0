package check

import (
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/wgsl"
)

// IsPredeclared reports whether declaring a name would hide a built-in function, type or enumerant.
func IsPredeclared(name string) bool {
	if len(name) < len("abs") || name[0] < 'a' {
		return false
	}
	switch name {
	case "array", "atomic", "ptr", "sampler", "sampler_comparison", "read", "write", "read_write",
		"function", "private", "workgroup", "uniform", "storage", "immediate":
		return true
	}
	if _, isTexture := wgsl.TextureNamed(name); isTexture {
		return true
	}
	return simpleType(name) != Void || BuiltinNamed(name) != 0 || (name[0] == 'r' || name[0] == 'b') && wgsl.FormatNamed(name) != 0
}

// simpleType returns the scalar, vector or matrix that a predeclared name stands for. The type of a
// name like "vec3", which leaves the scalar open, has the scalar Void.
func simpleType(name string) Type {
	size := func(i int) int {
		if i < len(name) && '2' <= name[i] && name[i] <= '4' {
			return int(name[i] - '0')
		}
		return 0
	}
	switch {
	case strings.HasPrefix(name, "vec") && size(3) != 0:
		if scalar, ok := suffixType(name[4:]); ok {
			return scalar.Vec(size(3))
		}
	case strings.HasPrefix(name, "mat") && size(3) != 0 && size(5) != 0 && name[4] == 'x':
		if scalar, ok := suffixType(name[6:]); ok && !scalar.IsInteger() {
			return scalar.Mat(size(3), size(5))
		}
	case len(name) <= len("bool"):
		return Type(max(0, slices.Index(scalarNames[:], name)))
	}
	return Void
}

func suffixType(suffix string) (Type, bool) {
	switch suffix {
	case "i":
		return I32, true
	case "u":
		return U32, true
	case "f":
		return F32, true
	case "h":
		return F16, true
	}
	return Void, suffix == ""
}
