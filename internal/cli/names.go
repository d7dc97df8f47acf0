package cli

import (
	"maps"
	"slices"

	"github.com/shaderopt/shaderopt/core"
)

// checkNames lets each name of --set and --expect apply only to the shaders of a folder that have it. A name that none has is
// an error, which is found before anything is written.
func (in *invocation) checkNames(paths []string) error {
	if in.options.SkipMissing {
		return nil
	}
	in.options.SkipMissing = true
	unseen := slices.AppendSeq(slices.Collect(maps.Keys(in.options.Constants)), maps.Keys(in.options.Expect))
	for _, path := range paths {
		if len(unseen) == 0 {
			return nil
		}
		input, options, err := in.read(path)
		if err != nil {
			continue // it fails again in its turn
		}
		missing, err := core.MissingNames(input, options)
		if err != nil && core.AsError(err).Kind != core.BadInput {
			return usageIn(path, err)
		}
		if err == nil {
			unseen = slices.DeleteFunc(unseen, func(name string) bool { return !slices.Contains(missing, name) })
		}
	}
	if len(unseen) > 0 {
		return usageError("no shader in the folder has a constant, an override or a uniform named %q", slices.Min(unseen))
	}
	return nil
}
