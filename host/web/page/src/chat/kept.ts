// What a person has typed stays in this browser until the daemon has it. A phone may end the tab at any moment.

interface Kept<T> {
  get(): T | undefined;
  set(value: T | undefined): void;
}

export function kept<T>(name: string): Kept<T> {
  return {
    get: () => JSON.parse(localStorage.getItem(name) ?? "null") ?? undefined,
    set: (value) =>
      value === undefined ? localStorage.removeItem(name) : localStorage.setItem(name, JSON.stringify(value)),
  };
}
