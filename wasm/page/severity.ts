// How serious a finding is.

/** The worst comes first. */
export const SEVERITIES = ["error", "warning", "note"] as const;
