import { useEffect, useState } from "preact/hooks";

/** State that survives a reload, and that other tabs share. Give the component a new key with a new `key`. */
export function useStored<T>(key: string, empty: T): [T, (value: T) => void] {
  const read = (): T => JSON.parse(localStorage.getItem(key) ?? "null") ?? empty;
  const [value, setValue] = useState(read);
  useEffect(() => {
    const follow = (event: StorageEvent): unknown => event.key === key && setValue(read);
    addEventListener("storage", follow);
    return () => removeEventListener("storage", follow);
  }, [key]);
  const store = (changed: T): void => {
    setValue(changed);
    if (JSON.stringify(changed) === JSON.stringify(empty)) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(changed));
  };
  return [value, store];
}
