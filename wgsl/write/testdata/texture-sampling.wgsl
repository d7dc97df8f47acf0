// flags: -O
@group(0) @binding(0) var plain: texture_2d<f32>;
@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(2) var volume: texture_3d<f32>;
@group(0) @binding(3) var sky: texture_cube<f32>;
@group(0) @binding(4) var depths: texture_depth_2d;
@group(0) @binding(5) var shadows: texture_depth_2d_array;
@group(0) @binding(6) var smoothly: sampler;
@group(0) @binding(7) var nearer: sampler_comparison;
@group(0) @binding(8) var sharply: sampler;

@fragment
fn main(@location(0) at: vec4f, @location(1) @interpolate(flat) layer: i32) -> @location(0) vec4f {
  var color = textureSample(plain, smoothly, at.xy, vec2(1, -2));
  color += textureSample(layers, smoothly, at.xy, layer);
  color += textureSampleBias(sky, smoothly, at.xyz, 0.5);
  color += textureSampleGrad(layers, smoothly, at.xy, 1u, at.zw, at.wz, vec2(-1, 3));
  color += textureSampleLevel(volume, smoothly, at.zyx, at.w);
  color += textureSampleBaseClampToEdge(plain, smoothly, at.yx);
  color += textureGather(2, plain, smoothly, at.xy, vec2(2, 1));
  color += textureGather(depths, sharply, at.xy);
  color += textureGatherCompare(shadows, nearer, at.xy, layer, at.z);
  color.x += textureSampleLevel(depths, sharply, at.xy, layer);
  color.y += textureSampleCompare(shadows, nearer, at.xy, 2, at.z);
  color.z += textureSampleCompareLevel(shadows, nearer, at.xy, layer, at.w, vec2(0, 1));
  return color;
}
