// Builds HTML from templates that escape their values, and renders document blocks with them.
import {
  type Block,
  type InlineText,
  type Line,
  spansOf,
  splitAtCode,
} from "../document/blocks.js";
import { forHtml, revealOnOneLine } from "../escape.js";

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

export function blocksHtml(blocks: Block[]): Html {
  return html`${blocks.map(blockHtml)}`;
}

function blockHtml(block: Block): Html {
  switch (block.kind) {
    case "heading":
      return html`<h3>${lineHtml(block.line)}</h3>`;
    case "paragraph":
      return html`<p>${lineHtml(block.line)}</p>`;
    case "quote":
      return html`<blockquote>${lineHtml(block.text.trim())}</blockquote>`;
    case "code":
      return html`<pre>${block.text}</pre>`;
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
