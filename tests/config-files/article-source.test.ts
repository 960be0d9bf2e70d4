import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readArticle } from "../../shared/config-files/article-source.ts";
import { folderWith } from "./folders.ts";

const PROSE = "The clerk at the café opened an invoice, and a loader ran, which the team then traced host by host. "
  .repeat(6)
  .trim();
const PAGE = `<!doctype html><html><head><title>The invoice</title><script>track()</script></head><body>
<nav><a href="/">Home</a></nav><article><p>${PROSE}</p><p>It ran <code>whoami&nbsp;/all</code>,
  then:</p><pre><span class="comment"># look around</span>\n  net user &gt; u.txt<br>hostname</pre>
<table><tr><th>Host</th><th>Role</th></tr><tr><td>a.example</td><td>relay</td></tr></table></article>
<footer>Subscribe</footer></body></html>`;
const CONTENT = `${PROSE}\n\nIt ran whoami /all, then:\n\n# look around\n  net user > u.txt\nhostname\n\nHost | Role\na.example | relay`;

const server = createServer(({ url }, response) => {
  if (url === "/moved") response.writeHead(302, { location: "/page" }).end();
  else if (url === "/page") response.setHeader("content-type", "text/html; charset=latin1").end(PAGE, "latin1");
  else if (url === "/pdf") response.setHeader("content-type", "application/pdf").end("%PDF-");
  else if (url === "/huge") response.end("x".repeat(9 * 1024 * 1024));
  else response.writeHead(404).end("Not here");
});
const at = (path) => `http://127.0.0.1:${server.address().port}${path}`;
const readFile = (name, text) => readArticle(join(folderWith({ [name]: text }), name));

beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => server.close());

test("a page gives its main text, with code lines and table cells apart", async () => {
  expect(await readArticle(at("/moved"))).toEqual({ url: at("/moved"), title: "The invoice", content: CONTENT });
  expect(await readFile("a.html", PAGE)).toEqual({ url: "file:a.html", title: "The invoice", content: CONTENT });
  expect((await readFile("a.htm", `<p>${PROSE}</p><p>End</p>`)).content).toBe(`${PROSE}\n\nEnd`);
});

test("Markdown keeps its text, and its heading is the title", async () => {
  expect(await readFile("a.md", "\uFEFF# Title\r\n\r\n`x`\r\n")).toMatchObject({
    title: "Title",
    content: "# Title\n\n`x`",
  });
});

test.each([
  ["/gone", "answered 404"],
  ["/pdf", "answered application/pdf"],
  ["/huge", "larger than 8 MB"],
])("refuses %s", async (path, message) => {
  await expect(readArticle(at(path))).rejects.toThrow(message);
});

test("refuses a page with no text, or nested too deep", async () => {
  await expect(readFile("a.html", "<script>render()</script>")).rejects.toThrow("no main text");
  await expect(readFile("a.html", "<div>".repeat(5000))).rejects.toThrow("nested more than 200");
});
