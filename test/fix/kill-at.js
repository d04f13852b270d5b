// Preloaded into the command. Each write to the working tree or the journal ends in a rename: the
// command dies just before the KILL_AT-th, or finds the disk full from the FULL_AT-th on.
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";

const { rename } = fs;
let writes = 0;
fs.rename = async (from, to) => {
  if (!/(\.inquest-\w+\.draft|journal\.json)$/.test(from)) return rename(from, to);
  if (++writes === Number(process.env.KILL_AT)) process.kill(process.pid, "SIGKILL");
  if (writes >= Number(process.env.FULL_AT)) {
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  }
  return rename(from, to);
};
syncBuiltinESMExports();
