package check

import (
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
	_, isTexture := wgsl.TextureNamed(name)
	return isTexture || simpleType(name) != Void || BuiltinNamed(name) != 0 || wgsl.FormatNamed(name) != 0
}

// UniformityRule returns the rule by which a diagnostic filter can excuse a call in non-uniform control flow.
func (id BuiltinID) UniformityRule() (rule int, ok bool) {
	if id.is(subgroup) {
		return wgsl.SubgroupUniformity, true
	}
	return wgsl.DerivativeUniformity, id.is(derivative)
}
