/** A hand's 3D skeleton, which turns when dragged or with the arrow keys. */

const KEY_TURNS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SIDE_PX = 600;

export default function ({ data, parentElement }) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: SIDE_PX,
    height: SIDE_PX,
    tabIndex: 0,
    role: "img",
    ariaLabel: "3D skeleton. Drag it, or use the arrow keys, to turn it.",
  });
  const pen = canvas.getContext("2d");
  let view = new DOMMatrix();

  function turn(acrossDeg, downDeg) {
    view = new DOMMatrix().rotate(downDeg, -acrossDeg, 0).multiply(view);
    const points = data.points.map(([x, y, z]) => view.transformPoint({ x, y, z }));
    const depth = ({ ends }) => points[ends[0]].z + points[ends[1]].z;
    pen.reset();
    pen.setTransform(0.42 * SIDE_PX, 0, 0, 0.42 * SIDE_PX, SIDE_PX / 2, SIDE_PX / 2);
    pen.lineCap = "round";
    for (const bone of data.bones.toSorted((a, b) => depth(b) - depth(a))) {
      const [from, to] = bone.ends.map((end) => points[end]);
      pen.strokeStyle = bone.color;
      pen.lineWidth = 0.06 - 0.015 * depth(bone);
      pen.stroke(new Path2D(`M${from.x} ${from.y}L${to.x} ${to.y}`));
    }
  }

  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (event.buttons) turn(event.movementX, event.movementY);
  };
  canvas.onkeydown = (event) => {
    if (!(event.key in KEY_TURNS)) return;
    event.preventDefault();
    turn(...KEY_TURNS[event.key].map((step) => step * 15));
  };
  turn(25, 0);
  parentElement.querySelector("canvas")?.remove();
  parentElement.append(canvas);
}
