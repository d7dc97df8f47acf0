package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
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

// timeEach takes the best of three runs of each shader, as peer-time does, after one to warm up.
func timeEach(s *set, where, operation string, run func(i int)) timing {
	t := timing{Interface: where, Operation: operation, Milliseconds: slices.Repeat([]float64{math.Inf(1)}, len(s.shaders))}
	for pass := range 4 {
		for i := range s.shaders {
			start := time.Now()
			run(i)
			if pass > 0 {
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

// A timer takes a new timing at each call.
type timer func() timing

// goInterfaces times an operation natively and under wazero. A refusal, as of a translation, is timed like a result.
func goInterfaces(s *set, h *host.Host, operation string) (native, hosted timer) {
	var options core.Options
	if strings.HasPrefix(operation, "-") {
		options = must(core.ParseFlags([]string{operation}))
	}
	switch operation {
	case "validate":
		return timers(s, operation, options,
			func(input []byte, o core.Options) (any, error) { return nil, core.Validate(input, o) },
			func(ctx context.Context, input []byte, o core.Options) (any, error) {
				return nil, h.Validate(ctx, input, o)
			})
	case "verify":
		return timers(s, operation, options,
			func(input []byte, o core.Options) (core.Comparison, error) { return core.Verify(input, input, o) },
			func(ctx context.Context, input []byte, o core.Options) (core.Comparison, error) {
				return h.Verify(ctx, input, input, o)
			})
	case "reduce":
		return timers(s, operation, options,
			func(input []byte, o core.Options) ([]byte, error) { return core.Reduce(input, o, keepsHalf(input)) },
			func(ctx context.Context, input []byte, o core.Options) ([]byte, error) {
				return h.Reduce(ctx, input, o, keepsHalf(input))
			})
	case "assemble":
		texts := &set{}
		for _, shader := range s.shaders {
			texts.shaders = append(texts.shaders, must(core.Disassemble(shader, options)))
		}
		return timers(texts, operation, options, core.Assemble, h.Assemble)
	case "reflect":
		return timers(s, operation, options, core.Reflect, h.Reflect)
	case "loops":
		return timers(s, operation, options, core.Loops, h.Loops)
	case "disassemble":
		return timers(s, operation, options, core.Disassemble, h.Disassemble)
	default:
		return timers(s, operation, options, core.Optimize, h.Optimize)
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

func timers[T any](s *set, operation string, options core.Options,
	native func([]byte, core.Options) (T, error), hosted func(context.Context, []byte, core.Options) (T, error),
) (timer, timer) {
	timerOf := func(where string, run func(i int)) timer {
		return func() timing {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // the collector gets no thread of its own
			return timeEach(s, where, operation, run)
		}
	}
	return timerOf("native", func(i int) { _, _ = native(s.shaders[i], options) }),
		timerOf("wazero", func(i int) { _, _ = hosted(context.Background(), s.shaders[i], options) })
}

// A round has one timing of an operation for each interface, all taken within a few seconds.
type round []timing

// ratio is how many times as fast as the peer one of the interfaces was.
func (r round) ratio(i int) (ratio float64, ok bool) {
	peer := slices.IndexFunc(r, func(t timing) bool { return t.Peer })
	if peer < 0 {
		return 0, false
	}
	return r[peer].total() / r[i].total(), true
}

// timeRounds lets the interfaces and the peer take turns, so that a machine whose speed drifts moves both sides of each ratio.
// An operation without a peer gets one round.
func timeRounds(s *set, h *host.Host, js *javaScript, operation string) (all []round) {
	native, hosted := goInterfaces(s, h, operation)
	for range *rounds {
		r := round{native()}
		if s.hasPeer() && (operation == "-O" || operation == "-Os") {
			r = append(r, timePeer(s, operation))
		}
		r = append(r, js.time(operation)...)
		r = append(r, hosted())
		all = append(all, r)
		if _, hasPeer := r.ratio(0); !hasPeer {
			break
		}
	}
	return all
}

// speedRow has each shader's best time of all rounds, and the median and the range of the rounds' ratios.
func speedRow(s *set, all []round, i int) string {
	best := all[0][i]
	best.Milliseconds = slices.Clone(best.Milliseconds)
	var ratios []float64
	for _, r := range all {
		for shader, ms := range r[i].Milliseconds {
			best.Milliseconds[shader] = min(best.Milliseconds[shader], ms)
		}
		if ratio, ok := r.ratio(i); ok {
			ratios = append(ratios, ratio)
		}
	}
	row := fmt.Sprintf("%s\t%s\t%.1f\t%.1f\t%.2f\t",
		best.Operation, best.Interface, float64(s.bytes)/best.total()/1e3, best.total(), slices.Max(best.Milliseconds))
	if len(ratios) == 0 {
		return row + "\t"
	}
	slices.Sort(ratios)
	return row + fmt.Sprintf("%.1f\t%.1f to %.1f", ratios[(len(ratios)-1)/2], ratios[0], ratios[len(ratios)-1])
}

func reportSpeed(s *set) {
	h := must(host.New(context.Background(), must(os.ReadFile("js/dist/shaderopt-full.wasm"))))
	defer h.Close(context.Background())
	js := startJavaScript(s)
	defer js.stop()

	rows := []string{"Speed\t\tMB/s\ttotal ms\tslowest ms\ttimes the peer\tin the rounds"}
	for _, operation := range operations(s) {
		all := timeRounds(s, h, js, operation)
		for i := range all[0] {
			rows = append(rows, speedRow(s, all, i))
		}
	}
	table(rows)
}
