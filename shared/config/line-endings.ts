export function withUnixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
