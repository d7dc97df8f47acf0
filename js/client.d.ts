// Types for the imports that the build plugins provide. Add "shaderopt/client" to "types" in tsconfig.json.

declare module '*.wgsl' {
  const code: string;
  export default code;
}

declare module '*.wgsl?raw' {
  const code: string;
  export default code;
}

declare module '*.wesl' {
  const code: string;
  export default code;
}

declare module '*.spv' {
  const code: Uint32Array<ArrayBuffer>;
  export default code;
}

declare module '*.spv?wgsl' {
  const code: string;
  export default code;
}

declare module '*?reflect' {
  const reflection: import('./dist/index.js').Reflection;
  export default reflection;
}
