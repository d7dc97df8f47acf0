package ir

import "github.com/shaderopt/shaderopt/spirv"

// Add lists a new Inst in the section of the module where its opcode belongs.
func (m *Module) Add(v ID) ID {
	switch m.Op(v) {
	case spirv.OpCapability:
		m.Traits |= capabilityTraits(m.Lit(v, 0))
		m.Preamble = append(m.Preamble, v)
	case spirv.OpExtension, spirv.OpMemoryModel, spirv.OpSamplerImageAddressingModeNV:
		m.Preamble = append(m.Preamble, v)
	case spirv.OpEntryPoint:
		m.EntryPoints = append(m.EntryPoints, v)
	case spirv.OpExecutionMode, spirv.OpExecutionModeId:
		if mode := m.Lit(v, 0); mode == spirv.ExecutionModeDenormFlushToZero || mode == spirv.ExecutionModeRoundingModeRTZ {
			m.Traits |= FloatControls
		}
		m.Modes = append(m.Modes, v)
	case spirv.OpSource, spirv.OpSourceContinued, spirv.OpSourceExtension, spirv.OpModuleProcessed:
		m.Sources = append(m.Sources, v)
	case spirv.OpFunction:
		m.Functions = append(m.Functions, v)
	default:
		m.Classify(v)
		m.Globals = append(m.Globals, v)
	}
	return v
}

func capabilityTraits(capability uint32) Traits {
	switch capability {
	case spirv.CapabilityInt8:
		return Int8Math
	case spirv.CapabilityInt16:
		return Int16Math
	case spirv.CapabilityFloat16:
		return Float16Math
	case spirv.CapabilityWorkgroupMemoryExplicitLayoutKHR, spirv.CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
		spirv.CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR:
		return SharedAliases
	case spirv.CapabilityVulkanMemoryModel:
		return HasVolatile
	}
	return 0
}

// HasCapability reports whether the module declares a capability by name.
func (m *Module) HasCapability(capability uint32) bool {
	for _, v := range m.Preamble {
		if m.Op(v) == spirv.OpCapability && m.Lit(v, 0) == capability {
			return true
		}
	}
	return false
}

// Require declares a capability. Require those for narrow arithmetic before making the types.
func (m *Module) Require(capability uint32) {
	if !m.HasCapability(capability) {
		m.Add(m.New(spirv.OpCapability, None, nil, []uint32{capability}))
	}
}

// RequireExtension declares an extension.
func (m *Module) RequireExtension(name string) {
	for _, v := range m.Preamble {
		if m.Op(v) == spirv.OpExtension && spirv.Text(m.Lits(v)) == name {
			return
		}
	}
	m.Add(m.New(spirv.OpExtension, None, nil, spirv.AppendString(nil, name)))
}

// Import is the OpExtInstImport of a set. An OpExtInst has it as its first Arg, and the instruction as its first Lit.
func (m *Module) Import(name string) ID {
	var words [16]uint32
	return m.Intern(spirv.OpExtInstImport, None, nil, spirv.AppendString(words[:0], name))
}

// SetOf is the set that an OpExtInstImport names.
func (m *Module) SetOf(imported ID) spirv.Set {
	var text [64]byte
	return spirv.SetNamed(string(spirv.AppendText(text[:0], m.Lits(imported))))
}
