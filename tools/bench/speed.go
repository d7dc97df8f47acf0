package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/wasm/host"
)

// A timing is one operation's best time for each shader. time.mjs prints the same.
type timing struct {
	Interface, Operation string
	Milliseconds         []float64
	Peer                 bool // it is what the others are compared with
}

func (t timing) total() (sum float64) {
	for _, ms := range t.Milliseconds {
		sum += ms
	}
	return sum
}

// timeEach takes the best of three runs of each shader, as peer-time does, after one round to warm up.
func timeEach(s *set, where, operation string, run func(i int)) timing {
	t := timing{Interface: where, Operation: operation, Milliseconds: slices.Repeat([]float64{math.Inf(1)}, len(s.shaders))}
	for round := range 4 {
		for i := range s.shaders {
			start := time.Now()
			run(i)
			if round > 0 {
				t.Milliseconds[i] = min(t.Milliseconds[i], float64(time.Since(start))/1e6)
			}
		}
	}
	return t
}

// operations are flags of optimize, or another operation's name.
func operations(s *set) []string {
	switch {
	case !*everything:
		return []string{"-O"}
	case s.language == core.WGSL:
		return []string{"-O", "-O0", "--minify", "--to=spv", "validate", "verify", "reflect", "loops", "reduce"}
	default:
		return []string{"-O", "-O0", "-Os", "--to=wgsl", "validate", "verify", "reflect", "loops", "assemble", "disassemble", "reduce"}
	}
}

// timeGo times an operation natively and under wazero. A refusal, as of a translation, is timed like a result.
func timeGo(s *set, h *host.Host, operation string) []timing {
	var options core.Options
	if strings.HasPrefix(operation, "-") {
		options = must(core.ParseFlags([]string{operation}))
	}
	switch operation {
	case "validate":
		return timeBoth(s, operation, options,
			func(input []byte, o core.Options) (any, error) { return nil, core.Validate(input, o) },
			func(ctx context.Context, input []byte, o core.Options) (any, error) {
				return nil, h.Validate(ctx, input, o)
			})
	case "verify":
		return timeBoth(s, operation, options,
			func(input []byte, o core.Options) (core.Comparison, error) { return core.Verify(input, input, o) },
			func(ctx context.Context, input []byte, o core.Options) (core.Comparison, error) {
				return h.Verify(ctx, input, input, o)
			})
	case "reduce":
		return timeBoth(s, operation, options,
			func(input []byte, o core.Options) ([]byte, error) { return core.Reduce(input, o, keepsHalf(input)) },
			func(ctx context.Context, input []byte, o core.Options) ([]byte, error) {
				return h.Reduce(ctx, input, o, keepsHalf(input))
			})
	case "assemble":
		texts := &set{}
		for _, shader := range s.shaders {
			texts.shaders = append(texts.shaders, must(core.Disassemble(shader, options)))
		}
		return timeBoth(texts, operation, options, core.Assemble, h.Assemble)
	case "reflect":
		return timeBoth(s, operation, options, core.Reflect, h.Reflect)
	case "loops":
		return timeBoth(s, operation, options, core.Loops, h.Loops)
	case "disassemble":
		return timeBoth(s, operation, options, core.Disassemble, h.Disassemble)
	default:
		return timeBoth(s, operation, options, core.Optimize, h.Optimize)
	}
}

// keepsHalf is a predicate that costs nothing, so that only the reducer is timed. It stops after some tests. measure.mjs has it too.
func keepsHalf(input []byte) func([]byte) (bool, error) {
	const mostTests = 20
	tests := 0
	return func(candidate []byte) (bool, error) {
		tests++
		if tests > mostTests {
			return false, errors.New("enough")
		}
		return 2*len(candidate) > len(input), nil
	}
}

func timeBoth[T any](s *set, operation string, options core.Options,
	native func([]byte, core.Options) (T, error), hosted func(context.Context, []byte, core.Options) (T, error),
) []timing {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // the collector gets no thread of its own
	return []timing{
		timeEach(s, "native", operation, func(i int) { _, _ = native(s.shaders[i], options) }),
		timeEach(s, "wazero", operation, func(i int) { _, _ = hosted(context.Background(), s.shaders[i], options) }),
	}
}

func timeJavaScript(s *set) (timings []timing) {
	node := exec.Command("node", append([]string{"tools/bench/time.mjs", s.folder}, operations(s)...)...)
	node.Stderr = os.Stderr
	check(json.Unmarshal(must(node.Output()), &timings))
	return timings
}

func reportSpeed(s *set) {
	h := must(host.New(context.Background(), must(os.ReadFile("js/dist/shaderopt-full.wasm"))))
	defer h.Close(context.Background())
	var timings []timing
	for _, operation := range operations(s) {
		if s.hasPeer() && (operation == "-O" || operation == "-Os") {
			timings = append(timings, timePeer(s, operation))
		}
		timings = append(timings, timeGo(s, h, operation)...)
	}
	timings = append(timings, timeJavaScript(s)...)
	slices.SortStableFunc(timings, func(a, b timing) int {
		return slices.Index(operations(s), a.Operation) - slices.Index(operations(s), b.Operation)
	})

	rows := []string{"Speed\t\tMB/s\ttotal ms\tslowest ms\ttimes the peer"}
	for _, t := range timings {
		ratio := ""
		if i := slices.IndexFunc(timings, func(p timing) bool { return p.Peer && p.Operation == t.Operation }); i >= 0 {
			ratio = fmt.Sprintf("%.1f", timings[i].total()/t.total())
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%.1f\t%.1f\t%.2f\t%s",
			t.Operation, t.Interface, float64(s.bytes)/t.total()/1e3, t.total(), slices.Max(t.Milliseconds), ratio))
	}
	table(rows)
}
