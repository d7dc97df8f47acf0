// Package interp runs vertex, fragment and compute shaders. It works on a module's words, never on
// the optimizer's IR, so that it can catch faults of the reader and the writer.
//
// Shaders do not recurse, so [Module.Compile] gives every value and variable a fixed range of cells, one
// for each scalar, and turns every instruction into a closure. Each cell also records whether its
// value is undefined.
package interp

const (
	// SubgroupSize is the number of invocations in a subgroup.
	SubgroupSize = 8
	// MaxCells limits the scalars that the invocations of one workgroup hold together.
	MaxCells = 1 << 24
	// MaxWorkgroup limits the invocations of one workgroup.
	MaxWorkgroup = 4096
	// maxDescriptors limits an array of resources, and unsizedDescriptors is the length of one that has none.
	maxDescriptors     = 4096
	unsizedDescriptors = 8
)

// A Program is an entry point that is ready to run, one run at a time.
type Program struct {
	Model         uint32
	WorkgroupSize [3]uint32
	// Resources, Inputs and SpecConstants list what the code mentions. An array has a Resource for each element.
	Resources       []Resource
	Inputs, Outputs []Slot
	SpecConstants   []SpecConstant
	// Landmarks are the constants that the code compares values against.
	Landmarks []Constant
	// Convergent says that invocations meet, at derivatives, subgroup operations or barriers.
	Convergent bool
	// EarlyFragmentTests says that the entry point has this execution mode.
	EarlyFragmentTests bool
	// UsesAddresses says that the code follows physical pointers.
	UsesAddresses bool

	code            []step
	start           int      // in code
	initial         cells    // of an invocation: the constants
	scalars         []Scalar // by cell
	shared          cells    // of a workgroup
	sharedScalars   []Scalar
	threads         []*thread // kept between runs
	derivativeQuads bool      // a compute shader's quads are 2 by 2, not 4 in a row
}

// WorkgroupScalars is the size of the memory that a workgroup shares.
func (p *Program) WorkgroupScalars() int { return len(p.sharedScalars) }

// A Kind is a family of scalar types.
type Kind uint8

// The kinds of scalar.
const (
	Bool Kind = iota
	Int
	Float
	Pointer
	handle // of an image, a sampler or both
)

// A Scalar is the type of one cell.
type Scalar struct {
	Kind  Kind
	Width uint8 // in bits
}

// Bytes is the scalar's size in a buffer.
func (s Scalar) Bytes() int {
	if s.Kind == Bool {
		return 4
	}
	return int(s.Width) / 8
}

// A Constant is a scalar value.
type Constant struct {
	Scalar
	Bits uint64
}

// A SpecConstant is a specialization constant with the value that it was given.
type SpecConstant struct {
	ID uint32
	Constant
}

// An Unsupported error names something in a module that the interpreter cannot run.
type Unsupported string

func (u Unsupported) Error() string { return "the interpreter does not support " + string(u) }
