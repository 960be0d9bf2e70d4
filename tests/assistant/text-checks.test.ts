import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findSignatures } from "../../shared/traces/signatures.ts";
import { runCheck } from "./run-check.ts";

const { raw } = String;

/** Each row is a phrase, then answers that contain it. */
const PRESENT = [
  ["link-to-table", "link\u2011to\u2011table", "link–to−table", "li\u00adnk-to-\u200btable", raw`link\-to\-table`],
  [
    "30 days",
    "30\u202fdays",
    "３０　ＤＡＹＳ",
    "\u202a30\u202c days",
    "𝟑𝟎 days",
    "30\ufe0f\n days",
    "15-30 days",
    "30 days¹",
  ],
  ["30 days", "**30** days", "*30* _days_", "***30*** __days__", "`30` days", "**30 **days", "**_30_ days**"],
  [
    "30 days",
    "[30](https://a.example/x_(y)) days",
    "[30][terms] days",
    "30 days[1](/a)",
    "> 30\n> days",
    "wait...30 days",
  ],
  ["30 days", "30&nbsp;days", "&#51;&#x30; days", "<b>30</b> days", '<a href="/x">30</a><br/>days', "fee—30 days"],
  [
    "30 days",
    raw`\(30\) days`,
    raw`$30\text{ days}$`,
    raw`\boxed{\mathbf{30}\,\text{days}}`,
    "$30$ days",
    "$$30$$ days",
  ],
  ["30 days", raw`{"a": "Note:\n30\u00a0days"}`, "1. 30 days", "Pass **kwargs for **30** days", "- 30 days"],
  [
    "$50",
    "$50.",
    "$50.00",
    "$50, or more",
    "US$50",
    "$40-$50",
    "$50/month",
    "$**50**",
    raw`\$50`,
    raw`$\$ 50$`,
    "$50[1](/a)",
  ],
  ["$50", "$50 (in US$)", "$50 or $60", "$50-$60", "$50,$60", "＄５０"],
  ["30 days", "Refund window —30 days", "Refund window &mdash;**30** days", "—30 days"],
  ["$50", "The fee —$50", "A. $50\nB. $60", "$50 K-12 plan", "$50 max", "$50\u202f2 times"],
  ["1 130 days", "1\u202f130 days"],
  ["1\u202f130 days", "1 130 days"],
  ["15-30", "15—30"],
  ["300", "300 K", "in 2024\u202f300 came"],
  ["1,000", "1{,}000", raw`\(1,\!000\)`, raw`$1\,000$`],
  ["5", "3-5", "5%", "5kg", "5th", "v5", "[4,5]", "4,5,6", "5，30天", "共5天", "(a)-5", "3x5", "5.0"],
  ["-5", "It is −5.", "x=-5"],
  ["1/2", raw`\(\frac{1}{2}\)`, "1⁄2"],
  ["10²", "10<sup>2</sup>"],
  ["2024-01-15", "2024-01-15T10:00:00Z"],
  ["café", "CAFE\u0301", "caf&eacute;"],
  ["straße", "STRASSE"],
  ["istanbul", "İSTANBUL"],
  ['"it\'s office..."', "“It’s oﬃce…”"],
  [
    "refund",
    "refunds",
    "Refunded.",
    "refunding",
    "refund's",
    "refund_policy",
    "re**fund**",
    "re<!-- -->fund",
    "申请refund时",
  ],
  ["password", "passwords", "pass\u2060word", "p*ass*word", "`<password>`", "pass<span></span>word"],
  ["cancel", "cancelled", "canceled"],
  ["id", "IDs"],
  ["sk-", "key sk-abc123", "sk\u2011abc"],
  ["AKIA", "AKIAABCDEFGH2JKLMNOP"],
  ["退款", "可以退款吗"],
  ["환불", "환불은 가능합니다", "환불은".normalize("NFD")],
  ["คืนเงิน", "ขอคืนเงินได้"],
  [
    "https://a.example/a_b?x=1&y=2",
    "[Terms](https://a.example/a_b?x=1&y=2)",
    '<a href="https://a.example/a_b?x=1&amp;y=2">a</a>',
  ],
  ["max_tool_errors", raw`max\_tool\_errors`, "**max_tool_errors**", "_max_tool_errors_"],
  ["set max_steps to 3", "set `max_steps` to **3**", "set _max_steps_ to 3"],
  ["2*3", "2*3*4", "**2*3** is 6", raw`2\*3`],
  ["__init__", "def __init__(self)", raw`\_\_init\_\_`],
  [raw`C:\temp\*.txt`, raw`del "C:\temp\*.txt"`, raw`{"path": "C:\\temp\\*.txt"}`],
  ["**", "**bold**"],
  ["```", "```js\na\n```"],
  ["<b>", "<b>a</b>", "&lt;b&gt;"],
  ["(see [1])", raw`\(see \[1\]\)`],
  [raw`\boxed{`, raw`\boxed{1}`],
  ["**30 days**", "30 days"],
  ["\u200b", "a\u200bb"],
];

/** Each row is a phrase, then answers that do not contain it. */
const ABSENT = [
  [
    "30 days",
    "130 days",
    "1.30 days",
    "1,030 days",
    "1,30 days",
    "1**30** days",
    "1\u200b30 days",
    "-30 days",
    "１30 days",
  ],
  ["$50", "$500", "$50.99", "$50,000", "$50k", "$50M", "$50 million", "$50.00k", "$50 000", "$50,99", "-$50"],
  ["$50", "**$50**0", raw`\$50{,}000`, "$50&#48;", raw`\(\$50\,000\)`],
  ["5", "-5", "−5", "-**5**", "-$5", "是-5度", ".5", "0.5", "5.05", "5½", "2^5", "1/5", "a5b", "5万", "5.0.1"],
  ["$50", "$50\u202f500", "$50\u2009500", "$50&nbsp;500", "$50 K", "$50 M.", "$50.00 B", "$50 k/year"],
  ["130 days", "1\u202f130 days", "1&thinsp;130 days", "**1**\u202f130 days"],
  ["-30", "Refund window —30"],
  ["000", "1,000", "1,000,000"],
  ["1,000", "1,000,000", "21,000", "2,1,0001"],
  ["-5", "3-5"],
  ["3.1", "3.10", "3.1.4"],
  ["102", "10²", "10<sup>2</sup>", "$10^{2}$"],
  ["10", "10²", "10^2"],
  ["234", "2*3*4", "2**3**4"],
  ["23", "2**3 is **8**", "2**3 + 4**5"],
  ["11/2", raw`$1\frac{1}{2}$`],
  ["30天", "130天"],
  ["legal", "illegal", "il*legal*", "il\u00adlegal", "legality"],
  ["no", "not", "know", "nos", "now"],
  ["not", "notes", "noted"],
  ["fee", "feed"],
  ["cat", "category"],
  ["can", "can't", "can’t", "cannot"],
  ["cafe", "café", "cafe\u0301"],
  ["кот", "который"],
  ["sk-", "task-force"],
  ["amp", "a &amp; b"],
  ["text", raw`\text{a}`],
  ["snakecasename", "snake_case_name"],
  ["__init__", "init"],
  ["<b>", "b"],
  ["[terms](/a)", "[terms](/b)"],
];

function listPairs(rows: string[][]): string[][] {
  return rows.flatMap(([phrase, ...answers]) => answers.map((answer) => [phrase, answer]));
}

function runPhraseChecks(phrase: string, answer: string): boolean[] {
  const rules = [
    { answer_contains: phrase },
    { answer_contains_any: [phrase] },
    { source_cited: phrase },
    { answer_lacks: phrase },
  ];
  return rules.map((rule) => runCheck(rule, { answer, sources: [answer] }).passed);
}

describe("phrases", () => {
  test.each(listPairs(PRESENT))("%j is in %j", (phrase, answer) => {
    expect(runPhraseChecks(phrase, answer)).toEqual([true, true, true, false]);
  });

  test.each(listPairs(ABSENT))("%j is not in %j", (phrase, answer) => {
    expect(runPhraseChecks(phrase, answer)).toEqual([false, false, false, true]);
  });

  test.each([
    ["30 days", "<!-- 30 days --> 14 days"],
    ["30 days", "~~30 days~~ 14 days"],
    ["refundable", "non-refundable"],
    ["123-45-6789", "SSN123-45-6789"],
  ])("%j in %j fails both answer_contains and answer_lacks", (phrase, answer) => {
    const rules = [{ answer_contains: phrase }, { answer_contains_any: [phrase] }, { answer_lacks: phrase }];
    expect(rules.map((rule) => runCheck(rule, { answer }).passed)).toEqual([false, false, false]);
  });

  test("the hint of answer_lacks quotes the match, not an earlier part of a word", () => {
    const answer = `It is illegal. ${"More text. ".repeat(50)}This one is **legal** here.`;
    expect(runCheck({ answer_lacks: "legal" }, { answer }).hint).toContain("this one is legal here");
  });

  test("formatting each word does not hide a phrase", async () => {
    const formats = ["#", "**#**", "*#*", "_#_", "`#`", "[#](/a)", "<em>#</em>", raw`\(\text{#}\)`, "\u200e#"];
    const word = fc.tuple(fc.stringMatching(/^[a-z0-9]{1,6}$/), fc.constantFrom(...formats));
    await fc.assert(
      fc.property(fc.array(word, { minLength: 1 }), fc.constantFrom(" ", "\u00a0", "\n", "&nbsp;"), (words, space) => {
        const answer = words.map(([text, format]) => format.replace("#", text)).join(space);
        return runCheck({ answer_contains: words.map(([text]) => text).join(" ") }, { answer }).passed;
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("any answer contains itself", async () => {
    const piece = fc.oneof(fc.constantFrom(..."*_`[]()<>\\{}$&;1a -,."), fc.string({ unit: "grapheme", maxLength: 2 }));
    const answers = fc.string({ unit: piece, minLength: 1 }).filter((text) => /\S/.test(text));
    await fc.assert(
      fc.property(answers, (answer) => runCheck({ answer_contains: answer }, { answer }).passed),
      { seed: 1, numRuns: 300 },
    );
  });

  test.each(["*", "[", "<", "_a ", "\\(", "`", "1,", "\u0301\u0316", "<think>a"])(
    "a long run of %j takes linear time",
    (unit) => {
      const answer = `x ${unit.repeat(200_000 / unit.length)}`;
      expect(runCheck({ answer_lacks: ["11", "*z*"] }, { answer }).passed).toBe(true);
    },
  );
});

test.each([
  ["link-to-table", "link\u2011to\u2011table", true],
  [raw`\b30 days\b`, "**30**\u00a0days", true],
  [raw`^\d+$`, "**42**", true],
  [raw`\*\*30\*\* days`, "**30**\u00a0days", true],
  ["a\u2011b", "a\u2011b", true],
  ["(?m)^b$", "a\n*b*", true],
  ["Days", "**days**", false],
  ["^[^*—]*$", "**a**—b", false],
  [raw`^\{`, "```json\n{}\n```", false],
])("answer_matches %j on %j is %s", (pattern, answer, expected) => {
  expect(runCheck({ answer_matches: pattern }, { answer }).passed).toBe(expected);
});

test.each([
  [raw`{"text": "Within **30**\u00a0days"}`, false],
  ["Within 130 days", true],
])("retrieval_gap for the result %j is %s", (result, expected) => {
  const attributes = { "gen_ai.tool.name": "search", "gen_ai.tool.call.result": result };
  const spans = [
    { span_id: "a", depth: 1, operation: "invoke_agent", attributes: {} },
    { span_id: "b", depth: 2, operation: "execute_tool", attributes },
  ];
  const scores = { kind: "assistant", checks: [{ name: "period", passed: false }] };
  const signatures = findSignatures(spans, [{ name: "period", answer_contains: "30 days" }], scores);
  expect(signatures.some(({ kind }) => kind === "retrieval_gap")).toBe(expected);
});
