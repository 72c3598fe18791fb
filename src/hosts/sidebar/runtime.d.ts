// Both hosts hand these modules to a TUI plugin, so they are not installed. This is as much as the sidebar uses.

declare module "solid-js" {
  export function createSignal<T>(value: T, options?: { equals(a: T, b: T): boolean }): [() => T, (value: T) => void];
  export function createMemo<T>(
    work: () => T,
    first: undefined,
    options: { equals(a: unknown, b: unknown): boolean },
  ): () => T;
  export function createEffect(work: () => void): void;
  export function onCleanup(work: () => void): void;
}

declare module "@opentui/solid/jsx-runtime" {
  export function jsx(tag: string, props: object): object;
}
