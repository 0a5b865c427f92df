// A reporter for `node --test`, whose own do not say which file a passing test is in.
import { fileURLToPath } from "node:url";

export default async function* (events) {
  for await (const { type, data } of events) {
    if (!/^test:(start|pass|fail|stderr)/.test(type)) continue;
    const error = data.details?.error?.cause ?? data.details?.error;
    const row = { ...data, type, kind: data.details?.type, details: error?.stack ?? String(error) };
    row.failureType = data.details?.error?.failureType;
    if (row.file?.startsWith("file:")) row.file = fileURLToPath(row.file);
    yield JSON.stringify(row) + "\n";
  }
}
