// The controls that hold a State: the editor, the options, and a field for each uniform that is worth pinning.
import type { Pass, UniformAdvice } from 'shaderopt';
import { byId, element, show } from './dom.js';
import { Editor } from './editor.js';
import { exampleName, EXAMPLES } from './examples.js';
import type { State } from './state.js';

export class Form {
  readonly editor = new Editor('input', 'Input shader', (replacedAll) => {
    if (replacedAll) this.#forgetOrigin();
    this.#edited();
  });
  readonly #level = byId('settings', HTMLFormElement).elements.namedItem('level') as RadioNodeList;
  readonly #to = byId('to', HTMLSelectElement);
  readonly #fastMath = byId('fast-math', HTMLInputElement);
  readonly #flags = byId('flags', HTMLInputElement);
  readonly #expect = byId('expect', HTMLInputElement);
  readonly #passes = byId('passes', HTMLSelectElement);
  #name = '';
  /** The flags of the example that the text came from, if it did. */
  #exampleFlags: string | undefined;
  #pins = new Map<string, string>();
  /** Describes the fields that are on the page. */
  #offered = '';

  /** `onEdit` hears of the visitor's changes, and not of `write`. */
  constructor(private readonly onEdit: () => void) {
    const settings = byId('settings', HTMLFormElement);
    settings.onsubmit = (event) => { event.preventDefault(); };
    settings.oninput = ({ target }) => {
      if (target !== this.#passes) this.#edited();
    };
    this.#expect.oninput = () => { this.#edited(); };
    // A closed menu changes at every key, so choosing a pass and adding it are two steps.
    const add = byId('add-pass', HTMLButtonElement);
    this.#passes.onchange = () => { add.disabled = this.#passes.value === ''; };
    add.onclick = () => {
      this.#flags.value = `${this.#flags.value} ${this.#passes.value}`.trim();
      if (this.#flags.value.endsWith('=')) this.#flags.focus();
      this.#edited();
    };
  }

  read(): State {
    return {
      source: this.editor.text,
      name: this.#name,
      level: this.#level.value,
      to: this.#to.value,
      fastMath: this.#fastMath.checked,
      flags: this.#flags.value,
      pins: new Map(this.#pins),
      expect: this.#expect.checked,
    };
  }

  write(state: State): void {
    this.editor.replace(state.source);
    this.#name = state.name;
    this.#exampleFlags = EXAMPLES.get(exampleName(state.source))?.flags;
    this.#level.value = state.level;
    this.#to.value = state.to;
    this.#fastMath.checked = state.fastMath;
    this.#flags.value = state.flags;
    this.#pins = new Map(state.pins);
    this.#expect.checked = state.expect;
    this.offerUniforms([]);
    this.#showNames();
  }

  offerPasses(passes: Pass[]): void {
    const spell = ({ name, argument }: Pass) => (argument && !argument.startsWith('[') ? `--${name}=` : `--${name}`);
    const own = passes.filter((pass) => !pass.refusal && !pass.coveredBy);
    if (this.#passes.length === 1) this.#passes.append(...own.map((pass) => new Option(pass.name, spell(pass))));
  }

  /** Leaves the fields alone if they are the same, since the visitor may be typing in one. */
  offerUniforms(advice: UniformAdvice[]): void {
    const offered = JSON.stringify(advice);
    if (offered === this.#offered) return;
    this.#offered = offered;
    show('uniform-fields', ...advice.map((uniform) => this.#field(uniform)));
  }

  #field({ name, scalar, lanes, reasons }: UniformAdvice): HTMLElement {
    const field = element('input', '');
    field.ariaLabel = name;
    field.placeholder = Array<string>(lanes).fill(scalar).join(', ');
    field.spellcheck = false;
    field.value = this.#pins.get(name) ?? '';
    field.oninput = () => {
      if (field.value) this.#pins.set(name, field.value);
      else this.#pins.delete(name);
      this.#edited();
    };
    return element('label', '', element('b', '', name), field, element('span', '', reasons.join(', ')));
  }

  /** A new shader is not the file that was opened, and lacks the names that an example's flags pin. */
  #forgetOrigin(): void {
    this.#name = '';
    if (this.#flags.value === this.#exampleFlags) this.#flags.value = '';
    this.#exampleFlags = undefined;
  }

  #edited(): void {
    this.#showNames();
    this.onEdit();
  }

  #showNames(): void {
    byId('example', HTMLSelectElement).value = exampleName(this.editor.text);
    show('file-name', this.#name || 'Drop a .wgsl or .spv file');
  }
}
