// Loaded by every Node process of a test run. It acts only in test runners and their launchers.
"use strict";
const childProcess = require("child_process");
const fs = require("fs");
const path = require("path");
const runners = require("./node_runners.cjs");

const plan = require("./plan.json");
const folder = __dirname.replace(/\\/g, "/");
const run = `${folder}/${(Date.now() / 1000).toFixed(6)}-${process.pid}`;
const report = `${run}.report`;
const PRELOAD = /--require "[^"]*\/node\.cjs"/;

// Mocha is told to require this file too, and calls this once it has loaded the tests.
exports.mochaGlobalSetup = function () {
  runners.pruneMocha(this.suite, plan.wanted);
};

function isStandIn(directory) {
  return path.basename(path.dirname(directory)) === path.basename(folder);
}

function leaveEnvironment() {
  const { env } = process;
  env.NODE_OPTIONS = (env.NODE_OPTIONS || "").replace(PRELOAD, "").trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  const directories = (env.PATH || "").split(path.delimiter);
  env.PATH = directories.filter((directory) => !isStandIn(directory)).join(path.delimiter);
  // A script may have set these itself.
  env.CI = "true";
  delete env.UPDATE_SNAPSHOT;
}

function noteRunner(name) {
  const cwd = process.cwd();
  const note = (status) => fs.writeFileSync(`${run}.started`, JSON.stringify({ name, cwd, status }));
  note(null);
  leaveEnvironment();
  let hasEnded = false;
  const end = (status) => {
    if (!hasEnded) note(Number(status || 0));
    hasEnded = true;
    return plan.goesPastFailures && fs.existsSync(report) ? 0 : status;
  };
  // Not a listener: runners set their status, or exit, in listeners of their own that come later.
  const { emit, reallyExit } = process;
  process.emit = function (event, ...values) {
    const result = emit.call(this, event, ...values);
    if (event === "exit") process.exitCode = end(process.exitCode);
    return result;
  };
  process.reallyExit = (status) => reallyExit.call(process, end(status));
}

// Node has read its own options by now, so it is started again with others.
function restart(args) {
  const child = childProcess.spawnSync(process.execPath, args, { stdio: "inherit" });
  process.exit(child.status === null ? 1 : child.status);
}

function nodeTestArguments(args) {
  noteRunner("node");
  const changed = runners.nodeTest(args, { plan, report, folder });
  if (changed) return changed;
  fs.writeFileSync(report, ""); // none of its files is wanted
  return process.exit(0);
}

// Yarn puts its own node first on the path, and cross-env replaces variables.
function keepPreloadInChildren() {
  const preload = `--require "${folder}/node.cjs"`;
  const spawn = childProcess.spawn;
  childProcess.spawn = function (...values) {
    const env = (values.find((value) => value && value.env) || {}).env;
    if (env && !PRELOAD.test(env.NODE_OPTIONS || "")) {
      env.NODE_OPTIONS = `${env.NODE_OPTIONS || ""} ${preload}`;
    }
    if (env && env.PATH) env.PATH = `${folder}/bin${path.delimiter}${env.PATH}`;
    return spawn.apply(this, values);
  };
}

function entryPath() {
  try {
    return fs.realpathSync(process.argv[1]).replace(/\\/g, "/");
  } catch (error) {
    return (process.argv[1] || "").replace(/\\/g, "/"); // inside one of Yarn's archives
  }
}

function main() {
  const entry = entryPath();
  let args = process.argv.slice(2);
  if (entry.endsWith(`/${path.basename(folder)}/node_test.cjs`)) {
    restart(runners.isNodeTest(args) ? nodeTestArguments(args) : args);
  }
  if (process.execArgv.includes("--test") && !process.env.NODE_TEST_CONTEXT) {
    restart(nodeTestArguments([...process.execArgv, ...process.argv.slice(1)]));
  }
  if (/\/(yarn|corepack|cross-env)[^/]*(\.[cm]?js)?$/.test(entry)) keepPreloadInChildren();

  const program = runners.PROGRAMS.find((candidate) => candidate.matches(entry, args));
  if (/\/tsx\/dist\/cli\.[cm]?js$/.test(entry) && runners.isNodeTest(args)) {
    args = nodeTestArguments(args);
  } else if (program) {
    if (program.name) noteRunner(program.name);
    args = program.adapt(args, { plan, report, folder, entry });
  }
  process.argv.splice(2, Infinity, ...args);
}

if (require("worker_threads").isMainThread && PRELOAD.test(process.env.NODE_OPTIONS || "")) main();
