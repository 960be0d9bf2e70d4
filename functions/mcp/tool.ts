import type { ToolAnnotations } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { AccessRole, Caller } from "../../shared/access/caller.ts";
import type { Services } from "../../shared/services.ts";
import { Paging } from "./pages.ts";

export interface ToolContext {
  services: Services;
  caller: Caller;
}

type Fields<Output extends z.ZodObject> = Partial<z.output<Output>> & { error?: string };

/** What a tool would do, worked out without writing anything. */
interface Proposal<Reply> {
  /** The reply when nothing is written. */
  preview: Reply;
  /** Put to the person, where the client can ask. */
  question: string;
  /** For a launch. An approval holds only while the plan has this hash. */
  planHash?: string;
  commit(): Promise<Reply>;
}

/** Only a preview, from a tool that reads, or one that has nothing that it may write. */
export type Answer<Reply = object> = Proposal<Reply> | { preview: Reply };

interface Declaration<Input extends z.ZodRawShape, Output extends z.ZodObject> {
  name: string;
  title: string;
  description: string;
  role: AccessRole;
  input: Input;
  output: Output;
}

type Handler<Input extends z.ZodRawShape, Result> = (
  input: z.output<z.ZodObject<Input>>,
  context: ToolContext,
) => Promise<Result>;

export interface Tool extends Omit<Declaration<z.ZodRawShape, z.ZodObject>, "input"> {
  input: z.ZodObject;
  annotations: Required<Pick<ToolAnnotations, "readOnlyHint" | "destructiveHint" | "idempotentHint" | "openWorldHint">>;
  /** Given what `input` has parsed. It never writes: only a proposal's `commit` does. */
  answer(input: Record<string, unknown>, context: ToolContext): Promise<Answer>;
}

export const CallOptions = z.object({
  cursor: z.string().optional().describe("Only to read on in a reply that has pages: its page.next_cursor."),
  confirmed_by_user: z
    .boolean("give true or false")
    .default(false)
    .describe("True only once the person has approved this very call. Approval never carries over to another."),
});

const Unconfirmed = z.object({ confirmation_required: z.boolean(), declined: z.boolean(), message: z.string() });

function inputOf(shape: z.ZodRawShape): z.ZodObject {
  const known = Object.keys(shape).join(", ");
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? `${issue.keys[0]}: no such argument; use ${known}` : null),
  });
}

/** Any field may be absent, since a later page or an error has few of them. */
function outputOf(shape: z.ZodRawShape): z.ZodObject {
  return z.object({ ...shape, ...Paging.shape, error: z.string() }).partial();
}

export function readTool<Input extends z.ZodRawShape, Output extends z.ZodObject>({
  read,
  ...tool
}: Declaration<Input, Output> & { read: Handler<Input, z.output<Output>> }): Tool {
  return {
    ...tool,
    input: inputOf({ ...tool.input, cursor: CallOptions.shape.cursor }),
    output: outputOf(tool.output.shape),
    annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    answer: async (input, context) => ({ preview: await read(input as Parameters<typeof read>[0], context) }),
  };
}

export function writeTool<Input extends z.ZodRawShape, Output extends z.ZodObject>({
  propose,
  hints,
  ...tool
}: Declaration<Input, Output> & {
  hints: Omit<Tool["annotations"], "readOnlyHint">;
  propose: Handler<Input, Answer<Fields<Output>>>;
}): Tool {
  return {
    ...tool,
    input: inputOf({ ...tool.input, ...CallOptions.shape }),
    output: outputOf({ ...Unconfirmed.shape, ...tool.output.shape }),
    annotations: { readOnlyHint: false, ...hints },
    answer: (input, context) => propose(input as Parameters<typeof propose>[0], context),
  };
}
