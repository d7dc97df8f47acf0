import 'shaderopt/full';
import { load, ShaderError, type ShaderoptWorker } from 'shaderopt/worker';
import { messageOf } from './dom.js';

let loading: Promise<ShaderoptWorker> | undefined;

/** The page's one worker. If it fails to load, the next call tries again. */
export function loadOptimizer(): Promise<ShaderoptWorker> {
  loading ??= load({ full: true }).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

/** The library's messages about loading advise a programmer, which a visitor is not. */
export function describeFailure(error: unknown): string {
  const message = messageOf(error);
  const isDownload = !(error instanceof ShaderError) && /could not load|did not load/.test(message);
  return isDownload ? 'The optimizer could not be downloaded. Check your connection, and try again.' : message;
}
