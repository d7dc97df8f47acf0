// Layered dunes under a low sun.

struct Frame {
  resolution: vec2f,
  time: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

const OCTAVES = 4;
const LAYERS = 6;

fn hash(x: f32) -> f32 {
  var bits = u32(i32(x) + 1000) * 747796405u + 2891336453u;
  bits = ((bits >> 15u) ^ bits) * 277803737u;
  return f32(bits >> 8u) / 16777216.0;
}

fn noise(x: f32) -> f32 {
  let cell = floor(x);
  return mix(hash(cell), hash(cell + 1.0), smoothstep(0.0, 1.0, x - cell));
}

fn ridge(x: f32) -> f32 {
  var height = 0.0;
  var amplitude = 0.5;
  var frequency = 1.0;
  for (var octave = 0; octave < OCTAVES; octave++) {
    height += amplitude * noise(x * frequency);
    amplitude *= 0.35;
    frequency *= 2.0;
  }
  return height;
}

fn sky(p: vec2f) -> vec3f {
  let dusk = mix(vec3f(1.0, 0.62, 0.36), vec3f(0.2, 0.22, 0.5), smoothstep(0.35, 1.0, p.y));
  let toSun = distance(p, vec2f(1.1, 0.68));
  let disc = 1.0 - smoothstep(0.07, 0.075, toSun);
  return dusk + vec3f(1.0, 0.8, 0.5) * (disc + 0.35 * exp(-6.0 * toSun));
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let p = vec2f(position.x, frame.resolution.y - position.y) / frame.resolution.y;
  var color = sky(p);
  for (var layer = 0; layer < LAYERS; layer++) {
    let nearness = f32(layer) / f32(LAYERS - 1);
    let x = p.x * (3.0 - 1.8 * nearness) + frame.time * (0.03 + 0.2 * nearness) + 17.0 * f32(layer);
    let crest = 0.48 - 0.48 * nearness + 0.3 * ridge(x);
    let sand = mix(vec3f(0.93, 0.5, 0.38), vec3f(0.16, 0.07, 0.2), sqrt(nearness));
    color = mix(color, sand, smoothstep(0.0, 0.004, crest - p.y));
  }
  return vec4f(color, 1.0);
}
