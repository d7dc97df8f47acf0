// Reading and writing the JavaScript that holds shaders.

import type { ParserPlugin } from '@babel/parser';
import type { Node, Program } from '@babel/types';

/** JavaScript or TypeScript, with the offset at which it starts in its file. The name's extension gives the dialect. */
export interface Script {
  code: string;
  name: string;
  start: number;
}

const COMPONENT = /\.(?:vue|svelte)$/i;
const COMMENT_OR_SCRIPT = /<!--[^]*?-->|(<script(?:\s(?:"[^"]*"|'[^']*'|[^"'>])*)?>)([^]*?)<\/script\s*>/gi;

/** The script elements of a Vue or Svelte component. Any other file is one script. */
export function scriptsOf(text: string, file: string): Script[] {
  if (!COMPONENT.test(file)) return [{ code: text, name: file, start: 0 }];
  return [...text.matchAll(COMMENT_OR_SCRIPT)].flatMap(({ 1: tag, 2: code = '', index }) => {
    if (tag === undefined) return [];
    const [, language = 'js'] = /\slang=["']?(tsx?)/.exec(tag) ?? [];
    return { code, name: `.${language}`, start: index + tag.length };
  });
}

/** The parser is loaded when it is first needed. */
export async function parseScript({ code, name, start }: Script): Promise<Program> {
  const { parse } = await import('@babel/parser');
  const plugins: ParserPlugin[] = ['decorators', 'decoratorAutoAccessors', 'deprecatedImportAssert'];
  if (/\.[cm]?tsx?$/i.test(name)) plugins.push('typescript');
  if (!/\.[cm]?ts$/i.test(name)) plugins.push('jsx'); // in plain TypeScript, <T>x is a cast
  return parse(code, { sourceType: 'unambiguous', errorRecovery: true, attachComment: false, startIndex: start, plugins }).program;
}

/** What a file has become by the time that the plugin sees it. */
export type Content =
  | { kind: 'shader'; text: string }
  | { kind: 'quoted'; text: string; start: number; end: number }
  | { kind: 'other' };

/** Tells a shader from a module in which another plugin or the bundler has quoted one, and from any other module. */
export async function readContent(code: string): Promise<Content> {
  // `export` is reserved in WGSL, and no shader is also JavaScript that exports something.
  const program = /\bexports?\b/.test(code) ? await parseScript({ code, name: '.js', start: 0 }).catch(() => undefined) : undefined;
  if (!program?.body.some(isExport)) return { kind: 'shader', text: code };
  const node = resolve(program, program.body.map(defaultExport).find(Boolean));
  const text = node && stringOf(node);
  const isURL = /^(data:|[^\s;{}]*$)/;
  if (!node || text === undefined || isURL.test(text)) return { kind: 'other' };
  return { kind: 'quoted', text, start: node.start ?? 0, end: node.end ?? 0 };
}

function isExport(statement: Node): boolean {
  return statement.type.startsWith('Export') || defaultExport(statement) !== undefined;
}

function defaultExport(statement: Node): Node | undefined {
  if (statement.type === 'ExportDefaultDeclaration') return statement.declaration;
  if (statement.type === 'ExportNamedDeclaration' && !statement.source) {
    const specifier = statement.specifiers.find(({ exported }) => isName(exported, 'default'));
    return specifier?.type === 'ExportSpecifier' ? specifier.local : undefined;
  }
  if (statement.type !== 'ExpressionStatement' || statement.expression.type !== 'AssignmentExpression') return undefined;
  const { left, right } = statement.expression;
  return left.type === 'MemberExpression' && isName(left.object, 'module') && isName(left.property, 'exports') ? right : undefined;
}

/** Follows a name to its initializer. */
function resolve(program: Program, node: Node | undefined): Node | undefined {
  if (node?.type !== 'Identifier') return node;
  const statements = program.body.map((statement) => (statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement));
  const declarators = statements.flatMap((statement) => (statement?.type === 'VariableDeclaration' ? statement.declarations : []));
  return declarators.find(({ id }) => isName(id, node.name))?.init ?? undefined;
}

export function isName(node: Node, name: string): boolean {
  return node.type === 'Identifier' && node.name === name;
}

function stringOf(node: Node): string | undefined {
  if (node.type === 'StringLiteral') return node.value;
  return node.type === 'TemplateLiteral' && node.expressions.length === 0 ? node.quasis[0]?.value.cooked : undefined;
}

/** Escapes whatever in the source of a string could end the HTML script element that it stands in. */
export function escapeTags(source: string): string {
  return source.replace(/<(?=[/!])/g, '\\u003c');
}

/** JavaScript for a value. */
export function literal(value: unknown): string {
  if (value instanceof Uint32Array) return `/* @__PURE__ */ new Uint32Array([${value.join()}])`;
  return escapeTags(JSON.stringify(value));
}
