package core

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt"
)

// A Flag is the spelling of an option on the command line and across the WebAssembly boundary.
type Flag struct {
	Name        string // without its dashes
	Argument    string // empty for a switch
	Description string

	field func(*Options) any // a pointer to the option
}

// Flags lists the options other than levels and passes.
func Flags() []Flag { return slices.Clone(flags) }

var flags = []Flag{
	{"from", "spv|spvasm|wgsl", "the input's language", func(o *Options) any { return &o.From }},
	{"to", "spv|spvasm|wgsl", "the output's language", func(o *Options) any { return &o.To }},
	{"minify", "", "-Os --strip-debug, and for WGSL the shortest text", func(o *Options) any { return &o.Minify }},
	{"disable", "PASS,...", "leave passes out of -O and -Os", func(o *Options) any { return &o.Disable }},
	{"piece", "", "minify WGSL that will be joined to other text", func(o *Options) any { return &o.Piece }},
	{"source-map", "", "also write OUT.map, which leads from WGSL output to its input", func(o *Options) any { return &o.SourceMap }},
	{"fast-math", "", "allow the float rewrites that Vulkan and WGSL allow", func(o *Options) any { return &o.FastMath }},
	{"assume-no-alias", "", "distinct buffers overlap only if decorated Aliased", func(o *Options) any { return &o.AssumeNoAlias }},
	{"set", "NAME_OR_ID=VALUE", "pin a specialization constant, an override or a uniform", func(o *Options) any { return &o.Constants }},
	{"expect", "NAME=VALUE", "specialize on a uniform, behind a test of its value", func(o *Options) any { return &o.Expect }},
	{"skip-missing", "", "let --set and --expect name what the shader lacks", func(o *Options) any { return &o.SkipMissing }},
	{"entry-point", "NAME", "keep only this entry point", func(o *Options) any { return &o.EntryPoint }},
	{"keep-names", "NAME,...|interface|module", "WGSL names that --minify keeps", func(o *Options) any { return &o.KeepNames }},
	{"flip-y", "", "flip the position's Y when translating", func(o *Options) any { return &o.FlipY }},
	{"image-format", "IMAGE=FORMAT", "the format of a storage image or texel buffer that has none",
		func(o *Options) any { return &o.ImageFormats }},
	{"separate-stages", "", "link WGSL into a module for each stage", func(o *Options) any { return &o.SeparateStages }},
	{"preserve-bindings", "", "keep unused bindings", func(o *Options) any { return &o.PreserveBindings }},
	{"preserve-interface", "", "keep unused stage inputs and outputs", func(o *Options) any { return &o.PreserveInterface }},
	{"preserve-spec-constants", "", "keep unused specialization constants", func(o *Options) any { return &o.PreserveSpecConstants }},
	{"only-loop", "ID", "limit the loop passes to one loop", func(o *Options) any { return &o.OnlyLoop }},
	{"loop-closed-ssa", "", "write loops with dedicated exits and loop-closed SSA", func(o *Options) any { return &o.LoopClosedSSA }},
	{"cost", "", "report the estimated GPU cost before and after", func(o *Options) any { return &o.Cost }},
	{"verify", "", "compare the result with the input", func(o *Options) any { return &o.Verify }},
	{"exact", "", "when comparing, floats must match bit for bit", func(o *Options) any { return &o.Exact }},
	{"allow-nontermination", "", "the reducer may make loops that never end", func(o *Options) any { return &o.AllowNontermination }},
	{"raw-id", "", "disassemble ids as numbers, and keep such numbers when assembling", func(o *Options) any { return &o.RawIDs }},
	{"validate-after-all", "", "check the program after every pass", func(o *Options) any { return &o.ValidateAfterAll }},
	{"print-all", "", "print the program after every pass", func(o *Options) any { return &o.PrintAll }},
	{"time-report", "", "print the time of every pass", func(o *Options) any { return &o.TimeReport }},
	{"skip-validation", "", "trust the input, and do not check the result", func(o *Options) any { return &o.SkipValidation }},
	{"target-env", "ENV", "validate for an environment, such as vulkan1.2", func(o *Options) any { return &o.Validation.TargetEnv }},
	{"max-id-bound", "N", "the largest id bound", func(o *Options) any { return &o.Validation.MaxIDBound }},
	{"before-hlsl-legalization", "", "accept what DXC emits before legalization",
		func(o *Options) any { return &o.Validation.BeforeHLSLLegalization }},
	{"relax-logical-pointer", "", "accept pointers in variables and as results",
		func(o *Options) any { return &o.Validation.RelaxLogicalPointer }},
	{"relax-struct-store", "", "accept stores between structures of one layout",
		func(o *Options) any { return &o.Validation.RelaxStructStore }},
	{"allow-offset-texture-operand", "", "accept VK_KHR_maintenance8's texel offsets",
		func(o *Options) any { return &o.Validation.AllowOffsetTextureOperand }},
	{"relax-block-layout", "", "accept VK_KHR_relaxed_block_layout", func(o *Options) any { return &o.Validation.RelaxBlockLayout }},
	{"uniform-buffer-standard-layout", "", "accept std430 in uniform buffers",
		func(o *Options) any { return &o.Validation.UniformBufferStandard }},
	{"scalar-block-layout", "", "accept VK_EXT_scalar_block_layout", func(o *Options) any { return &o.Validation.ScalarBlockLayout }},
	{"workgroup-scalar-block-layout", "", "accept scalar layout in workgroup blocks",
		func(o *Options) any { return &o.Validation.WorkgroupScalarBlockLayout }},
	{"skip-block-layout", "", "accept any block layout", func(o *Options) any { return &o.Validation.SkipBlockLayout }},
}

// ParseFlags reads options in spirv-opt's spelling, such as "-Os", "--loop-unroll" and "--to=wgsl".
func ParseFlags(args []string) (Options, error) {
	var o Options
	for len(args) > 0 {
		var err error
		args, err = o.ParseFlag(args)
		if err != nil {
			return Options{}, err
		}
	}
	return o, nil
}

// ParseFlag applies the flag that starts args, and returns what follows it. A flag's value comes
// after "=", or else is the next argument.
func (o *Options) ParseFlag(args []string) (rest []string, err error) {
	if len(args) == 0 {
		return nil, NewError(BadUsage, "there is no flag")
	}
	switch args[0] {
	case "-O", "-Os":
		o.Passes = append(o.Passes, args[0][1:])
		return args[1:], nil
	case "-O0":
		o.Level = LevelNone
		return args[1:], nil
	}
	spelling, value, hasValue := strings.Cut(args[0], "=")
	flag, err := findFlag(spelling)
	if err != nil {
		return nil, err
	}
	rest = args[1:]
	switch required := flag.Argument != "" && flag.Argument[0] != '['; {
	case hasValue && flag.Argument == "":
		return nil, NewError(BadUsage, spelling+" takes no value")
	case required && !hasValue && len(rest) == 0:
		return nil, NewError(BadUsage, spelling+" needs a value: "+flag.Argument)
	case required && !hasValue:
		value, hasValue, rest = rest[0], true, rest[1:]
	}
	switch {
	case flag.field == nil && hasValue:
		o.Passes = append(o.Passes, flag.Name+"="+value)
	case flag.field == nil:
		o.Passes = append(o.Passes, flag.Name)
	case !setField(flag.field(o), value):
		return nil, NewError(BadUsage, spelling+" takes "+flag.Argument+", not "+strconv.Quote(value))
	}
	return rest, nil
}

// findFlag finds an option, or a pass as a flag that has no field.
func findFlag(spelling string) (Flag, error) {
	if name, ok := strings.CutPrefix(spelling, "--"); ok {
		for _, flag := range flags {
			if flag.Name == name {
				return flag, nil
			}
		}
		if pass := opt.Find(name); pass != nil && pass.Refusal != "" {
			return Flag{}, NewError(BadUsage, spelling+" is not supported: "+pass.Refusal)
		} else if pass != nil {
			return Flag{Name: name, Argument: pass.Argument}, nil
		}
	}
	return Flag{}, NewError(BadUsage, "unknown flag "+spelling)
}

func setField(field any, value string) bool {
	switch field := field.(type) {
	case *bool:
		*field = true
	case *string:
		*field = value
	case *uint32:
		n, err := strconv.ParseUint(value, 0, 32)
		*field = uint32(n)
		return err == nil && n > 0
	case *Language:
		*field = Language(value)
		return field.Known()
	case *[]string:
		*field = append(*field, strings.Split(value, ",")...)
	case *map[string]string:
		name, constant, _ := strings.Cut(value, "=")
		if *field == nil {
			*field = map[string]string{}
		}
		(*field)[name] = constant
		return name != "" && constant != ""
	}
	return true
}

// Args spells o as flags. [ParseFlags] turns them back into options that mean the same.
func (o *Options) Args() []string {
	args := o.AppendPipeline([]string{"-O0"})
	for i, pass := range args[1:] {
		args[i+1] = "--" + pass
		if pass == PassSpeed || pass == PassSize {
			args[i+1] = "-" + pass
		}
	}
	for _, flag := range flags {
		if on, ok := flag.field(o).(*bool); ok && *on {
			args = append(args, "--"+flag.Name)
		}
		for _, value := range fieldValues(flag.field(o)) {
			if value != "" {
				args = append(args, "--"+flag.Name+"="+value)
			}
		}
	}
	return args
}

func fieldValues(field any) (values []string) {
	switch field := field.(type) {
	case *string:
		return []string{*field}
	case *uint32:
		if *field != 0 {
			return []string{strconv.FormatUint(uint64(*field), 10)}
		}
	case *Language:
		return []string{string(*field)}
	case *[]string:
		return *field
	case *map[string]string:
		for _, name := range slices.Sorted(maps.Keys(*field)) {
			values = append(values, name+"="+(*field)[name])
		}
	}
	return values
}
