import "../../index.js";
import { byId } from "../elements.js";

const paper = byId("paper", HTMLCanvasElement);
const pen = byId("pen", HTMLElement);
const ink = paper.getContext("2d") as CanvasRenderingContext2D;
let last: [number, number] | null = null;
let hue = 160;

function wipe(): void {
  paper.width = paper.clientWidth * devicePixelRatio;
  paper.height = paper.clientHeight * devicePixelRatio;
  ink.lineWidth = 8 * devicePixelRatio;
  ink.lineCap = "round";
}

document.addEventListener("handcue-pointer", ({ detail: { x, y, pinching } }) => {
  pen.style.left = `${100 * x}%`;
  pen.style.top = `${100 * y}%`;
  pen.classList.toggle("down", pinching);
  if (!pinching) return;
  const point: [number, number] = [x * paper.width, y * paper.height];
  hue += 2;
  ink.strokeStyle = ink.fillStyle = `oklch(0.7 0.17 ${hue})`;
  ink.beginPath();
  if (last) {
    ink.moveTo(...last);
    ink.lineTo(...point);
    ink.stroke();
  } else {
    // A line of no length leaves no ink, so a stroke begins with a dot.
    ink.arc(...point, ink.lineWidth / 2, 0, 2 * Math.PI);
    ink.fill();
  }
  last = point;
});
document.addEventListener("handcue-pinchend", () => {
  last = null;
});
document.addEventListener("handcue-hands", ({ detail }) => {
  pen.hidden = !detail.hands.some((hand) => hand.pointer);
});
document.addEventListener("handcue-gesturestart", wipe);
byId("wipe", HTMLButtonElement).addEventListener("click", wipe);
wipe();
