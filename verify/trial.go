package verify

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/interp"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

const (
	maxMemory = 64 << 20 // in bytes, for a program's buffers with runtime arrays of one element
	maxArray  = 1 << 20  // in bytes, for a runtime array of more than one element
	heapSize  = 4096
)

// A key pairs the resources of two modules.
type key struct {
	Binding
	element uint32
	image   bool
}

func (k key) hash() uint64 {
	return interp.Mix(interp.Mix(uint64(k.Set)<<32|uint64(k.Number)) + uint64(k.element))
}

func (p *pair) keyOf(side int, r *interp.Resource) key {
	binding := Binding{r.Set, r.Binding}
	if r.Kind == interp.PushConstants {
		binding = PushConstants
	}
	element := r.Element
	if original, ok := p.Moved[binding]; ok && side == 1 {
		binding, element = original, p.Elements[binding]
	}
	return key{binding, element, r.Kind >= interp.StorageImage}
}

func totalSize(p *interp.Program) (total uint64) {
	for i := range p.Resources {
		total += p.Resources[i].Size(1)
	}
	return total
}

// A trial is one set of inputs. They depend only on A, except for resources that A does not use.
type trial struct {
	*pair
	dice
	number   int
	seed     uint64
	groups   [3]uint32
	length   int         // of runtime arrays
	shared   map[key]key // resources that are bound to another's memory
	memories []memory    // the first is the heap
	bound    [2][]int    // by side and resource: an index in memories, or zero for none

	vertexTrial *trial // of the pair's upstream, once it has been needed
}

// A memory is the contents that a buffer or a storage image starts with.
type memory struct {
	key      key
	resource *interp.Resource // the first that is bound to it
	data     []byte
	writable bool
}

func (p *pair) newTrial(number int, shared map[key]key, tame bool) *trial {
	a := p.programs[0]
	t := &trial{pair: p, number: number, seed: interp.Mix(uint64(number)), shared: shared, groups: [3]uint32{1, 1, 1}}
	t.dice = dice{style: style(number % styles), landmarks: a.Landmarks, tame: tame}
	invocations := a.WorkgroupSize[0] * a.WorkgroupSize[1] * a.WorkgroupSize[2]
	if a.Model == spirv.ExecutionModelGLCompute {
		// A lone workgroup shows what later ones might overwrite.
		t.groups = [...][3]uint32{{2, 1, 1}, {1, 1, 1}, {1, 2, 1}, {1, 1, 2}, {2, 2, 1}}[number%5]
		if invocations < 4 && t.groups[0] > 1 {
			t.groups[0] *= 4
		}
	} else if number >= 2*styles { // only cheap shaders get this far
		t.groups[0] = 8
	}
	t.length = min(max(16*int(invocations), 256), 4096) + number%3
	t.memories = []memory{{writable: true}}
	if a.UsesAddresses {
		heap := interp.Buffer{Data: make([]byte, heapSize), Marks: make([]interp.Mark, heapSize)}
		word := interp.Scalar{Kind: [...]interp.Kind{interp.Int, interp.Float}[number%2], Width: 32}
		for offset := 0; offset < heapSize; offset += 4 {
			heap.Put(offset, 4, t.roll(interp.Mix(t.seed+uint64(offset)), word), interp.Unwritten)
		}
		t.memories[0].data = heap.Data
	}
	indices := map[key]int{}
	for side, program := range p.programs {
		known := len(t.memories)
		t.bound[side] = make([]int, len(program.Resources))
		for i := range program.Resources {
			r := &program.Resources[i]
			if r.Kind > interp.StorageImage {
				continue
			}
			k := p.keyOf(side, r)
			if other, ok := shared[k]; ok {
				k = other
			}
			if indices[k] == 0 {
				indices[k] = len(t.memories)
				t.memories = append(t.memories, memory{key: k, resource: r})
			}
			m := &t.memories[indices[k]]
			t.bound[side][i], m.writable = indices[k], m.writable || r.Kind == interp.StorageBuffer || r.Kind == interp.StorageImage
			if indices[k] >= known {
				t.fill(m, r)
			}
		}
	}
	t.applyUniforms()
	return t
}

// lengthIn is the length of a resource's runtime array.
func (t *trial) lengthIn(r *interp.Resource) int {
	return max(min(t.length, int(maxArray/max(r.Size(1)-r.Size(0), 1))), 1)
}

// fill extends a memory to hold a resource, with a value for each new scalar.
func (t *trial) fill(m *memory, r *interp.Resource) {
	length, filled, seed := t.lengthIn(r), uint64(len(m.data)), t.seed^m.key.hash()
	size := (r.Size(length) + 3) &^ 3 // WGSL reads bytes in whole words
	if r.Kind == interp.UniformBuffer || r.Kind == interp.PushConstants {
		size = (size + 15) &^ 15 // these are read in whole vectors of 16 bytes
	}
	m.data = append(m.data, make([]byte, max(size, filled)-filled)...)
	r.Fields(length, func(offset uint64, s interp.Scalar) {
		if offset >= filled && offset+uint64(s.Bytes()) <= uint64(len(m.data)) {
			bits := t.roll(interp.Mix(seed+offset), s)
			for i := range m.data[offset:][:s.Bytes()] {
				m.data[offset+uint64(i)] = byte(bits >> (8 * i))
			}
		}
	})
}

// chooseAliases binds resources of A that may overlap to one memory: all of them in even trials,
// and two in odd ones.
func (p *pair) chooseAliases(number int) map[key]key {
	// Only resources of one class can share: all buffers, or images of one size.
	classes, listed := map[uint64][]key{}, map[key]bool{}
	for i := range p.programs[0].Resources {
		r := &p.programs[0].Resources[i]
		if r.Kind != interp.StorageBuffer && r.Kind != interp.StorageImage || r.Restrict || p.AssumeNoAlias && !r.Aliased {
			continue
		}
		k, class := p.keyOf(0, r), uint64(0)
		if k.image {
			class = r.Size(0)
		}
		if !listed[k] {
			classes[class] = append(classes[class], k)
			listed[k] = true
		}
	}
	shared := map[key]key{}
	for _, keys := range classes {
		if number%2 == 1 && len(keys) > 2 {
			keys = []key{keys[number/2%len(keys)], keys[(number/2+1)%len(keys)]}
		}
		for _, k := range keys[1:] {
			shared[k] = keys[0]
		}
	}
	return shared
}

// input is the value of a stage input. Where invocations meet, a quad lies in one primitive.
func (t *trial) input(slot *interp.Slot, invocation int) uint64 {
	quad, corner := invocation/4, invocation%4
	hash := func(who int) uint64 {
		place := uint64(slot.Location)<<32 | uint64(slot.Component)<<1
		if slot.BuiltIn {
			place++
		}
		return interp.Mix(interp.Mix(t.seed^place) + uint64(who))
	}
	if bits, ok := t.BuiltIns[slot.Location]; ok && slot.BuiltIn {
		return bits
	}
	if slot.BuiltIn {
		switch slot.Location {
		case spirv.BuiltInFragCoord:
			if slot.Component >= 2 {
				return sem.FloatBits(0.1+float64(0.8*unit(hash(quad))), int(slot.Width))
			}
			pixel := hash(quad)%uint64(1+ranges[t.style].highFloat/2+2*float64(quad%4))*2 + uint64(corner>>slot.Component&1)
			return sem.FloatBits(float64(pixel)+0.5, int(slot.Width))
		case spirv.BuiltInVertexIndex, spirv.BuiltInVertexId:
			return uint64(invocation + t.number/styles*interp.SubgroupSize)
		case spirv.BuiltInSampleId, spirv.BuiltInViewIndex, spirv.BuiltInInstanceIndex, spirv.BuiltInInstanceId:
			return hash(0) % 4
		case spirv.BuiltInBaseVertex, spirv.BuiltInBaseInstance, spirv.BuiltInDrawIndex, spirv.BuiltInDeviceIndex:
			return t.roll(hash(0), slot.Scalar)
		}
	}
	switch a := t.programs[0]; {
	case slot.Uniform:
		return t.roll(hash(0), slot.Scalar)
	case !a.Convergent || a.Model != spirv.ExecutionModelFragment:
		return t.roll(hash(invocation), slot.Scalar)
	case slot.Flat || slot.Kind != interp.Float:
		return t.roll(hash(quad), slot.Scalar)
	}
	// Small slopes keep a quad together at most branches, and large ones part it.
	width, slope := int(slot.Width), [...]float64{0x1p-7, 1}[t.number%2]
	x := sem.Float(t.roll(hash(quad), slot.Scalar), width)
	if corner != 0 {
		x += float64(slope * unit(hash(-invocation)))
	}
	return sem.FloatBits(x, width)
}

// A result is what one side did in a trial.
type result struct {
	interp.Outcome
	side    int
	buffers []interp.Buffer // as the trial's memories
}

func (t *trial) run(side int, run interp.Run) *result {
	program := t.programs[side]
	r := &result{side: side, buffers: make([]interp.Buffer, len(t.memories))}
	for i, m := range t.memories {
		r.buffers[i] = interp.Buffer{Data: slices.Clone(m.data), Marks: make([]interp.Mark, len(m.data))}
	}
	run.Groups, run.Heap, run.Input = t.groups, &r.buffers[0], t.input
	if t.upstream != nil && !t.feed(side, &run) {
		return r
	}
	run.Bindings = make([]interp.Binding, len(program.Resources))
	for i, index := range t.bound[side] {
		k := t.keyOf(side, &program.Resources[i])
		run.Bindings[i].Seed, run.Bindings[i].Channels = t.seed^k.hash(), t.Channels[k.Binding]
		if index != 0 {
			run.Bindings[i].Memory = &r.buffers[index]
		}
	}
	r.Outcome = program.Run(run)
	return r
}
