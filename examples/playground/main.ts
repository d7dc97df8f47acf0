// The playground. The form holds a State, the history keeps it, and the results are computed from it.
import { byId, dismissNotice, notify } from './dom.js';
import { exampleName, EXAMPLES, OPENING } from './examples.js';
import { onFileDropped, readShader } from './files.js';
import { Form } from './form.js';
import * as work from './history.js';
import { describeFailure } from './optimizer.js';
import { Results } from './results.js';
import { BLANK, toHash, toQuery, type State } from './state.js';

const TYPING_PAUSE = 200;

const form = new Form(() => {
  const state = form.read();
  dismissNotice();
  work.markEdited();
  work.save(state);
  results.update(state, TYPING_PAUSE);
});
const results = new Results(form);

/** Aborts when another shader is asked for, so that a slow file or link cannot replace a later one. */
let opening = new AbortController();

function startOpening(): AbortSignal {
  opening.abort();
  opening = new AbortController();
  dismissNotice();
  return opening.signal;
}

function open(state: State): void {
  form.write(state);
  work.save(form.read());
  results.update(form.read());
}

/** Whether the page holds anything that the menu of examples could not bring back. */
function holdsWork(): boolean {
  const state = form.read();
  const example = EXAMPLES.get(exampleName(state.source));
  return state.source !== '' && (!example || toQuery(example) !== toQuery(state));
}

function openExample(name: string): void {
  startOpening();
  if (holdsWork()) work.keepWork({ behindExample: true });
  open(EXAMPLES.get(name) ?? OPENING);
}

async function openFile(file: File): Promise<void> {
  const signal = startOpening();
  results.verifier.interrupt();
  try {
    const source = await readShader(file, signal);
    signal.throwIfAborted();
    // The visitor's own options carry over to the file. An example's do not.
    const options = holdsWork() ? { ...form.read(), pins: BLANK.pins } : BLANK;
    work.keepWork({ behindExample: false });
    open({ ...options, source, name: file.name });
  } catch (error) {
    if (!signal.aborted) notify(`${file.name} was not opened. ${describeFailure(error)}`);
  }
}

async function openHistoryEntry(): Promise<void> {
  const signal = startOpening();
  try {
    const state = await work.load();
    if (!signal.aborted) open(state ?? OPENING);
  } catch {
    if (signal.aborted) return;
    // The address is left as it is, for the visitor to mend.
    form.write(BLANK);
    results.update(BLANK);
    notify('This link is cut short or damaged. Ask for it again, or choose an example.');
  }
}

async function copyLink(share: HTMLButtonElement): Promise<void> {
  const hash = await toHash(form.read());
  if (!hash) {
    notify('This shader is too large for a link. Send it as a file.');
    return;
  }
  try {
    await navigator.clipboard.writeText(new URL(hash, location.href).href);
    share.textContent = 'Copied';
    setTimeout(() => { share.textContent = 'Copy link'; }, 1500);
  } catch {
    notify('This browser does not let the page copy. The link is in the address bar: copy it from there.');
  }
}

const examples = byId('example', HTMLSelectElement);
examples.append(...[...EXAMPLES.keys()].map((name) => new Option(name)));
examples.onchange = () => { openExample(examples.value); };

const picker = byId('file', HTMLInputElement);
byId('open', HTMLButtonElement).onclick = () => { picker.click(); };
picker.onchange = () => {
  const file = picker.files?.[0];
  if (file) void openFile(file);
  picker.value = ''; // so that the same file can be opened again
};
onFileDropped((file) => void openFile(file));

const share = byId('share', HTMLButtonElement);
share.onclick = () => void copyLink(share);

addEventListener('popstate', () => void openHistoryEntry());
if (work.isReloadOverWork()) history.back();
else void openHistoryEntry();
