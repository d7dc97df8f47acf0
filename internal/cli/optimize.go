package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
)

func optimize(in *invocation) error {
	switch {
	case len(in.paths) > 1 && filepath.Ext(in.paths[0]) == "":
		return usageError("%q is not a command, and only one input can be optimized; give a folder for many", in.paths[0])
	case len(in.paths) > 1:
		return usageError("only one input can be optimized; give a folder for many, or use link for a pipeline's stages")
	case in.output == "":
		return usageError("name the output with -o OUT, or -o - for standard output")
	case in.json && in.output == standardStream:
		return usageError("--json and -o - both need standard output")
	case in.options.SourceMap && in.output == standardStream:
		return usageError("--source-map writes OUT.map, so the output must be a file")
	case len(in.paths) == 0:
		in.paths = []string{standardStream} // as spirv-opt does
	}
	if in.json && !in.options.Piece {
		in.options.Cost = true // it reads the shader twice more, so a run that reports nothing does without
	}
	if isFolder(in.paths[0]) {
		return optimizeFolder(in, in.paths[0])
	}
	in.options.To = cmp.Or(in.options.To, languageOf(in.output))
	r, _ := optimizeFile(in, in.paths[0], in.output, in.write)
	return in.finish(r)
}

func optimizeFolder(in *invocation, root string) error {
	if info, err := os.Stat(in.output); in.output == standardStream || err == nil && !info.IsDir() {
		return usageError("the output for a folder must be a folder")
	}
	start := time.Now()
	jobs, err := in.planFolder(root)
	if err != nil {
		return err
	}
	var inputs []string
	for _, j := range jobs {
		inputs = append(inputs, j.input)
	}
	if err := in.checkNames(inputs); err != nil {
		return err
	}
	var before, after atomic.Int64
	failures, err := in.forEach(len(jobs), func(i int) report {
		path := jobs[i].input
		if jobs[i].err != nil {
			return failure(path, jobs[i].err)
		}
		r, stats := optimizeFile(in, path, jobs[i].output, writeInFolder)
		if r.usage != nil { // an option may suit one shader and not another
			r.usage = usageIn(path, r.usage)
		}
		before.Add(int64(stats.InputBytes))
		after.Add(int64(stats.OutputBytes))
		return r
	})
	if err != nil {
		return err
	}
	change := 100 * float64(after.Load()-before.Load()) / float64(max(before.Load(), 1))
	return in.summarize(failures, "%s, %d to %d bytes (%+.1f%%) in %.2f s",
		count(len(jobs)-failures, "shader"), before.Load(), after.Load(), change, time.Since(start).Seconds())
}

func writeInFolder(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return replaceFile(path, data)
}

func optimizeFile(in *invocation, path, output string, write func(string, []byte) error) (report, core.Stats) {
	input, options, err := in.read(path)
	if err != nil {
		return failure(path, err), core.Stats{}
	}
	result, err := core.Optimize(input, options)
	if err != nil {
		return failure(path, err), core.Stats{}
	}
	if err := write(output, result.Code); err != nil {
		return failure(output, err), core.Stats{}
	}
	if result.SourceMap != nil {
		if err := write(output+".map", sourceMapFile(result.SourceMap, path, output)); err != nil {
			return failure(output+".map", err), core.Stats{}
		}
	}
	if in.json {
		var w jsonw.Writer
		result.WriteJSON(w.Object().Key("file").String(path).Key("result"))
		return report{stdout: string(w.EndObject().Bytes) + "\n"}, result.Stats
	}
	return report{stderr: describeAll(path, append(result.Warnings, notes(in, &result)...)) + trace(in, result.Trace)}, result.Stats
}

// sourceMapFile makes a map name its input by a URL relative to the output, and returns it as JSON.
func sourceMapFile(sourceMap *core.SourceMap, input, output string) []byte {
	from, _ := filepath.Abs(filepath.Dir(output))
	to, _ := filepath.Abs(input)
	if relative, err := filepath.Rel(from, to); err == nil && input != standardStream {
		sourceMap.Sources[0] = (&url.URL{Path: filepath.ToSlash(relative)}).String()
	}
	var w jsonw.Writer
	sourceMap.WriteJSON(&w)
	return append(w.Bytes, '\n')
}

// notes tells what a user could not see from the output alone.
func notes(in *invocation, result *core.Result) (notes []core.Diagnostic) {
	if n := result.Stats.Fallbacks; n > 0 {
		notes = append(notes,
			core.Diagnostic{Severity: core.SeverityWarning, Message: count(n, "unstructured function") + " left unchanged"})
	}
	notes = append(notes, interfaceNotes(result)...)
	for i := range result.Costs {
		notes = append(notes, core.Diagnostic{Severity: core.SeverityInfo, Message: describeChange(&result.Costs[i])})
	}
	if in.remarks {
		for _, r := range result.Remarks {
			message := fmt.Sprintf("loop %d in %s: %s: %s", r.Loop, r.Function, r.Pass, r.Message)
			notes = append(notes, core.Diagnostic{Severity: "remark", Message: message, Line: r.Line, Column: 1})
		}
	}
	return notes
}

// interfaceNotes tells what the host must do differently.
func interfaceNotes(result *core.Result) (notes []core.Diagnostic) {
	for _, moved := range result.MovedBindings {
		message := fmt.Sprintf("%s %s is now at group %d, binding %d", moved.Kind, moved.Name, moved.To.Group, moved.To.Binding)
		notes = append(notes, core.Diagnostic{Severity: core.SeverityInfo, Message: message})
	}
	for _, change := range result.InterfaceChanges {
		notes = append(notes, core.Diagnostic{Severity: core.SeverityInfo, Message: change.Message})
	}
	if request := deviceRequest(result); request != "" {
		notes = append(notes, core.Diagnostic{Severity: core.SeverityInfo, Message: "needs requestDevice(" + request + ")"})
	}
	return notes
}

// deviceRequest spells what a result needs of a device, if that is more than the defaults.
func deviceRequest(result *core.Result) string {
	var parts []string
	if len(result.RequiredFeatures) > 0 {
		features, _ := json.Marshal(result.RequiredFeatures)
		parts = append(parts, "requiredFeatures: "+string(features))
	}
	if limits, _ := json.Marshal(result.RequiredLimits); string(limits) != "{}" {
		parts = append(parts, "requiredLimits: "+string(limits))
	}
	if len(parts) == 0 {
		return ""
	}
	return "{ " + strings.Join(parts, ", ") + " }"
}

func trace(in *invocation, passes []core.PassTrace) string {
	var text strings.Builder
	for _, pass := range passes {
		if in.options.PrintAll {
			fmt.Fprintf(&text, "; after %s\n%s\n", pass.Pass, printable(strings.ReplaceAll(pass.Text, "\t", "  ")))
		}
		if in.options.TimeReport {
			fmt.Fprintf(&text, "%10.3f ms  %s\n", float64(pass.Nanoseconds)/1e6, pass.Pass)
		}
	}
	return text.String()
}
