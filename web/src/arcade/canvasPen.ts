import type { Ink, Look, Pen, Point } from "./game.ts";

const paths = new Map<string, Path2D>();

/** Draws in the field's own units: the caller scales the context. */
export function canvasPen(context: CanvasRenderingContext2D, colours: Record<Ink, string>, font: string): Pen {
  function paint(shape: Path2D, ink: Ink, { alpha = 1, stroke }: Look = {}): void {
    context.globalAlpha = alpha;
    if (stroke) {
      Object.assign(context, { strokeStyle: colours[ink], lineWidth: stroke, lineCap: "round", lineJoin: "round" });
      context.stroke(shape);
    } else {
      context.fillStyle = colours[ink];
      context.fill(shape);
    }
  }

  function through(points: readonly Point[]): Path2D {
    const shape = new Path2D();
    for (const [x, y] of points) shape.lineTo(x, y);
    return shape;
  }

  return {
    rect(x, y, width, height, ink, look) {
      const shape = new Path2D();
      shape.roundRect(x, y, width, height, look?.radius);
      paint(shape, ink, look);
    },
    circle(x, y, radius, ink, look) {
      const shape = new Path2D();
      shape.arc(x, y, radius, 0, 2 * Math.PI);
      paint(shape, ink, look);
    },
    polygon(points, ink, look) {
      const shape = through(points);
      shape.closePath();
      paint(shape, ink, look);
    },
    line: (points, ink, look) => paint(through(points), ink, { stroke: 1, ...look }),
    path(data, x, y, ink, { scale = 1, turn = 0, ...look } = {}) {
      const shape = paths.get(data) ?? new Path2D(data);
      paths.set(data, shape);
      context.save();
      context.translate(x, y);
      context.rotate(turn);
      context.scale(scale, scale);
      paint(shape, ink, look);
      context.restore();
    },
    text(text, x, y, ink, { size = 10, align = "left", alpha = 1 } = {}) {
      Object.assign(context, { font: `${size}px ${font}`, textAlign: align, textBaseline: "middle" });
      Object.assign(context, { fillStyle: colours[ink], globalAlpha: alpha });
      context.fillText(text, x, y);
    },
  };
}
