package cli

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
)

// convert turns one shader into one output, by default the standard one.
func (in *invocation) convert(operation func([]byte, core.Options) ([]byte, error)) error {
	if err := in.needPaths(1); err != nil {
		return err
	}
	path, output := in.paths[0], cmp.Or(in.output, standardStream)
	data, options, err := in.read(path)
	if err == nil {
		data, err = operation(data, options)
	}
	if err == nil {
		path, err = output, in.write(output, data)
	}
	if err != nil {
		return in.finish(failure(path, err))
	}
	return nil
}

func assemble(in *invocation) error {
	if in.output == "" {
		return in.usage()
	}
	return in.convert(core.Assemble)
}

func disassemble(in *invocation) error { return in.convert(core.Disassemble) }

func reflect(in *invocation) error { return in.convert(reflectJSON) }

func reflectJSON(input []byte, options core.Options) ([]byte, error) {
	reflection, err := core.Reflect(input, options)
	if err != nil {
		return nil, err
	}
	var w jsonw.Writer
	reflection.WriteJSON(&w)
	return indented(&w)
}

func indented(w *jsonw.Writer) ([]byte, error) {
	var text bytes.Buffer
	err := json.Indent(&text, append(w.Bytes, '\n'), "", "  ")
	return text.Bytes(), err
}
