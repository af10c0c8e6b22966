/** The WebAssembly module, gzipped and in base64. embed.js writes the file that this declares. */
export const BINARY: string;
