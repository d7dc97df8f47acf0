// Right: naga accepts the --minify result. Version 28 takes no alias as the scalar of a texture or an atomic.
struct Counts { a: u32, b: u32, c: u32, d: u32, e: u32, f: u32, g: u32, h: u32, i: u32, j: u32, total: atomic<u32> }
@group(0) @binding(0) var<storage, read_write> counts: Counts;
@group(0) @binding(1) var image: texture_2d<u32>;
@compute @workgroup_size(1) fn main() { atomicAdd(&counts.total, textureLoad(image, vec2(counts.a), 0).x); }
