package opt

// spirvOptFlags are the other passes that build scripts written for spirv-opt may name.
var spirvOptFlags = [...]Pass{}
