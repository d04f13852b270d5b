// Leaves out the parts of a guide that are about set-up and process, which no patch can break.
import { leadInsOf, type ProseSection } from "./sections.js";

/**
 * Whom a guide was written for. A guide for contributors is mostly process, and one for agents is
 * mostly about the code, so less is left out of the second.
 */
export type Audience = "contributors" | "agents";

type Topic = "code" | "process";

/** The lower-case letters of the languages below. `\p{L}` would be far slower to compile. */
const LETTERS = "a-zß-ÿĀ-ӿぁ-\\ud7ff";

/**
 * Matches any of the comma-separated, lower-case patterns as whole words. A `*` at the end of a
 * pattern stands for the rest of a word. Chinese, Japanese and Korean have no word boundaries.
 */
function anyOf(words: string, unspaced: string): Pick<RegExp, "test"> {
  const choices = (list: string): string => list.trim().split(/,\s+/).join("|");
  const spaced = choices(words).replaceAll("*", `[${LETTERS}]*`);
  const pattern = new RegExp(
    `(?<![${LETTERS}_-])(?:${spaced})(?![${LETTERS}_])|${choices(unspaced)}`,
  );
  // With the `i` flag, these patterns would take several times as long to compile.
  return { test: (text) => pattern.test(text.toLowerCase()) };
}

// Each list has English, then Spanish and Portuguese, French, German, Italian and Russian.

/** In a title, these mean process whatever else the title says: "Commit style", "Running tests". */
const PROCESS_TITLE = anyOf(
  `code of conduct, community, cla, dco, agreement, licen[cs]e, licensing, legal,
   sign(?:ing)?[ -](?:off|your|the), commit (?:messages?|style|conventions?|guidelines?|format|and),
   commits, committing, branch(?:es|ing)?, pull requests?, merge requests?, prs?, submi[st]*,
   (?:run|running) (?:the |unit )?(?:tests?|locally|inside), commands, troubleshooting,
   reporting (?:\\S+ )?(?:bugs?|issues?|vulnerabilit*), report an? \\S+, bug reports?,
   feature requests?, (?:use of )?ai (?:usage|policy), use of ai, table of contents,
   conducta, conduta, acuerdo, acordo, licen[cç]i?a, conduite, accord, verhaltenskodex,
   [${LETTERS}]{0,30}vereinbarung, lizenz*, condotta, accordo, licenza, поведения, соглашени*, лиценз*, коммит*`,
  `行为准则, 许可, 贡献者协议, 签署, 提交(?:信息|规范|流程), 行動規範, ライセンス, 署名, 同意書, コミット,
   プルリク, 행동 강령, 라이선스, 서명, 커밋`,
);

const CODE_TITLE = anyOf(
  `style*, conventions?, coding, standards?, rules, naming, architecture, design, patterns?,
   principles, constraints, code (?:guidelines?|quality), (?:writing|adding) tests, errors?,
   estilo, convenci*, convenç*, reglas, regras, normas, règles, stil, codestil, programmierstil,
   konventionen, regeln, stile, convenzioni, regole, стиль, правила`,
  "风格, 風格, 规范, 規範, 约定, 規約, スタイル, 설계, 스타일, 규칙, 컨벤션",
);

/** These mean process unless the title also has a word for code: "Build", but not "Build rules". */
const LIKELY_PROCESS_TITLE = anyOf(
  `set(?:ting)?[ -]?up, install*, prerequisites, get(?:ting)? (?:started|involved|help),
   quick ?start, before you \\S+, build(?:ing)?$, build process, building (?:from|the), compiling,
   debugging, profiling, releases?$, releasing, release (?:process|checklist|steps), publish(?:ing)?$,
   deploy(?:ing|ment)?$, fork(?:ing)?, clon(?:e|ing), issues?, bugs, triag*, questions?, help, faq,
   contact, thanks?, thank you, acknowledg*, credits, sponsor*, maintainers?, governance, roadmap,
   rfcs?, propos(?:ing|als?), suggest*, (?:our|review|contribution) process, workflow, translations?,
   instala*, entorno, ambiente, lanzamientos?, lançamentos?, publica[rc]*, versión, preguntas, ayuda,
   dúvidas, environnement, publi(?:er|cation), signaler, aide, einricht*, entwicklungsumgebung,
   veröffentlich*, fragen, hilfe, melden, rilasci*, domande, установка, настройка, релиз*, выпуск*,
   вопросы`,
  `安装, 安裝, 环境, 環境, 发布, 發布, 發佈, 反馈, 社区, インストール, セットアップ, リリース, 質問, 報告,
   설치, 환경, 릴리스, 배포, 질문`,
);

/** What shows that a passage is about process, whatever its heading. */
const PROCESS_WORDS = anyOf(
  `cla, dco, licen[cs]e agreement, code of conduct, sign(?:ed)?[ -]off, commit messages?, discord,
   slack, mailing list, (?:open|file|create|submit)(?:ing)? an? (?:new |github )?(?:issue|pull request|pr),
   fork (?:the|this|it), rebase, squash, git (?:clone|checkout|push|commit|tag),
   (?:npm|pnpm|yarn|pip|brew|bun) install`,
  "贡献者协议, 行为准则, 行動規範",
);

const SHELL_BLOCK = /^ *(?:```|~~~) *(?:sh|bash|zsh|shell|console|powershell)\b/im;

const DIRECTIVE = anyOf(
  `must, shall, should, never, always, avoid, prefer, do not, don['’]t, required?, needs? to,
   instead of, rather than, make sure, ensure,
   deben?, devem?, nunca, siempre, sempre, doi(?:t|vent), jamais, toujours, muss, müssen, nie, niemals,
   immer, devono, mai, долж*, никогда, всегда`,
  "必须, 必須, 禁止, 不要, 不得, 必ず, 반드시, 금지",
);

const CODE_WORDS = anyOf(
  `code, functions?, methods?, class(?:es)?, types?, variables?, imports?, apis?, dependenc*,
   errors?, exceptions?, comments?, (?:add|include|have|write|with) (?:\\S+ )?tests?, migrations?,
   secrets?, quer(?:y|ies), compatib*, código, funci[oó]n*, funç*, fonctions?, funktion*, codice,
   funzion*, код*, функци*`,
  "代码, 函数, コード, 関数, 코드, 함수",
);

/** The sections without their process text. A section of which nothing is left is dropped. */
export function withoutProcessText(
  sections: readonly ProseSection[],
  audience: Audience,
): ProseSection[] {
  // A title above all the sections names the project, as "Help desk" does, and says nothing of them.
  const outermost = sections.filter(({ titles }) => titles.length === 1);
  const skipped = outermost.length === 1 && !outermost[0]?.heading.startsWith("##") ? 1 : 0;
  return sections.flatMap((section) => {
    const topic = section.titles.slice(skipped).map(topicOf).findLast(Boolean);
    const passages = keptWithLeadIns(section.passages, (text) => isKept(text, topic, audience));
    const isEmptied = passages.length === 0 && (topic === "process" || section.passages.length > 0);
    return isEmptied ? [] : [{ ...section, passages }];
  });
}

/** An item takes its meaning from the sentence that introduces its list, so the two stay together. */
function keptWithLeadIns(passages: string[], keeps: (text: string) => boolean): string[] {
  const leadIns = leadInsOf(passages);
  const kept = passages.map((passage, index) => {
    const leadIn = leadIns[index];
    return keeps(passage) || (leadIn !== undefined && keeps(leadIn + passage));
  });
  const needed = new Set(leadIns.filter((_, index) => kept[index]));
  return passages.filter((passage, index) => kept[index] || needed.has(passage));
}

function topicOf(heading: string): Topic | undefined {
  const title = heading.replace(/<[^<>]*>/g, "").replace(/[^\p{L}]+$/u, "");
  if (PROCESS_TITLE.test(title)) return "process";
  if (CODE_TITLE.test(title)) return "code";
  return LIKELY_PROCESS_TITLE.test(title) ? "process" : undefined;
}

/** In doubt a passage is kept, since a lost rule costs more than a few tokens do. */
function isKept(passage: string, topic: Topic | undefined, audience: Audience): boolean {
  if (topic === "code" || (topic === undefined && audience === "agents")) return true;
  const [prose = ""] = passage.split(/^\s*(?:```|~~~)/m);
  const signs = [DIRECTIVE, CODE_WORDS].filter((words) => words.test(prose)).length;
  if (topic === undefined) {
    return signs === 2 || !(PROCESS_WORDS.test(passage) || SHELL_BLOCK.test(passage));
  }
  return signs >= (audience === "agents" ? 1 : 2) && !PROCESS_WORDS.test(prose);
}
