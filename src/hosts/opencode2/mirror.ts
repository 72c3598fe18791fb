import type { Context, Registration } from "./context.ts";

function replace(target: object, source: object): void {
  for (const key of Object.keys(target)) delete (target as Record<string, unknown>)[key];
  Object.assign(target, structuredClone(source));
}

/** Gives a workspace the project's agents, providers and models, in place of those of its copy, which agents can change. */
export async function mirror(project: Context, workspace: Context): Promise<Registration[]> {
  const [agents, providers, models] = await Promise.all([
    project.agent.list(),
    project.provider.list(),
    project.model.list(),
  ]);
  return Promise.all([
    workspace.agent.transform((editor) => {
      for (const { id } of editor.list()) if (!agents.data.some((one) => one.id === id)) editor.remove(id);
      for (const agent of agents.data) editor.update(agent.id, (own) => replace(own, agent));
    }),
    workspace.provider.transform((editor) => {
      for (const provider of providers.data) editor.update(provider.id, (own) => replace(own, provider));
    }),
    workspace.model.transform((editor) => {
      for (const model of models.data) editor.update(model.providerID, model.id, (own) => replace(own, model));
    }),
  ]);
}
