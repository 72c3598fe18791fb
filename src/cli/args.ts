export interface Args {
  /** The one positional argument: a job, a folder, or a commit or range. */
  target?: string;
  global?: boolean;
  project?: boolean;
  "dry-run"?: boolean;
  yes?: boolean;
  json?: boolean;
  print?: boolean;
  raw?: boolean;
  answer?: string;
  hash?: string;
  host?: string;
  port?: string;
  check?: string[];
  shard?: string;
  refactoring?: boolean;
}
