// One OpenCode session. OpenCode spreads each fact over several hooks and events, so this gathers them.
// A method that returns text asks the plugin to stop the action, with that reason.

import { DEADLINE } from "./transport.js";

const LOOKUP = 500;
const REPEATS = [800, 2500];
const TO_PARENT = "[touchjudge] The subagent could not be sent back, so this message for it comes to you:";

const paragraphs = (...texts) => texts.filter(Boolean).join("\n\n");
const contextOf = (reply) => paragraphs(...(reply.context ?? []));
const synthetic = (text) => ({ type: "text", text, synthetic: true, metadata: { touchjudge: true } });
const partOf = (message, id, text) => ({ ...synthetic(text), id, sessionID: message.sessionID, messageID: message.id });

export class Session {
  block = "";
  #world;
  #id;
  #parent;
  #started;
  #busy = false;
  #template = false;
  /** The agent and model of the last prompt. Our own messages name them, or OpenCode would switch to its defaults. */
  #speaker = {};
  #turn;
  #ending;
  #usage;
  #compaction;
  #trigger = {};
  #calls = new Set();
  #shells = new Map();
  #userShells = new Set();
  /** Work that the next model request has to wait for. OpenCode does not await its event hook. */
  #inFlight = new Set();
  #notes = [];
  /** Context that OpenCode gave no way to store, by message or call. It is added to each request anew. */
  #attached = new Map();

  constructor(world, id, info) {
    this.#world = world;
    this.#id = id;
    this.#started = world.engine.guard(() => this.#start(info))();
  }

  async ask(request, deadline) {
    await this.#started;
    return this.#exchange(request, deadline);
  }

  end() {
    if (!this.#parent) return this.#send("session.end");
  }

  statusChanged(status) {
    this.#busy = status.type !== "idle";
  }

  failed(error) {
    // OpenCode recovers from an overflow by compacting.
    if (this.#turn && error?.name !== "ContextOverflowError") this.#turn.error = error;
  }

  expectTemplate() {
    this.#template = true;
  }

  async command(line, parts) {
    const { reply, error } = await this.ask({ kind: "command", line }, DEADLINE.command);
    if (error) this.#world.toast(error, "error");
    this.#notes.push(contextOf(reply));
    if (reply.compact !== undefined) this.#background(() => this.#compact(reply.compact));
    // Left alone, a command always ends in a model request.
    if (!reply.follow_up) return error ?? reply.notices?.join("\n") ?? "touchjudge ran the command.";
    parts.splice(0, parts.length, { type: "text", text: reply.follow_up });
    this.expectTemplate();
  }

  async prompt({ message, parts }) {
    if (parts.length && parts.every((part) => part.synthetic && part.metadata?.touchjudge)) return;
    const template = this.#template;
    this.#template = false;
    const texts = parts.filter((part) => part.type === "text");
    const reply = await this.#send("chat.message", { output: { parts: texts }, template });
    if (reply.deny) return this.#refuse(reply.deny);
    this.#speaker = { agent: message.agent, model: message.model, variant: message.model?.variant };
    this.#turn = { texts: [], counted: new Set() };
    const text = this.#takeNotes(reply);
    if (text) parts.push(partOf(message, `${parts.at(-1).id}z`, text));
  }

  /** `shell.env` runs for the agent's commands and the user's alike. The user's had no `tool.execute.before`. */
  async beforeShell(callID) {
    const part = this.#shells.get(callID);
    if (!part) return;
    const { deny } = await this.#send("shell.user", { part });
    if (deny) return this.#refuse(deny);
    this.#userShells.add(callID);
  }

  async beforeTool(input, output) {
    this.#calls.add(input.callID);
    this.#shells.delete(input.callID);
    const { deny } = await this.#send("tool.execute.before", { input, output });
    if (deny) this.#calls.delete(input.callID);
    return deny;
  }

  async afterTool(input, output) {
    this.#calls.delete(input.callID);
    if (!output) return;
    // A subagent's report is handed over before it can be sent back, so its parent gets the objection.
    const subagent = input.tool === "task" ? this.#world.sessions.get(output.metadata?.sessionId) : undefined;
    const objection = subagent && !output.metadata.background && (await subagent.#endTurn())?.follow_up;
    const content = output.content?.filter((part) => part.type === "text");
    const metadata = { exit: output.metadata?.exit };
    const result = { output: output.output, content, isError: output.isError, metadata };
    const reply = await this.#send("tool.execute.after", { input, output: result });
    const text = paragraphs(contextOf(reply), objection && `${TO_PARENT}\n${objection}`);
    if (!text) return;
    if (content) output.content.push({ type: "text", text });
    else output.output += `\n\n${text}`;
  }

  async text({ messageID }, { text }) {
    if (this.#compaction) return void this.#compaction.texts.push(text);
    this.#turn?.texts.push({ messageID, text });
    await this.#send("experimental.text.complete", { output: { text }, model: this.#speaker.model?.modelID });
  }

  messageUpdated(info) {
    const turn = this.#turn;
    if (!turn || info.role !== "assistant" || info.summary || turn.counted.has(info.id)) return;
    turn.info = info;
    if (!info.time.completed) return;
    turn.counted.add(info.id);
    if (info.finish) this.#usage = info.tokens;
    return this.#send("message.updated", { input: { properties: { info } } });
  }

  partUpdated(part) {
    if (part.type === "compaction") this.#trigger.auto = part.auto;
    if (part.type !== "tool") return;
    const { callID, state } = part;
    if (state.status === "error" && this.#calls.delete(callID)) {
      // A tool that fails skips tool.execute.after.
      this.#background(async () => {
        const text = contextOf(await this.#send("message.part.updated", { input: { properties: { part } } }));
        if (text) this.#attached.set(callID, text);
      });
    } else if (state.status === "running") {
      if (part.tool === "bash" && !this.#calls.has(callID)) this.#shells.set(callID, part);
    } else if (this.#shells.delete(callID) && this.#userShells.delete(callID)) {
      return this.#send("shell.user", { part });
    }
  }

  async beforeCompaction(output) {
    this.#compaction = { ...this.#trigger, texts: [] };
    this.#trigger = {};
    const { auto, instructions = "", ours } = this.#compaction;
    const { focus = "" } = await this.#send("experimental.session.compacting", { auto, ours });
    output.context.push(...[instructions, instructions.includes(focus) ? "" : focus].filter(Boolean));
  }

  afterCompaction(failed = false) {
    if (!this.#compaction) return;
    const { texts, auto, ours } = this.#compaction;
    const payload = { summary: texts.join("\n"), auto, ours, failed, tokens: this.#usage };
    this.#compaction = undefined;
    if (!failed) this.#usage = undefined;
    this.#background(async () => this.#notes.push(contextOf(await this.#send("session.compacted", payload))));
  }

  /** Also runs on what is about to be summarised. Events may lag behind it, so it looks for itself. */
  async beforeRequest(messages) {
    if (this.#compaction?.texts.length) this.afterCompaction();
    for (const part of messages.at(-1).parts) if (part.state?.status === "error") this.partUpdated(part);
    await Promise.all(this.#inFlight);
    const last = messages.findLast(({ info }) => info.role === "user")?.info.id;
    const text = this.#compaction || !last ? "" : this.#takeNotes();
    if (text) this.#attached.set(last, paragraphs(this.#attached.get(last), text));
    if (!this.#attached.size) return;
    for (const { info, parts } of messages) {
      for (const { callID, state } of parts) {
        if (state?.status === "error" && this.#attached.has(callID)) state.error += `\n\n${this.#attached.get(callID)}`;
      }
      if (this.#attached.has(info.id)) parts.push(partOf(info, `prt_${info.id}`, this.#attached.get(info.id)));
    }
  }

  async idle() {
    this.#busy = false;
    this.afterCompaction(!this.#compaction?.texts.length);
    const reply = this.#turn ? await this.#endTurn() : undefined;
    if (this.#parent) return;
    await Promise.all(this.#inFlight);
    this.#notes.push(contextOf(reply ?? {}));
    // The user may have gone on meanwhile. The notes then join that turn.
    if (this.#turn || this.#busy) return;
    if (reply?.follow_up) return this.#post("promptAsync", { parts: [{ type: "text", text: reply.follow_up }] });
    const text = this.#takeNotes();
    if (text) await this.#post("prompt", { noReply: true, parts: [synthetic(text)] });
    if (!reply) return;
    const { providerID, modelID } = this.#speaker.model;
    const size = { tokens: this.#usage, window: this.#world.windows.get(`${providerID}/${modelID}`) };
    const { compact } = await this.#send("session.settled", size, DEADLINE.idle);
    if (compact !== undefined && !this.#turn && !this.#busy) await this.#compact(compact);
  }

  #endTurn() {
    if (this.#turn) {
      const { texts, info, error } = this.#turn;
      const text = texts.filter(({ messageID }) => messageID === info?.id).map((each) => each.text);
      this.#turn = undefined;
      const ending = { text: text.join("\n"), finish: info?.finish, error: error ?? info?.error };
      // A subagent ends with its turn, which hands its changes and runs to the main agent.
      const sent = [this.#send("session.idle", ending), this.#parent && this.#send("session.end")];
      this.#ending = Promise.all(sent).then(([reply]) => reply);
    }
    return this.#ending;
  }

  async #compact(instructions) {
    const path = { id: this.#id };
    const { session } = this.#world.client;
    const lastPrompt = async () => (await session.messages({ path })).data.findLast(({ info }) => info.model).info;
    const { providerID, modelID } = this.#speaker.model ?? (await lastPrompt()).model;
    this.#trigger = { ours: true, instructions };
    // Not awaited: it returns when the summary is written, and the summary's request waits for our work.
    this.#world.engine.guard(() => session.summarize({ path, body: { providerID, modelID }, throwOnError: true }))();
  }

  async #start(created) {
    const { client, engine } = this.#world;
    const lookup = () => client.session.get({ path: { id: this.#id }, signal: AbortSignal.timeout(LOOKUP) });
    this.#parent = (created ?? (await engine.guard(lookup)())?.data)?.parentID;
    // Not awaited, so that the first event has one deadline and not two. The engine keeps them in order.
    this.#exchange({ kind: "event", payload: { type: "session.created", resumed: !created } });
  }

  async #exchange(request, deadline) {
    const { engine, directory, toast } = this.#world;
    const session = { id: this.#id, parent: this.#parent && this.#root(), cwd: directory };
    const answer = await engine.ask({ ...request, session }, deadline);
    const { prompt_block = this.block, notices } = answer.reply;
    this.block = prompt_block;
    if (notices?.length) toast(notices.join("\n"), request.kind === "command" ? "info" : "warning");
    return answer;
  }

  async #send(type, fields, deadline) {
    return (await this.ask({ kind: "event", payload: { type, ...fields } }, deadline)).reply;
  }

  #root() {
    return this.#parent ? (this.#world.sessions.get(this.#parent)?.#root() ?? this.#parent) : this.#id;
  }

  #post(method, body) {
    const request = { path: { id: this.#id }, body: { ...this.#speaker, ...body }, throwOnError: true };
    return this.#world.client.session[method](request);
  }

  #background(work) {
    const running = this.#world.engine.guard(work)();
    this.#inFlight.add(running);
    running.then(() => this.#inFlight.delete(running));
  }

  #takeNotes(reply = {}) {
    return paragraphs(...this.#notes.splice(0), contextOf(reply));
  }

  /** The client sees a thrown error as a failed request. Its toast about that replaces ours, so ours repeats. */
  #refuse(reason) {
    this.#world.toast(reason, "error");
    for (const delay of REPEATS) setTimeout(() => this.#world.toast(reason, "error"), delay).unref?.();
    return reason;
  }
}
