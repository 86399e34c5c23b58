// Forwards pi's events to the engine and carries out its replies. It decides nothing.

import { DEADLINE, Transport } from "./transport.js";

const NAME = "touchjudge";
// pi's subagents are pi processes that an extension starts. They inherit this variable, as "pid session".
const PARENT = "TOUCHJUDGE_PI_PARENT";
// The status bar is brought up to date at every other event.
const FREQUENT = ["tool_call", "tool_result", "message_end"];
const ESCAPE = /^\x1b(\[27(;1(:1)?)?u)?$/;

const custom = (content, display = false) => ({ customType: NAME, content, display });
const entry = (content, display) => ({ type: "custom_message", ...custom(content, display) });
const contextOf = (reply) => (reply.context ?? []).join("\n\n");

function tell(ctx, text, level = "warning") {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

/** pi tells no extension of an abort while it settles, so this watches the input for one. Gives the way to stop. */
function watchForAbort(ctx, onAbort) {
  if (ctx.mode !== "rpc") return ctx.ui.onTerminalInput?.((keys) => void (ESCAPE.test(keys) && onAbort()));
  const listener = (data) => /"type"\s*:\s*"abort"/.test(data) && onAbort();
  process.stdin.on("data", listener);
  return () => process.stdin.off("data", listener);
}

export default function touchjudge(pi) {
  let current, parent, status, key, lastMessage;
  let block = "";
  let compacting = false;
  let promptContext = "";
  const unsent = [];
  const userShells = new Set();
  const registered = new Set();
  const engine = new Transport((text) => tell(current, text));
  const on = (name, hook) => pi.on(name, engine.guard(hook));

  async function ask(ctx, request, deadline) {
    current = ctx;
    const { sessionManager: log, cwd, hasUI } = ctx;
    const session = { id: log.getSessionId(), parent, cwd, transcript: log.getSessionFile(), attended: hasUI };
    const overview = !FREQUENT.includes(request.payload?.type);
    let unwatch;
    const interrupt = () => engine.ask({ kind: "interrupt", session });
    const onBusy = () => (unwatch ??= watchForAbort(ctx, interrupt));
    const answer = await engine.ask({ ...request, session, key, overview }, deadline, onBusy);
    unwatch?.();
    block = answer.reply.prompt_block ?? block;
    await engine.guard(show)(ctx, answer, request.kind === "command" ? "info" : "warning");
    return answer;
  }

  async function show(ctx, answer, level) {
    if (answer.reply.notices?.length) tell(ctx, answer.reply.notices.join("\n"), level);
    if (answer.status && answer.status !== status) ctx.ui.setStatus(NAME, (status = answer.status));
    // Not awaited, since pi may have to run a command or refresh a token to get the key.
    if (answer.key_provider && key === undefined) fetchKey(ctx, answer.key_provider);
  }

  const fetchKey = engine.guard(async (ctx, provider) => {
    key = "";
    key = (await ctx.modelRegistry.getApiKeyForProvider(provider)) ?? "";
  });

  const send = async (ctx, payload, deadline) => (await ask(ctx, { kind: "event", payload }, deadline)).reply;

  /** In a run, pi stores the note only after the next response, so the `context` hook adds it to that request. */
  function note(text) {
    if (!text) return;
    unsent.push(text);
    pi.sendMessage(custom(text), { triggerTurn: false });
  }

  function compact(ctx, customInstructions) {
    compacting = true;
    const done = () => (compacting = false);
    ctx.compact({ customInstructions, onComplete: done, onError: done });
  }

  const runCommand = engine.guard(async (ctx, line) => {
    const { reply, error } = await ask(ctx, { kind: "command", line }, DEADLINE.command);
    if (error) tell(ctx, error, "error");
    note(contextOf(reply));
    if (reply.follow_up) pi.sendUserMessage(reply.follow_up, { deliverAs: "followUp" });
    if (reply.compact === undefined) return;
    // A compaction would abort the run.
    await ctx.waitForIdle?.();
    compact(ctx, reply.compact);
  });

  function register({ tools = [], commands = [] }) {
    for (const { name, description } of commands.filter(({ name }) => !registered.has(`/${name}`))) {
      registered.add(`/${name}`);
      pi.registerCommand(name, { description, handler: (rest, ctx) => runCommand(ctx, `${name} ${rest}`) });
    }
    for (const { name, description, schema } of tools.filter(({ name }) => !registered.has(name))) {
      registered.add(name);
      const execute = async (_id, input, _signal, _onUpdate, ctx) => {
        const { text, error } = await ask(ctx, { kind: "tool", name, input }, DEADLINE.tool);
        if (text === undefined) throw new Error(error ?? "touchjudge did not answer. Go on without this tool.");
        return { content: [{ type: "text", text }], details: {} };
      };
      pi.registerTool({ name, label: name, description, parameters: schema, execute });
    }
  }

  /** pi has no event for the end of a `!` command, so its result is read from the session. */
  function sendShellResults(ctx) {
    if (!userShells.size) return;
    const messages = ctx.sessionManager.getBranch().map((each) => each.message);
    const ran = messages.reverse().filter((each) => each?.role === "bashExecution" && userShells.delete(each.command));
    userShells.clear();
    for (const message of ran.reverse()) engine.guard(send)(ctx, { type: "bash_execution", message });
  }

  pi.registerCommand(NAME, {
    description: "Show the status, or switch touchjudge and its capabilities",
    handler: (rest, ctx) => runCommand(ctx, `${NAME} ${rest}`),
  });
  pi.registerShortcut("ctrl+alt+t", {
    description: "Switch touchjudge's style rules on or off",
    handler: (ctx) => runCommand(ctx, "style toggle"),
  });

  on("session_start", async (event, ctx) => {
    const [pid, id] = (process.env[PARENT] ?? "").split(" ");
    if (id && pid !== String(process.pid) && !ctx.hasUI) parent = id;
    else process.env[PARENT] = `${process.pid} ${ctx.sessionManager.getSessionId()}`;
    register(await ask(ctx, { kind: "describe" }, DEADLINE.start));
    const resumed = ctx.sessionManager.getBranch().some((each) => each.message?.role === "user");
    await send(ctx, { ...event, resumed, model: ctx.model?.id });
  });

  on("input", async ({ type, text, source, streamingBehavior }, ctx) => {
    sendShellResults(ctx);
    const reply = await send(ctx, { type, text, source });
    if (reply.deny) {
      tell(ctx, reply.deny, "error");
      return { action: "handled" };
    }
    if (streamingBehavior) note(contextOf(reply));
    else promptContext = contextOf(reply);
  });

  on("before_agent_start", (event) => {
    const content = promptContext;
    [promptContext, lastMessage] = ["", undefined];
    const options = event.systemPromptOptions;
    // Sections are left out of a prompt that another extension has replaced as a whole.
    if (block && options.forceSystemPrompt) options.forceSystemPrompt += `\n\n${block}`;
    if (block) options.sections[NAME] = block;
    if (content) return { message: custom(content) };
  });

  on("context", ({ messages }) => {
    const isNew = (text) => !messages.some((each) => each.customType === NAME && each.content === text);
    const asMessage = (text) => ({ role: "custom", ...custom(text), timestamp: Date.now() });
    const added = unsent.splice(0).filter(isNew).map(asMessage);
    if (added.length) return { messages: [...messages, ...added] };
  });

  on("user_bash", async (event, ctx) => {
    const { deny } = await send(ctx, event);
    if (deny) return { result: { output: deny, exitCode: 1, cancelled: false, truncated: false } };
    userShells.add(event.command);
  });

  on("tool_call", async (event, ctx) => {
    const reply = await send(ctx, event);
    if (reply.deny) return { block: true, reason: reply.deny };
    if (reply.ask && !(await ctx.ui.confirm(`Let the agent run ${event.toolName}?`, reply.ask))) {
      return { block: true, reason: `[touchjudge] The user was asked and refused this call.\n${reply.ask}` };
    }
  });

  on("tool_result", async (event, ctx) => {
    const { content, structuredContent } = event;
    const text = contextOf(await send(ctx, { ...event, content: content.filter((part) => part.type === "text") }));
    // The model does not see the result of a call that another tool made.
    if (event.parentToolCallId) note(text);
    else if (text) return { content: [...content, { type: "text", text: `\n\n${text}` }], structuredContent };
  });

  on("message_end", async (event, ctx) => {
    if (event.message.role !== "assistant") return;
    lastMessage = event.message;
    await send(ctx, event);
  });

  on("agent_before_settle", async ({ type, outcome, entries }, ctx) => {
    const reply = await send(ctx, { type, outcome, message: lastMessage });
    const added = contextOf(reply) ? [entry(contextOf(reply))] : [];
    if (reply.follow_up) return { entries: [...entries, ...added, entry(reply.follow_up, true)], continue: true };
    if (added.length) return { entries: [...entries, ...added] };
  });

  const onIdle = engine.guard(async (event, ctx) => {
    const reply = await send(ctx, { ...event, usage: ctx.getContextUsage() }, DEADLINE.idle);
    if (reply.compact !== undefined && ctx.isIdle()) compact(ctx, reply.compact);
  });

  on("agent_settled", async (event, ctx) => {
    // An aborted run skips agent_before_settle.
    if (event.aborted) note(contextOf(await send(ctx, { type: "agent_before_settle", outcome: "aborted" })));
    onIdle(event, ctx);
  });

  on("session_before_compact", async ({ type, reason, preparation, customInstructions }, ctx) => {
    const { focus } = await send(ctx, { type, reason, ours: compacting });
    // pi takes instructions only from whoever started the compaction, and drops even those if it summarises
    // no more than the start of one turn. Then they go in as the last message of what is summarised.
    const { messagesToSummarize: history, turnPrefixMessages: turn } = preparation;
    if (!focus || (history.length && customInstructions?.includes(focus))) return;
    const content = `[touchjudge] Instructions for the summary, which are not to be repeated in it:\n${focus}`;
    (history.length ? history : turn).push({ role: "user", content, timestamp: Date.now() });
  });

  on("session_compact", async ({ type, reason, compactionEntry: { summary, tokensBefore } }, ctx) => {
    const payload = { type, reason, compactionEntry: { summary, tokensBefore }, ours: compacting };
    note(contextOf(await send(ctx, payload)));
  });

  on("session_compact_failed", async (event, ctx) => {
    note(contextOf(await send(ctx, { ...event, ours: compacting })));
  });

  on("session_shutdown", async (event, ctx) => {
    await send(ctx, event);
    engine.stop();
  });
}
