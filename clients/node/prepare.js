// Compiles the package whenever npm packs it, or installs it from a folder or from git. For a
// folder npm does not install the compiler first, so this does.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const run = (command) => execSync(command, { stdio: ["ignore", process.stderr, "inherit"] });

if (!existsSync("node_modules/typescript")) {
  run("npm ci --prefix . --include=dev --ignore-scripts --no-audit --no-fund --dry-run=false");
}
run("tsc");
