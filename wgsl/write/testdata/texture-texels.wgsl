// flags: -O
@group(0) @binding(0) var line: texture_1d<i32>;
@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(2) var volume: texture_3d<u32>;
@group(0) @binding(3) var samples: texture_multisampled_2d<f32>;
@group(0) @binding(4) var depths: texture_depth_2d;
@group(0) @binding(5) var counts: texture_storage_2d<r32uint, read_write>;
@group(0) @binding(6) var painted: texture_storage_2d_array<rgba32float, write>;

@compute @workgroup_size(2, 2)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(layers, 0) + textureDimensions(volume, id.x % textureNumLevels(volume)).xz + textureDimensions(counts);
  let count = textureDimensions(line) + textureNumLayers(layers) + textureNumSamples(samples) + textureNumLayers(painted);
  let texel = textureLoad(volume, id, 0).x + u32(textureLoad(line, i32(id.x), 0).y) + textureLoad(counts, id.xy).x;
  textureStore(counts, id.xy, vec4(size.x * size.y + count + texel));

  let color = textureLoad(layers, vec2i(id.xy), id.z, 0) + textureLoad(samples, id.xy, 1) * textureLoad(depths, id.yx, 0);
  textureStore(painted, id.xy, 1, color);
}
