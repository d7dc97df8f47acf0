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
	if err := w.front.check(w); err != nil {
		return reflection, err
	}
	return w.front.reflect(w)
}
