// Puts the module that `./dev wasm` compiled into a script. As a file of its own it would need a
// setting in most bundlers. It is gzipped first, since base64 compresses badly otherwise;
// zopfli's gzip is a few percent smaller than zlib's.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const binary = fileURLToPath(new URL("../../build/wasm/bin/carom.wasm", import.meta.url));
const text = execFileSync("zopfli", ["-c", "--i3", binary]).toString("base64");
const script = new URL("dist/wasm/src/binary.js", import.meta.url);
writeFileSync(script, `export const BINARY = "${text}";\n`);
