package verify

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv/interp"
)

// A Uniform gives values to some bytes of one of A's uniform buffers, or of its push constants.
type Uniform struct {
	Binding
	Element uint32 // in an array of descriptors
	// EntryPoints are those that use the variable. Others may use its binding for something else.
	EntryPoints []string
	// Expected values are tried in some trials, and the others hold in all of them.
	Expected bool
	Bytes    []Byte
}

// A Byte is a value at an offset.
type Byte struct {
	Offset uint32
	Value  byte
}

// applyUniforms puts the given values into the trial's memories. Of four trials in a row, two have the expected values, one
// has values of its own, and one misses them by a single bit. That one finds a test that leaves something out.
func (t *trial) applyUniforms() {
	var expected []*byte
	for _, u := range t.Uniforms {
		index := slices.IndexFunc(t.memories[1:], func(m memory) bool { return m.key == key{Binding: u.Binding, element: u.Element} })
		if index < 0 || !slices.Contains(u.EntryPoints, t.entries[0].Name) || u.Expected && t.number%4 == 3 {
			continue
		}
		data := t.memories[1+index].data
		for _, b := range u.Bytes {
			if int(b.Offset) >= len(data) {
				continue
			}
			data[b.Offset] = b.Value
			if u.Expected {
				expected = append(expected, &data[b.Offset])
			}
		}
	}
	if t.number%4 == 1 && len(expected) > 0 {
		// The lowest bit of a word keeps a count small. The highest turns 0.0 into -0.0.
		word := int(interp.Mix(t.seed)%uint64(len(expected))) &^ 3
		if t.number%8 == 5 && word+3 < len(expected) && !t.tame {
			*expected[word+3] ^= 0x80
			t.rolledHuge = true
		} else {
			*expected[word] ^= 1
		}
	}
}
