package spirv

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func sample() []uint32 {
	w := AppendHeader(nil, Version(3), 0, 9)
	w = AppendInst(w, OpExtInstImport, AppendString([]uint32{1}, "GLSL.std.450")...)
	w = AppendInst(w, OpDecorate, 3, DecorationBuiltIn, BuiltInPosition)
	w = AppendInst(w, OpTypeInt, 2, 64, 0)
	w = AppendInst(w, OpConstant, 2, 3, 7, 0)
	w = AppendInst(w, OpExtInst, 2, 4, 1, uint32(GLSLUMin-OpGLSL), 3, 3)
	w = AppendInst(w, OpLoad, 2, 5, 3, MemoryAccessAligned|MemoryAccessMakePointerVisible, 16, 3)
	return AppendInst(w, OpSwitch, 4, 6, 1, 0, 7)
}

func TestDecodeGivesEachWordItsKind(t *testing.T) {
	const wide = KindLiteralContextDependentNumber
	want := [][]Kind{
		slices.Repeat([]Kind{KindLiteralString}, 4),
		{KindIdRef, KindDecoration, KindBuiltIn},
		{KindLiteralInteger, KindLiteralInteger},
		{wide, wide},
		{KindIdRef, KindLiteralExtInstInteger, KindIdRef, KindIdRef},
		{KindIdRef, KindMemoryAccess, KindLiteralInteger, KindIdScope},
		{KindIdRef, KindIdRef, wide, wide, KindIdRef},
	}
	for _, bigEndian := range []bool{false, true} {
		var m Module
		if err := m.Decode(AppendBytes(nil, sample(), bigEndian)); err != nil {
			t.Fatal(err)
		}
		if m.BigEndian != bigEndian || !slices.Equal(m.Words, sample()) {
			t.Errorf("big endian %v: the words changed", bigEndian)
		}
		for i := range want {
			if got := m.OperandKinds(&m.Insts[i]); !slices.Equal(got, want[i]) {
				t.Errorf("%v: got %v, want %v", m.Insts[i].Op, got, want[i])
			}
		}
	}
}

func TestDecodeErrorsHaveTheirOffset(t *testing.T) {
	end := len(sample())
	for _, c := range []struct {
		words  []uint32
		offset int
		text   string
	}{
		{sample()[:3], 3, "header is incomplete"},
		{sample()[:end-1], end - 6, "truncated"},
		{append(sample(), 0), end, "word count is zero"},
		{AppendInst(sample(), 9), end, "unknown opcode"},
		{AppendInst(sample(), OpTypeBool, 2), end, "defined twice"},
		{AppendInst(sample(), OpBranch, 9), end, "bound"},
		{AppendInst(sample(), OpBranch), end, "missing"},
		{AppendInst(sample(), OpReturn, 1), end, "too many"},
		{AppendInst(sample(), OpName, 1, 0x41414141), end, "terminating zero"},
		{AppendInst(sample(), OpCapability, 1000), end, "not a known Capability"},
	} {
		var m Module
		var e *Error
		if err := m.DecodeWords(c.words); !errors.As(err, &e) || e.Offset != c.offset || !strings.Contains(e.Message, c.text) {
			t.Errorf("got %v, want word %d: %s", err, c.offset, c.text)
		}
	}
}

func TestStringsRoundTrip(t *testing.T) {
	for _, s := range []string{"", "abc", "main", "größe"} {
		words := AppendString(nil, s)
		if Text(words) != s || StringWords(append(words, 1)) != len(words) || !HasTextPrefix(words, s) {
			t.Errorf("%q came back as %q", s, Text(words))
		}
	}
}
