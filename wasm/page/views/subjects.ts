// The subjects of the gallery. Each lists files of the standard library's scenarios.

export const SUBJECTS: Record<string, string[]> = {
  "Sharing a store or a file": [
    "dag-race",
    "dag-race-one-capable",
    "double-claim",
    "lost-update",
    "half-written-file",
    "duplicate-id",
    "ignored-mark",
  ],
  "Messages and prompts": [
    "assigned-and-pulled",
    "lost-message",
    "read-while-busy",
    "sleeping-dispatcher",
    "late-correction",
    "lost-first-prompt",
    "shutdown",
    "prompt-gap",
    "file-handoff",
  ],
  "Dead, slow and forgetful agents": [
    "orphaned-lock",
    "dead-worker",
    "double-completion",
    "endless-reclaim",
    "long-call",
    "never-marked-done",
    "unreported-work",
    "forgetful-lead",
    "compacted-lead",
  ],
  "Reviews and merges": ["endless-review", "merged-but-open", "late-verdict", "stale-approval"],
  "Blocked, parked and failed tasks": [
    "failed-child",
    "waiting-parents",
    "subgraph-delegation",
    "closed-while-blocked",
    "leaked-claim",
    "parked",
  ],
  "Real orchestrators": ["symphony", "gastown", "claude-teams"],
  "Comparing workflows": ["benchmark"],
};

/** The subject of a file that has yet to be given one. */
export const OTHER = "Other";

export function subjectOf(file: string): string {
  const lists = (names: string[]) => names.some((it) => file === `standard:scenarios/${it}.wf`);
  return Object.entries(SUBJECTS).find(([, names]) => lists(names))?.[0] ?? OTHER;
}
