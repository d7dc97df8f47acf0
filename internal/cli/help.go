package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/shaderopt/shaderopt/core"
)

func (c command) synopsis() string {
	return strings.Join(strings.Fields("shaderopt "+c.name+" "+c.arguments), " ")
}

func printHelp(out io.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "shaderopt optimizes SPIR-V and WGSL shaders.\n\nUsage:")
	for _, c := range commands {
		fmt.Fprintf(table, "  %s\t%s\n", c.synopsis(), c.summary)
	}
	fmt.Fprint(table, `
IN is a SPIR-V binary, a .spvasm or .wgsl file, a folder of them, or - for standard input.
The output's language comes from --to, else from OUT's extension, else from the input.

Levels and passes, which run in the order given:
  -O	optimize for run time
  -Os	optimize for size
  -O0	only read and write
  --PASS[=VALUE]	one of 'shaderopt passes'
  -Oconfig=FILE	read flags from a file

Flags:
`)
	for _, flag := range ownFlags {
		fmt.Fprintf(table, "  %s %s\t%s\n", flag.name, flag.argument, flag.description)
	}
	for _, flag := range core.Flags() {
		fmt.Fprintf(table, "  --%s %s\t%s\n", flag.Name, flag.Argument, flag.Description)
	}
	fmt.Fprint(table, "  --version\tprint the version\n\nExit status: 0 done, 1 bad input or a difference found, 2 bad usage.\n")
	_ = table.Flush() // there is nowhere to report a failure to print help
}

func listPasses(in *invocation) error {
	if err := in.needPaths(0); err != nil {
		return err
	}
	table := tabwriter.NewWriter(in.Stdout, 0, 0, 2, ' ', 0)
	for _, pass := range core.Passes() {
		description := pass.Description
		if pass.Refusal != "" {
			description = "not supported: " + pass.Refusal
		} else if pass.CoveredBy != "" {
			description = "runs --" + pass.CoveredBy
		}
		fmt.Fprintf(table, "%s\t%s\n", pass.Synopsis(), description)
	}
	return table.Flush()
}
