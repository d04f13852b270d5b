// Builds HTML from templates that escape their values, and renders document blocks with them.
import {
  type Block,
  type InlineText,
  type Line,
  spansOf,
  splitAtCode,
} from "../document/blocks.js";
import { forHtml, revealOnOneLine } from "../escape.js";
import { highlight } from "./highlight.js";

/** HTML that is safe to output. It has its own type so that a plain string is always escaped. */
export interface Html {
  source: string;
}

/** `false` and `undefined` render as nothing, which allows `condition && html`. */
type Content = Html | string | number | false | undefined | Content[];

/** A template whose values are escaped, unless they are HTML already. */
export function html(template: TemplateStringsArray, ...values: Content[]): Html {
  const parts = template.map((literal, index) => literal + sourceOf(values[index]));
  return { source: parts.join("") };
}

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return "";
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (typeof content === "number") return String(content);
  return typeof content === "string" ? forHtml(content) : content.source;
}

export function lineHtml(line: Line): Html {
  return html`${spansOf(line).map(spanHtml)}`;
}

function spanHtml(span: InlineText): Content {
  if (typeof span === "string") {
    return splitAtCode(span).map((part, index) =>
      index % 2 ? html`<code>${part.slice(1, -1)}</code>` : part,
    );
  }
  if ("code" in span) return html`<code>${revealOnOneLine(span.code)}</code>`;
  return html`<b>${span.label}</b>`;
}

/** Each line of some code, in the colours of the language that `path` is written in. */
export function codeLines(lines: string[], path: string): Html[] {
  return highlight(lines, path).map(
    (tokens) =>
      html`${tokens.map(({ text, kind }) => (kind ? html`<i class="${kind}">${text}</i>` : text))}`,
  );
}

/** A block of code with a button that copies it. assets/report.js shows the button. */
export function copyableHtml(text: string, path: string): Html {
  const lines = text.split(/\r?\n/);
  const coloured = path.endsWith(".diff") ? lines.map(patchLineHtml) : codeLines(lines, path);
  const body = coloured.map((line, index) => [index > 0 && "\n", line]);
  return html`<div class="copyable"><button type="button" data-copy="pre" hidden>Copy</button><pre tabindex="0"><code>${body}</code></pre></div>`;
}

function patchLineHtml(line: string): Html {
  if (line.startsWith("+")) return html`<ins>${line}</ins>`;
  return line.startsWith("-") ? html`<del>${line}</del>` : html`${line}`;
}

/** Code that names no language is taken to be in that of `path`. */
export function blocksHtml(blocks: Block[], path = ""): Html {
  return html`${blocks.map((block) => blockHtml(block, path))}`;
}

function blockHtml(block: Block, path: string): Html {
  switch (block.kind) {
    case "heading":
      return html`<h3>${lineHtml(block.line)}</h3>`;
    case "paragraph":
      return html`<p>${lineHtml(block.line)}</p>`;
    case "quote":
      return html`<blockquote>${lineHtml(block.text.trim())}</blockquote>`;
    case "code":
      return copyableHtml(block.text, block.language ? `code.${block.language}` : path);
    case "list": {
      const items = block.items.map((item) => html`<li>${lineHtml(item)}</li>`);
      return block.ordered ? html`<ol>${items}</ol>` : html`<ul>${items}</ul>`;
    }
    case "table":
      return tableHtml(
        block.header,
        block.rows.map(
          (row) => html`<tr>${row.map((cell) => html`<td>${lineHtml(cell)}</td>`)}</tr>`,
        ),
      );
  }
}

/** A wide table scrolls by itself, and takes focus so that the keyboard can scroll it. */
export function tableHtml(header: string[], rows: Html[]): Html {
  const names = header.map((name) => html`<th scope="col">${name}</th>`);
  return html`<div class="scroll" tabindex="0"><table><thead><tr>${names}</tr></thead><tbody>${rows}</tbody></table></div>\n`;
}
