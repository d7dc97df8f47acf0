package analysis

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Uses counts how often each value of a function is an operand. The IR keeps no use lists, so a pass that needs the
// counts takes them once, and keeps them up to date as it edits.
type Uses struct {
	m      *ir.Module
	counts ir.Table[uint32] // with usedWhole
}

// usedWhole marks a value that some user takes as a whole, and not just to get at a part of it.
const usedWhole = 1 << 31

// Count looks at a function.
func (u *Uses) Count(m *ir.Module, function ir.ID) {
	u.m = m
	u.counts.Clear(m)
	u.countIn(m.Body(function))
}

func (u *Uses) countIn(region ir.ID) {
	m := u.m
	u.AddUser(region)
	for v := m.Next(region); v != region; v = m.Next(v) {
		u.AddUser(v)
		if ir.IsConstruct(m.Op(v)) {
			for _, inner := range m.Regions(v) {
				u.countIn(inner)
			}
		}
	}
}

// AddUser counts the operands of an instruction.
func (u *Uses) AddUser(user ir.ID) {
	takesPart := TakesPart(u.m, user)
	for i, arg := range u.m.Args(user) {
		count := u.counts.At(arg)
		*count++
		if i > 0 || !takesPart {
			*count |= usedWhole
		}
	}
}

// Drop records that a value has lost one use.
func (u *Uses) Drop(v ir.ID) { *u.counts.At(v)-- }

// Of is the number of a value's uses.
func (u *Uses) Of(v ir.ID) int { return int(u.counts.Get(v) &^ usedWhole) }

// OnlyInParts reports whether all users of a value are extracts or access chains.
func (u *Uses) OnlyInParts(v ir.ID) bool { return u.counts.Get(v)&usedWhole == 0 }

// DiesWithUser reports whether v is a plain instruction with one use, so that it goes if that user does.
func (u *Uses) DiesWithUser(v ir.ID) bool {
	return u.m.Parent(v) != ir.None && u.Of(v) == 1 && !u.m.Has(v, ir.Decorated|ir.NonUniform)
}

// TakesPart reports whether v is a plain extract or access chain.
func TakesPart(m *ir.Module, v ir.ID) bool {
	in := m.At(v)
	return (in.Op == spirv.OpCompositeExtract || ir.IsAccessChain(in.Op)) && in.Flags&(ir.Decorated|ir.NonUniform) == 0
}
