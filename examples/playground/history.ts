// Keeps the visitor's work in the browser's history, so that a reload, Back and Forward all find it.
//
// Each entry's address is a link to its state. Making a link takes time, so an edit first goes to the session's storage
// as a draft, which is dropped when the address has caught up.
import { fromHash, fromQuery, toHash, toQuery, type State } from './state.js';

interface Entry {
  /** Names the entry's draft. */
  id: string;
  /** The entry is an example that nobody has edited, and the one before it holds the visitor's own work. */
  coversWork?: boolean;
  /** The state, if it is too large for a link. */
  query?: string;
}

/** Browsers limit how often a page may change its address. */
const PAUSE = 300;

let timer = 0;
let latest: State | undefined;

function newEntry(): Entry {
  return { id: `draft ${Math.random()}` };
}

function currentEntry(): Entry {
  if (!history.state) history.replaceState(newEntry(), '');
  return history.state as Entry;
}

/** Storage can be full or forbidden. The address then still holds all but the last moment's typing. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

async function publish(state: State): Promise<void> {
  const hash = await toHash(state);
  if (state !== latest) return;
  const entry = { ...currentEntry(), query: hash ? undefined : toQuery(state) };
  history.replaceState(entry, '', hash ?? location.pathname + location.search);
  withStorage((storage) => { storage.removeItem(entry.id); });
}

/** Makes the current entry hold a state. */
export function save(state: State): void {
  latest = state;
  withStorage((storage) => { storage.setItem(currentEntry().id, toQuery(state)); });
  clearTimeout(timer);
  timer = window.setTimeout(() => void publish(state), PAUSE);
}

/** Records that the current entry is now the visitor's own work. */
export function markEdited(): void {
  if (currentEntry().coversWork) history.replaceState({ ...currentEntry(), coversWork: false }, '');
}

/** Starts a new entry, so that Back leads to what is on the page now. */
export function keepWork({ behindExample }: { behindExample: boolean }): void {
  history.pushState({ ...newEntry(), coversWork: behindExample }, '');
}

/** The current entry's state, or undefined on a first visit. It throws if the link is damaged. */
export async function load(): Promise<State | undefined> {
  latest = undefined;
  const entry = currentEntry();
  const query = withStorage((storage) => storage.getItem(entry.id)) ?? entry.query;
  if (query !== undefined) return fromQuery(query);
  return location.hash ? fromHash(location.hash) : undefined;
}

/** Somebody who reloads after choosing an example is looking for the work that it replaced. */
export function isReloadOverWork(): boolean {
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return navigation?.type === 'reload' && currentEntry().coversWork === true;
}
