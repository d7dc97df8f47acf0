package interp

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/glsl"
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

// A specialization constant chooses among the cases of each shader, and a comment says what each gives.
func TestResults(t *testing.T) {
	expectation := regexp.MustCompile(`case (\d+): { // gives ([^:\r\n]*):? ?([^\r\n]*)`)
	for _, path := range []string{"testdata/cases.comp", "testdata/cases.frag"} {
		m := &spirv.Module{}
		if err := m.Decode(glsl.Saved(t, path)); err != nil {
			t.Fatal(err)
		}
		loaded := Load(m)
		for _, match := range expectation.FindAllStringSubmatch(string(testenv.Read(t, path)), -1) {
			which, _ := strconv.ParseUint(match[1], 10, 32)
			want, fault := match[2], match[3]
			p, err := loaded.Compile(loaded.EntryPoints[0], map[uint32]uint64{0: which})
			if err != nil {
				t.Fatal(err)
			}
			outcome, bindings := plainRun(p, number)
			got := results(p, outcome, bindings)
			if got != want || !strings.Contains(outcome.Fault, fault) || fault == "" && outcome.Fault != "" {
				t.Errorf("%s, case %d:\n got %s (%s)\nwant %s (%s)", path, which, got, outcome.Fault, want, fault)
			}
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
