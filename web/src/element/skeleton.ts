/** A hand's 21 points as SVG path data. */

interface FlatPoint {
  x: number;
  y: number;
}

const STROKES = [
  [0, 1, 2, 3, 4],
  [5, 6, 7, 8],
  [9, 10, 11, 12],
  [13, 14, 15, 16],
  [17, 18, 19, 20],
  [0, 5, 9, 13, 17, 0],
];

export function skeletonPaths(points: readonly FlatPoint[], width: number, height: number) {
  const at = points.map(({ x, y }) => `${(x * width).toFixed(1)} ${(y * height).toFixed(1)}`);
  return {
    bones: STROKES.map((stroke) => `M${stroke.map((index) => at[index]).join("L")}`).join(""),
    // A line of no length with round caps is a dot whose size CSS can set.
    joints: at.map((point) => `M${point}h0`).join(""),
  };
}
