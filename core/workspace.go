package core

import (
	"errors"
	"sync"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/read"
	"github.com/shaderopt/shaderopt/spirv/val"
	"github.com/shaderopt/shaderopt/spirv/write"
	"github.com/shaderopt/shaderopt/wgsl"
)

// A workspace is the storage of one operation. It is reused, so that a warm call allocates little but its result.
type workspace struct {
	options   Options
	source    []byte // the input, without a byte-order mark
	from      Language
	front     frontEnd
	bigEndian bool // how a binary input was stored

	binary     spirv.Module
	validator  val.Validator
	reader     read.Reader
	wgsl       wgslInput
	text       wgslOutput
	conversion conversion
	module     ir.Module
	uniforms   uniforms
	optimizer  opt.Optimizer
	exits      lower.Exits
	writer     write.Writer
	words      []uint32
	pipeline   []string
}

// idle is not a sync.Pool, which every garbage collection would empty.
var idle struct {
	sync.Mutex
	workspaces []*workspace
}

// largestKept is the number of Insts or words above which a workspace gives its memory back.
const largestKept = 1 << 20

// acquire returns a workspace for an input. Defer its release, after guard.
func acquire(input []byte, options *Options) (*workspace, error) {
	source, from, err := detect(input, options.From)
	if err != nil {
		return nil, err
	}
	var w *workspace
	idle.Lock()
	if last := len(idle.workspaces) - 1; last >= 0 {
		w, idle.workspaces = idle.workspaces[last], idle.workspaces[:last]
	}
	idle.Unlock()
	if w == nil {
		w = new(workspace)
	}
	w.options, w.source, w.from, w.uniforms = *options, source, from, uniforms{}
	w.front = from.frontEnd()
	return w, nil
}

// release keeps the workspace for the next call, unless a panic has left it in an unknown state.
func (w *workspace) release() {
	if fault := recover(); fault != nil {
		panic(w.explain(fault))
	}
	if max(w.module.Len(), len(w.binary.Words), int(w.binary.Bound), len(w.source)/4) > largestKept {
		return
	}
	w.options, w.source = Options{}, nil
	idle.Lock()
	idle.workspaces = append(idle.workspaces, w)
	idle.Unlock()
}

// explain tells limits from faults, and names the pass of a fault.
func (w *workspace) explain(fault any) any {
	err, ok := fault.(error)
	if _, known := fault.(*Error); known || !ok {
		return fault
	}
	if limit, ok := errors.AsType[ir.LimitError](err); ok {
		return NewError(BadInput, string(limit))
	}
	if unsupported, ok := errors.AsType[wgsl.Unsupported](err); ok {
		return NewError(BadInput, unsupported.Error())
	}
	if w.from != WGSL && w.options.SkipValidation {
		if invalid := w.validate(); invalid != nil {
			return AsError(w.locate(invalid))
		}
	}
	if step := w.optimizer.Running; step != "" {
		return internalError("in the pass " + step + ": " + err.Error())
	}
	return fault
}
