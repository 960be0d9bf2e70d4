import { invalidRequest, type RawResponse, type Vendor } from "./loopback-provider-wire.ts";

export interface LoopbackBatch {
  id: string;
  vendor: Vendor;
  rows: { custom_id: string; body: unknown }[];
  polls: number;
  cancelled: boolean;
}

/** `running` keeps the batch open for another poll; `failed` ends it with no row run. */
export type BatchScript = (batch: LoopbackBatch) => "running" | "ended" | "failed";

/** Null leaves the row unfinished, so that it expires. */
type RunRow = (batch: LoopbackBatch, row: LoopbackBatch["rows"][number]) => Promise<RawResponse | null>;

interface RowResult {
  custom_id: string;
  response: RawResponse | null;
}

const ok = (body: unknown): RawResponse => ({ status: 200, body });
const toLines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

function openAiRow({ custom_id, response }: RowResult, cancelled: boolean) {
  if (response) return { custom_id, response: { status_code: response.status, body: response.body }, error: null };
  const error = { code: cancelled ? "batch_cancelled" : "batch_expired", message: "This request was not executed." };
  return { custom_id, response: null, error };
}

function anthropicRow({ custom_id, response }: RowResult, cancelled: boolean) {
  if (!response) return { custom_id, result: { type: cancelled ? "canceled" : "expired" } };
  if (response.status === 200) return { custom_id, result: { type: "succeeded", message: response.body } };
  return { custom_id, result: { type: "errored", error: response.body } };
}

/** The file and batch routes of OpenAI and Anthropic. Results come back in reverse order. */
export function createBatchRoutes(runRow: RunRow, script: BatchScript) {
  const batches: LoopbackBatch[] = [];
  const files = new Map<string, string>();
  const endings = new Map<string, Promise<object>>();

  function addFile(content: string) {
    const id = `file-${files.size + 1}`;
    files.set(id, content);
    return id;
  }

  function create(vendor: Vendor, rows: LoopbackBatch["rows"]) {
    const ids = new Set(rows.map((row) => row.custom_id));
    const badId = vendor === "anthropic" && [...ids].some((id) => !/^[\w-]{1,64}$/.test(id));
    if (badId || ids.size !== rows.length || ids.size === 0)
      return invalidRequest(vendor, "custom_id: invalid or repeated");
    const batch = { id: `batch_${batches.length + 1}`, vendor, rows, polls: 0, cancelled: false };
    batches.push(batch);
    return ok(openState(batch));
  }

  function openState({ id, vendor }: LoopbackBatch) {
    const now = new Date();
    if (vendor === "anthropic") return { id, processing_status: "in_progress", created_at: now, ended_at: null };
    return { id, status: "in_progress", created_at: Math.floor(now.getTime() / 1000), errors: null };
  }

  async function end(batch: LoopbackBatch) {
    const results: RowResult[] = [];
    for (const row of batch.rows) {
      results.unshift({ custom_id: row.custom_id, response: batch.cancelled ? null : await runRow(batch, row) });
    }
    if (batch.vendor === "anthropic") {
      files.set(batch.id, toLines(results.map((result) => anthropicRow(result, batch.cancelled))));
      return { ...openState(batch), processing_status: "ended", ended_at: new Date() };
    }
    const fileOf = (rows: RowResult[]) =>
      rows.length > 0 ? addFile(toLines(rows.map((row) => openAiRow(row, batch.cancelled)))) : null;
    const unfinished = batch.cancelled ? "cancelled" : "expired";
    return {
      ...openState(batch),
      status: results.every((result) => result.response) ? "completed" : unfinished,
      output_file_id: fileOf(results.filter((result) => result.response?.status === 200)),
      error_file_id: fileOf(results.filter((result) => result.response?.status !== 200)),
    };
  }

  async function poll(batch: LoopbackBatch) {
    batch.polls += 1;
    if (!endings.has(batch.id)) {
      const state = batch.cancelled ? "ended" : script(batch);
      if (state === "running") return openState(batch);
      const errors = { data: [{ code: "token_limit_exceeded", message: "Enqueued token limit reached." }] };
      const failed = state === "failed" &&
        batch.vendor === "openai" && { ...openState(batch), status: "failed", errors };
      batch.cancelled ||= state === "failed" && !failed;
      endings.set(batch.id, failed ? Promise.resolve(failed) : end(batch));
    }
    return endings.get(batch.id);
  }

  async function upload(body: string, contentType: string) {
    const form = await new Response(body, { headers: { "content-type": contentType } }).formData();
    const file = form.get("file");
    if (form.get("purpose") !== "batch" || !(file instanceof File) || !file.name.endsWith(".jsonl")) {
      return invalidRequest("openai", "Invalid file format for Batch API. Must be .jsonl");
    }
    return ok({ id: addFile(await file.text()), object: "file" });
  }

  function createFromFile({ input_file_id, endpoint, completion_window }: Record<string, string>) {
    const lines =
      files
        .get(input_file_id ?? "")
        ?.trim()
        .split("\n") ?? [];
    const rows = lines.map((line) => JSON.parse(line));
    const fits =
      endpoint === "/v1/chat/completions" && rows.every((row) => row.method === "POST" && row.url === endpoint);
    return fits && completion_window === "24h" ? create("openai", rows) : invalidRequest("openai", "Invalid batch.");
  }

  /** Undefined for a route that does not exist. */
  async function handle(route: string, body: string, contentType: string): Promise<RawResponse | undefined> {
    if (route === "POST /v1/files") return upload(body, contentType);
    if (route === "POST /v1/batches") return createFromFile(JSON.parse(body));
    if (route === "POST /v1/messages/batches") {
      const { requests }: { requests: { custom_id: string; params: unknown }[] } = JSON.parse(body);
      return create(
        "anthropic",
        requests.map(({ custom_id, params }) => ({ custom_id, body: params })),
      );
    }
    const fileId = /^GET \/v1\/(?:files|messages\/batches)\/([\w-]+)\/(?:content|results)$/.exec(route)?.[1];
    if (fileId && files.has(fileId)) return ok(files.get(fileId));
    const [, method, id, cancel] = /^(\w+) \/v1(?:\/messages)?\/batches\/(\w+)(\/cancel)?$/.exec(route) ?? [];
    const batch = batches.find((candidate) => candidate.id === id);
    if (batch && method === "GET" && !cancel) return ok(await poll(batch));
    if (!batch || method !== "POST" || !cancel) return undefined;
    if (endings.has(batch.id))
      return { ...invalidRequest(batch.vendor, "The batch has ended."), status: batch.vendor === "openai" ? 409 : 400 };
    batch.cancelled = true;
    return ok(openState(batch));
  }

  return { batches, handle };
}
