import { api as root, onProject } from "./base.ts";

const api = root.agents;

export const agents = {
  list: api.list.handler(({ context: { engine }, input: { refresh } }) =>
    Promise.all(
      engine.agents.definitions.map(({ id }) => {
        const wanted = Array.isArray(refresh) ? refresh.includes(id) : refresh;
        return (!wanted && engine.agents.lastStatus(id)) || engine.agents.check(id);
      }),
    ),
  ),
  commands: api.commands.handler(
    onProject(async (engine, { path, trusted }, { agent }) =>
      (await engine.agents.load(agent)).commands({ cwd: path, projectPath: path, trusted }),
    ),
  ),
  connect: api.connect.handler(async ({ context: { engine }, input: { agent, form, values } }) => {
    const fields = engine.agents.definition(agent).connectionForms.find(({ id }) => id === form)?.fields;
    if (!fields) throw new Error(`There is no form "${form}".`);
    for (const { name, label, optional, secret } of fields) {
      if (!values[name] && !optional) throw new Error(`${label} is missing.`);
      if (secret) engine.secrets.add(values[name] ?? "");
    }
    await (await engine.agents.load(agent)).connect(form, values);
    await engine.agents.checkAnew(agent);
  }),
  disconnect: api.disconnect.handler(async ({ context: { engine }, input: { agent, connection } }) => {
    await (await engine.agents.load(agent)).disconnect(connection);
    await engine.agents.checkAnew(agent);
  }),
};
