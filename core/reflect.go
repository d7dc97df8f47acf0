package core

import "github.com/shaderopt/shaderopt/reflect"

// A Reflection is a shader's interface: its entry points, bindings, layouts and constants.
type Reflection = reflect.Shader

// Reflect validates a shader and describes its interface. With options.To set to WGSL, it describes the translation of SPIR-V.
func Reflect(input []byte, options Options) (reflection Reflection, err error) {
	defer guard(&err)
	if options.translates(input) {
		translation, err := translate(input, &options)
		if err != nil {
			return reflection, err
		}
		input, options = translation.Code, Options{From: WGSL}
	}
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
