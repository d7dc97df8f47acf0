#version 450
// has: var shadow: texture_depth_2d_array;
// has: @group(1) @binding(257) var shadow_sampler: sampler_comparison;
// has: texture_storage_2d<r32uint, read_write>
// has: texture_storage_2d<rgba8unorm, write>
// has: diagnostic(off, derivative_uniformity);
// moves: sampler color_sampler 0.256
// moves: sampler shadow_sampler 1.257
// moves: sampler samples_sampler 0.260
// has: _ = samples_sampler;
layout(binding = 0) uniform sampler2D color;
layout(set = 1, binding = 1) uniform sampler2DArrayShadow shadow;
layout(binding = 2) uniform textureCube sky;
layout(binding = 3) uniform sampler smoothly;
layout(binding = 4) uniform isampler2DMS samples;
layout(binding = 5, r32ui) uniform uimage2D counter;
layout(binding = 6, rgba8) uniform writeonly image2D picture;
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 result;
vec4 look(sampler2D image, vec2 uv) { return textureOffset(image, uv, ivec2(1, -2)) + textureGather(image, uv, 2); }
void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  result = look(color, at.xy) + textureProj(color, at) + texture(shadow, at) + textureLod(samplerCube(sky, smoothly), at.xyz, 1.0);
  result += texelFetchOffset(color, pixel, 0, ivec2(1)) + texelFetch(samples, pixel, 0) + vec4(textureSize(shadow, 0), textureQueryLevels(color));
  if (at.w > 0) result += texture(color, at.zw, 0.5);
  imageStore(counter, pixel, imageLoad(counter, pixel) + 1);
  imageStore(picture, pixel, result);
}
