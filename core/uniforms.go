package core

import (
	"maps"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	wgslread "github.com/shaderopt/shaderopt/wgsl/read"
)

// uniforms is what a workspace has made of the names in Options.Constants and Options.Expect.
type uniforms struct {
	opt.Uniforms
	// missing has the names that the shader lacks, under Options.SkipMissing.
	missing []string
}

// hasValues reports whether the options give a value to anything in the shader.
func (o *Options) hasValues() bool { return len(o.Constants)+len(o.Expect) > 0 }

// specializesUniforms reports whether any uniform is pinned or expected.
func (w *workspace) specializesUniforms() bool {
	return len(w.uniforms.Pinned)+len(w.uniforms.Expected) > 0
}

// resolveUniforms fills w.uniforms from the names that are not those of overrides or specialization constants.
// Only the others stay in w.options.Constants.
func (w *workspace) resolveUniforms(variables []ir.ID, isConstant func(name string) bool) (err error) {
	o, m := &w.options, &w.module
	members := maps.Clone(o.Constants)
	maps.DeleteFunc(members, func(name, _ string) bool { return isConstant(name) })
	o.Constants = maps.Clone(o.Constants)
	maps.DeleteFunc(o.Constants, func(name, _ string) bool { return !isConstant(name) })

	w.uniforms.Pinned, err = specialize.Resolve(m, variables, members, w.onMissing(w.front.constantKind()+" or uniform has the name or id "))
	if err == nil {
		w.uniforms.Expected, err = specialize.Resolve(m, variables, o.Expect, w.onMissing("uniform has the name "))
	}
	if err != nil {
		return NewError(BadUsage, err.Error())
	}
	w.uniforms.Expected = w.uniforms.Expected.Without(w.uniforms.Pinned)
	if len(w.uniforms.Expected) > 0 && !specialize.CanFork(m) {
		if !o.SkipMissing {
			return NewError(BadUsage, "--expect puts its test into an entry point, so it needs a structured shader that has one")
		}
		w.uniforms.Expected = nil
	}
	// The host still binds what the pinned values have left unused.
	o.PreserveBindings = o.PreserveBindings || w.specializesUniforms()
	return nil
}

// onMissing returns what to do about a name that the shader lacks.
func (w *workspace) onMissing(what string) func(string, specialize.NoSuchName) error {
	return func(name string, why specialize.NoSuchName) error {
		switch {
		case w.options.SkipMissing && !slices.Contains(w.uniforms.missing, name):
			w.uniforms.missing = append(w.uniforms.missing, name)
		case w.options.SkipMissing:
		case why != "":
			return specialize.NoSuchName("no "+what+strconv.Quote(name)+": ") + why
		default:
			return specialize.NoSuchName("no " + what + strconv.Quote(name))
		}
		return nil
	}
}

// readWithUniforms reads WGSL that has been checked. The names are looked up in the whole source as it declares them, since
// picking an entry point drops variables, and Vulkan may need a buffer to be an array of words.
func (w *workspace) readWithUniforms(options wgslread.Options) error {
	m, reader, checked := &w.module, &w.wgsl.reader, &w.wgsl.checked
	whole := options
	whole.Dialect, whole.EntryPoint = ir.WGSL, ""
	if err := reader.Read(m, checked, whole); err != nil {
		return w.wgslError(err)
	}
	variables := specialize.Uniforms(m)
	err := w.resolveUniforms(variables, checked.Pinned)
	if err != nil || options.Dialect == ir.WGSL && options.EntryPoint == "" {
		return err
	}

	names := map[ir.ID]string{}
	for _, v := range variables {
		names[v] = m.Name(v)
	}
	if err := reader.Read(m, checked, options); err != nil {
		return w.wgslError(err)
	}
	named := map[string]ir.ID{}
	for _, v := range specialize.Uniforms(m) {
		named[m.Name(v)] = v
	}
	namesake := func(v ir.ID) ir.ID { return named[names[v]] }
	w.uniforms.Pinned = w.uniforms.Pinned.Moved(namesake)
	w.uniforms.Expected = w.uniforms.Expected.Moved(namesake)
	return nil
}

// keepPinnedUses lists the resources that each entry point of a new translation mentions, before its passes drop the idle
// loads that stand for pinned uniforms.
func (w *workspace) keepPinnedUses(program *wgsl.Program) {
	if len(w.uniforms.Pinned) == 0 {
		return
	}
	for i := range program.EntryPoints {
		entry := &program.EntryPoints[i]
		reached := rewrite.Reached(&w.module, entry.Function)
		for _, v := range program.Resources {
			if reached[v] && !slices.Contains(entry.Uses, v) {
				entry.Uses = append(entry.Uses, v)
			}
		}
	}
}

// withUniforms reads a shader in its own language, with the names in options resolved, and lends out the workspace.
func withUniforms(input []byte, options Options, use func(*workspace)) error {
	options.EntryPoint = ""
	w, err := acquire(input, &options)
	if err != nil {
		return err
	}
	defer w.release()
	w.pipeline = w.pipeline[:0]
	err = w.front.read(w, &Result{})
	if err == nil {
		use(w)
	}
	return err
}

// MissingNames lists the names in options.Constants and options.Expect that a shader lacks, as [Result.Missing] would.
func MissingNames(input []byte, options Options) (names []string, err error) {
	defer guard(&err)
	options.SkipMissing = true
	err = withUniforms(input, options, func(w *workspace) { names = w.uniforms.missing })
	return names, err
}
