// What the page calls its fields.

import type { Option, Setting } from "./state/workspace";

export const SETTING_LABELS: Record<Setting, string> = {
  scenario: "Scenario",
  workflow: "Workflow",
  protocol: "Protocol",
  tasks: "Tasks",
  agents: "Agents",
  faults: "Faults",
  rules: "Rules",
  routes: "Routes",
  pick: "Pick",
  step: "Step",
  work: "Work",
  poll: "Poll",
  tag: "Tag",
  start: "Start",
  onHold: "On hold",
  estimates: "Estimates",
  takes: "Takes",
  deadline: "Deadline",
  rate: "Rate",
};

export const OPTION_LABELS: Record<Option, string> = {
  runs: "Runs",
  seed: "Seed",
  maxStates: "Most states",
  compareRuns: "Runs of each",
  teamSizes: "Team sizes",
  map: "Fields",
  where: "Only where",
  dates: "Dates",
  against: "Against",
};
