package ir_test

import (
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// counter builds: function(n) { return loop(i = 0) { if i >= n { break i }; continue i + 1 } }
func counter(m *ir.Module) (function, loop, next ir.ID) {
	m.Reset()
	u32 := m.IntType(32, false)
	function = m.Add(m.NewFunction(u32, 0))
	n := m.AddJoin(m.Body(function), u32)
	outer := ir.Builder{M: m, At: m.Body(function)}
	loop = outer.Loop()
	body := outer.In(m.Body(loop))
	i := m.AddJoin(body.At, u32)
	m.SetArgs(body.At, m.Uint(0))
	body.ExitIf(body.Emit(spirv.OpUGreaterThanEqual, m.BoolType(), i, n), true, loop, i)
	next = body.Emit(spirv.OpIAdd, u32, i, m.Uint(1))
	m.Decorate(next, spirv.DecorationNoUnsignedWrap)
	body.Exit(body.At, next)
	outer.Exit(function, m.AddJoin(loop, u32))
	return function, loop, next
}

func TestClonesAreWholeAndIndependent(t *testing.T) {
	var m, snapshot ir.Module
	function, loop, next := counter(&m)
	before := m.String()
	snapshot.CopyFrom(&m)

	var c ir.Cloner
	c.Reset(&m)
	m.Functions = []ir.ID{c.Inst(function)}
	if err := m.Check(); err != nil || m.String() != before {
		t.Fatalf("the cloned function differs (%v):\n%s", err, m.String())
	}
	if c.Get(next) == next || m.Decoration(c.Get(next), spirv.DecorationNoUnsignedWrap) == ir.None {
		t.Error("the clone shares an instruction, or has lost its decoration")
	}

	m.Functions = []ir.ID{function}
	c.Reset(&m)
	c.Construct(loop, loop)
	c.Construct(loop, m.AfterJoins(loop))
	if err := m.Check(); err != nil || strings.Count(m.String(), "loop") != 3 {
		t.Errorf("copies before and after a loop (%v):\n%s", err, m.String())
	}
	if snapshot.String() != before {
		t.Error("the copy of the module changed with the original")
	}
}

func TestCheckFindsBrokenTrees(t *testing.T) {
	for want, damage := range map[string]func(m *ir.Module, function, loop, next ir.ID){
		"not in scope":           func(m *ir.Module, function, _, next ir.ID) { m.SetArgs(m.Terminator(m.Body(function)), next) },
		"too few arguments":      func(m *ir.Module, _, loop, _ ir.ID) { m.SetArgs(m.Terminator(m.Body(loop))) },
		"has no terminator":      func(m *ir.Module, _, loop, _ ir.ID) { m.Remove(m.Terminator(m.Body(loop))) },
		"cannot reach its label": func(m *ir.Module, function, loop, _ ir.ID) { m.SetTarget(m.Terminator(m.Body(function)), loop) },
	} {
		var m ir.Module
		function, loop, next := counter(&m)
		damage(&m, function, loop, next)
		if err := m.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
