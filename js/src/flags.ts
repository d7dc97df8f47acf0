import { BOOLEAN, check, checkOptions, either, isObject, oneOf, STRING, STRINGS, type Expected } from './expected.js';
import type { Options, Value, Values } from './types.js';

/** What an option takes, and its spelling on the command line. */
interface Option<T> extends Expected {
  spell: (value: T) => string[];
}

const toggle = (flag: string): Option<boolean> => ({ ...BOOLEAN, spell: (on) => (on ? [`--${flag}`] : []) });

const valued = (flag: string, expected = STRING): Option<string | readonly string[]> => ({
  ...expected,
  spell: (values) => [values].flat().map((value) => `--${flag}=${value}`),
});

/** An option whose flags have their place among the passes. */
const inPipeline = (expected: Expected): Option<unknown> => ({ ...expected, spell: () => [] });

function isValue(value: unknown): boolean {
  if (isObject(value)) return 'length' in value && Array.from(value as ArrayLike<unknown>).every(isValue);
  return ['number', 'bigint', 'boolean', 'string'].includes(typeof value);
}

const VALUE: Expected = { words: 'a number, true, false or an array of those', accepts: isValue };

function spellValue(value: Value): string {
  if (typeof value === 'object') return Array.from(value, spellValue).join();
  return Object.is(value, -0) ? '-0.0' : String(value);
}

const named = (flag: string, expected = VALUE): Option<Values> => ({
  words: 'an object or a Map',
  accepts: (values) => isObject(values) && !Array.isArray(values),
  spell(values) {
    const pairs = Symbol.iterator in values ? [...values] : Object.entries(values);
    return pairs.map(([name, value]) => {
      check(`the value of ${String(name)}`, value, expected);
      return `--${flag}=${String(name)}=${spellValue(value)}`;
    });
  },
});

const LEVELS = { speed: '-O', size: '-Os', none: '-O0' };

/** Only types are checked here. The Go side checks the values. */
export const OPTIONS: { [Name in keyof Required<Options>]: Option<Required<Options>[Name]> } = {
  level: inPipeline(oneOf(...Object.keys(LEVELS))),
  passes: inPipeline(STRINGS),
  stripDebug: inPipeline(BOOLEAN),
  to: { ...oneOf('wgsl', 'spirv', 'spvasm'), spell: (to) => [`--to=${to === 'spirv' ? 'spv' : to}`] },
  minify: toggle('minify'),
  disable: valued('disable', STRINGS),
  piece: toggle('piece'),
  sourceMap: toggle('source-map'),
  fastMath: toggle('fast-math'),
  assumeNoAlias: toggle('assume-no-alias'),
  constants: named('set'),
  expect: named('expect'),
  skipMissing: toggle('skip-missing'),
  entryPoint: valued('entry-point'),
  keepNames: valued('keep-names', either(STRING, STRINGS)),
  flipY: toggle('flip-y'),
  imageFormats: named('image-format', STRING),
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
  flags: { ...STRINGS, spell: (flags) => [...flags] },
};

function pipeline({ level, passes = [], stripDebug, minify }: Options): string[] {
  // On the command line --strip-debug names a pass, and so turns the default level off.
  level ??= stripDebug && !minify && passes.length === 0 ? 'speed' : undefined;
  return [...(level ? [LEVELS[level]] : []), ...passes.map((pass) => `--${pass}`), ...(stripDebug ? ['--strip-debug'] : [])];
}

export function toFlags(options: Options): string[] {
  checkOptions(options, OPTIONS);
  const flags = pipeline(options);
  for (const [name, value] of Object.entries(options) as [keyof Options, unknown][]) {
    if (value !== undefined) flags.push(...(OPTIONS[name] as Option<unknown>).spell(value));
  }
  // A request separates its flags by this character.
  if (flags.some((flag) => flag.includes('\0'))) throw new TypeError('an option cannot hold the character U+0000');
  return flags;
}
