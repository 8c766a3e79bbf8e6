// Lays a graph out in layers, with ELK in a worker of its own.

import ELK, { type ElkExtendedEdge, type ElkNode } from "elkjs/lib/elk-api";
import workerUrl from "elkjs/lib/elk-worker.min.js?url";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

const elk = new ELK({ workerUrl });
const measuring = document.createElement("canvas").getContext("2d");

const OPTIONS = {
  "elk.algorithm": "layered",
  "elk.padding": "[top=3,left=3,bottom=3,right=3]",
};

/** Downwards or to the right, whichever can be drawn larger in the room that there is. */
export async function layOutGraph(graph: ElkNode, room: Size): Promise<ElkNode> {
  const towards = (direction: string): Promise<ElkNode> =>
    elk.layout({
      ...graph,
      layoutOptions: { ...OPTIONS, ...graph.layoutOptions, "elk.direction": direction },
    });
  const [down, right] = await Promise.all([towards("DOWN"), towards("RIGHT")]);
  return scaleToFit(frame(right), room) > scaleToFit(frame(down), room) ? right : down;
}

export function scaleToFit(size: Size, room: Size): number {
  return Math.min(room.width / size.width, room.height / size.height);
}

export function frame({ x = 0, y = 0, width = 0, height = 0 }: Partial<Point & Size> = {}): Point &
  Size {
  return { x, y, width, height };
}

export function route(edge: ElkExtendedEdge | undefined): Point[] {
  return (edge?.sections ?? []).flatMap((part) => [
    part.startPoint,
    ...(part.bendPoints ?? []),
    part.endPoint,
  ]);
}

/** `font` has a weight and a size, as in `600 14px`. */
export function textWidth(text: string, font: string): number {
  if (!measuring) return 8 * text.length;
  measuring.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(measuring.measureText(text).width);
}
