import type { Tool } from "../tool.ts";
import {
  exportDiagnosedEvalBundles,
  getArticleEvalBundle,
  getEvalBundle,
  getEvalBundlesByConfig,
  getEvalRun,
  getWorkflowExecutionTrace,
} from "./bundles.ts";
import { auditDatasetLabels, getConfigVersion, listConfigVersions, listEvalDatasets } from "./catalog.ts";
import { getEvalDiagnosisContext, listEvalDiagnoses, saveEvalDiagnosis } from "./diagnosis.ts";
import { runEval } from "./run-eval.ts";
import { runSubagentEval } from "./run-subagent-eval.ts";
import { cancelEvalRun, listEvalRuns, resumeEvalRun } from "./runs.ts";
import { getSubagentEvalStatus, listEvalResults } from "./status.ts";
import { cancelEvalGate, getEvalGate, getEvalVerdict } from "./verdicts.ts";

/** In the order of the loop: look, launch, follow, judge, diagnose. */
export const TOOLS: Tool[] = [
  listEvalDatasets,
  listConfigVersions,
  getConfigVersion,
  auditDatasetLabels,
  runSubagentEval,
  runEval,
  getSubagentEvalStatus,
  listEvalRuns,
  cancelEvalRun,
  resumeEvalRun,
  getEvalGate,
  cancelEvalGate,
  getEvalVerdict,
  listEvalResults,
  getEvalDiagnosisContext,
  saveEvalDiagnosis,
  listEvalDiagnoses,
  getEvalRun,
  getEvalBundle,
  getEvalBundlesByConfig,
  getArticleEvalBundle,
  exportDiagnosedEvalBundles,
  getWorkflowExecutionTrace,
];
