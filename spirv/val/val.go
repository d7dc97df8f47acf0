// Package val checks a decoded SPIR-V module against the rules that spirv-val enforces.
//
// One pass places every instruction in its section and block. A second checks each instruction, with a
// function's control flow worked out on entering it. What names ids before they are defined, such as
// decorations and entry points, is checked last.
package val

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/decor"
)

// The limits of a valid module. All but the last two are the specification's.
const (
	MaxStructMembers   = 16383
	MaxStructDepth     = 255
	MaxLocalVariables  = 524287
	MaxGlobalVariables = 65535
	MaxSwitchCases     = 16383
	MaxParameters      = 255
	MaxIndexes         = 255
	MaxControlDepth    = 1023
	// MaxTypeDepth limits the nesting of all composite types together.
	MaxTypeDepth = 1023
	// MaxSteps limits the work of the rules that walk a type or a call tree once for each of its uses.
	MaxSteps = 1 << 25
)

// An Env is a target environment. The zero Env is SPIR-V 1.6 with no API's rules.
type Env struct {
	vulkan, relaxedLayout bool
	version               uint32 // the highest allowed, or zero
}

// ParseEnv reads one of spirv-val's names for an environment, such as "vulkan1.3" or "spv1.5".
// For OpenGL and OpenCL only the version of SPIR-V is enforced.
func ParseEnv(name string) (env Env, ok bool) {
	if name == "" {
		return Env{}, true
	}
	for minor, names := range [...]string{
		" spv1.0 vulkan1.0 opengl4.0 opengl4.1 opengl4.2 opengl4.3 opengl4.5" +
			" opencl1.2 opencl1.2embedded opencl2.0 opencl2.0embedded opencl2.1 opencl2.1embedded ",
		" spv1.1 ", " spv1.2 opencl2.2 opencl2.2embedded ", " spv1.3 vulkan1.1 ", " spv1.4 vulkan1.1spv1.4 ",
		" spv1.5 vulkan1.2 ", " spv1.6 vulkan1.3 vulkan1.4 ",
	} {
		if strings.Contains(names, " "+name+" ") && !strings.Contains(name, " ") {
			vulkan := strings.HasPrefix(name, "vulkan")
			return Env{vulkan, vulkan && minor > 0, spirv.Version(uint32(minor))}, true
		}
	}
	return Env{}, false
}

// Version is the header word of the environment's newest SPIR-V, or zero for the zero Env.
func (e Env) Version() uint32 { return e.version }

// Options are spirv-val's options of the same names.
type Options struct {
	Env Env

	RelaxBlockLayout            bool
	UniformBufferStandardLayout bool
	ScalarBlockLayout           bool
	WorkgroupScalarBlockLayout  bool
	SkipBlockLayout             bool

	RelaxStructStore          bool
	RelaxLogicalPointer       bool
	AllowOffsetTextureOperand bool
	BeforeHLSLLegalization    bool // implies RelaxLogicalPointer and AllowOffsetTextureOperand
}

// A Validator checks one module at a time, and reuses its storage. The zero Validator is ready for use.
type Validator struct {
	m           *spirv.Module
	options     Options
	decorations decor.Table
	features

	nodes     []node // nodes[i+1] describes m.Insts[i]
	none      *node  // nodes[0], which stands for whatever is missing
	sections  [sectionCount + 1]uint32
	functions []function
	uses      []uint32 // see function.firstUse
	flow
	unique []uint32 // a hash table of nodes
	stack  []uint32
	stamp  uint32 // the latest value given to marks
	steps  int
	slots  []uint64 // the locations that an entry point takes

	// The instruction being checked. For an extended instruction or OpSpecConstantOp, op and args are the inner ones.
	at   *node
	op   spirv.Op
	args []uint32
}

// Validate reports the first fault that it finds in m, as a *spirv.Error, or nil.
func (v *Validator) Validate(m *spirv.Module, options Options) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *spirv.Error:
			err = fault
		default:
			panic(fault)
		}
	}()
	options.RelaxLogicalPointer = options.RelaxLogicalPointer || options.BeforeHLSLLegalization
	options.AllowOffsetTextureOperand = options.AllowOffsetTextureOperand || options.BeforeHLSLLegalization
	v.m, v.options, v.stamp, v.steps = m, options, 0, 0
	if limit := options.Env.version; limit != 0 && m.Version > limit {
		return &spirv.Error{Offset: 1, Message: "SPIR-V 1." + number(m.Version>>8&0xff) +
			" is newer than the target environment's 1." + number(limit>>8&0xff)}
	}
	v.placeInstructions()
	v.readFeatures()
	v.decorations.Build(m)
	v.checkGraphs()
	v.checkDeclarations()
	v.checkFunctions()
	v.checkPreamble()
	v.checkEntryPoints()
	return nil
}

func number(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

func name(id spirv.ID) string { return "%" + number(id) }

// fail ends validation with a fault in the current instruction.
func (v *Validator) fail(rule string) {
	if v.at == v.none {
		panic(&spirv.Error{Offset: len(v.m.Words), Message: rule})
	}
	in := v.inst(v.at)
	what := in.Op.String()
	if v.op != in.Op {
		what += " " + v.op.String()
	}
	if in.Result != 0 {
		what = name(in.Result) + " = " + what
	}
	panic(&spirv.Error{Offset: int(in.Offset), Message: what + ": " + rule})
}

func (v *Validator) require(ok bool, rule string) {
	if !ok {
		v.fail(rule)
	}
}

// failOn is fail for a rule about one id.
func (v *Validator) failOn(n *node, rule string) { v.fail(name(n.id) + " " + rule) }

func (v *Validator) requireOf(n *node, ok bool, rule string) {
	if !ok {
		v.failOn(n, rule)
	}
}

func (v *Validator) limit(count int, limit uint32, what string) {
	if count > int(limit) {
		v.failLimit(limit, what)
	}
}

func (v *Validator) failLimit(limit uint32, what string) {
	v.fail(limitPhrase + what + " is " + number(limit))
}

const limitPhrase = "the limit on "

// PassesLimit reports whether a module was refused only for its size or its nesting.
func PassesLimit(fault *spirv.Error) bool { return strings.Contains(fault.Message, limitPhrase) }

// step counts work against MaxSteps.
func (v *Validator) step(count int) {
	v.steps += count
	v.limit(v.steps, MaxSteps, "steps through types and call trees")
}

// newStamp gives a value that no mark holds yet.
func (v *Validator) newStamp() uint32 {
	v.stamp++
	return v.stamp
}
