// Gives the parts of a machine's figure their positions.

import type { ElkExtendedEdge, ElkNode } from "elkjs/lib/elk-api";
import { type Point, type Size, frame, layOutGraph, route, textWidth } from "./elk";
import type { Arrow, Box, Figure } from "./figure";
import { boxSize } from "./shapes";

export const GATE_HEIGHT = 24;
export const START_SIZE = 10;

export interface Layout extends Size {
  start: Point & { route: Point[] };
  boxes: (Box & Point & Size)[];
  arrows: (Arrow & { route: Point[]; label: Point & Size })[];
}

const OPTIONS = {
  "elk.layered.cycleBreaking.strategy": "MODEL_ORDER",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
  "elk.separateConnectedComponents": "false",
  "elk.spacing.nodeNode": "36",
  "elk.spacing.edgeNode": "20",
  "elk.spacing.edgeEdge": "14",
  "elk.layered.spacing.nodeNodeBetweenLayers": "18",
  "elk.layered.spacing.edgeNodeBetweenLayers": "14",
};

export async function layOut({ boxes, arrows }: Figure, room: Size): Promise<Layout> {
  const unplaced = {
    id: "machine",
    layoutOptions: OPTIONS,
    children: [{ id: "start", width: START_SIZE, height: START_SIZE }, ...boxes.map(node)],
    edges: [{ id: "entry", sources: ["start"], targets: ["state-0"] }, ...arrows.map(edge)],
  };
  const graph = await layOutGraph(unplaced, room);
  const [start, ...nodes] = graph.children ?? [];
  const [entry, ...edges] = graph.edges ?? [];
  return {
    ...frame(graph),
    start: { ...frame(start), route: route(entry) },
    boxes: boxes.map((box, index) => ({ ...box, ...frame(nodes[index]) })),
    arrows: arrows.map((arrow, index) => ({
      ...arrow,
      route: route(edges[index]),
      label: frame(edges[index]?.labels?.[0]),
    })),
  };
}

function node({ name, facts }: Box, index: number): ElkNode {
  return { id: `state-${index}`, ...boxSize(name, facts) };
}

function edge(
  { from, to, badges, isAction, isFaint, origin }: Arrow,
  index: number,
): ElkExtendedEdge {
  const label = {
    text: "badges",
    width: Math.max(0, ...badges.map((badge) => textWidth(badge.label, "13px"))) + 38,
    height: badges.length * GATE_HEIGHT,
    layoutOptions: { "elk.edgeLabels.inline": "true" },
  };
  const isMainLine = to > from && !isFaint && !isAction && !origin.overlay;
  return {
    id: `exit-${index}`,
    sources: [`state-${from}`],
    targets: [`state-${to}`],
    labels: badges.length > 0 ? [label] : [],
    layoutOptions: { "elk.layered.priority.straightness": isMainLine ? "10" : "0" },
  };
}
