package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/jsonw"
)

func validate(in *invocation) error {
	if len(in.paths) == 0 {
		return in.usage()
	}
	paths, err := expandFolders(in.paths)
	if err != nil {
		return err
	}
	failures, err := in.forEach(len(paths), func(i int) report {
		input, options, err := in.read(paths[i])
		if err == nil {
			err = core.Validate(input, options)
		}
		if err != nil {
			return failure(paths[i], err)
		}
		return report{}
	})
	switch {
	case err != nil:
		return err
	case len(in.paths) == 1 && !isFolder(in.paths[0]):
		return in.finish(report{failed: failures > 0})
	}
	return in.summarize(failures, "%s", count(len(paths)-failures, "valid shader"))
}

func expandFolders(paths []string) (files []string, err error) {
	for _, path := range paths {
		if !isFolder(path) {
			files = append(files, path)
			continue
		}
		names, err := listShaders(path, "")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files, nil
}

// convert makes a command that turns one shader into one output, by default the standard one.
func convert(operation func([]byte, core.Options) ([]byte, error)) func(*invocation) error {
	return func(in *invocation) error {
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
}

func assemble(in *invocation) error {
	if in.output == "" {
		return in.usage()
	}
	return convert(core.Assemble)(in)
}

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
