package cli

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shaderopt/shaderopt/core"
)

// An invocation is one run of a command, with its arguments parsed.
type invocation struct {
	System
	ctx     context.Context
	command command

	options core.Options
	paths   []string
	program []string // what follows "--"
	output  string
	jobs    int // zero if not given
	timeout time.Duration

	json, remarks, strict, pipeline, help, version bool
}

// An ownFlag concerns the command line alone. All other flags are core's.
type ownFlag struct {
	name, argument, description string
	set                         func(in *invocation, value string) (ok bool)
}

var ownFlags = []ownFlag{
	{"-o", "OUT", "the output file or folder, or - for standard output", func(in *invocation, value string) bool {
		in.output = value
		return value != ""
	}},
	{"--jobs", "N", "how many files to work on at once; all cores by default, and for reduce one", func(in *invocation, value string) bool {
		var err error
		in.jobs, err = strconv.Atoi(value)
		return err == nil && in.jobs > 0
	}},
	{"--timeout", "SECONDS", "reduce: the time limit of one test; 60 by default", func(in *invocation, value string) bool {
		var err error
		in.timeout, err = time.ParseDuration(value + "s")
		return err == nil && in.timeout > 0
	}},
	{"--remarks", "", "say what was done to each loop, or why not", func(in *invocation, _ string) bool {
		in.remarks = true
		return true
	}},
	{"--json", "", "print the report as JSON", func(in *invocation, _ string) bool {
		in.json = true
		return true
	}},
	{"--pipeline", "", "verify: A and B each hold a whole pipeline", func(in *invocation, _ string) bool {
		in.pipeline = true
		return true
	}},
	{"--strict", "", "verify: a pair that is not compared in full is a failure", func(in *invocation, _ string) bool {
		in.strict = true
		return true
	}},
}

const configFlag = "-Oconfig="

func (in *invocation) parse(args []string) (err error) {
	for len(args) > 0 && err == nil {
		arg, rest := args[0], args[1:]
		name, _, _ := strings.Cut(arg, "=")
		switch own := slices.IndexFunc(ownFlags, func(f ownFlag) bool { return f.name == name }); {
		case arg == "--" && in.command.name == "reduce":
			in.program, rest = rest, nil
		case arg == "--":
			in.paths = append(in.paths, rest...)
			rest = nil
		case arg == standardStream || !strings.HasPrefix(arg, "-"):
			in.paths = append(in.paths, arg)
		case arg == "-h" || arg == "--help":
			in.help = true
		case arg == "--version":
			in.version = true
		case strings.HasPrefix(arg, configFlag):
			err = in.parseConfig(arg[len(configFlag):])
		case own >= 0:
			rest, err = in.parseOwn(ownFlags[own], args)
		default:
			rest, err = in.options.ParseFlag(args)
		}
		args = rest
	}
	return err
}

func (in *invocation) parseOwn(flag ownFlag, args []string) (rest []string, err error) {
	_, value, hasValue := strings.Cut(args[0], "=")
	rest = args[1:]
	switch {
	case !slices.Contains(in.command.flags, flag.name):
		return nil, usageError("%s does not apply to this command", flag.name)
	case hasValue && flag.argument == "":
		return nil, usageError("%s takes no value", flag.name)
	case !hasValue && flag.argument != "" && len(rest) > 0:
		value, rest = rest[0], rest[1:]
	}
	if !flag.set(in, value) {
		return nil, usageError("%s takes %s, not %q", flag.name, flag.argument, value)
	}
	return rest, nil
}

// parseConfig applies a file of flags that are separated by white space, with # comments.
func (in *invocation) parseConfig(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return usageError("%s%s: %s", configFlag, path, cause(err))
	}
	if slices.Contains(text, 0) {
		return usageError("%s%s: this is UTF-16 or binary; save it as UTF-8", configFlag, path)
	}
	var args []string
	isBreak := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(string(text), "\ufeff"), isBreak) {
		line, _, _ = strings.Cut(line, "#")
		args = append(args, strings.Fields(line)...)
	}
	for len(args) > 0 {
		args, err = in.options.ParseFlag(args)
		if err != nil {
			return usageIn(path, err)
		}
	}
	return nil
}

// needPaths checks how many paths were given.
func (in *invocation) needPaths(n int) error {
	if len(in.paths) != n {
		return in.usage()
	}
	return nil
}

func (in *invocation) usage() error { return usageError("usage: %s", in.command.synopsis()) }
