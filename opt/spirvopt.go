package opt

// The passes that do the work of several of spirv-opt's.
const (
	inlining      = "inline-entry-points-exhaustive"
	promoting     = "ssa-rewrite"
	simplifying   = "simplify-instructions"
	convertingIfs = "if-conversion"
)

// spirvOptFlags are the other passes that build scripts written for spirv-opt may name.
var spirvOptFlags = [...]Pass{
	{Name: "set-spec-const-default-value", Argument: "ID:VALUE ...", Description: "change the defaults of specialization constants", run: (*Optimizer).setDefaults},
	{Name: "freeze-spec-const", Description: "pin specialization constants to their defaults", run: (*Optimizer).freezeConstants},
	{Name: "fold-spec-const-op-composite", Description: "fold specialization operations whose operands are known", run: (*Optimizer).foldConstants},
	{Name: "eliminate-dead-const", Description: "drop unused constants, except those with a specialization id", run: (*Optimizer).dropUnusedConstants},
	{Name: "unify-const", Description: "merge equal constants, as reading always does", run: alwaysDone},
	{Name: "flatten-decorations", Description: "spell out decoration groups, as reading always does", run: alwaysDone},

	{Name: "strip-nonsemantic", Description: "drop NonSemantic instructions and HLSL's reflection decorations", run: full((*Optimizer).stripNonSemantic)},
	{Name: "remove-duplicates", Description: "drop repeated capabilities, extensions, types and decorations", run: full((*Optimizer).removeDuplicates)},
	{Name: "remove-unused-interface-variables", Description: "list in each entry point only the variables that it uses", run: full((*Optimizer).trimInterfaces)},
	{Name: "eliminate-dead-members", Description: "drop unused members of uniform blocks and private structures", run: full((*Optimizer).trimMembers)},
	{Name: "reduce-load-size", Argument: "[SHARE]", Description: "load only the used parts of a constant aggregate, if they are less than this share of it (0.9)", run: full((*Optimizer).trimLoads)},
	{Name: "trim-capabilities", Description: "drop capabilities and extensions that the result does not need", run: full((*Optimizer).trimCapabilities)},
	{Name: "compact-ids", Description: "number the result's ids in order, without gaps", run: full((*Optimizer).compactIDs)},
	{Name: "canonicalize-ids", Description: "derive the result's ids from content, so that shaders compress better together", run: full((*Optimizer).canonicalizeIDs)},

	{Name: "split-combined-image-sampler", Description: "make an image and a sampler, at one binding, of each combined one", run: full((*Optimizer).splitSamplers)},
	{Name: "resolve-binding-conflicts", Description: "raise bindings until no entry point uses two resources at one", run: full((*Optimizer).resolveConflicts)},
	{Name: "descriptor-scalar-replacement", Description: "bind each part of an array or structure of resources by itself", run: full((*Optimizer).splitAll)},
	{Name: "descriptor-array-scalar-replacement", Description: "bind each element of an array of resources by itself", run: full((*Optimizer).splitArrays)},
	{Name: "descriptor-composite-scalar-replacement", Description: "bind each member of a structure of resources by itself", run: full((*Optimizer).splitStructures)},
	{Name: "switch-descriptorset", Argument: "FROM:TO", Description: "move the resources of one descriptor set to another", run: full((*Optimizer).switchSet)},

	{Name: "graphics-robust-access", Description: "clamp indices to their arrays, matrices and vectors", run: full((*Optimizer).clampIndices)},
	{Name: "relax-float-ops", Description: "mark every 32-bit float operation RelaxedPrecision", run: full((*Optimizer).relaxFloats)},
	{Name: "convert-relaxed-to-half", Description: "compute in 16 bits what is marked RelaxedPrecision", run: full((*Optimizer).toHalf)},
	{Name: "wrap-opkill", Description: "put kills that a loop's calls reach in a function of their own", run: full((*Optimizer).wrapKills)},
	{Name: "merge-return", Description: "leave each function one return", run: full((*Optimizer).mergeReturns)},
	{Name: "strength-reduction", Description: "turn multiplications by a power of two into shifts", run: full((*Optimizer).reduceStrength)},
	{Name: "remove-dont-inline", Description: "take DontInline off every function", run: full((*Optimizer).allowInlining)},
	{Name: "modify-maximal-reconvergence", Argument: "add|remove", Description: "add or remove the execution mode MaximallyReconvergesKHR", run: full((*Optimizer).setReconvergence)},

	{Name: "legalize-hlsl", Description: "make what an HLSL compiler emits valid for Vulkan", run: full((*Optimizer).legalize)},
	{Name: "fix-storage-class", Description: "give pointers the storage class and type of what they point into", run: full((*Optimizer).fixTypes)},
	{Name: "legalize-multidim-array", Description: "flatten arrays of arrays of resources", run: full((*Optimizer).flattenArrays)},
	{Name: "interpolate-fixup", Description: "give InterpolateAt instructions pointers in place of values", run: full((*Optimizer).fixInterpolants)},
	{Name: "dedupe-interlock-invocation", Description: "join an entry point's critical sections into one", run: full((*Optimizer).joinInterlocks)},
	{Name: "spread-volatile-semantics", Description: "mark volatile the built-in variables that can change while a shader runs", run: full((*Optimizer).markVolatiles)},
	{Name: "fix-opextinst-opcodes", Description: "use OpExtInstWithForwardRefsKHR exactly where it is needed", run: full((*Optimizer).fixForwardRefs)},

	{Name: "ccp", CoveredBy: simplifying},
	{Name: "cfg-cleanup", CoveredBy: simplifying},
	{Name: "combine-access-chains", CoveredBy: simplifying},
	{Name: "eliminate-dead-branches", CoveredBy: simplifying},
	{Name: "eliminate-dead-functions", CoveredBy: simplifying},
	{Name: "eliminate-dead-inserts", CoveredBy: simplifying},
	{Name: "eliminate-insert-extract", CoveredBy: simplifying},
	{Name: "local-redundancy-elimination", CoveredBy: simplifying},
	{Name: "merge-blocks", CoveredBy: simplifying},
	{Name: "redundancy-elimination", CoveredBy: simplifying},
	{Name: "vector-dce", CoveredBy: simplifying},
	{Name: "convert-local-access-chains", CoveredBy: promoting},
	{Name: "copy-propagate-arrays", CoveredBy: promoting},
	{Name: "eliminate-local-multi-store", CoveredBy: promoting},
	{Name: "eliminate-local-single-block", CoveredBy: promoting},
	{Name: "eliminate-local-single-store", CoveredBy: promoting},
	{Name: "scalar-replacement", Argument: "[N]", CoveredBy: promoting},
	{Name: "inline-entry-points-opaque", CoveredBy: inlining},
	{Name: "strip-reflect", CoveredBy: "strip-nonsemantic"},
	{Name: "interp-fixup", CoveredBy: "interpolate-fixup"},
	{Name: "remove-unused-interface-variables-pass", CoveredBy: "remove-unused-interface-variables"},

	{Name: "amd-ext-to-khr", Refusal: "AMD's instructions are carried through as they are; compile with the KHR extensions"},
	{Name: "code-sink", Refusal: "no pass moves loads into branches; drivers schedule them"},
	{Name: "convert-to-sampled-image", Argument: "SET:BINDING ...", Refusal: "no pass joins images and samplers; declare them combined in the source"},
	{Name: "eliminate-dead-input-components", Refusal: "it changes the types that the previous stage must match"},
	{Name: "fix-func-call-param", Refusal: "copying an argument in and out changes what aliases it; --legalize-hlsl inlines such calls"},
	{Name: "loop-peeling-threshold", Argument: "N", Refusal: "--loop-peeling has a fixed limit on growth"},
	{Name: "replace-desc-array-access-using-var-index", Refusal: "no pass turns an index into a switch; Vulkan's dynamic indexing features make it unnecessary"},
	{Name: "replace-invalid-opcode", Refusal: "it makes up values for instructions that the stage cannot run; validation reports them"},
	{Name: "struct-packing", Argument: "NAME:RULE", Refusal: "no pass changes a block's offsets, which the application relies on"},
	{Name: "upgrade-memory-model", Refusal: "no pass changes the memory model; compile for the Vulkan memory model"},
	{Name: "workaround-1209", Refusal: "it works around a fault of drivers from 2018"},
}
