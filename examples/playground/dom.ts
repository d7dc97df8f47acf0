/** The page's element with an id, checked to be of a type. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/** Makes an element. Strings become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: (Node | string)[]): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function show(id: string, ...children: (Node | string)[]): void {
  byId(id, HTMLElement).replaceChildren(...children);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
