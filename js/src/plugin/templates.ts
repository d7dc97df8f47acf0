// Minifying the WGSL in a script's template literals.

import type { Node, TemplateLiteral } from '@babel/types';
import MagicString, { type SourceMap } from 'magic-string';
import { escapeTags, isName, parseScript, scriptsOf } from './script.js';

type Minify = (piece: string) => string;

/** A script without this has no template to minify. */
export const MAY_HAVE_TEMPLATES = /\/\*\s*wgsl\s*\*\/|\bwgsl\s*`/i;

const ENDS_WITH_MARK = /\/\*\s*wgsl\s*\*\/[\s(]*$/i;
const LONGEST_MARK = 200;

/** Returns a file with its marked and tagged templates minified, or nothing if it has none. */
export async function minifyTemplates(code: string, file: string, minify: Minify): Promise<{ code: string; map: SourceMap } | undefined> {
  const isMarked = (node: Node) => ENDS_WITH_MARK.test(code.slice(Math.max((node.start ?? 0) - LONGEST_MARK, 0), node.start ?? 0));
  const script = new MagicString(code);
  const tagged = new Set<Node>();
  const candidates = scriptsOf(code, file).filter((candidate) => MAY_HAVE_TEMPLATES.test(candidate.code));
  for (const node of nodesOf(await Promise.all(candidates.map(parseScript)))) {
    if (node.type === 'TaggedTemplateExpression') {
      tagged.add(node.quasi);
      if (isName(node.tag, 'wgsl') || isMarked(node) || isMarked(node.quasi)) replace(script, node.quasi, minifyTagged(node.quasi, minify));
    } else if (node.type === 'TemplateLiteral' && !tagged.has(node) && isMarked(node)) {
      replace(script, node, minifyStrings(cookedOf(node), minify)?.map(escape));
    }
  }
  if (!script.hasChanged()) return undefined;
  return { code: script.toString(), map: script.generateMap({ source: file, hires: 'boundary', includeContent: true }) };
}

/** Yields every node of some trees, each before those inside it. */
function* nodesOf(roots: Node[]): Generator<Node> {
  const waiting = [...roots];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    yield node;
    for (const child of Object.values(node).flat() as unknown[]) {
      if (typeof child === 'object' && child !== null && 'type' in child) waiting.push(child as Node);
    }
  }
}

/** A string has no value if its tag lets it hold an invalid escape. */
function cookedOf({ quasis }: TemplateLiteral): (string | null | undefined)[] {
  return quasis.map(({ value }) => value.cooked);
}

function escape(text: string): string {
  return escapeTags(text.replace(/[\\`]|\$(?=\{)/g, '\\$&').replaceAll('\r', '\\r'));
}

/**
 * A tag may read the strings with their escapes, as `String.raw` does, or with what those stand for.
 * So the template changes only if one text is right for both, as when its only escapes were in comments.
 */
function minifyTagged(template: TemplateLiteral, minify: Minify): string[] | undefined {
  const cooked = minifyStrings(cookedOf(template), minify);
  const sources = template.quasis.map(({ value }) => value.raw);
  const raw = sources.some((text) => text.includes('\\')) ? minifyStrings(sources, minify) : cooked;
  return cooked?.every((text, i) => text === raw?.[i] && text === escape(text)) ? cooked : undefined;
}

/** Minifies the strings between a template's holes as one piece. */
function minifyStrings(strings: (string | null | undefined)[], minify: Minify): string[] | undefined {
  if (!strings.every((text) => typeof text === 'string')) return undefined;
  // The text may have holes of its own, for the program to fill later. Ours must differ from them all.
  let hole = '${0}';
  for (let n = 1; strings.some((text) => text.includes(hole)); n++) hole = `\${${n}}`;
  const minified = minify(strings.join(hole)).split(hole);
  if (minified.length !== strings.length) throw new Error('internal fault: a hole of a template was lost');
  return minified;
}

/** Replaces a template's strings. Its expressions stay where they are, so those may hold templates too. */
function replace(script: MagicString, { quasis }: TemplateLiteral, strings: string[] | undefined): void {
  strings?.forEach((text, i) => {
    const { start, end } = quasis[i] ?? {};
    if (typeof start === 'number' && typeof end === 'number' && start < end) script.update(start, end, text);
  });
}
