package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
)

func linkStages(in *invocation) error {
	switch {
	case len(in.paths) == 0:
		return in.usage()
	case in.output == "":
		return usageError("name the output with -o: a .wgsl file for one module, or a folder for a file for each stage")
	case in.json && in.output == standardStream:
		return usageError("--json and -o - both need standard output")
	}
	switch language := languageOf(in.output); {
	case isFolder(in.output) || language == "" && in.output != standardStream:
		in.options.SeparateStages = true
	case in.options.SeparateStages || cmp.Or(in.options.To, language, core.WGSL) != core.WGSL:
		return usageError("only WGSL can be linked into one file; name a folder with -o")
	default:
		in.options.To = core.WGSL
	}
	inputs, err := in.readAll(in.paths)
	if err != nil {
		return err
	}
	linked, err := core.Link(inputs, in.options)
	if err != nil {
		return in.finish(failureAmong(in.paths, err))
	}
	files, err := in.writeLinked(&linked)
	if err != nil {
		return err
	}
	if in.json {
		var w jsonw.Writer
		w.Object().Key("files").Array()
		for _, file := range files {
			w.String(file)
		}
		linked.WriteJSON(w.EndArray().Key("result"))
		return in.print(string(w.EndObject().Bytes) + "\n")
	}
	return in.finish(report{stderr: describeAmong(in.paths, in.output, append(linked.Warnings, linkNotes(&linked)...))})
}

// readAll reads the shaders of a pipeline, whose languages are told by their contents.
func (in *invocation) readAll(paths []string) (inputs [][]byte, err error) {
	for _, path := range paths {
		input, _, err := in.read(path)
		if err != nil {
			return nil, in.finish(failure(path, err))
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

// writeLinked returns the names of the files.
func (in *invocation) writeLinked(linked *core.Linked) (files []string, err error) {
	if !in.options.SeparateStages {
		if err := in.write(in.output, linked.Code); err != nil {
			return nil, in.finish(failure(in.output, err))
		}
		return []string{in.output}, nil
	}
	for _, stage := range linked.Stages {
		file := filepath.Join(in.output, stageFile(in.paths, linked, stage))
		if slices.Contains(files, file) {
			return nil, usageError("two stages would be written to %s", file)
		}
		files = append(files, file)
	}
	for i, stage := range linked.Stages {
		if err := writeInFolder(files[i], stage.Code); err != nil {
			return nil, in.finish(failure(files[i], err))
		}
	}
	return files, nil
}

// stageFile names a stage after its input. Where stages would then share a name, each adds its entry point, or else its stage.
func stageFile(paths []string, linked *core.Linked, stage core.LinkedStage) string {
	stemOf := func(s core.LinkedStage) string {
		name := filepath.Base(paths[s.Input])
		if languageOf(name) == "" {
			return name
		}
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	suffix := ""
	for _, other := range linked.Stages {
		switch {
		case stemOf(other) != stemOf(stage) || other.Input == stage.Input && other.EntryPoint == stage.EntryPoint:
		case other.Stage == stage.Stage:
			suffix = "." + url.PathEscape(stage.EntryPoint)
		case suffix == "":
			suffix = "." + stage.Stage
		}
	}
	return stemOf(stage) + suffix + "." + string(linked.Language)
}

// describeAmong words diagnostics that may each be about one of several shaders, or else about the whole.
func describeAmong(paths []string, whole string, diagnostics []core.Diagnostic) (text string) {
	for _, d := range diagnostics {
		file := whole
		if d.Shader > 0 {
			file = paths[d.Shader-1]
		}
		text += describeAll(file, []core.Diagnostic{d})
	}
	return text
}

func failureAmong(paths []string, err error) report {
	r := failure("shaderopt", err)
	if r.stderr != "" {
		r.stderr = describeAmong(paths, "shaderopt", core.AsError(err).Diagnostics)
	}
	return r
}

func linkNotes(linked *core.Linked) (list []core.Diagnostic) {
	for _, stage := range linked.Stages {
		if i := slices.IndexFunc(stage.Renames, func(r core.Rename) bool { return r.To == stage.EntryPoint }); i >= 0 {
			message := fmt.Sprintf("the %s shader %s is now named %s", stage.Stage, stage.Renames[i].From, stage.EntryPoint)
			list = append(list, core.Diagnostic{Severity: core.SeverityInfo, Message: message})
		}
	}
	return append(list, interfaceNotes(&core.Result{
		MovedBindings: linked.MovedBindings, InterfaceChanges: linked.InterfaceChanges,
		RequiredFeatures: linked.RequiredFeatures, RequiredLimits: linked.RequiredLimits,
	})...)
}

// verifyPipelines compares the stages in all paths but the last with the pipeline in the last.
func verifyPipelines(in *invocation) error {
	var paths [2][]string
	var shaders [2][][]byte
	last := len(in.paths) - 1
	for side, given := range [...][]string{in.paths[:last], in.paths[last:]} {
		for _, path := range given {
			if !isFolder(path) {
				paths[side] = append(paths[side], path)
				continue
			}
			names, err := listShaders(path, "")
			if err != nil {
				return err
			}
			for _, name := range names {
				paths[side] = append(paths[side], filepath.Join(path, name))
			}
		}
		var err error
		shaders[side], err = in.readAll(paths[side])
		if err != nil {
			return err
		}
	}
	comparison, err := core.VerifyPipelines(shaders[0], shaders[1], in.options)
	if err != nil {
		return in.finish(failureAmong(paths[0], err))
	}
	return in.finish(in.reportComparison(in.paths[last], comparison))
}
