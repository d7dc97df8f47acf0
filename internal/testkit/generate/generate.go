// Package generate makes random shaders for testing the optimizer. Each is valid, ends, and has no
// data race, no access out of bounds and no uninitialized value. Its results are defined for as
// long as its floats stay finite.
package generate

import (
	"math/rand/v2"

	"github.com/shaderopt/shaderopt/spirv"
)

// Options choose the kind of shader.
type Options struct {
	// WGSL keeps to what WGSL can express.
	WGSL bool
}

// Shader is the SPIR-V binary for a seed.
func Shader(seed uint64, options Options) []byte {
	g := &generator{Options: options, random: rand.New(rand.NewPCG(seed, 0)), body: body{module: newModule()}}
	g.slotShare = pick(g, 0, 0, 50, 90, 100)
	g.model = pick(g, uint32(spirv.ExecutionModelGLCompute), spirv.ExecutionModelGLCompute, spirv.ExecutionModelFragment)
	if g.chance(4) {
		g.model = spirv.ExecutionModelVertex
	}
	g.usesConvergence = g.model != spirv.ExecutionModelVertex && g.chance(30)
	g.mayDiscard = g.model == spirv.ExecutionModelFragment && !g.usesConvergence && g.chance(50)
	g.declareTypes()
	g.declareInterface()
	for range g.random.IntN(4) {
		g.helper()
	}
	g.main()
	return spirv.AppendBytes(nil, g.words(), false)
}

type generator struct {
	Options
	random          *rand.Rand
	model           uint32
	slotShare       int  // the percentage of variables that are in SSA form
	usesConvergence bool // there are barriers or derivatives
	mayDiscard      bool
	aggregates      []*typ
	helpers         []*function
	globalState

	// These describe the point being generated.
	body
	*function
	control
	restrictions
	scope []*variable
	fuel  int // statements until no more constructs are opened
	depth int // of the expression
}

// restrictions narrow what an expression may be.
type restrictions struct {
	onlyUniform   bool // the same in all invocations
	onlyInvariant bool // of variables that statements cannot assign
	onlyLinear    bool // without branches or calls, and with subscripts that are linear in the counters
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *generator) declareTypes() {
	array := func(element *typ, count int) *typ { return g.repeat(spirv.OpTypeArray, element, count) }
	record := g.structure(g.valueType(), g.valueType(), pick(g, g.valueType(), array(g.signed, 3)))
	g.aggregates = []*typ{
		array(g.unsigned, pick(g, 4, 8, 12)), array(pick(g, g.signed, g.float), pick(g, 2, 3, 5, 8)), record,
		pick(g, array(record, 2), array(array(g.unsigned, 3), 3), array(g.vector(g.float, 2), 3),
			g.repeat(spirv.OpTypeMatrix, g.vector(g.float, 3), 2)),
	}
}

func (g *generator) main() {
	f := &function{id: g.fresh(), result: g.void, isMain: true}
	g.define(f, pick(g, 4, 8, 12, 20), func() {
		g.together, g.exits[0].together = g.usesConvergence, g.usesConvergence
		g.prologue()
		scope, slots := len(g.scope), len(g.slots)
		for range 2 + g.random.IntN(3) {
			t := g.anyType()
			g.local(t, g.leaf(t))
		}
		for g.fuel > 0 && g.current != nil {
			g.statement()
		}
		g.closeScope(scope, slots)
	})
	operands := append(spirv.AppendString([]uint32{g.model, f.id}, "main"), g.stageVariables...)
	g.entryPoint = spirv.AppendInst(nil, spirv.OpEntryPoint, operands...)
	switch g.model {
	case spirv.ExecutionModelGLCompute:
		g.entryPoint = spirv.AppendInst(g.entryPoint, spirv.OpExecutionMode, f.id, spirv.ExecutionModeLocalSize, workgroupSize, 1, 1)
	case spirv.ExecutionModelFragment:
		g.entryPoint = spirv.AppendInst(g.entryPoint, spirv.OpExecutionMode, f.id, spirv.ExecutionModeOriginUpperLeft)
	}
}
