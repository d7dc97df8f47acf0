package core

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/wgsl"
)

// This file holds the further tries at SPIR-V that does not become WGSL at the first.

// A barrierRemedy is a way to show WGSL that all invocations reach the barriers. Each gives up more than the one before.
type barrierRemedy uint8

const (
	noRemedy        barrierRemedy = iota
	uniformLoads                  // what decides them is read with workgroupUniformLoad
	readOnlyBuffers               // also, storage buffers that are never written are read-only, which makes their contents uniform
	lockstep                      // no branch is left around a barrier
)

// errNeedsConstants comes with a result whose InterfaceChanges say which constants to pin.
var errNeedsConstants = errors.New("specialization constants must be pinned")

func isFixedConstant(c InterfaceChange) bool { return c.Kind == ChangeFixedConstant }

// translate makes WGSL of SPIR-V. It leaves in options what the last try needed.
func translate(input []byte, options *Options) (Result, error) {
	var fixed []InterfaceChange
	var firstRejection rejectedOutput
	for retries := 0; ; {
		result, err := tryTranslation(input, options)
		rejection, isRejected := errors.AsType[rejectedOutput](err)
		switch {
		case err == nil:
			result.InterfaceChanges = append(fixed, result.InterfaceChanges...)
			result.Stats.Retries = retries
			if options.barriers == readOnlyBuffers {
				result.warn("storage buffers that are never written are declared read-only; otherwise " + firstRejection.Error())
			}
			return result, nil
		case errors.Is(err, errNeedsConstants):
			needed := slices.DeleteFunc(result.InterfaceChanges, func(c InterfaceChange) bool { return !isFixedConstant(c) })
			fixed = append(fixed, needed...)
			options.Constants = withFixedConstants(options.Constants, needed)
		case isRejected && options.barriers < lockstep && strings.Contains(string(rejection), "must be called uniformly"):
			firstRejection = cmp.Or(firstRejection, rejection)
			options.barriers++
			retries++
		case (isRejected || isUnsupported(err)) && slices.Contains(options.AppendPipeline(nil), PassSize):
			options.preferSpeed()
			options.barriers = noRemedy
		default:
			return Result{}, err
		}
	}
}

func tryTranslation(input []byte, options *Options) (result Result, err error) {
	defer catchRefusal(&err)
	return transformUncrowded(input, options)
}

// catchRefusal, when deferred, makes an error of the panic by which the converter and the writers refuse a shader.
func catchRefusal(err *error) {
	fault := recover()
	if refusal, ok := fault.(*Error); ok {
		*err = refusal
	} else if fault != nil {
		panic(fault)
	}
}

func isUnsupported(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == BadInput && strings.HasPrefix(e.Diagnostics[0].Message, wgsl.Unsupported("").Error())
}

func withFixedConstants(constants map[string]string, fixed []InterfaceChange) map[string]string {
	all := map[string]string{}
	maps.Copy(all, constants)
	for _, c := range fixed {
		all[strconv.Itoa(int(*c.ID))] = c.Value
	}
	return all
}

// preferSpeed puts -O in the place of -Os. Inlining and unrolling make constants of what WGSL takes only as a constant,
// such as a texel offset.
func (o *Options) preferSpeed() {
	pipeline := o.AppendPipeline(nil)
	for i, pass := range pipeline {
		if pass == PassSize {
			pipeline[i] = PassSpeed
		}
	}
	o.Level, o.Passes = LevelNone, pipeline
}
