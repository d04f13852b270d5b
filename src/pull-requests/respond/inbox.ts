// Picks the comments that still need a reply, and decides what each one asks for.
import type { Posted } from "../../core/pull-request.js";
import { mentionIn, wordsOf } from "../comment-commands.js";
import { isBot } from "../forges/forge.js";
import { decisionOn, type Message, type PublishedState } from "../state.js";

export type Wish =
  | { kind: "review"; full: boolean }
  | { kind: "ask"; question: string; about?: Posted }
  /** A reply in a finding's thread, which a verifier weighs. */
  | { kind: "weigh"; about: Posted }
  | { kind: "dismiss"; about: Posted }
  /** `why` is Markdown, and holds none of the comment's own text. */
  | { kind: "refuse"; why: string };

const REVIEW_WORDS = /^(?:(?:please|again|this|(?:--)?full)\b|[\s.,!])*$/i;

const USAGE =
  "The commands are `inquest review`, `inquest ask <question>` and `inquest dismiss <id> <reason>`.";
const NO_ACCESS =
  "Only someone with write access to this repository can have Inquest review, answer or dismiss, and the forge did not confirm that you have it.";

/** The messages that ask for something and have no reply yet, in the order that they were written. */
export async function unanswered(
  published: PublishedState,
): Promise<{ message: Message; wish: Wish }[]> {
  const { messages, answered } = published;
  const told = new Set(
    messages.filter(({ id }) => answered.has(id)).map(({ author }) => author.id),
  );
  const found: { message: Message; wish: Wish }[] = [];
  for (const message of messages.toSorted((a, b) => Number(a.id) - Number(b.id))) {
    const { id, author, command } = message;
    const isCommand = command !== undefined && command.verb !== "none";
    // Someone may run Inquest with a personal token, so a command from its own account counts.
    if (answered.has(id) || isBot(author) || (author.id === published.self && !isCommand)) continue;
    const wish = wishOf(message, published);
    if (!wish) continue;
    if (await published.isWriter(author)) found.push({ message, wish });
    // A stranger is told only once, so that nobody can make Inquest flood a pull request.
    else if (isCommand && !told.has(author.id)) {
      told.add(author.id);
      found.push({ message, wish: refuse(NO_ACCESS) });
    }
  }
  return found;
}

function wishOf(message: Message, published: PublishedState): Wish | undefined {
  const { command, body } = message;
  const about = published.posted.find(({ handle }) => handle === message.handle);
  switch (command?.verb) {
    case "review":
      if (REVIEW_WORDS.test(command.words)) {
        return { kind: "review", full: /full/i.test(command.words) };
      }
      return refuse(
        "`inquest review` takes no other words, except `full` to read every file again.",
      );
    case "ask":
      if (command.words) return { kind: "ask", question: command.words, about };
      return refuse("The question is missing. Write `inquest ask <question>`.");
    case "dismiss":
      return about?.lapsed.includes(message.id) ? undefined : dismissWish(command, about);
    case "none":
      if (!command.words || command.addressedBy === "slash") return refuse(USAGE);
      if (about && isOpen(about, published)) return replyWish(command.words, about);
      if (command.addressedBy === "mention") return { kind: "ask", question: command.words, about };
      return about ? undefined : refuse(USAGE);
    case undefined: {
      // A reply that opens with a mention of someone else is meant for that person.
      const words = wordsOf(body);
      if (!about || !words || mentionIn(body)) return undefined;
      if (isOpen(about, published)) return replyWish(words, about);
      return words.endsWith("?") ? { kind: "ask", question: words, about } : undefined;
    }
  }
}

/** No model may withdraw what a check proved, so a reply to such a finding is only answered. */
function replyWish(words: string, about: Posted): Wish {
  return about.check ? { kind: "ask", question: words, about } : { kind: "weigh", about };
}

function dismissWish({ id, reason }: { id?: string; reason: string }, about?: Posted): Wish {
  if (!about) {
    const problem = id
      ? `There is no finding \`${id}\` here.`
      : "This does not say which finding is meant.";
    return refuse(
      `${problem} Write \`inquest dismiss <id> <reason>\`, with an id from the summary.`,
    );
  }
  if (about.fixedAt) return refuse("That finding is fixed, so there is nothing to dismiss.");
  if (reason) return { kind: "dismiss", about };
  return refuse(`A dismissal needs a reason. Write \`inquest dismiss ${about.handle} <reason>\`.`);
}

function isOpen(entry: Posted, published: PublishedState): boolean {
  return !entry.fixedAt && !decisionOn(entry, published);
}

function refuse(why: string): Wish {
  return { kind: "refuse", why };
}
