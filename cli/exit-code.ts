export const ExitCode = {
  done: 0,
  /** The gate, `dataset check` or `bundle verify` found a fault. */
  faultFound: 1,
  badInput: 2,
  /** An execution failed; under the gate, evidence is missing. */
  executionFailed: 3,
} as const;
export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];
