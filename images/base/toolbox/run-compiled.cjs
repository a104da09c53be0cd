// Usage: node run-compiled.cjs BUNDLE [ARGUMENT...]
// Runs a CommonJS bundle with the code that V8 compiled in its first run, which is at install. Node's own compile
// cache is taken before a module runs, so it lacks every function.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { createRequire, wrap } = require("node:module");
const { dirname } = require("node:path");
const { Script } = require("node:vm");

process.argv.splice(1, 1);
const filename = process.argv[1];
const cache = `${filename}.cache`;
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(wrap(readFileSync(filename, "utf8").replace(/^#!/, "//")), { filename, cachedData });
if (!cachedData) process.on("exit", () => writeFileSync(cache, script.createCachedData()));
script.runInThisContext()(exports, createRequire(filename), module, filename, dirname(filename));
