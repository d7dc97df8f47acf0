package cli

import (
	"fmt"
	"strings"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

func printCost(in *invocation) error {
	return in.convert(func(input []byte, options core.Options) ([]byte, error) {
		costs, err := core.Cost(input, options)
		if err != nil {
			return nil, err
		}
		if in.json {
			var w jsonw.Writer
			jsonw.List(&w, costs)
			return indented(&w)
		}
		if len(costs) == 0 {
			return []byte("no entry points\n"), nil
		}
		var source []string // SPIR-V's lines are those of a file that we do not have
		if language, _ := core.Detect(input); language == core.WGSL {
			source = syntax.Lines(strings.TrimPrefix(string(input), "\ufeff"))
		}
		var text strings.Builder
		for i := range costs {
			text.WriteString(printable(describeCost(&costs[i], source)))
		}
		return []byte(text.String()), nil
	})
}

// describeCost is a heading, a line for each fact, and the dearest lines.
func describeCost(c *core.EntryPointCost, source []string) string {
	text := fmt.Sprintf("%s: about %s\n", c.Name, count(c.Cycles, "cycle"))
	fact := func(name, format string, args ...any) {
		text += fmt.Sprintf("  %-11s %s\n", name, fmt.Sprintf(format, args...))
	}
	if c.Invocations%64 != 0 {
		fact("workgroup", "%s, which leaves %d lanes of a wave of 64 idle", count(c.Invocations, "invocation"), 64-c.Invocations%64)
	}
	fact("arithmetic", "%s", count(c.Arithmetic, "cycle"))
	fact("samples", "%d", c.Samples)
	fact("memory", "%d loads and stores", c.Accesses)
	fact("registers", "%d, and %d for uniform values; %s of 16 fit", c.Registers, c.UniformRegisters, count(c.Waves, "wave"))
	for _, array := range c.Arrays {
		where := ""
		if array.Line > 0 {
			where = fmt.Sprintf(", line %d", array.Line)
		}
		fact("in memory", "%s, %s%s", orUnnamed(array.Name), count(array.Bytes, "byte"), where)
	}
	fact("branches", "%d divergent", c.DivergentBranches)
	if c.Loops > 0 && source != nil {
		fact("loops", "%d, of which Chromium guards %d", c.Loops, c.GuardedLoops)
	} else if c.Loops > 0 {
		fact("loops", "%d", c.Loops)
	}
	for _, uniform := range c.Uniforms {
		fact("worth a pin", "%s: %s", uniform.Name, strings.Join(uniform.Reasons, ", "))
	}
	for _, line := range c.Lines {
		where := line.File
		if line.Line <= len(source) {
			where = fmt.Sprintf("%.80s", strings.TrimSpace(source[line.Line-1]))
		}
		fact(fmt.Sprintf("line %d", line.Line), "%3d%% %-10s  %s", 100*line.Cycles/c.Cycles, line.Kind, where)
	}
	return text
}

func orUnnamed(name string) string {
	if name == "" {
		return "an array"
	}
	return name
}

// describeChange is what --cost prints for an entry point.
func describeChange(c *core.CostChange) string {
	return fmt.Sprintf("%s: about %d cycles before and %d after; %d registers before and %d after",
		c.After.Name, c.Before.Cycles, c.After.Cycles, c.Before.Registers, c.After.Registers)
}
