// Recognises code that calls for the state angle, whatever its file is named.
import { type Hunk, patchLines } from "../../core/change.js";
import { isTestPath } from "../../core/path-kinds.js";
import type { Shard } from "../../core/snapshot.js";
import { isSourceFile } from "../../core/source-files.js";

const COMMENT = /^\s*(\/\/|\/?\*|#(?!\[))/;
const LISTENER =
  /\.(on|once|add\w{0,20}Listener|[sS]ubscribe|[cC]onsume|basic_consume)\(|@(\w{0,20}Listener|receiver|shared_task|OnEvent|Subscribe|\w{1,20}\.task)\b|\b(class|type) \w{0,60}(Listener|Consumer|Subscriber)\b|\b(eachMessage|on_message|onmessage)\b/;
const CHECK = /\b(if|unless|guard)\b/;
const AWAIT = /\bawait\b/;
/** A call that changes something which outlives the function. */
const WRITE =
  /(\.|->|\bawait )(save|insert|update|upsert|delete|destroy|create|put|write|persist|publish|enqueue|exec(ute)?|incr|decr)\w{0,30}[(!]/i;
/** An assignment to a field or an entry, or an addition to a collection. */
const MUTATION = /(\.\w+|\])\s*[-+]?=(?![=>])|\.(set|add|push|append)\(/;

/** Whether the change touches a listener, a check and its act across an await, or several writes. */
export function hasStatefulCode(shard: Shard): boolean {
  return shard.some(
    ({ path, hunks }) => isSourceFile(path) && !isTestPath(path) && hunks.some(isStateful),
  );
}

function isStateful(hunk: Hunk): boolean {
  const lines = patchLines(hunk).filter(({ mark, text }) => mark !== "-" && !COMMENT.test(text));
  const writes = lines.filter(({ text }) => WRITE.test(text));
  return (
    lines.some(({ text }) => LISTENER.test(text)) ||
    (writes.length > 1 && writes.some(({ mark }) => mark === "+")) ||
    actsAfterAwait(lines.map(({ text }) => text))
  );
}

/** The await may come between the check and the act, or fetch the value that is checked. */
function actsAfterAwait(lines: string[]): boolean {
  const act = lines.findLastIndex((text) => WRITE.test(text) || MUTATION.test(text));
  const upToAct = lines.slice(0, act + 1);
  return [CHECK, AWAIT].every((sign) => upToAct.some((text) => sign.test(text)));
}
