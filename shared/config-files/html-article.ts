import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import { faultAt, type SourceFile } from "./source.ts";

const MAX_TAGS = 100_000;
const MAX_DEPTH = 200;
const TEXT_NODE = 3;

/** The little of the DOM that is used here. */
interface HtmlNode {
  nodeType: number;
  localName?: string;
  textContent: string | null;
  childNodes: Iterable<HtmlNode>;
}

const LINE_BREAKS = new Map([
  ..."p pre h1 h2 h3 h4 h5 h6 ul ol dl table blockquote figure section article hr"
    .split(" ")
    .map((tag) => [tag, 2] as const),
  ..."div li tr dt dd br caption figcaption summary".split(" ").map((tag) => [tag, 1] as const),
]);

/** Keeps paragraphs, table rows and code lines apart: `textContent` would join two commands into one. */
function textOf(root: HtmlNode, isCode: boolean): string {
  const parts: string[] = [];
  let breaks = 0;
  let space = "";
  function write(text: string): void {
    if (text === "") return;
    if (parts.length > 0) parts.push(breaks > 0 ? "\n".repeat(breaks) : space);
    parts.push(text);
    [breaks, space] = [0, ""];
  }
  function walk(node: HtmlNode, verbatim: boolean): void {
    const tag = node.localName?.toLowerCase() ?? "";
    if (node.nodeType === TEXT_NODE) {
      const text = (node.textContent ?? "").replaceAll("\u00a0", " ");
      if (!verbatim && /^\s/.test(text)) space ||= " ";
      write(verbatim ? text : text.trim().replace(/\s+/g, " "));
      if (!verbatim && /\s$/.test(text)) space ||= " ";
      return;
    }
    breaks = Math.max(breaks, LINE_BREAKS.get(tag) ?? 0);
    for (const child of node.childNodes) walk(child, verbatim || tag === "pre");
    breaks = Math.max(breaks, LINE_BREAKS.get(tag) ?? 0);
    if (tag === "td" || tag === "th") space = " | ";
  }
  for (const child of root.childNodes) walk(child, isCode);
  return parts.join("");
}

function isTooDeep(node: HtmlNode, depth: number): boolean {
  return depth > MAX_DEPTH || [...node.childNodes].some((child) => isTooDeep(child, depth + 1));
}

/** A page's title and main text, without its menus, scripts and footers. */
export function parseHtmlArticle({ path, text }: SourceFile): { title: string; content: string } {
  const fix = "save the article's text to a .txt file and add that";
  if (text.split("<", MAX_TAGS + 1).length > MAX_TAGS) throw faultAt(path, `more than ${MAX_TAGS} tags; ${fix}`);
  const { document } = parseHTML(
    /<body[\s>]/i.test(text) && /<html[\s>]/i.test(text) ? text : `<html><body>${text}</body></html>`,
  );
  if (isTooDeep(document, 0)) throw faultAt(path, `tags nested more than ${MAX_DEPTH} deep; ${fix}`);
  // Readability would take a highlighter's `class="comment"` for a reader's comment, and drop that code.
  for (const block of document.querySelectorAll("pre")) block.textContent = textOf(block, true);
  const article = new Readability(document, { serializer: (node: HtmlNode) => textOf(node, false) }).parse();
  const content = article?.content?.trim();
  if (!content) throw faultAt(path, `no main text was found; ${fix}`);
  return { title: article?.title?.trim() ?? "", content };
}
