package opt

// The passes that do the work of several of spirv-opt's.
const (
	inlining    = "inline-entry-points-exhaustive"
	promoting   = "ssa-rewrite"
	simplifying = "simplify-instructions"
)

// spirvOptFlags are the other passes that build scripts written for spirv-opt may name.
var spirvOptFlags = [...]Pass{
	{Name: "ccp", CoveredBy: simplifying},
	{Name: "cfg-cleanup", CoveredBy: simplifying},
	{Name: "combine-access-chains", CoveredBy: simplifying},
	{Name: "eliminate-dead-branches", CoveredBy: simplifying},
	{Name: "eliminate-dead-functions", CoveredBy: simplifying},
	{Name: "eliminate-dead-inserts", CoveredBy: simplifying},
	{Name: "eliminate-insert-extract", CoveredBy: simplifying},
	{Name: "local-redundancy-elimination", CoveredBy: simplifying},
	{Name: "merge-blocks", CoveredBy: simplifying},
	{Name: "reduce-load-size", Argument: "[THRESHOLD]", CoveredBy: simplifying},
	{Name: "redundancy-elimination", CoveredBy: simplifying},
	{Name: "strength-reduction", CoveredBy: simplifying},
	{Name: "vector-dce", CoveredBy: simplifying},
	{Name: "convert-local-access-chains", CoveredBy: promoting},
	{Name: "copy-propagate-arrays", CoveredBy: promoting},
	{Name: "eliminate-local-multi-store", CoveredBy: promoting},
	{Name: "eliminate-local-single-block", CoveredBy: promoting},
	{Name: "eliminate-local-single-store", CoveredBy: promoting},
	{Name: "scalar-replacement", Argument: "[N]", CoveredBy: promoting},
	{Name: "inline-entry-points-opaque", CoveredBy: inlining},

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
