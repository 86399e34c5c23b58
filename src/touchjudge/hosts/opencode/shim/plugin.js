// Forwards OpenCode's hooks to the engine and carries out its replies. It decides nothing.

import { Session } from "./session.js";
import { DEADLINE, Transport } from "./transport.js";

const NAME = "touchjudge";

export async function Touchjudge({ client, directory }) {
  const toast = (message, variant = "warning") => {
    const duration = Math.min(30_000, 5000 + 40 * message.length);
    engine.guard(() => client.tui.showToast({ body: { title: NAME, message, variant, duration } }))();
  };
  let outage;
  const engine = new Transport((text) => (outage = text));
  const sessions = new Map();
  const windows = new Map();
  const world = { engine, client, directory, toast, sessions, windows };
  const open = (id, info) => sessions.get(id) ?? sessions.set(id, new Session(world, id, info)).get(id);

  // OpenCode takes its tools and commands from a plugin only now.
  const described = await engine.ask({ kind: "describe", session: { id: "", cwd: directory } }, DEADLINE.start);
  const { tools = [], commands = [] } = described;
  const ownCommands = new Set();

  /** A hook can stop what OpenCode is doing only by throwing. So this throws what `hook` returns, and nothing else. */
  const gate = (hook) => async (input, output) => {
    const reason = await engine.guard(hook)(input, output);
    if (reason) throw new Error(reason);
  };

  const tool = ({ name, description, schema }) => ({
    description,
    args: schema.properties,
    execute: async (input, { sessionID }) => {
      const { text, error } = await open(sessionID).ask({ kind: "tool", name, input }, DEADLINE.tool);
      if (text === undefined) throw new Error(error ?? "touchjudge did not answer. Go on without this tool.");
      return text;
    },
  });

  const events = {
    "session.created": ({ info }) => open(info.id, info),
    "session.deleted": async ({ info }) => {
      await sessions.get(info.id)?.end();
      sessions.delete(info.id);
    },
    "session.status": ({ sessionID, status }) => sessions.get(sessionID)?.statusChanged(status),
    "session.error": ({ sessionID, error }) => sessions.get(sessionID)?.failed(error),
    "session.idle": ({ sessionID }) => sessions.get(sessionID)?.idle(),
    "session.compacted": ({ sessionID }) => sessions.get(sessionID)?.afterCompaction(),
    "message.updated": ({ info }) => sessions.get(info.sessionID)?.messageUpdated(info),
    "message.part.updated": ({ part }) => open(part.sessionID).partUpdated(part),
  };

  return {
    tool: Object.fromEntries(tools.map((each) => [each.name, tool(each)])),

    // From `args` alone, OpenCode would make every parameter required.
    "tool.definition": engine.guard(({ toolID }, output) => {
      const ours = tools.find(({ name }) => name === toolID);
      if (ours) output.jsonSchema = ours.schema;
    }),

    config: engine.guard((config) => {
      config.command ??= {};
      const main = { name: NAME, description: "Show the status, or switch touchjudge and its capabilities" };
      for (const { name, description } of [main, ...commands].filter(({ name }) => !config.command[name])) {
        config.command[name] = { description, template: name };
        ownCommands.add(name);
      }
    }),

    "command.execute.before": gate(({ command, sessionID, arguments: rest }, { parts }) => {
      if (!ownCommands.has(command)) return open(sessionID).expectTemplate();
      return open(sessionID).command(`${command} ${rest}`, parts);
    }),

    "chat.message": gate(({ sessionID }, output) => {
      // Nobody was listening for a toast when the plugin loaded.
      if (outage) toast(outage);
      outage = undefined;
      return open(sessionID).prompt(output);
    }),

    "shell.env": gate(({ sessionID, callID }) => sessions.get(sessionID)?.beforeShell(callID)),
    "tool.execute.before": gate((input, output) => open(input.sessionID).beforeTool(input, output)),
    "tool.execute.after": engine.guard((input, output) => open(input.sessionID).afterTool(input, output)),
    "experimental.text.complete": engine.guard((input, output) => open(input.sessionID).text(input, output)),
    "experimental.session.compacting": engine.guard((input, output) => open(input.sessionID).beforeCompaction(output)),

    "experimental.chat.messages.transform": engine.guard((_input, { messages }) =>
      sessions.get(messages.at(-1)?.info.sessionID)?.beforeRequest(messages),
    ),

    "experimental.chat.system.transform": engine.guard(({ sessionID, model }, { system }) => {
      windows.set(`${model.providerID}/${model.id}`, model.limit?.context);
      const block = sessions.get(sessionID)?.block;
      if (block) system.push(block);
    }),

    event: engine.guard(({ event }) => events[event.type]?.(event.properties)),

    dispose: engine.guard(async () => {
      await Promise.all([...sessions.values()].map((session) => session.end()));
      engine.stop();
    }),
  };
}
