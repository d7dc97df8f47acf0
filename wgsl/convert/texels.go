package convert

import (
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl"
)

// A texel buffer becomes a storage buffer with an element for each texel.

// A texelCoding says how a format's texel lies in that element.
type texelCoding struct {
	lanes        int
	unpack, pack spirv.Op // zero if each channel has 32 bits
}

func codingOf(format wgsl.Format) texelCoding {
	switch name := format.String(); {
	case name == "rgba8unorm":
		return texelCoding{1, spirv.GLSLUnpackUnorm4x8, spirv.GLSLPackUnorm4x8}
	case name == "rgba8snorm":
		return texelCoding{1, spirv.GLSLUnpackSnorm4x8, spirv.GLSLPackSnorm4x8}
	case !strings.Contains(name, "32"):
		refuse("texel buffers of the format " + name)
	}
	return texelCoding{lanes: format.Channels()}
}

func (c *converter) texelBuffer(v ir.ID, image imageType) ir.ID {
	m, format := c.m, c.formatOf(v, image)
	if first := c.firstView(v); first != v && (c.knows(isWritten, v) || c.knows(isWritten, first)) {
		refuse("two views of one writable texel buffer")
	}
	element := c.u32()
	if coding := codingOf(format); coding.unpack == 0 {
		element = m.Vector(c.typeOf(image.channel), coding.lanes)
	}
	made := c.resource(v, spirv.StorageClassStorageBuffer, m.Intern(spirv.OpTypeRuntimeArray, ir.None, []ir.ID{element}, nil))
	c.setAccess(made, !c.knows(isWritten, v))
	c.changed(TexelBuffer, made, format.String(), "is a storage buffer of "+format.String()+" texels, in place of a texel buffer")
	return made
}

// texelBufferAccess converts an image instruction on a texel buffer.
func (c *converter) texelBufferAccess(v, variable ir.ID) ir.ID {
	m, from, image := c.m, c.from, c.imageTypeOf(variable)
	buffer := c.texture(variable)
	coding := codingOf(c.formatOf(variable, image))
	if from.Op(v) == spirv.OpImageQuerySize {
		return c.cast(c.emit(spirv.OpArrayLength, c.u32(), buffer), c.typeOf(from.Type(v)))
	}
	coordinate := c.resize(c.value(from.Arg(v, 1)), 1)
	index := c.cast(coordinate, c.u32())
	channel := c.typeOf(image.channel)
	if from.Op(v) == spirv.OpImageWrite {
		c.learn(isWritten, variable, 0)
		c.writeTexel(buffer, index, c.value(from.Arg(v, 2)), coding)
		return ir.None
	}
	texel := c.loadDirectly(c.chain(buffer, index))
	if coding.unpack != 0 {
		texel = c.emit(coding.unpack, m.Vector(channel, 4), texel)
	} else if coding.lanes < 4 { // the channels that a format lacks are zero, but its alpha is one
		one := m.Const(channel, 1)
		if m.Op(channel) == spirv.OpTypeFloat {
			one = m.Const(channel, sem.FloatBits(1, 32))
		}
		texel = c.emit(spirv.OpCompositeConstruct, m.Vector(channel, 4), c.resize(texel, 3), one)
	}
	return c.texelAs(texel, c.typeOf(from.Type(v)))
}

// writeTexel does nothing past the end, as Vulkan says. A store in WGSL might go to another element.
func (c *converter) writeTexel(buffer, index, texel ir.ID, coding texelCoding) {
	c.writesMemory = true
	outer := c.b.At
	length := c.emit(spirv.OpArrayLength, c.u32(), buffer)
	construct, then, otherwise := c.b.If(c.compare(spirv.OpULessThan, index, length))
	c.b.In(otherwise).Exit(construct)
	c.b.At = then
	if coding.pack != 0 {
		texel = c.emit(coding.pack, c.u32(), c.resize(texel, 4))
	}
	pointer := c.chain(buffer, index)
	c.storeDirectly(pointer, c.cast(c.resize(texel, coding.lanes), c.m.Pointee(pointer)))
	c.b.Exit(construct)
	c.b.At = outer
}
