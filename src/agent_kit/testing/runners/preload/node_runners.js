// For each of Node's test runners, the arguments that report every test and write no snapshot.
"use strict";
const fs = require("fs");
const path = require("path");
const { pathToFileURL } = require("url");

const optionName = (word) => word.split("=")[0];
const has = (args, ...names) => args.some((word) => names.includes(optionName(word)));
const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const ANY_VALUE = /^[^-]/;
const NO_VALUE = /^(true|false)$/;

// Drop options. `value` says which following word belongs to one, as the 1 of `--bail 1` does.
function without(args, names, value = NO_VALUE) {
  const kept = [];
  for (let index = 0; index < args.length; index += 1) {
    const word = args[index];
    if (!names.includes(optionName(word))) kept.push(word);
    else if (!word.includes("=") && value.test(args[index + 1] || "")) index += 1;
  }
  return kept;
}

// Write a group such as -iu as -i -u.
function ungrouped(args) {
  const split = (word) => [...word.slice(1)].map((letter) => `-${letter}`);
  return args.flatMap((word) => (/^-[a-z]{2,4}$/.test(word) ? split(word) : [word]));
}

// Tell whether the project names test files itself. More names would add to them, not narrow them.
function namesFiles(args) {
  const takesValue = /^(-c|--config|--project|--reporter|--environment|--dir|--root|--workers|-j)$/;
  return args.some((word, index) => !word.startsWith("-") && !takesValue.test(args[index - 1]));
}

// Return a pattern for the wanted tests' full names, or nothing if a whole file is wanted.
function namePattern(wanted) {
  const groups = Object.values(wanted);
  if (!groups.length || groups.some((names) => !names.length)) return "";
  const patterns = groups.flat().map((name) => escape(name).replace(/ (> )?/g, " (?:> )?"));
  const pattern = `(?:${patterns.join("|")})\\s*$`;
  return pattern.length < 4000 ? pattern : "";
}

function isOlder(entry, major, minor) {
  try {
    const manifest = JSON.parse(fs.readFileSync(`${path.dirname(entry)}/package.json`, "utf8"));
    const [foundMajor, foundMinor] = manifest.version.split(".").map(Number);
    return foundMajor < major || (foundMajor === major && foundMinor < minor);
  } catch (error) {
    return false;
  }
}

function jest(configured, { plan, report }) {
  let args = without(ungrouped(configured), ["--bail", "-b"], /^(\d+|true|false)$/);
  args = without(args, ["--changedSince", "--outputFile"], ANY_VALUE);
  args = without(args, [
    ...["-u", "--updateSnapshot", "--update-snapshot", "--ci", "--no-ci", "--watch", "--watchAll"],
    ...["-o", "--onlyChanged", "--only-changed", "-f", "--onlyFailures", "--only-failures"],
    ...["--lastCommit", "--changedFilesWithAncestor"],
  ]);
  args.push("--ci", "--bail=0", "--passWithNoTests", "--json", `--outputFile=${report}`);
  args.push("--onlyChanged=false", "--onlyFailures=false");
  if (plan.changed.length) return [...args, "--findRelatedTests", ...plan.changed];
  if (!plan.wanted) return args;
  if (!has(args, "--filter")) {
    // A filter only takes from what the settings allow. Jest 30 reads paths, and 29 objects.
    const files = Object.keys(plan.wanted);
    const filtered = JSON.stringify(files.flatMap((test) => [test, { test }]));
    fs.writeFileSync(`${report}.cjs`, `module.exports = async () => ({ filtered: ${filtered} });`);
    args.push(`--filter=${report}.cjs`);
  }
  const pattern = namePattern(plan.wanted);
  if (pattern && !has(args, "-t", "--testNamePattern")) args.push(`--testNamePattern=${pattern}`);
  return [...without(args, ["--coverage", "--collectCoverage"]), "--coverage=false"];
}

function vitest(configured, { plan, report }) {
  let args = without(configured, ["run", "watch", "dev", "--run", "--watch", "-w", "--ui"]);
  args = without(args, ["-u", "--update"], /^(true|false|new|all|none)$/);
  args = without(args, ["--bail", "--changed", "--outputFile", "--outputFile.json"], ANY_VALUE);
  args = without(args, ["--passWithNoTests"]);
  const options = ["--run", "--no-update", "--no-changed", "--bail=0", "--passWithNoTests"];
  // Only a reporter that prints gives the trace of a file that did not load.
  options.push("--reporter=dot", "--reporter=json", `--outputFile.json=${report}`);
  if (plan.changed.length) return ["related", ...plan.changed, ...args, ...options];
  if (!plan.wanted) return ["run", ...args, ...options];
  const pattern = namePattern(plan.wanted);
  if (pattern && !has(args, "-t", "--testNamePattern")) options.push(`-t=${pattern}`);
  const files = namesFiles(args) ? [] : Object.keys(plan.wanted);
  return ["run", ...files, ...args, ...options];
}

function mocha(configured, { plan, report, folder }) {
  const args = without(configured, ["--watch", "-w", "--bail", "-b"]);
  // One word each: settings that read the arguments would take a separate value for a test file.
  args.push("--no-bail", `--reporter=${folder}/mocha_reporter.cjs`);
  args.push(`--reporter-options=output=${report}`);
  return plan.wanted ? [...args, `--require=${folder}/node.cjs`] : args;
}

// Take the unwanted tests out of a suite. Those of one name stay together, and keep their numbers.
function pruneMocha(root, wanted) {
  const words = (title) => title.replace(/::/g, " ").replace(/[\x00-\x1f]/g, "").trim();
  const names = Object.values(wanted).flat();
  if (names.some((name) => name.includes('" hook'))) return;
  const titles = new Set(names.map(words));
  root.eachTest((test) => {
    const wantedNames = test.file && wanted[fs.realpathSync(test.file)];
    if (wantedNames && !wantedNames.length) titles.add(words(test.fullTitle()));
  });
  const prune = (suite) => {
    suite.tests = suite.tests.filter((test) => titles.has(words(test.fullTitle())));
    suite.suites.forEach(prune);
  };
  prune(root);
}

function playwright(configured, { plan, report, entry }) {
  let args = without(configured.slice(1), ["-x", "--last-failed", "--ui", "--pass-with-no-tests"]);
  args = without(args, ["-u", "--update-snapshots"], /^(all|changed|missing|none|default)$/);
  args = without(args, ["--max-failures", "--only-changed", "--reporter"], ANY_VALUE);
  const options = ["--reporter=line,json", "--max-failures=0", "--pass-with-no-tests"];
  if (!isOlder(entry, 1, 50)) options.push("--update-snapshots=none");
  process.env.PLAYWRIGHT_JSON_OUTPUT_NAME = report;
  process.env.PLAYWRIGHT_JSON_OUTPUT_FILE = report;
  if (!plan.wanted) return ["test", ...args, ...options];
  // An id ends with its project, and the title that is searched may have tags between its parts.
  const titleOf = (name) => name.replace(/\[[^[]*$/, "").split(" > ").pop();
  const groups = Object.values(plan.wanted);
  if (groups.every((names) => names.length) && !has(args, "-g", "--grep")) {
    options.push(`--grep=/${groups.flat().map(titleOf).map(escape).join("|")}/`);
  }
  const files = namesFiles(args) ? [] : Object.keys(plan.wanted).map(escape);
  return ["test", ...files, ...args, ...options];
}

// One package's failure must not cancel the others, and nothing may come from or go to its cache.
function turbo(configured, { entry }) {
  const end = configured.includes("--") ? configured.indexOf("--") : configured.length;
  const args = without(configured.slice(0, end), ["--continue", "--force", "--no-cache"]);
  args.push("--continue");
  if (isOlder(path.dirname(entry), 2, 3)) args.push("--force", "--no-cache");
  return [...args, ...configured.slice(end)];
}

const NODE_VALUE_OPTIONS = new RegExp(
  "^(-r|-C|--(import|require|(experimental-)?loader|env-file(-if-exists)?|conditions|tsconfig" +
    "|disable-warning|test-(name-pattern|skip-pattern|timeout|concurrency|shard|isolation" +
    "|global-setup|reporter(-destination)?|coverage-\\w+)))$",
);
const NODE_TEST_FILE = /(^|\/)(test\/.*|test(-[^/]*)?|[^/]*[._-]test)\.[cm]?[jt]sx?$/;
const isPath = (args, index) =>
  !args[index].startsWith("-") && !NODE_VALUE_OPTIONS.test(args[index - 1]);

// After a script's name, --test is that script's option.
function isNodeTest(args) {
  const position = args.indexOf("--test");
  return position >= 0 && !args.slice(0, position).some((_, index) => isPath(args, index));
}

// Tell whether `node --test` would run a file, given the project's own paths and globs.
function nodeWouldRun(file, patterns) {
  const relative = path.relative(process.cwd(), file).replace(/\\/g, "/");
  if (!fs.existsSync(file)) return false;
  if (!patterns.length) return !relative.startsWith("..") && NODE_TEST_FILE.test(relative);
  return patterns.some((pattern) => {
    if (`${file}${path.sep}`.startsWith(path.resolve(pattern) + path.sep)) return true;
    return Boolean(path.matchesGlob) && path.matchesGlob(relative, path.normalize(pattern));
  });
}

// Return the arguments for `node --test`, or null if none of its files is wanted.
function nodeTest(configured, { plan, report, folder }) {
  let args = without(configured, ["--test-update-snapshots", "--watch"]);
  const replaced = ["--test-reporter", "--test-reporter-destination", "--test-rerun-failures"];
  args = without(args, replaced, ANY_VALUE);
  const reporter = pathToFileURL(`${folder}/node_reporter.mjs`);
  args.unshift(`--test-reporter=${reporter}`, `--test-reporter-destination=${report}`);
  if (!plan.wanted) return args;
  const patterns = args.filter((_, index) => isPath(args, index));
  if (!path.matchesGlob && patterns.some((pattern) => pattern.includes("*"))) return args;
  const files = Object.keys(plan.wanted).filter((file) => nodeWouldRun(file, patterns));
  if (!files.length) return null;
  const relative = files.map((file) => path.relative(process.cwd(), file));
  // It reads its arguments as globs, so a name with brackets would match nothing.
  if (relative.some((file) => /[[\]{}()*?]/.test(file))) return args;
  return [...args.filter((_, index) => !isPath(args, index)), ...relative];
}

// `name` is the runner's `preload_name`. A program with none is adapted, and reports nothing.
const PROGRAMS = [
  { name: "jest", adapt: jest, matches: (entry) => /\/jest(-cli)?\/bin\/jest\.js$/.test(entry) },
  {
    name: "jest",
    adapt: jest,
    matches: (entry, args) =>
      /\/(react-scripts|craco|react-app-rewired)\/(dist\/)?bin\//.test(entry) && args[0] === "test",
  },
  {
    name: "vitest",
    adapt: vitest,
    matches: (entry, args) =>
      entry.endsWith("/vitest/vitest.mjs") && !/^(bench|list|init|related|typecheck)$/.test(args[0]),
  },
  { name: "mocha", adapt: mocha, matches: (entry) => /\/mocha\/bin\/_?mocha(\.js)?$/.test(entry) },
  {
    name: "playwright",
    adapt: playwright,
    matches: (entry, args) => /playwright(\/test)?\/cli\.js$/.test(entry) && args[0] === "test",
  },
  { adapt: turbo, matches: (entry, args) => entry.endsWith("/turbo/bin/turbo") && args.length > 0 },
  {
    adapt: (args) => without(args, ["-u", "--update-snapshots", "--snapshot", "--fail-fast"]),
    matches: (entry) => /\/node_modules\/(ava|tap)\//.test(entry),
  },
];

module.exports = { PROGRAMS, isNodeTest, nodeTest, pruneMocha };
