package interp

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

func decode(t *testing.T, path string) *spirv.Module {
	t.Helper()
	m := &spirv.Module{}
	if err := m.Decode(testenv.Read(t, path)); err != nil {
		t.Fatal(err)
	}
	return m
}

// plainRun runs one group. words fills the buffers, and every input is the invocation's number squared.
func plainRun(p *Program, words func(n uint64, s Scalar) uint64) (Outcome, []Binding) {
	run := Run{Groups: [3]uint32{1, 1, 1}, Budget: 3_000_000, Heap: &Buffer{}, Input: func(slot *Slot, n int) uint64 { return number(uint64(n*n), slot.Scalar) }}
	for _, r := range p.Resources {
		const length = 64
		buffer := &Buffer{make([]byte, r.Size(length)), make([]Mark, r.Size(length))}
		r.Fields(length, func(offset uint64, s Scalar) {
			if int(offset)+s.Bytes() <= len(buffer.Data) {
				buffer.Put(int(offset), s.Bytes(), words(offset/4, s), Unwritten)
			}
		})
		run.Bindings = append(run.Bindings, Binding{Memory: buffer})
	}
	return p.Run(run), run.Bindings
}

func number(n uint64, s Scalar) uint64 {
	if s.Kind == Float {
		return sem.FloatBits(float64(n), int(s.Width))
	}
	return n
}

const computeHeader = `#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { uint result[8]; uint tally; uint rest[]; };
layout(binding = 1, std140) uniform In { layout(row_major) mat2x3 rows; mat2 columns; } u;
layout(binding = 2, r32ui) uniform uimage2D image;
layout(constant_id = 1) const uint size = 3;
shared uint group[8];
uint lanes() { return subgroupAdd(1u); }
void main() { uint i = gl_LocalInvocationIndex; uint r; BODY; result[i] = r; }`

const fragmentHeader = `#version 450
#extension GL_EXT_demote_to_helper_invocation : enable
layout(location = 0) in float x;
layout(location = 0) out float r;
void main() { BODY; }`

// A result is a number for each invocation, "?" if it is undefined, or "-" for a discarded fragment.
func TestResults(t *testing.T) {
	compiler := testenv.Tool(t, "glslang")
	for _, c := range []struct{ stage, body, want, fault string }{
		{"comp", "uint a = 0, b = 1; for (uint k = 0; k < i; k++) { uint c = a + b; a = b; b = c; } r = a", "0 1 1 2 3 5 8 13", ""},
		{"comp", "r = 0; switch (i) { case 1: r += 1; case 2: r += 2; break; default: r = 9; }", "9 3 2 9 9 9 9 9", ""},
		{"comp", "r = uint(i < 6 ? u.rows[i / 3][i % 3] : u.columns[1][i - 6])", "0 4 8 1 5 9 16 17", ""},
		{"comp", "uint a[size + 1]; for (uint k = 0; k < a.length(); k++) a[k] = k; r = a[i]", "0 1 2 3 ? ? ? ?", "out of bounds"},
		{"comp", "if (i < 2) r = rest.length(); else if (i < 5) r = 12 / (i - 2)", "64 64 ? 12 6 ? ? ?", "divides"},
		{"comp", "r = uint(uint8_t(i * 100)) + uint((uint64_t(i) << 40) >> 39) + uint(float16_t(2048) + float16_t(i & 1))", "2048 2150 2252 2098 2200 2302 2148 2250", ""},
		{"comp", "r = atomicAdd(tally, i)", "8 8 9 11 14 18 23 29", ""},
		{"comp", "r = atomicCompSwap(tally, 8 + i / 2, 9)", "8 9 9 9 9 9 9 9", ""},
		{"comp", "group[i] = i; barrier(); r = group[7 - i]", "7 6 5 4 3 2 1 0", ""},
		{"comp", "group[i] = i; r = group[7 - i]", "? ? ? ? 3 2 1 0", ""},
		{"comp", "r = 1; if (i == 0) barrier()", "1 1 1 1 1 1 1 1", "barrier"},
		{"comp", "imageStore(image, ivec2(i, 1), uvec4(i)); imageAtomicAdd(image, ivec2(i, 1), 1); r = imageLoad(image, ivec2(i, i < 6 ? 1 : -1)).x", "1 2 3 4 5 6 ? ?", ""},
		{"comp", "r = subgroupExclusiveAdd(i) + subgroupShuffleXor(i, 1) * 100", "100 0 301 203 506 410 715 621", ""},
		{"comp", "if (i < 3) r = lanes(); else r = subgroupBallot(i != 4).x; r += lanes() * 1000", "8003 8003 8003 8232 8232 8232 8232 8232", ""},
		{"comp", "r = 0; for (uint k = 0; k < 2; k++) { r = r * 10 + lanes(); if (i < 2) r = r * 10 + lanes(); }", "8282 8282 88 88 88 88 88 88", ""},
		{"frag", "r = dFdxFine(x) * 100 + dFdyFine(x)", "104 108 504 508 920 924 1320 1324", ""},
		{"frag", "if (x == 1) discard; r = dFdxCoarse(x)", "? - ? ? 9 9 9 9", ""},
		{"frag", "if (x == 1) demote; r = dFdxCoarse(x)", "1 - 1 1 9 9 9 9", ""},
	} {
		source, binary := filepath.Join(t.TempDir(), "shader."+c.stage), filepath.Join(t.TempDir(), "shader.spv")
		header := map[string]string{"comp": computeHeader, "frag": fragmentHeader}[c.stage]
		if err := os.WriteFile(source, []byte(strings.Replace(header, "BODY", c.body, 1)), 0o666); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command(compiler, "-V", "--target-env", "vulkan1.1", source, "-o", binary).CombinedOutput(); err != nil {
			t.Fatalf("%s: %s", c.body, out)
		}
		m := decode(t, binary)
		loaded := Load(m)
		p, err := loaded.Compile(loaded.EntryPoints[0], nil)
		if err != nil {
			t.Fatal(err)
		}
		outcome, bindings := plainRun(p, number)
		if got := results(p, outcome, bindings); got != c.want || !strings.Contains(outcome.Fault, c.fault) || c.fault == "" && outcome.Fault != "" {
			t.Errorf("%s:\n got %s (%s)\nwant %s (%s)", c.body, got, outcome.Fault, c.want, c.fault)
		}
	}
}

func results(p *Program, outcome Outcome, bindings []Binding) string {
	var list []string
	add := func(n uint64, undefined, discarded bool) {
		list = append(list, [...]string{strconv.FormatUint(n, 10), "?", "-", "-"}[bit(undefined)+2*bit(discarded)])
	}
	for _, invocation := range outcome.Invocations {
		add(uint64(sem.Float(invocation.Bits[0], 32)), invocation.Undefined[0], invocation.Discarded)
	}
	for i, r := range p.Resources {
		for at := 0; r.Binding == 0 && at < 32; at += 4 {
			add(bindings[i].Memory.Get(at, 4), bindings[i].Memory.Marks[at] == Undefined, false)
		}
	}
	return strings.Join(list, " ")
}

func TestCorpusRunsToItsEnd(t *testing.T) {
	ended, total := 0, 0
	for _, path := range testenv.Corpus(t, "spirv", ".spv") {
		m := decode(t, path)
		shaders, ends := 0, 0
		loaded := Load(m)
		for _, entry := range loaded.EntryPoints {
			p, err := loaded.Compile(entry, nil)
			if refusal, _ := errors.AsType[Unsupported](err); strings.HasSuffix(string(refusal), " shaders") {
				continue
			}
			if shaders++; err != nil {
				continue
			}
			if outcome, _ := plainRun(p, func(n uint64, s Scalar) uint64 { return number(1+n%3, s) }); outcome.Ended {
				ends++
			}
		}
		if shaders > 0 {
			total, ended = total+1, ended+int(bit(ends == shaders))
		}
	}
	if t.Logf("%d of %d vertex, fragment and compute modules end", ended, total); 100*ended < 95*total {
		t.Error("want at least 95%")
	}
}
