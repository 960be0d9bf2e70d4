import { expect, test } from "vitest";
import { runCheck } from "./run-check.ts";

test.each([
  ["lookup refund", "refund lookup refund", "refund was called before lookup"],
  ["lookup refund", "lookup lookup refund", null],
  ["lookup refund", "lookup refund lookup", null],
  ["lookup refund", "greet lookup greet refund refund", null],
  ["lookup approve refund", "lookup refund approve refund", "refund was called before approve"],
  ["read write read", "read read write write read", null],
  ["read write read", "read read write", "read was not called after write"],
  ["read write read send", "read write send read send", "send was called before read"],
  ["read read write", "read write read write", "write was called before read"],
])("tool_order %j on the calls %j gives the fault %j", (order, calls, fault) => {
  const tool_calls = calls.split(" ").map((name) => ({ name }));
  const { hint } = runCheck({ tool_order: order.split(" ") }, { tool_calls });
  expect(hint?.split(".")[0] ?? null).toBe(fault);
});
