import type { Api, Form, Permission, PermissionReply, Question } from "./host.ts";

type Maybe<T> = T | undefined | Promise<T | undefined>;

/** A handler that returns nothing leaves the matter open. */
export interface Handlers {
  onQuestion?: (question: Question) => Maybe<string>;
  onPermission?: (permission: Permission) => Maybe<PermissionReply>;
}

function questionsOf(form: Form): Question[] {
  const answers = new Map<number, string>();
  return form.questions.map((question, index) => ({
    ...question,
    session: form.session,
    dismiss: form.dismiss,
    async answer(text) {
      answers.set(index, text);
      if (answers.size === form.questions.length) await form.submit(form.questions.map((_, i) => answers.get(i) ?? ""));
    },
  }));
}

/** Keeps all that the user was asked, and answers through the test's handlers. */
export class Human {
  readonly questions: Question[] = [];
  readonly permissions: Permission[] = [];
  /** What no handler has answered and no test has taken yet. */
  readonly open = { questions: [] as Question[], permissions: [] as Permission[] };
  readonly #seen = new Set<string>();

  constructor(
    private readonly handlers: Handlers,
    private readonly onError: (error: unknown) => void,
  ) {}

  async look(api: Api): Promise<void> {
    const [forms, permissions] = await Promise.all([api.forms(), api.permissions()]);
    const isNew = ({ id }: { id: string }) => !this.#seen.has(id) && this.#seen.add(id);
    for (const question of forms.filter(isNew).flatMap(questionsOf)) this.#ask(question).catch(this.onError);
    for (const permission of permissions.filter(isNew)) this.#request(permission).catch(this.onError);
  }

  async #ask(question: Question): Promise<void> {
    this.questions.push(question);
    const answer = await this.handlers.onQuestion?.(question);
    if (answer === undefined) this.open.questions.push(question);
    else await question.answer(answer).catch(unlessGone);
  }

  async #request(permission: Permission): Promise<void> {
    this.permissions.push(permission);
    const reply = await this.handlers.onPermission?.(permission);
    if (reply === undefined) this.open.permissions.push(permission);
    else await permission.reply(reply).catch(unlessGone);
  }
}

/** One reply can settle a session's other requests, and a test may kill the host under an answer. */
function unlessGone(error: { status?: number }): void {
  if (error.status && error.status !== 404) throw error;
}
