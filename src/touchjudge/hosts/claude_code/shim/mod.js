// Does what no settings hook can: it starts the compaction that the engine asks for, answers our commands,
// and keeps a deliberate stop from reading as a fault. It decides nothing.
// Whatever goes wrong here, Claude Code goes on as if there were no mod.

import { COMMAND, SLASH_COMMANDS } from "./launch.js";

// Milliseconds on top of a hook's deadline, which leave room for the judge of a compaction.
const JUDGE = 8000;
const MARK = "[touchjudge]";
const AS_AN_ERROR = /^PreToolUse:\S+ hook error: (?=\[touchjudge\])/;

/** The engine's answer, which is empty if it has none. */
async function ask($, payload) {
  try {
    const deadline = (Number(await $.env.get("TOUCHJUDGE_DEADLINE_MS")) || 0) + JUDGE;
    const stdin = JSON.stringify({ ...payload, session_id: await $.session.id(), cwd: await $.session.cwd() });
    const env = { TOUCHJUDGE_DEADLINE_MS: String(deadline) };
    return JSON.parse((await $.process.run(COMMAND, { stdin, env, timeoutMs: deadline + 1000 })).stdout);
  } catch {
    return {};
  }
}

/** No command may be run from inside a hook that the turn waits for. This one queues until the session is idle. */
function compact($, args) {
  if (args === undefined) return;
  $.clock.after(0, async () => {
    try {
      await $.command.run({ command: "compact", args });
    } catch (error) {
      $.ui.log(`The compaction did not start (${error}). Type /compact.`);
    }
  });
}

/** A hook can answer a command only by blocking it as a prompt, which leaves it in the input box. */
async function runCommand($, event, next) {
  if (!SLASH_COMMANDS.includes(event.command)) return next(event);
  const prompt = `${event.command} ${event.args}`;
  const answer = await ask($, { hook_event_name: "ModCommand", prompt, origin: event.origin?.kind });
  if (answer.text === undefined) return next(event);
  compact($, answer.compact);
  if (answer.prompt) $.clock.after(0, () => $.prompt.submit({ text: answer.prompt }));
  return { text: answer.text || undefined, isTextDisplayOnly: true };
}

/** As context our words send the agent back just the same, and are not shown as a problem with the hook. */
async function sendBack($, event, next) {
  const result = await next(event);
  const { block, additionalContext = [], ...rest } = result ?? {};
  return block?.startsWith(MARK) ? { ...rest, additionalContext: [...additionalContext, block] } : result;
}

export function register(on) {
  // The Stop hook inherits this variable, and leaves the budget to us.
  on("turn.start", async ($, event, next) => {
    await $.env.set("TOUCHJUDGE_MOD_SESSION", await $.session.id());
    return next(event);
  });

  on("session.end", async ($, event, next) => {
    await $.env.set("TOUCHJUDGE_MOD_SESSION", undefined);
    return next(event);
  });

  // Awaited, or the next prompt's hook would find the session locked while the judge thinks.
  on("turn.complete", async ($, event, next) => {
    const result = await next(event);
    const { tokens, window } = (await $.session.usage()).context;
    const { agentId: agent_id, reason } = event;
    const answer = await ask($, { hook_event_name: "ModTurnComplete", agent_id, reason, tokens, window });
    if (answer.text) $.ui.log(answer.text);
    compact($, answer.compact);
    return result;
  });

  on("tool.check", async ($, event, next) => {
    const result = await next(event);
    return AS_AN_ERROR.test(result.reason ?? "") ? { ...result, reason: result.reason.replace(AS_AN_ERROR, "") } : result;
  });

  on("classic.Stop", sendBack);
  on("command.run", runCommand);
}
