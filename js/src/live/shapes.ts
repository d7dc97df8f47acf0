import type { Member } from './compiler.js';

/** A pipeline that shows more sets of values than this has a member that keeps changing. */
const MOST_SHAPES = 48;

/** The guess at what a dispatch will find in its uniform buffers. */
export interface Uniforms {
  /** The words of a binding from its start on, if anything is known of them. */
  words(group: number, binding: number): Int32Array | undefined;
}

/** One set of values for the members. */
export interface Shape<Variant> {
  readonly words: Int32Array;
  count: number;
  lastSeen: number;
  isAsked: boolean;
  variant: Variant | undefined;
}

/** Counts the sets of values that some members take. */
export class Shapes<Variant> {
  readonly #members: Member[];
  readonly #current: Int32Array;
  /** By hash. Two that collide share a variant, whose own test tells them apart. */
  readonly #shapes = new Map<number, Shape<Variant>>();

  constructor(members: Member[]) {
    this.#members = members;
    this.#current = new Int32Array(members.length);
  }

  get isFull(): boolean {
    return this.#shapes.size > MOST_SHAPES;
  }

  /** Counts the values of a dispatch, unless one of its buffers is not known. */
  count(uniforms: Uniforms): Shape<Variant> | undefined {
    let hash = 0;
    let i = 0;
    let previous: Member | undefined;
    let words: Int32Array | undefined;
    for (const member of this.#members) {
      if (member.binding !== previous?.binding || member.group !== previous.group) words = uniforms.words(member.group, member.binding);
      if (!words) return undefined;
      const word = words[member.word] ?? 0;
      this.#current[i++] = word;
      hash = Math.imul(hash ^ word, 0x9e3779b1);
      hash ^= hash >>> 15;
      previous = member;
    }
    hash &= 0x3fffffff;
    let shape = this.#shapes.get(hash);
    if (!shape) {
      shape = { words: this.#current.slice(), count: 0, lastSeen: 0, isAsked: false, variant: undefined };
      this.#shapes.set(hash, shape);
    }
    shape.count++;
    return shape;
  }

  find(test: (shape: Shape<Variant>) => boolean): Shape<Variant> | undefined {
    return [...this.#shapes.values()].find(test);
  }

  /** The members without those that have changed the most. */
  steadyMembers(): Member[] {
    const shapes = [...this.#shapes.values()];
    const variety = this.#members.map((_, i) => new Set(shapes.map((shape) => shape.words[i])).size);
    const most = Math.max(...variety);
    return this.#members.filter((_, i) => (variety[i] ?? 0) <= most / 2);
  }

  /** A shape's numbers, by the names of their members. */
  valuesOf({ words }: Shape<Variant>): Record<string, number> {
    const { buffer } = words;
    const views: Record<string, ArrayLike<number>> = { i32: words, u32: new Uint32Array(buffer), f32: new Float32Array(buffer) };
    return Object.fromEntries(this.#members.map(({ name, scalar }, i) => [name, views[scalar]?.[i] ?? 0]));
  }
}
