import type { Diagnostic } from './types.js';

/** The failure of an operation. The instance stays usable. */
export class ShaderError extends Error {
  override readonly name = 'ShaderError';

  constructor(
    /** Whose fault it is: the shader's, an option's, or shaderopt's. */
    readonly kind: 'input' | 'usage' | 'internal',
    /** At least one. */
    readonly diagnostics: Diagnostic[],
  ) {
    super(diagnostics.map((d) => position(d) + d.message).join('\n'));
  }
}

function position({ lineNum, linePos, offset, length }: Diagnostic): string {
  if (lineNum > 0) return `${lineNum}:${linePos}: `;
  return length > 0 ? `word ${offset}: ` : '';
}
