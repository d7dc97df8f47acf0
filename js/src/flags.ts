import type { Options, Value, Values } from './types.js';

type Spell<T> = (value: T) => string[];

const toggle = (flag: string): Spell<boolean> => (on) => (on ? [`--${flag}`] : []);
const valued = (flag: string): Spell<string | number> => (value) => [`--${flag}=${String(value)}`];
const none = () => [];

function spellValue(value: Value): string {
  if (typeof value === 'object') return Array.from(value, spellValue).join();
  return Object.is(value, -0) ? '-0.0' : String(value);
}

const named = (flag: string): Spell<Values> => (values) => {
  const pairs = Symbol.iterator in values ? [...values] : Object.entries(values);
  return pairs.map(([name, value]) => `--${flag}=${String(name)}=${spellValue(value)}`);
};

/** Each option's spelling on the command line. The Go side checks the values. */
const SPELLINGS: { [Name in keyof Required<Options>]: Spell<Required<Options>[Name]> } = {
  level: none, // see pipeline
  passes: none,
  stripDebug: none,
  to: (to) => valued('to')(to === 'spirv' ? 'spv' : to),
  minify: toggle('minify'),
  disable: (passes) => passes.flatMap(valued('disable')),
  piece: toggle('piece'),
  sourceMap: toggle('source-map'),
  fastMath: toggle('fast-math'),
  assumeNoAlias: toggle('assume-no-alias'),
  constants: named('set'),
  expect: named('expect'),
  skipMissing: toggle('skip-missing'),
  entryPoint: valued('entry-point'),
  keepNames: (names) => [names].flat().flatMap(valued('keep-names')),
  flipY: toggle('flip-y'),
  imageFormats: (formats) => Object.entries(formats).map(([image, format]) => `--image-format=${image}=${format}`),
  separateStages: toggle('separate-stages'),
  preserveBindings: toggle('preserve-bindings'),
  preserveInterface: toggle('preserve-interface'),
  preserveSpecConstants: toggle('preserve-spec-constants'),
  targetEnv: valued('target-env'),
  skipValidation: toggle('skip-validation'),
  cost: toggle('cost'),
  verify: toggle('verify'),
  exact: toggle('exact'),
  printAll: toggle('print-all'),
  timeReport: toggle('time-report'),
  flags: (flags) => [...flags],
};

const LEVELS = new Map([['speed', '-O'], ['size', '-Os'], ['none', '-O0']]);

function pipeline({ level, passes = [], stripDebug, minify }: Options): string[] {
  // On the command line --strip-debug names a pass, and so turns the default level off.
  level ??= stripDebug && !minify && passes.length === 0 ? 'speed' : undefined;
  const first = level && LEVELS.get(level);
  if (level && !first) throw new TypeError(`level must be 'speed', 'size' or 'none', not ${JSON.stringify(level)}`);
  return [...(first ? [first] : []), ...passes.map((pass) => `--${pass}`), ...(stripDebug ? ['--strip-debug'] : [])];
}

export function toFlags(options: Options): string[] {
  const flags = pipeline(options);
  for (const [name, value] of Object.entries(options) as [keyof Options, unknown][]) {
    if (!Object.hasOwn(SPELLINGS, name)) throw new TypeError(`unknown option ${JSON.stringify(name)}`);
    if (value !== undefined) flags.push(...(SPELLINGS[name] as Spell<unknown>)(value));
  }
  return flags;
}
