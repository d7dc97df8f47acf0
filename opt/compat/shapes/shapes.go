// Package shapes holds the passes that change how a module is put, for drivers and tools that want it one way.
package shapes

import (
	"math/bits"
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// MergeReturns leaves each function one return, at its end.
//
//	if c { return a }; return b  =>  return block { if c { exit a }; exit b }
func MergeReturns(m *ir.Module) {
	for _, f := range m.Functions {
		returns := m.Exits(nil, f)
		if len(returns) < 2 {
			continue
		}
		returnsValue := m.NumArgs(returns[0]) > 0
		if returnsValue && m.Has(m.Type(f), ir.Opaque) || joinsStorageOnly(m, f) {
			continue // no phi can carry such a value
		}
		body := m.Body(f)
		first, b := m.AfterJoins(body), ir.Builder{M: m, At: body}
		block := b.Block()
		m.Move(first, block, m.Body(block))
		for _, exit := range returns {
			m.SetTarget(exit, block)
		}
		if returnsValue {
			m.AddJoin(block, m.Type(f))
		}
		b.Exit(f, m.Joins(nil, block)...)
	}
}

func joinsStorageOnly(m *ir.Module, f ir.ID) bool {
	for v := range m.Inside(f) {
		if m.Op(v) == ir.OpResult && m.IsStorageOnly(m.Type(v)) {
			return true
		}
	}
	return false
}

// WrapKills moves each kill that a call from a loop can reach into a function of its own, so that a tool
// can inline the rest into the loop's continue construct. The IR does not keep where that construct began.
func WrapKills(m *ir.Module) {
	inLoop := rewrite.Reached(m, calledInLoops(m)...)
	wrappers := map[spirv.Op]ir.ID{}
	for _, f := range m.Functions {
		if !inLoop[f] || !m.IsStructured(f) {
			continue
		}
		for _, kill := range rewrite.Collect(m, f, spirv.OpKill, spirv.OpTerminateInvocation) {
			op := m.Op(kill)
			if kill == m.Next(m.Body(f)) { // f is a wrapper
				continue
			}
			if wrappers[op] == ir.None {
				wrappers[op] = m.Add(m.NewFunction(m.Void(), 0))
				ir.Builder{M: m, At: m.Body(wrappers[op])}.Emit(op, ir.None)
			}
			b := m.Before(kill)
			b.Emit(spirv.OpFunctionCall, m.Void(), wrappers[op])
			if m.Type(f) == m.Void() {
				b.Exit(f)
			} else {
				b.Exit(f, m.Undef(m.Type(f)))
			}
			m.Remove(kill)
		}
	}
}

func calledInLoops(m *ir.Module) (callees []ir.ID) {
	for _, f := range m.Functions {
		for v := m.Body(f); v != ir.None; {
			if m.Op(v) != ir.OpLoop {
				v = m.Step(f, v)
				continue
			}
			for _, call := range rewrite.Collect(m, v, spirv.OpFunctionCall) {
				callees = append(callees, m.Arg(call, 0))
			}
			v = m.StepOver(f, v)
		}
	}
	return callees
}

// Multiplications turns those of integers by a power of two into shifts.
func Multiplications(m *ir.Module) {
	for v := range rewrite.Code(m) {
		for i := 0; i < 2 && m.Op(v) == spirv.OpIMul && !m.Has(v, ir.Decorated); i++ {
			if n, ok := m.SplatBits(m.Arg(v, i)); ok && bits.OnesCount64(n) == 1 {
				count := m.Const(m.Type(v), uint64(bits.TrailingZeros64(n)))
				rewrite.Turn(m, v, spirv.OpShiftLeftLogical, m.Arg(v, 1-i), count)
			}
		}
	}
}

// AllowInlining takes DontInline off every function.
func AllowInlining(m *ir.Module) {
	for _, f := range m.Functions {
		m.SetLits(m.Body(f), m.Control(f)&^spirv.FunctionControlDontInline)
	}
}

// SetMaximalReconvergence adds the execution mode MaximallyReconvergesKHR to every entry point, or removes it.
func SetMaximalReconvergence(m *ir.Module, on bool) {
	const mode, extension = spirv.ExecutionModeMaximallyReconvergesKHR, "SPV_KHR_maximal_reconvergence"
	m.Modes = slices.DeleteFunc(m.Modes, func(v ir.ID) bool { return m.Lit(v, 0) == mode })
	m.Preamble = slices.DeleteFunc(m.Preamble,
		func(v ir.ID) bool { return m.Op(v) == spirv.OpExtension && spirv.Text(m.Lits(v)) == extension })
	for _, f := range m.Functions {
		if on && slices.ContainsFunc(m.EntryPoints, func(entry ir.ID) bool { return m.Arg(entry, 0) == f }) {
			m.Add(m.New(spirv.OpExecutionMode, ir.None, []ir.ID{f}, []uint32{mode}))
			m.RequireExtension(extension)
		}
	}
}
