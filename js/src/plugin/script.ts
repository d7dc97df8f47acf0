// Reading and writing the JavaScript that holds shaders.

import type { ParserPlugin } from '@babel/parser';
import type { Node, Program } from '@babel/types';

/** Parses a script in the dialect that its name implies. The parser is loaded when it is first needed. */
export async function parseScript(code: string, file: string): Promise<Program> {
  const { parse } = await import('@babel/parser');
  const plugins: ParserPlugin[] = ['decorators', 'decoratorAutoAccessors', 'deprecatedImportAssert'];
  if (/\.[cm]?tsx?$/i.test(file)) plugins.push('typescript');
  if (!/\.[cm]?ts$/i.test(file)) plugins.push('jsx'); // in plain TypeScript, <T>x is a cast
  return parse(code, { sourceType: 'unambiguous', errorRecovery: true, attachComment: false, plugins }).program;
}

/** What a file has become by the time that the plugin sees it. */
export type Content =
  | { kind: 'shader'; text: string }
  | { kind: 'quoted'; text: string; start: number; end: number }
  | { kind: 'other' };

/** Tells a shader from a module in which another plugin or the bundler has quoted one, and from any other module. */
export async function readContent(code: string): Promise<Content> {
  // `export` is reserved in WGSL, and no shader is also JavaScript that exports something.
  const program = /\bexports?\b/.test(code) ? await parseScript(code, '.js').catch(() => undefined) : undefined;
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

/** JavaScript for a value, which stays safe when it is inlined in an HTML script element. */
export function literal(value: unknown): string {
  if (value instanceof Uint32Array) return `/* @__PURE__ */ new Uint32Array([${value.join()}])`;
  return JSON.stringify(value).replace(/<(?=[/!])/g, '\\u003c');
}
