package core

import "github.com/shaderopt/shaderopt/reflect"

// A Reflection is a shader's interface: its entry points, bindings, layouts and constants.
type Reflection = reflect.Shader

// Reflect validates a shader and describes its interface.
func Reflect(input []byte, options Options) (reflection Reflection, err error) {
	defer guard(&err)
	w, err := acquire(input, &options)
	if err != nil {
		return reflection, err
	}
	defer w.release()
	if err := w.check(); err != nil {
		return reflection, err
	}
	return w.reflect()
}

// reflect describes the shader that has been checked.
func (w *workspace) reflect() (Reflection, error) {
	if w.from == WGSL {
		return reflect.WGSL(&w.wgsl.checked)
	}
	return reflect.SPIRV(&w.binary)
}
