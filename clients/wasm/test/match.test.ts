// tests/unit/core/test_match_hash.c, with its pins, on the objects that the engine is linked from.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { CHECKOUT } from "./support.js";

const RUN = `
  const wasi = new (require("node:wasi").WASI)({ version: "preview1", returnOnExit: true });
  const code = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[1]));
  const imports = { wasi_snapshot_preview1: wasi.wasiImport };
  process.exitCode = wasi.start(new WebAssembly.Instance(code, imports));`;

test("the pinned match has the same hash in WebAssembly", async () => {
  const program = join(CHECKOUT, "build/wasm/bin/match_hash.wasm");
  const { stdout } = await promisify(execFile)(process.execPath, ["-e", RUN, program]);
  assert.match(stdout, /passed a_match_in_2d\n[^]*passed a_match_in_3d\n/);
});
