const SYMBOLS = new Map(
  Object.entries({
    times: "×",
    cdot: "·",
    div: "÷",
    pm: "±",
    approx: "≈",
    le: "≤",
    leq: "≤",
    ge: "≥",
    geq: "≥",
    ne: "≠",
    neq: "≠",
    to: "→",
    rightarrow: "→",
    infty: "∞",
    pi: "π",
    mu: "μ",
    degree: "°",
    euro: "€",
    pounds: "£",
    textdollar: "\\$",
    dots: "...",
    ldots: "...",
    quad: " ",
    qquad: " ",
    left: "",
    right: "",
    displaystyle: "",
  }),
);

/** No body may contain its own opening delimiter, which keeps the scan linear. */
const DELIMITED_MATH = /\\\(((?:(?!\\[()]).)*)\\\)|\\\[((?:(?!\\[[\]]).)*)\\\]|\$\$((?:(?!\$\$).)+)\$\$/gs;
/** The closing `$` follows an operand and precedes none, unlike the second one in `$5-$10` or `$HOME/$USER`. */
const DOLLAR_MATH = /(?<![\\$])\$(?!\s)((?:\\.|[^\\$\n]){1,300})(?<=[\p{L}\p{N})\]}%])\$(?![\w{(<]|\.\d)/gu;
/** As in `$50 in US$`. */
const PRICE_IN_PROSE = /^\d[^\\]*[a-z]{2}[^\\]*$/i;
const STYLE_COMMAND =
  /\\(?:text(?:bf|it|rm|sf|tt|normal)?|math(?:bf|it|rm|sf|tt)|boxed|fbox|mbox|emph|underline|boldsymbol|operatorname)\{([^{}]*)\}/g;
const FRACTION = /\\[dt]?frac\{([\w.]+)\}\{([\w.]+)\}/g;
const MAX_COMMAND_DEPTH = 4;

function renderSymbols(math: string): string {
  return math
    .replace(/\^(?:\\circ|\{\\circ\})/g, "°")
    .replace(/\\([a-z]+)/g, (command, name: string) => SYMBOLS.get(name) ?? command)
    .replace(/([_^])\{([\w-]+)\}/g, "$1$2")
    .replace(/(?<=\d)\\,(?=\d{3}(?!\d))/g, ",")
    .replace(/(?<=,)\\!|(?<=\\\$)(?: |\\,)/g, "")
    .replace(/\\[,;: ]|~/g, " ");
}

/** Removes math delimiters and style commands. Escapes such as `\$` stay, because Markdown has the same ones. */
export function removeLatex(text: string): string {
  let plain = text
    .replace(/(?<=\d)\{([,.])\}(?=\d)/g, "$1")
    .replace(DELIMITED_MATH, (_, inline?: string, display?: string, dollars?: string) =>
      renderSymbols(inline ?? display ?? dollars ?? ""),
    )
    .replace(DOLLAR_MATH, (source, math: string) => (PRICE_IN_PROSE.test(math) ? source : renderSymbols(math)))
    // The space keeps 1\frac{1}{2} from becoming 11/2.
    .replace(/(?<=\d)(?=\\[dt]?frac\{)/g, " ")
    .replace(FRACTION, "$1/$2");
  for (let depth = 0; depth < MAX_COMMAND_DEPTH; depth++) {
    plain = plain.replace(STYLE_COMMAND, (_, content: string) => renderSymbols(content));
  }
  return plain;
}
