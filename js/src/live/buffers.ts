import { after } from './patch.js';

const UNIFORM_USAGE = 0x40;

/** Only the start of a larger buffer is followed. */
const MOST_BYTES = 1 << 20;

/** What a uniform buffer probably holds. It grows with what has been written. */
class Shadow {
  words = new Int32Array(0);
  #bytes = new Uint8Array(0);

  write(offset: number, source: ArrayBufferLike, start: number, length: number): void {
    const end = Math.min(offset + length, offset + source.byteLength - start, MOST_BYTES);
    if (!(offset >= 0 && offset < end)) return;
    if (end > this.#bytes.length) {
      const grown = new Int32Array(Math.min(Math.max(Math.ceil(end / 4), 2 * this.words.length), MOST_BYTES / 4));
      grown.set(this.words);
      this.words = grown;
      this.#bytes = new Uint8Array(grown.buffer);
    }
    this.#bytes.set(new Uint8Array(source, start, end - offset), offset);
  }
}

/**
 * Guesses at the contents of a device's uniform buffers, from `writeBuffer` and from mapping at creation.
 * A copy on the GPU goes unseen, which makes the guess wrong and nothing worse.
 */
export class Buffers {
  /** It is null for a buffer that cannot be a uniform one, or that has been destroyed. */
  readonly #shadows = new WeakMap<object, Shadow | null>();

  constructor(device: GPUDevice) {
    // Dawn for Node makes a new object for the queue each time that it is asked.
    const { queue } = device;
    Object.defineProperty(device, 'queue', { value: queue, configurable: true });
    after(queue, 'writeBuffer', (_, buffer, offset, data, start = 0, length) => {
      const shadow = this.#shadowOf(buffer);
      if (!shadow) return;
      const isView = ArrayBuffer.isView(data);
      const unit = (data as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
      const skipped = Math.trunc(start) * unit;
      const bytes = length === undefined ? data.byteLength - skipped : Math.trunc(length) * unit;
      shadow.write(Math.trunc(offset), isView ? data.buffer : data, (isView ? data.byteOffset : 0) + skipped, bytes);
    });
    after(device, 'createBuffer', (buffer, { mappedAtCreation, usage }) => {
      if (mappedAtCreation && usage & UNIFORM_USAGE) this.#watchMapping(buffer);
    });
  }

  /** The words of a uniform buffer, as far as they have been written. */
  words(resource: object): Int32Array | undefined {
    return this.#shadows.get(resource)?.words;
  }

  #shadowOf(buffer: GPUBuffer): Shadow | null {
    let shadow = this.#shadows.get(buffer);
    if (shadow === undefined) {
      shadow = buffer.usage & UNIFORM_USAGE ? new Shadow() : null;
      this.#shadows.set(buffer, shadow);
      if (shadow) after(buffer, 'destroy', () => this.#shadows.set(buffer, null));
    }
    return shadow;
  }

  #watchMapping(buffer: GPUBuffer): void {
    const ranges: [number, ArrayBuffer][] = [];
    after(buffer, 'getMappedRange', (range, offset = 0) => ranges.push([Math.trunc(offset), range]));
    const unmap = buffer.unmap.bind(buffer);
    buffer.unmap = () => {
      for (const [offset, range] of ranges.splice(0)) this.#shadowOf(buffer)?.write(offset, range, 0, range.byteLength);
      unmap();
    };
  }
}
