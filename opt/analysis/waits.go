package analysis

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A waitCounter counts how often a wave must wait for memory. A driver starts all the accesses of straight code together,
// so what counts there is the longest chain in which each needs the result of the one before.
type waitCounter struct {
	m *ir.Module
	// The clock ticks once for each wait. Straight code began at start, and has run until now.
	start, now uint32
	ready      ir.Table[uint32] // when each value is there
}

func (w *waitCounter) reset(m *ir.Module) {
	w.m, w.start, w.now = m, 0, 0
	w.ready.Clear(m)
}

// run takes the next operation of straight code.
func (w *waitCounter) run(v ir.ID, waits bool) {
	ready := w.start
	for _, arg := range w.m.Args(v) {
		ready = max(ready, w.ready.Get(arg))
	}
	if waits {
		ready++
	}
	w.ready.Set(v, ready)
	w.now = max(w.now, ready)
}

// end closes straight code, and gives its waits.
func (w *waitCounter) end() float64 {
	waits := w.now - w.start
	w.start = w.now
	return float64(waits)
}

// leavesProcessor reports whether an access goes to memory that is far away. Workgroup memory is near, and a driver keeps
// small local arrays in registers.
func leavesProcessor(m *ir.Module, access ir.ID) bool {
	if !m.IsPointer(m.Type(m.Arg(access, 0))) {
		return true // an image
	}
	switch m.StorageClass(m.Arg(access, 0)) {
	case spirv.StorageClassWorkgroup, spirv.StorageClassFunction, spirv.StorageClassPrivate, spirv.StorageClassPushConstant:
		return false
	}
	return true
}

// vertexTraffic says what a vertex shader exchanges with memory, apart from its position and its own accesses.
type vertexTraffic struct {
	fetches, exports bool // inputs and outputs that are not built in
	readsUniforms    bool
}

// waits counts one for handing the vertex on, and one for its varyings. Its fetch is hidden behind the first, unless
// the shader has uniforms to load as well.
func (t vertexTraffic) waits() float64 {
	waits := 1.0
	if t.exports {
		waits++
	}
	if t.fetches && t.readsUniforms {
		waits++
	}
	return waits
}
