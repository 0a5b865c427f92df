// Node runs this first in a copy. Whatever it would load from the real project comes from the copy.
// A linked package looks for others from its real path, and so would find the project's real code.
"use strict";
const Module = require("module");
const path = require("path");
const url = require("url");

function redirect(file, places) {
  for (const [original, copy] of Object.entries(places)) {
    if (file.startsWith(original + path.sep)) {
      const rest = file.slice(original.length);
      return rest.split(path.sep).includes("node_modules") ? file : copy + rest;
    }
  }
  return file;
}

function install(places) {
  const resolveFilename = Module._resolveFilename;
  Module._resolveFilename = function (...args) {
    return redirect(resolveFilename.apply(this, args), places);
  };
  if (!Module.registerHooks) return; // before Node 22.15, only require() can be redirected
  // Node runs this in the thread of a loader such as tsx too, where such a hook ends the process.
  if (require("worker_threads").isInternalThread) return;
  Module.registerHooks({
    resolve(specifier, context, nextResolve) {
      const resolved = nextResolve(specifier, context);
      if (!resolved.url.startsWith("file:")) return resolved;
      const file = url.fileURLToPath(resolved.url);
      const redirected = redirect(file, places);
      if (redirected === file) return resolved;
      return { ...resolved, url: url.pathToFileURL(redirected).href };
    },
  });
}
