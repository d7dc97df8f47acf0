import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { StreamLanguage, syntaxHighlighting, type StringStream } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { unifiedMergeView } from '@codemirror/merge';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightActiveLine, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import type { Diagnostic } from 'shaderopt';
import { byId } from './dom.js';

/** One set of colours serves WGSL, SPIR-V assembly and the printed IR. The first match wins. */
const TOKENS: [RegExp, string | null][] = [
  [/^\/\/.*/, 'comment'],
  [/^"(\\.|[^"])*"?/, 'string'],
  [/^@\w+/, 'meta'],
  [/^%\w+/, 'typeName'],
  [/^(0x[\da-f.]+(p[+-]?\d+)?|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)[iufh]?/i, 'number'],
  [/^(Op[A-Z]\w*|alias|break|case|const|continue|continuing|default|discard|else|enable|false|fn|for|if|let|loop|override|return|struct|switch|true|var|while)\b/, 'keyword'],
  [/^(array|atomic|bool|[fiu]32|f16|(vec|mat\dx)\d[fhiu]?|ptr|sampler\w*|texture_\w+)\b/, 'typeName'],
  [/^(\w+|.)/, null],
];

function token(stream: StringStream): string | null {
  if (stream.sol() && stream.match(/^\s*;.*/)) return 'comment';
  return TOKENS.find(([pattern]) => stream.match(pattern))?.[1] ?? null;
}

const COMMON = [lineNumbers(), StreamLanguage.define({ token }), syntaxHighlighting(classHighlighter)];

/** Tab is left to move the focus, so that the keyboard is never trapped. */
export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(id: string, label: string, onChange?: () => void) {
    const role = onChange
      ? [history(), highlightActiveLine(), EditorView.updateListener.of((update) => { if (update.docChanged) onChange(); })]
      : [EditorState.readOnly.of(true), EditorView.lineWrapping];
    this.#extensions = [COMMON, role, keymap.of([...defaultKeymap, ...historyKeymap]), EditorView.contentAttributes.of({ 'aria-label': label })];
    this.#view = new EditorView({ parent: byId(id, HTMLElement), extensions: this.#extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  set text(insert: string) {
    if (insert !== this.text) this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  showChange(original: string, doc: string): void {
    const merge = unifiedMergeView({ original, mergeControls: false, collapseUnchanged: { margin: 2 } });
    this.#view.setState(EditorState.create({ doc, extensions: [this.#extensions, merge] }));
  }

  mark(diagnostics: Diagnostic[]): void {
    const clamp = (offset: number) => Math.min(offset, this.#view.state.doc.length);
    const marks = diagnostics
      .filter((d) => d.lineNum > 0)
      .map((d) => ({ from: clamp(d.offset), to: clamp(d.offset + d.length), severity: d.type, message: d.message }));
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  goTo(lineNumber: number): void {
    const { doc } = this.#view.state;
    const { from } = doc.line(Math.min(lineNumber, doc.lines));
    this.#view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: 'center' }) });
    this.#view.focus();
  }
}
