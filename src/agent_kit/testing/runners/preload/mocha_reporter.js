// A reporter for Mocha, whose own do not say in every version which file a test is in.
"use strict";
const fs = require("fs");

module.exports = function (runner, options) {
  const tests = [];
  const record = (status) => (test, error) => {
    tests.push({
      file: test.file || test.parent.file || "",
      suite: test.parent.fullTitle(),
      title: test.title,
      status,
      trace: error ? String(error.stack || error.message) : "",
    });
  };
  runner.on("pass", record("passed"));
  runner.on("pending", record("skipped"));
  runner.on("fail", record("failed"));
  runner.on("end", () => fs.writeFileSync(options.reporterOptions.output, JSON.stringify({ tests })));
};
