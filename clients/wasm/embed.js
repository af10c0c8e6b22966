// Puts the module that `./dev wasm` compiled into a script. As a file of its own it would need a
// setting in most bundlers. It is gzipped first, since base64 compresses badly otherwise.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const binary = readFileSync(new URL("../../build/wasm/bin/carom.wasm", import.meta.url));
const text = gzipSync(binary, { level: 9 }).toString("base64");
const script = new URL("dist/wasm/src/binary.js", import.meta.url);
writeFileSync(script, `export const BINARY = "${text}";\n`);
