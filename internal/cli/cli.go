// Package cli is the command line, shared by the native program and the npm package's bin.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/shaderopt/shaderopt/core"
)

// A System is what the command line needs from its host besides package os's files.
type System struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Terminal       bool // Stderr is one, so progress can be shown
	// Succeeds runs a program without a shell and reports whether its exit status was 0.
	// The error is for a program that could not be started.
	Succeeds func(ctx context.Context, command []string) (bool, error)
}

// The exit statuses.
const (
	ExitDone        = 0
	ExitBadInput    = 1
	ExitBadUsage    = 2
	ExitInterrupted = 130
)

// A command is one of the program's operations.
type command struct {
	name, arguments, summary string
	flags                    []string // which of ownFlags it takes
	run                      func(*invocation) error
}

// commands starts with the one that runs when none is named.
var commands = []command{
	{"", "[FLAGS] IN -o OUT", "optimize a file or a folder; -O unless a level or pass is named",
		[]string{"-o", "--jobs", "--remarks", "--json"}, optimize},
	{"link", "A B... -o OUT", "optimize a pipeline's stages together, into a .wgsl file or a folder", []string{"-o", "--json"}, linkStages},
	{"validate", "PATH...", "check files or folders", []string{"--jobs"}, validate},
	{"verify", "A... B [--json]", "run two shaders, two folders of them, or two pipelines on the same inputs and compare",
		[]string{"--jobs", "--json", "--strict", "--pipeline"}, verify},
	{"cost", "IN [--json]", "estimate what each entry point costs on a GPU, and its dearest lines", []string{"-o", "--json"}, printCost},
	{"loops", "IN [--json]", "print the loop nest", []string{"-o", "--json"}, listLoops},
	{"reflect", "IN", "print entry points, bindings, layouts and constants as JSON", []string{"-o", "--json"}, reflect},
	{"reduce", "IN -o OUT -- COMMAND [ARG...]", "shrink a shader while COMMAND ARG... CANDIDATE exits with 0",
		[]string{"-o", "--jobs", "--timeout"}, reduce},
	{"assemble", "IN -o OUT", "turn SPIR-V assembly into a binary, unchanged", []string{"-o"}, assemble},
	{"disassemble", "IN [-o OUT]", "turn a SPIR-V binary into assembly, unchanged", []string{"-o"}, disassemble},
	{"passes", "", "list the passes", nil, listPasses},
}

func findCommand(name string) (command, bool) {
	for _, c := range commands {
		if c.name == name {
			return c, true
		}
	}
	return command{}, false
}

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("failed")

func usageError(format string, args ...any) error {
	return core.NewError(core.BadUsage, fmt.Sprintf(format, args...))
}

// usageIn says with which file a usage error arose.
func usageIn(path string, err error) error {
	return usageError("%s: %s", path, core.AsError(err).Diagnostics[0].Message)
}

// Main runs the command line and returns its exit status. Cancelling ctx interrupts it.
func Main(ctx context.Context, args []string, system System) int {
	if len(args) == 0 {
		printHelp(system.Stderr)
		return ExitBadUsage
	}
	err := run(ctx, args, system)
	switch {
	case err == nil:
		return ExitDone
	case ctx.Err() != nil:
		fmt.Fprintln(system.Stderr, "shaderopt: interrupted")
		return ExitInterrupted
	case errors.Is(err, errReported):
		return ExitBadInput
	}
	fmt.Fprint(system.Stderr, describe("shaderopt", err))
	if core.AsError(err).Kind == core.BadUsage {
		fmt.Fprintln(system.Stderr, "Run 'shaderopt --help' for the commands and flags.")
		return ExitBadUsage
	}
	return ExitBadInput
}

func run(ctx context.Context, args []string, system System) error {
	in := &invocation{System: system, ctx: ctx, command: commands[0]}
	if c, ok := findCommand(args[0]); ok {
		in.command, args = c, args[1:]
	} else if len(args) == 1 && args[0] == "help" {
		in.help = true
	}
	in.options.Cancelled = func() bool { return ctx.Err() != nil }
	switch err := in.parse(args); {
	case err != nil:
		return err
	case in.help:
		printHelp(system.Stdout)
		return nil
	case in.version:
		return in.print("shaderopt " + core.Version + "\n")
	case in.command.name == "" && len(in.paths) > 1:
		if _, ok := findCommand(in.paths[0]); ok {
			return usageError("the command %s must come before the flags", in.paths[0])
		}
	}
	return in.command.run(in)
}
