type Method = (...args: never[]) => unknown;

/**
 * Makes a method of one object tell a listener about each call that has returned. The method gets exactly the caller's
 * arguments and goes first, so whatever it throws or reports is as it was.
 */
export function after<Name extends string, Target extends Record<Name, Method>>(
  target: Target,
  name: Name,
  listen: (result: ReturnType<Target[Name]>, ...args: Parameters<Target[Name]>) => void,
): void {
  const method = target[name];
  target[name] = ((...args: Parameters<Target[Name]>) => {
    const result = method.apply(target, args) as ReturnType<Target[Name]>;
    listen(result, ...args);
    return result;
  }) as unknown as Target[Name];
}

/** Runs the hook's own calls so that their errors never reach the app. */
export function quietly<T>(device: GPUDevice, work: () => T): T {
  device.pushErrorScope('validation');
  try {
    return work();
  } finally {
    device.popErrorScope().catch(() => undefined);
  }
}
