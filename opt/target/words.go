package target

// What things take in a SPIR-V binary, in words, where that is not the size of one instruction.
const (
	VariableWords  = 4
	PhiWords       = 7 // with two incoming edges
	BranchWords    = 2
	ConstructWords = 9  // the merge instruction, the branch and the labels that every construct has
	IfWords        = 17 // all that goes when an If with two arms becomes selects
	LoopWords      = 6  // the merge instruction and the branch into the header
	ExtractWords   = 5
	PathWords      = 4 // an access chain or an extract, without its indices
	ConstantWords  = 4 // for each lane

	FunctionWords  = 11 // OpFunction, its type, its first label and its end
	ParameterWords = 4  // with its place in the function's type
	CallWords      = 4  // without the arguments
	TemporaryWords = 10 // the variable, store and load by which front ends pass an argument by pointer
)
