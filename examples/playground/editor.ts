import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { StreamLanguage, syntaxHighlighting, type StringStream } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { unifiedMergeView } from '@codemirror/merge';
import { Annotation, Compartment, EditorState, Transaction, type Extension } from '@codemirror/state';
import { Decoration, EditorView, highlightActiveLine, keymap, lineNumbers } from '@codemirror/view';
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
  [/^(Op[A-Z]\w*|alias|const|enable|false|fn|let|override|struct|true|var)\b/, 'keyword'],
  [/^(break|case|continue|continuing|default|discard|else|for|if|loop|return|switch|while)\b/, 'keyword'],
  [/^(array|atomic|bool|[fiu]32|f16|(vec|mat\dx)\d[fhiu]?|ptr|sampler\w*|texture_\w+)\b/, 'typeName'],
  [/^(\w+|.)/, null],
];

function token(stream: StringStream): string | null {
  if (stream.sol() && stream.match(/^\s*;.*/)) return 'comment';
  return TOKENS.find(([pattern]) => stream.match(pattern))?.[1] ?? null;
}

const COMMON = [lineNumbers(), StreamLanguage.define({ token }), syntaxHighlighting(classHighlighter)];

/** Marks a change that the page made, and not the visitor. */
const BY_PAGE = Annotation.define<true>();

/** A line, and its part of the shader's cost from 0 to 1. */
export interface LineShare {
  line: number;
  share: number;
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

/** Hears of the visitor's edit, and whether it left nothing of the text before it, as when one shader is pasted over another. */
type OnEdit = (replacedAll: boolean) => void;

function replacesAll({ changes }: Transaction): boolean {
  let kept = 0;
  changes.iterGaps((_from, _to, length) => { kept += length; });
  return kept === 0;
}

function editable(onEdit: OnEdit): Extension {
  const listener = EditorView.updateListener.of(({ transactions }) => {
    const edits = transactions.filter((change) => change.docChanged && !change.annotation(BY_PAGE));
    if (edits.length > 0) onEdit(edits.some(replacesAll));
  });
  return [history(), highlightActiveLine(), listener];
}

/** Tab is left to move the focus, so that the keyboard is never trapped. */
export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  readonly #costs = new Compartment();

  /** It is read-only unless it has an `onEdit`. */
  constructor(id: string, label: string, onEdit?: OnEdit) {
    this.#extensions = [
      COMMON,
      onEdit ? editable(onEdit) : [EditorState.readOnly.of(true), EditorView.lineWrapping],
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': label }),
      this.#costs.of([]),
    ];
    this.#view = new EditorView({ parent: byId(id, HTMLElement), extensions: this.#extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Undo brings back the text that was replaced, unless there was none. */
  replace(insert: string): void {
    if (insert === this.text) return;
    const { length } = this.#view.state.doc;
    this.#view.dispatch({
      changes: { from: 0, to: length, insert },
      effects: this.#costs.reconfigure([]),
      annotations: [BY_PAGE.of(true), Transaction.addToHistory.of(length > 0), isolateHistory.of('full')],
    });
  }

  showChange(original: string, doc: string): void {
    const merge = unifiedMergeView({ original, mergeControls: false, collapseUnchanged: { margin: 2 } });
    this.#view.setState(EditorState.create({ doc, extensions: [this.#extensions, merge] }));
  }

  markProblems(diagnostics: Diagnostic[]): void {
    const clamp = (offset: number) => Math.min(offset, this.#view.state.doc.length);
    const marks = diagnostics
      .filter((d) => d.lineNum > 0)
      .map((d) => ({ from: clamp(d.offset), to: clamp(d.offset + d.length), severity: d.type, message: d.message }));
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  /** Tints each line by its share, and writes the share in its margin. */
  markCosts(shares: LineShare[]): void {
    const marks = shares.map(({ line, share }) => {
      const attributes = { 'data-share': percent(share), style: `--share: ${share}` };
      return Decoration.line({ attributes }).range(this.#startOf(line));
    });
    this.#view.dispatch({ effects: this.#costs.reconfigure(EditorView.decorations.of(Decoration.set(marks, true))) });
  }

  goTo(line: number): void {
    const start = this.#startOf(line);
    this.#view.dispatch({ selection: { anchor: start }, effects: EditorView.scrollIntoView(start, { y: 'center' }) });
    this.#view.focus();
  }

  #startOf(line: number): number {
    const { doc } = this.#view.state;
    return doc.line(Math.min(line, doc.lines)).from;
  }
}
