// Checks what a caller without types may get wrong. Left unchecked, `fastMath: 'false'` would turn fast math on.

/** The values that an option takes, and how a message names them. */
export interface Expected {
  words: string;
  accepts: (value: unknown) => boolean;
}

export const ANYTHING: Expected = { words: 'anything', accepts: () => true };
export const BOOLEAN: Expected = { words: 'true or false', accepts: (value) => typeof value === 'boolean' };
export const NUMBER: Expected = { words: 'a number', accepts: (value) => typeof value === 'number' };
export const STRING: Expected = { words: 'a string', accepts: (value) => typeof value === 'string' };
export const FUNCTION: Expected = { words: 'a function', accepts: (value) => typeof value === 'function' };
export const STRINGS: Expected = { words: 'an array of strings', accepts: (value) => Array.isArray(value) && value.every(STRING.accepts) };

export function oneOf(...choices: string[]): Expected {
  const quoted = choices.map((choice) => `'${choice}'`);
  return { words: `${quoted.slice(0, -1).join(', ')} or ${quoted.at(-1) ?? ''}`, accepts: (value) => choices.includes(value as string) };
}

export function either(a: Expected, b: Expected): Expected {
  return { words: `${a.words}, or ${b.words}`, accepts: (value) => a.accepts(value) || b.accepts(value) };
}

export function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return 'this array';
  if (isObject(value)) return 'this object';
  if (typeof value === 'function') return 'a function';
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

export function check(name: string, value: unknown, { words, accepts }: Expected): void {
  if (!accepts(value)) throw new TypeError(`${name} must be ${words}, not ${describe(value)}`);
}

const OPTIONS: Expected = { words: 'an object', accepts: (value) => isObject(value) && !(Symbol.iterator in value) };

/** Throws a `TypeError` for an option that is not in the table, or that has a value of another type. `undefined` is no value. */
export function checkOptions(options: object, table: Readonly<Record<string, Expected>>): void {
  check('the options', options, OPTIONS);
  for (const [name, value] of Object.entries(options)) {
    const expected = Object.hasOwn(table, name) ? table[name] : undefined;
    if (!expected) throw new TypeError(`unknown option ${JSON.stringify(name)}`);
    if (value !== undefined) check(name, value, expected);
  }
}
