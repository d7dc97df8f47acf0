package opt

import (
	"github.com/shaderopt/shaderopt/opt/encoded"
	"github.com/shaderopt/shaderopt/opt/legalize"
	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/opt/precision"
	"github.com/shaderopt/shaderopt/opt/resource"
	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/opt/trim"
)

// The passes that do the work of several of spirv-opt's.
const (
	inlining    = "inline-entry-points-exhaustive"
	promoting   = "ssa-rewrite"
	simplifying = "simplify-instructions"
)

// spirvOptFlags are the other passes that build scripts written for spirv-opt may name.
var spirvOptFlags = [...]Pass{
	{Name: "set-spec-const-default-value", Argument: "ID:VALUE ...", Description: "change the defaults of specialization constants", run: onSPIRV((*Optimizer).setDefaults)},
	{Name: "freeze-spec-const", Description: "pin specialization constants to their defaults", run: edits(specialize.Freeze)},
	{Name: "fold-spec-const-op-composite", Description: "fold specialization operations whose operands are known", run: edits(specialize.Fold)},
	{Name: "eliminate-dead-const", Description: "drop unused constants, except those with a specialization id", run: (*Optimizer).dropUnusedConstants},
	{Name: "unify-const", Description: "merge equal constants, as reading always does", run: alwaysDone},
	{Name: "flatten-decorations", Description: "spell out decoration groups, as reading always does", run: alwaysDone},

	{Name: "strip-nonsemantic", Description: "drop NonSemantic instructions and HLSL's reflection decorations", run: full(edits, trim.NonSemantic)},
	{Name: "remove-duplicates", Description: "drop repeated capabilities, extensions, types and decorations", run: full(edits, trim.Duplicates)},
	{Name: "remove-unused-interface-variables", Description: "list in each entry point only the variables that it uses", run: full(onSPIRV, (*Optimizer).trimInterfaces)},
	{Name: "eliminate-dead-members", Description: "drop unused members of uniform blocks and private structures", run: full(edits, trim.Members)},
	{Name: "reduce-load-size", Argument: "[SHARE]", Description: "load only the used parts of a constant aggregate, if they are less than this share of it (0.9)", run: full(onSPIRV, (*Optimizer).trimLoads)},
	{Name: "trim-capabilities", Description: "drop capabilities and extensions that the result does not need", run: full(onWords, encoded.TrimCapabilities)},
	{Name: "compact-ids", Description: "number the result's ids in order, without gaps", run: full(onWords, encoded.CompactIDs)},
	{Name: "canonicalize-ids", Description: "derive the result's ids from content, so that shaders compress better together", run: full(onWords, encoded.CanonicalizeIDs)},

	{Name: "split-combined-image-sampler", Description: "make an image and a sampler, at one binding, of each combined one", run: full(tries, resource.SplitSamplers)},
	{Name: "resolve-binding-conflicts", Description: "raise bindings until no entry point uses two resources at one", run: full(edits, resource.ResolveConflicts)},
	{Name: "descriptor-scalar-replacement", Description: "bind each part of an array or structure of resources by itself", run: full(splitDescriptors, resource.Arrays|resource.Structures)},
	{Name: "descriptor-array-scalar-replacement", Description: "bind each element of an array of resources by itself", run: full(splitDescriptors, resource.Arrays)},
	{Name: "descriptor-composite-scalar-replacement", Description: "bind each member of a structure of resources by itself", run: full(splitDescriptors, resource.Structures)},
	{Name: "switch-descriptorset", Argument: "FROM:TO", Description: "move the resources of one descriptor set to another", run: full(onSPIRV, (*Optimizer).switchSet)},

	{Name: "graphics-robust-access", Description: "clamp indices to their arrays, matrices and vectors", run: full(tries, lower.RobustAccess)},
	{Name: "relax-float-ops", Description: "mark every 32-bit float operation RelaxedPrecision", run: full(edits, precision.Relax)},
	{Name: "convert-relaxed-to-half", Description: "compute in 16 bits what is marked RelaxedPrecision", run: full(onSPIRV, (*Optimizer).toHalf)},
	{Name: "wrap-opkill", Description: "put kills that a loop's calls reach in a function of their own", run: full(edits, lower.WrapKills)},
	{Name: "merge-return", Description: "leave each function one return", run: full(edits, lower.MergeReturns)},
	{Name: "strength-reduction", Description: "turn multiplications by a power of two into shifts", run: full(edits, lower.Multiplications)},
	{Name: "remove-dont-inline", Description: "take DontInline off every function", run: full(edits, lower.AllowInlining)},
	{Name: "modify-maximal-reconvergence", Argument: "add|remove", Description: "add or remove the execution mode MaximallyReconvergesKHR", run: full(onSPIRV, (*Optimizer).setReconvergence)},

	{Name: "legalize-hlsl", Description: "make what an HLSL compiler emits valid for Vulkan", run: full(onSPIRV, (*Optimizer).legalize)},
	{Name: "fix-storage-class", Description: "give pointers the storage class and type of what they point into", run: full(edits, legalize.Types)},
	{Name: "legalize-multidim-array", Description: "flatten arrays of arrays of resources", run: full(tries, resource.FlattenArrays)},
	{Name: "interpolate-fixup", Description: "give InterpolateAt instructions pointers in place of values", run: full(edits, legalize.Interpolants)},
	{Name: "dedupe-interlock-invocation", Description: "join an entry point's critical sections into one", run: full(edits, legalize.Interlocks)},
	{Name: "spread-volatile-semantics", Description: "mark volatile the built-in variables that can change while a shader runs", run: full(edits, legalize.Volatiles)},
	{Name: "fix-opextinst-opcodes", Description: "use OpExtInstWithForwardRefsKHR exactly where it is needed", run: full(onWords, encoded.FixForwardReferences)},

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
