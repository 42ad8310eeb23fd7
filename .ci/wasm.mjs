// Runs a Rust test that was built for WebAssembly. It cannot print, and traps if it fails.
import { readFileSync } from "node:fs";

// The reader of workbooks links to JavaScript. No test gets that far.
const refusing = new Proxy({}, { get: (_, name) => () => { throw new Error(`${name} was called`); } });
const imports = new Proxy({}, { get: () => refusing });
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), imports);
process.exitCode = instance.exports.main(0, 0);
