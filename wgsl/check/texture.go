package check

import "github.com/shaderopt/shaderopt/wgsl"

// TextureArgs sorts the arguments of a texture built-in by role. An absent one is zero.
type TextureArgs struct {
	Component, Texture, Sampler, Coords, Layer    NodeID
	Level, Bias, Reference, DX, DY, Sample, Value NodeID
	Offset                                        NodeID
}

// The roles, in the order of the letters that spell them:
//
//	m component  s sampler             c float coordinates    l float level    b bias       n sample
//	t texture    z comparison sampler  C integer coordinates  L integer level  r reference  v value
//	a layer      x y gradients         o offset
func (a *TextureArgs) role(letter byte) *NodeID {
	switch letter {
	case 'm':
		return &a.Component
	case 't':
		return &a.Texture
	case 's', 'z':
		return &a.Sampler
	case 'c', 'C':
		return &a.Coords
	case 'a':
		return &a.Layer
	case 'l', 'L':
		return &a.Level
	case 'b':
		return &a.Bias
	case 'r':
		return &a.Reference
	case 'x':
		return &a.DX
	case 'y':
		return &a.DY
	case 'n':
		return &a.Sample
	case 'v':
		return &a.Value
	}
	return &a.Offset
}

// textureRoles spells the parameters that a built-in has for a texture, or is empty if it does not
// take that texture. Only an arrayed texture has the layer, and only a 2D or 3D one the offset.
func textureRoles(builtin BuiltinID, info *TypeInfo) string {
	t := info.Texture
	mipmapped := !t.Is(wgsl.Multisampled | wgsl.StorageTexture | wgsl.External)
	depth := mipmapped && t.Is(wgsl.Depth)
	color := mipmapped && !depth && info.Elem == F32
	flat := t.Dim() == wgsl.Dim2D || t.Dim() == wgsl.DimCube
	for _, form := range [...]struct {
		builtin BuiltinID
		applies bool
		roles   string
	}{
		{TextureSample, color || depth, "tscao"},
		{TextureSampleLevel, color, "tscalo"},
		{TextureSampleLevel, depth, "tscaLo"},
		{TextureLoad, t.Is(wgsl.Multisampled), "tCn"},
		{TextureLoad, mipmapped && t.Dim() != wgsl.DimCube, "tCaL"},
		{TextureLoad, t.Is(wgsl.External) || info.Access&Read != 0, "tCa"},
		{TextureStore, info.Access&Write != 0, "tCav"},
		{TextureDimensions, mipmapped, "tL"},
		{TextureDimensions, true, "t"},
		{TextureSampleBias, color && t.Dim() != wgsl.Dim1D, "tscabo"},
		{TextureSampleGrad, color && t.Dim() != wgsl.Dim1D, "tscaxyo"},
		{TextureSampleCompare, depth, "tzcaro"},
		{TextureSampleCompareLevel, depth, "tzcaro"},
		{TextureSampleBaseClampToEdge, t.Is(wgsl.External) || color && t == wgsl.Dim2D, "tsc"},
		{TextureGather, depth, "tscao"},
		{TextureGather, mipmapped && flat, "mtscao"},
		{TextureGatherCompare, depth, "tzcaro"},
		{TextureNumLayers, t.Is(wgsl.Arrayed), "t"},
		{TextureNumLevels, mipmapped, "t"},
		{TextureNumSamples, t.Is(wgsl.Multisampled), "t"},
	} {
		if form.builtin == builtin && form.applies {
			return form.roles
		}
	}
	return ""
}

// TextureArgs sorts the arguments of a checked call.
func (m *Module) TextureArgs(call NodeID) TextureArgs {
	args, _ := m.sortArgs(call, func(NodeID, byte) {})
	return args
}

// sortArgs is TextureArgs, but also calls visit for each argument, and reports whether their number is right.
func (m *Module) sortArgs(call NodeID, visit func(arg NodeID, role byte)) (args TextureArgs, ok bool) {
	builtin, arg := m.BuiltinOf(call), m.Nodes[call].B
	info := &m.Types[m.Info[arg].Type]
	if info.Kind != Texture {
		info = &m.Types[m.Info[m.Nodes[arg].Next].Type]
	}
	roles, dim := textureRoles(builtin, info), info.Texture.Dim()
	for _, role := range []byte(roles) {
		switch {
		case role == 'a' && !info.Texture.Is(wgsl.Arrayed), role == 'o' && dim != wgsl.Dim2D && dim != wgsl.Dim3D:
		case arg != 0:
			visit(arg, role)
			*args.role(role), arg = arg, m.Nodes[arg].Next
		case role != 'o' && builtin != TextureDimensions:
			return args, false
		}
	}
	return args, arg == 0 && m.Types[m.Info[args.Texture].Type].Kind == Texture
}

func (c *checker) textureCall(id NodeID, builtin BuiltinID) Type {
	var info TypeInfo
	args, ok := c.sortArgs(id, func(arg NodeID, role byte) {
		given := c.Info[arg].Type
		if role == 't' {
			info = c.Types[given]
		}
		want := c.roleType(role, &info, given)
		if !c.converts(given, want) {
			c.noOverload(id)
		}
		c.convert(arg, want)
	})
	if !ok {
		c.noOverload(id)
	}
	if args.Offset != 0 {
		c.constantWithin(args.Offset, -8, 7, "an offset")
	}
	if args.Component != 0 {
		c.constantWithin(args.Component, 0, 3, "the component")
	}
	if args.Sampler != 0 && c.fn != nil {
		c.calls = append(c.calls, id)
	}
	switch builtin {
	case TextureStore:
		return Void
	case TextureDimensions:
		return U32.Vec(info.Texture.Extents())
	case TextureNumLayers, TextureNumLevels, TextureNumSamples:
		return U32
	}
	if info.Texture.Is(wgsl.Depth) && builtin != TextureGather && builtin != TextureGatherCompare {
		return F32
	}
	return info.Elem.Vec(4)
}

// roleType returns the type that an argument must convert to.
func (c *checker) roleType(role byte, texture *TypeInfo, given Type) Type {
	integer, coords := I32, texture.Texture.Coords()
	if given.Scalar() == U32 {
		integer = U32
	}
	switch role {
	case 't':
		return given
	case 's', 'z':
		if info := &c.Types[given]; info.Kind == Sampler && info.Comparison == (role == 'z') {
			return given
		}
		return Void
	case 'c', 'x', 'y':
		return F32.Vec(coords)
	case 'C':
		return integer.Vec(coords)
	case 'o':
		return I32.Vec(coords)
	case 'l', 'b', 'r':
		return F32
	case 'v':
		return texture.Elem.Vec(4)
	}
	return integer
}
