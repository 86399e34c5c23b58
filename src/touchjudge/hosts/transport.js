// The line to the engine, shared by the pi and OpenCode shims: a child process that speaks JSON Lines.
// `touchjudge install` copies this file beside the shim, with the child's command in launch.json.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";

// Milliseconds. The agent waits only for `event`. `idle` leaves room for the judge of a compaction.
const given = Number(process.env.TOUCHJUDGE_DEADLINE_MS);
const event = given > 0 ? Math.min(given, 60_000) : 1800;
export const DEADLINE = { event, idle: event + 8000, start: event + 8000, command: 60_000, tool: 120_000 };
const PULSE = 10_000;
const PING = 1500;
const STUCK = 15_000;
const REST = 30_000;

/** The engine's answer when it has none: an empty reply lets the agent go on. */
const silence = () => ({ reply: {} });

const wellFormed = (_key, value) => (typeof value === "string" ? value.toWellFormed() : value);

/** A timer that does not keep the host alive. */
function later(work, delay) {
  const timer = setTimeout(work, delay);
  timer.unref?.();
  return timer;
}

export class Transport {
  #child;
  #serial = 0;
  #waiting = new Map();
  #restUntil = 0;
  #failures = [];
  #onOutage;

  /** `onOutage` gets a line for the user, once, if the engine cannot be started. */
  constructor(onOutage) {
    this.#onOutage = onOutage;
  }

  /** Resolves within `deadline` and never rejects. While a verify runs, the engine renews it and `onBusy` is called. */
  ask(request, deadline = DEADLINE.event, onBusy = () => {}) {
    return new Promise((resolve) => {
      const child = this.#running();
      if (!child) return resolve(silence());
      const id = ++this.#serial;
      const envelope = { id, expires: (Date.now() + deadline) / 1000, failures: this.#failures.splice(0) };
      const line = JSON.stringify({ ...request, ...envelope }, wellFormed);
      const wait = (delay) => [
        setTimeout(() => {
          resolve(silence());
          this.#overdue(child, request, delay);
        }, delay),
        later(() => this.#replace(child, "was stuck"), delay + STUCK),
      ];
      let timers = wait(deadline);
      this.#waiting.set(id, (answer) => {
        timers.forEach(clearTimeout);
        if (!answer.busy) return resolve({ ...silence(), ...answer });
        timers = wait(PULSE);
        onBusy();
      });
      child.process.stdin.write(`${line}\n`);
    }).catch((error) => {
      this.report(error);
      return silence();
    });
  }

  /** Wraps a hook so that its errors are recorded. Both hosts would block the tool on an error that reached them. */
  guard(hook) {
    return async (...given) => {
      try {
        return await hook(...given);
      } catch (error) {
        this.report(error);
      }
    };
  }

  /** The failure travels with the next request, and `touchjudge doctor` shows it. */
  report(error) {
    this.#failures = [...this.#failures.slice(-9), String(error?.message ?? error)];
  }

  /** The child finishes what it has, and exits at the end of its input. */
  stop() {
    const child = this.#release();
    child?.process.stdin.end();
    if (child) later(() => child.process.kill("SIGKILL"), STUCK);
  }

  #running() {
    if (!this.#child && Date.now() >= this.#restUntil) {
      try {
        this.#child = this.#start();
      } catch (error) {
        this.#rest(error.message);
      }
    }
    return this.#child;
  }

  #start() {
    const [program, ...rest] = JSON.parse(readFileSync(new URL("launch.json", import.meta.url), "utf8")).command;
    const child = { process: spawn(program, rest, { windowsHide: true }), heard: 0, complaint: "" };
    const { stdin, stdout, stderr } = child.process;
    child.process.on("error", (error) => this.#replace(child, error.message));
    child.process.on("close", (code, signal) => this.#replace(child, `ended (${signal ?? code}) ${child.complaint}`));
    for (const part of [stdin, stdout, stderr]) part.on("error", () => {});
    for (const part of [child.process, stdin, stdout, stderr]) part.unref?.();
    stderr.setEncoding("utf8").on("data", (text) => (child.complaint = (child.complaint + text).slice(-300)));
    let partial = "";
    stdout.setEncoding("utf8").on("data", (text) => {
      const lines = (partial + text).split("\n");
      partial = lines.pop();
      for (const line of lines) this.#receive(child, line);
    });
    return child;
  }

  #receive(child, line) {
    try {
      const answer = JSON.parse(line);
      child.heard += 1;
      this.#waiting.get(answer.id)?.(answer);
      if (!answer.busy) this.#waiting.delete(answer.id);
    } catch (error) {
      this.report(error);
    }
  }

  /** A slow child answers a ping and keeps its work. A frozen one does not. One that is starting cannot yet. */
  #overdue(child, request, deadline) {
    this.report(`no answer to ${request.payload?.type ?? request.kind} within ${deadline} ms`);
    const { heard } = child;
    if (!heard) return;
    child.process.stdin.write('{"id":0,"kind":"ping"}\n');
    later(() => child.heard === heard && this.#replace(child, "was frozen"), PING);
  }

  #replace(child, cause) {
    if (child !== this.#child) return;
    this.#release().process.kill("SIGKILL");
    if (!child.heard) return this.#rest(cause.trim());
    this.report(`the engine ${cause.trim()}`);
    // One that got no further than its greeting waits for the next request, so that a crash cannot loop.
    if (child.heard > 1) this.#running();
  }

  #release() {
    const child = this.#child;
    this.#child = undefined;
    for (const settle of this.#waiting.values()) settle({});
    this.#waiting.clear();
    return child;
  }

  /** A child that never spoke is not tried again at once, or each event would pay for a failed start. */
  #rest(cause) {
    if (!this.#restUntil) {
      const text = `touchjudge could not start, so nothing is checked. Run \`touchjudge doctor\`. Cause: ${cause}`;
      this.guard(this.#onOutage)(text);
    }
    this.#restUntil = Date.now() + REST;
    this.report(`the engine could not start: ${cause}`);
  }
}
