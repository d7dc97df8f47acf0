/** The page's element with an id, checked to be of a type. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

type Content = (Node | string)[];

/** Makes an element. Strings become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: Content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function button(label: string, onClick: () => void, className = ''): HTMLButtonElement {
  const made = element('button', className, label);
  made.onclick = onClick;
  return made;
}

export function show(id: string, ...children: Content): void {
  byId(id, HTMLElement).replaceChildren(...children);
}

/** Hides the result in a pane, and says why there is none. The style sheet hides what stands beside a cover that has words. */
export function cover(pane: string, ...why: Content): void {
  show(`${pane}-cover`, ...why);
}

export function uncover(pane: string): void {
  cover(pane);
}

/** Tells of something that is not the fault of the shader in the editor, such as a file that did not open. */
export function notify(message: string): void {
  show('notice', element('span', '', message), button('Dismiss', dismissNotice));
}

export function dismissNotice(): void {
  show('notice');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}
