//go:build !lean

package core

import (
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/verify"
)

// separateUniforms tells the constants, which are pinned in a comparison's first shader, from the uniforms. Those go into
// the inputs of both shaders, so that a fault in pinning them shows as a difference.
func separateUniforms(input []byte, options Options) (constants map[string]string, uniforms []verify.Uniform, err error) {
	err = withUniforms(input, options, func(w *workspace) {
		constants = w.options.Constants
		uniforms = appendUniforms(uniforms, &w.module, w.uniforms.Pinned, false)
		uniforms = appendUniforms(uniforms, &w.module, w.uniforms.Expected, true)
	})
	return constants, uniforms, err
}

func appendUniforms(list []verify.Uniform, m *ir.Module, contents specialize.Contents, expected bool) []verify.Uniform {
	var previous specialize.Byte
	for _, b := range contents {
		element := b.Offset / specialize.DescriptorStride
		if b.Variable != previous.Variable || element != previous.Offset/specialize.DescriptorStride {
			list = append(list, verify.Uniform{
				Binding: bindingOf(m, b.Variable), Element: uint32(element), EntryPoints: usersOf(m, b.Variable), Expected: expected,
			})
		}
		last := &list[len(list)-1]
		last.Bytes = append(last.Bytes, verify.Byte{Offset: uint32(b.Offset), Value: b.Value})
		previous = b
	}
	return list
}

func bindingOf(m *ir.Module, variable ir.ID) verify.Binding {
	if buffer := bufferOf(m, variable); buffer != nil {
		return verify.Binding{Set: buffer.Group, Number: buffer.Binding}
	}
	return verify.PushConstants
}

// usersOf names the entry points that use a variable.
func usersOf(m *ir.Module, variable ir.ID) (names []string) {
	for _, entry := range m.EntryPoints {
		if rewrite.Reached(m, m.Arg(entry, 0))[variable] {
			names = append(names, spirv.Text(m.Lits(entry)[1:]))
		}
	}
	return names
}
