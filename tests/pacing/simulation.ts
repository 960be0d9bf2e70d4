import type { Limits } from "../../shared/models/settings.ts";
import {
  admit,
  BudgetState,
  freeSlots,
  newBudget,
  type PacingRules,
  type Settlement,
  settle,
} from "../../shared/pacing/budget.ts";
import type { RateReport } from "../../shared/pacing/rate-report.ts";
import { retryDelayMs } from "../../shared/pacing/retry.ts";
import { type CallSize, type ProviderBehaviour, RateLimitModel, refillWaitMs } from "../support/rate-limit-model.ts";
import { type Range, seededDraw } from "../support/rate-limit-random.ts";

export interface Scenario extends ProviderBehaviour {
  calls: number;
  input: Range;
  output: Range;
  cap: number;
  /** The provider's token count over characters / 4. */
  countRatio: Range;
  cachedShare?: number;
  latency: Range;
  /** Added to the latency, so that short outputs come back first. */
  msPerOutputToken?: number;
  /** From a grant's start to its send, and from a reply to the dispatcher's next round. */
  lag: Range;
  /** Calls that the server works on at once; the rest queue. */
  serverSlots?: number;
  configured?: Limits;
  timeoutMs: number;
}

interface Call extends CallSize {
  id: number;
  latency: number;
  attempts: number;
}

const NO_HEADERS: RateReport = { buckets: {}, retry_after_ms: null };
const EPOCH = Date.UTC(2027, 0, 1);
const MOST_ATTEMPTS = 30;

/** A dispatcher, its workers and a provider in virtual time. Runs share its budget, its provider and its clock. */
class Simulation {
  state = newBudget();
  now = EPOCH;
  readonly rules: PacingRules;
  readonly #scenario: Scenario;
  readonly #draw: (range: Range) => number;
  readonly #provider: RateLimitModel;
  readonly #slotFreeAt: number[];
  readonly #events: { at: number; act: () => void }[] = [];
  readonly #waiting: Call[] = [];
  readonly #inbox: (() => void)[] = [];
  #timerAt = 0;
  #lastId = 0;
  #tally = newTally();

  constructor(scenario: Scenario, seed: number) {
    this.#scenario = scenario;
    this.#draw = seededDraw(seed);
    this.#provider = new RateLimitModel(scenario);
    this.#slotFreeAt = Array(scenario.serverSlots ?? 0).fill(0);
    this.rules = { limits: scenario.configured ?? {}, timeout_ms: scenario.timeoutMs };
  }

  /** Runs the scenario's calls to their end, after an idle time in which the buckets fill. */
  run(idleMs: number) {
    const probeNeeded = this.state.window.latency.replies === 0 && !this.#scenario.configured;
    this.state = BudgetState.parse(JSON.parse(JSON.stringify(this.state)));
    this.now += idleMs;
    this.#tally = newTally();
    const calls = Array.from({ length: this.#scenario.calls }, () => this.#newCall());
    this.#waiting.push(...calls);
    this.#round();
    for (let event = this.#events.pop(); event; event = this.#events.pop()) {
      this.now = event.at;
      event.act();
    }
    const { firstSentAt, lastReplyAt, ok, throttled, timeout } = this.#tally;
    const span = lastReplyAt - firstSentAt;
    const floor = this.#floor(calls) + (probeNeeded ? (calls[0]?.latency ?? 0) : 0);
    return {
      span,
      floor,
      ratio: span / floor,
      lost: calls.length - ok,
      throttledShare: throttled / calls.length,
      timeouts: timeout,
    };
  }

  /** No schedule that keeps the calls' order can end sooner. */
  #floor(calls: Call[]) {
    const ends = calls.map(
      (call, index) => refillWaitMs(this.#scenario.limits, calls.slice(0, index + 1)) + call.latency,
    );
    const work = calls.reduce((total, call) => total + call.latency, 0);
    return Math.max(...ends, work / (this.#scenario.serverSlots ?? Infinity));
  }

  #newCall(): Call {
    const { input, output, cap, countRatio, cachedShare = 0, latency, msPerOutputToken = 0 } = this.#scenario;
    const guessed = Math.round(this.#draw(input));
    const counted = Math.round(guessed * this.#draw(countRatio));
    const size = { guessed, input: counted, cached: Math.round(counted * cachedShare), cap };
    const written = Math.round(this.#draw(output));
    return {
      ...size,
      output: written,
      id: ++this.#lastId,
      latency: this.#draw(latency) + written * msPerOutputToken,
      attempts: 0,
    };
  }

  #at(time: number, act: () => void) {
    const at = Math.max(this.now, Math.round(time));
    this.#events.splice(this.#events.findLastIndex((event) => event.at > at) + 1, 0, { at, act });
  }

  #round() {
    for (const fold of this.#inbox.splice(0)) fold();
    for (const call of this.#waiting.slice(0, freeSlots(this.state, this.rules, this.now))) {
      const demand = { id: call.id, input_tokens: call.guessed, max_output_tokens: call.cap };
      const admission = admit(this.state, this.rules, demand, this.now);
      if ("wait_until" in admission) return this.#wakeAt(admission.wait_until);
      this.#waiting.shift();
      this.#at(admission.start_at + this.#draw(this.#scenario.lag), () => this.#send(call));
    }
    if (this.#waiting.length > 0 && freeSlots(this.state, this.rules, this.now) > 0) this.#round();
  }

  #wakeAt(time: number | null) {
    if (time === null || (this.#timerAt > this.now && this.#timerAt <= time)) return;
    this.#timerAt = time;
    this.#at(time, () => this.#round());
  }

  #send(call: Call) {
    const sentAt = this.now;
    this.#tally.firstSentAt = Math.min(this.#tally.firstSentAt, sentAt);
    const arrival = this.#provider.arrive(call, sentAt);
    if ("refused" in arrival) return this.#at(sentAt + 20, () => this.#end(call, sentAt, "throttled", arrival.refused));
    const replyAt = this.#serve(call);
    const giveUpAt = sentAt + this.#scenario.timeoutMs;
    if (replyAt > giveUpAt) this.#at(giveUpAt, () => this.#end(call, sentAt, "timeout", NO_HEADERS));
    else this.#at(replyAt, () => this.#end(call, sentAt, "ok", arrival.reply(this.now)));
  }

  #serve(call: Call) {
    const slots = this.#slotFreeAt.sort((a, b) => a - b);
    const replyAt = Math.max(this.now, slots[0] ?? 0) + call.latency;
    if (slots.length > 0) slots[0] = replyAt;
    return replyAt;
  }

  #end(call: Call, sentAt: number, outcome: "ok" | "throttled" | "timeout", rate: RateReport) {
    this.#tally[outcome] += 1;
    this.#tally.lastReplyAt = this.now;
    const usage = outcome === "ok" ? usageOf(call) : null;
    const settlement: Settlement = { id: call.id, outcome, sent_at: sentAt, replied_at: this.now, usage, rate };
    this.#inbox.push(() => {
      settle(this.state, this.rules, settlement, this.now);
      if (outcome !== "ok") this.#retry(call, rate);
    });
    this.#at(this.now + this.#draw(this.#scenario.lag) / 4, () => this.#round());
  }

  #retry(call: Call, rate: RateReport) {
    if (++call.attempts >= MOST_ATTEMPTS) return;
    this.#at(this.now + retryDelayMs(call.attempts, rate.retry_after_ms, () => this.#draw([0, 1])), () => {
      this.#waiting.unshift(call);
      this.#round();
    });
  }
}

/** A run that knows nothing, and then one that has learned. */
export function simulateTwice(scenario: Scenario, seed: number) {
  const simulation = new Simulation(scenario, seed);
  return [simulation.run(0), simulation.run(90_000)];
}

function newTally() {
  return { firstSentAt: Infinity, lastReplyAt: 0, ok: 0, throttled: 0, timeout: 0 };
}

export function usageOf({ input, output, cached }: Pick<CallSize, "input" | "output" | "cached">) {
  return {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cached,
    cache_write_tokens: 0,
    reasoning_tokens: 0,
  };
}
