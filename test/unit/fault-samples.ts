/** Programs that compile, with what each line's fault should be after `=>` in its comment. */
export const SAMPLES = {
  "a.ts": `import { join } from "node:path";
type Mode = 1 | true;
const LIMIT = 10; // => \`10\` to \`9\`
export function total(items: number[], mode?: Mode): number {
  // 1 + 2
  console.log("total", 1 + 2);
  if (items[0] > LIMIT) throw new Error("too big"); // => condition never holds
  if (!mode) return 0; // => \`0\` to \`1\`
  let sum = 0; // => \`0\` to \`1\`
  for (let i = 0; i < 3; i++) {
    sum += items[i]; // => \`+=\` to \`-=\`
  }
  while (sum > 100) {
    sum -= 7;
  }
  items.push(sum); // => call dropped
  return Math.max(sum, LIMIT); // => \`max\` to \`min\`
}
export const small = (n: number) => (n < LIMIT ? n : LIMIT); // => condition negated
export const nameOf = (dir: string) => join(dir); // => returned value dropped
export const names = (dirs: string[]) => dirs.map((dir) => join(dir)); // => returned value dropped
setTimeout(() => total([]));
export function under(dir: string): string {
  return join(dir, dir); // => returned value dropped
}
if (import.meta.vitest) {
  total([1 + 2]);
}
`,
  "a.jsx": `const fs = require("fs");
export function Badge({ count }) {
  "use strict";
  return <b>{count * 2}</b>; // => \`*\` to \`+\`
}
`,
  "a.py": `import logging
def total(items: list[int], start=0) -> int:  # => \`0\` to \`1\`
    """Adds 1 + 2."""
    logging.info("total %d", 1)
    if start < 0:  # => condition never holds
        raise ValueError("negative")
    elif start == 5:  # => condition negated
        return f"{start}"  # => \`X\` added to the string
    items.append(start)  # => call dropped
    if start > 9: items.clear()  # => condition negated
    return sum(items)  # => returned value dropped
if __name__ == "__main__":
    total([1])
`,
  "a.go": `package a

import (
	"fmt"
	"sort"
)

type Row struct {
	Cells [2]int \`json:"cells"\`
}

func Total(items []int, limit int) (int, error) {
	fmt.Println("total", 1)
	if n := limit; n < 0 { // => condition negated
		return limit, fmt.Errorf("negative")
	}
	if limit > 99 { // => condition never holds
		panic("too big")
	}
	sort.Ints(items) // => call dropped
	sum := 0 // => \`0\` to \`1\`
	for _, item := range items {
		sum += item // => \`+=\` to \`-=\`
	}
	other := sum
	sum = other // => assignment dropped
	return sum * limit, nil // => \`*\` to \`+\`
}

func (r Row) Name(n int) string {
	return fmt.Sprint(n) // => returned value changed
}

func Find(items []int, n int) int {
	get := func() []int {
		return items
	}
	return sort.SearchInts(get(), n) // => returned value changed
}
`,
  "a.rs": `pub fn total(items: &mut Vec<u8>, pair: (u8, u8)) -> u8 {
    println!("total {}", 1);
    let top: [u8; 1] = [255]; // => \`255\` to \`254\`
    if let Some(first) = items.first() {
        return *first; // => returned value changed
    }
    if pair.0 == top[0] { // => condition negated
        items.push(pair.1); // => call dropped
    }
    pair.0 + pair.1 // => \`+\` to \`*\`
}
pub fn label(n: u8) -> String {
    match n {
        1 => String::new(),
        _ => format!("{n} items"), // => \`X\` added to the string
    }
}
pub fn size(text: &str) -> usize {
    text.len() // => returned value changed
}
#[cfg(test)]
mod tests {
    #[test]
    fn adds() { assert!(1 + 1 == 2); let _ = 3; }
}
`,
  "A.java": `import java.util.List;
class A {
  private final int limit;
  A(int limit) {
    this.limit = limit;
  }
  @SuppressWarnings("all")
  boolean fits(List<Integer> items, String name) {
    System.out.println("fits" + 1);
    if (limit < 0) throw new IllegalStateException("negative"); // => condition never holds
    items.add(limit); // => call dropped
    int room = limit > 5 ? limit : 5; // => condition negated
    if (room == 7) { // => condition negated
      return false; // => \`false\` to \`true\`
    }
    return name.startsWith(name); // => \`startsWith\` to \`endsWith\`
  }
  boolean has(List<String> names, String name) {
    return names.contains(name); // => returned value changed
  }
}
`,
};
