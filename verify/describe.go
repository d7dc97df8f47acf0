package verify

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/interp"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// shownValues is how many values of each buffer a report lists.
const shownValues = 16

func number(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

func format(s interp.Scalar, bits uint64) string {
	if s.Kind == interp.Float {
		return strconv.FormatFloat(sem.Float(bits, int(s.Width)), 'g', -1, max(int(s.Width), 32))
	}
	return strconv.FormatInt(sem.Signed(bits, max(int(s.Width), 8)), 10)
}

func (k key) String() string {
	name := "set " + number(k.Set) + " binding " + number(k.Number)
	switch {
	case k.Binding == PushConstants:
		return "push constants"
	case k.element > 0:
		return name + " element " + number(k.element)
	}
	return name
}

func (t *trial) invocationName(index int) string {
	if t.programs[0].Model == spirv.ExecutionModelVertex {
		return "vertex " + strconv.Itoa(index)
	}
	return "fragment " + strconv.Itoa(index)
}

func (t *trial) describe(m mismatch, b *result) string {
	second := format(m.Scalar, m.b.bits)
	if m.b.undefined {
		second = "an undefined value"
	}
	values := ": A gives " + format(m.Scalar, m.a.bits) + ", B gives " + second
	var text string
	switch m.kind {
	case ending:
		text = "A ends, but B is still running after " + strconv.FormatInt(b.Steps, 10) + " steps"
	case faulting:
		text = "only B " + b.Fault
	case discarding:
		text = "only " + [...]string{"A", "B"}[m.b.bits] + " discards " + t.invocationName(m.owner)
	case stageOutput:
		text = t.invocationName(m.owner) + ", output " + t.programs[0].Outputs[m.at[0]].String() + values
	case memoryOutput:
		text = t.memories[m.owner].key.String()
		if m.owner == 0 {
			text = "physical memory"
		}
		text += ", byte " + strconv.Itoa(m.at[0]) + values
	}
	var aliases []string
	for k, other := range t.shared {
		aliases = append(aliases, ", when "+k.String()+" shares the memory of "+other.String())
	}
	slices.Sort(aliases)
	return text + strings.Join(aliases, "")
}

func (p *pair) describeConstants() (lines []string) {
	constants := p.specConstants()
	for _, id := range slices.Sorted(maps.Keys(p.spec)) {
		c := constants[id]
		lines = append(lines, "specialization constant "+number(id)+": "+format(c.Scalar, p.spec[id]))
	}
	return lines
}

// describeInputs lists what led to an output.
func (t *trial) describeInputs(o output) []string {
	a, lines := t.programs[0], t.describeConstants()
	if a.Model == spirv.ExecutionModelGLCompute {
		lines = append(lines, "workgroups: "+number(t.groups[0])+" "+number(t.groups[1])+" "+number(t.groups[2]))
	} else if o.kind == stageOutput || o.kind == discarding {
		for i := range a.Inputs {
			slot := &a.Inputs[i]
			lines = append(lines, "input "+slot.String()+": "+format(slot.Scalar, t.input(slot, o.owner)))
		}
	}
	for _, m := range t.memories[1:] {
		var values []string
		contents := interp.Buffer{Data: m.data}
		m.resource.Fields(t.lengthIn(m.resource), func(offset uint64, s interp.Scalar) {
			if len(values) == shownValues {
				values = append(values, "...")
			} else if len(values) < shownValues && int(offset)+s.Bytes() <= len(m.data) {
				values = append(values, format(s, contents.Get(int(offset), s.Bytes())))
			}
		})
		lines = append(lines, m.key.String()+": "+strings.Join(values, " "))
	}
	return lines
}
