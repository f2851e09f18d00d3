import "../../index.js";
import { byId } from "../elements.js";

const deck = byId("deck", HTMLElement);
const slides = [...deck.querySelectorAll("section")];
let current = 0;

function turn(step: number): void {
  current = Math.min(Math.max(current + step, 0), slides.length - 1);
  deck.style.setProperty("--from", `${step * 20}%`);
  for (const slide of slides) slide.hidden = slide !== slides[current];
}

document.addEventListener("handcue-swipe", ({ detail }) => {
  if (detail.direction === "left") turn(1);
  if (detail.direction === "right") turn(-1);
});
byId("next", HTMLButtonElement).addEventListener("click", () => turn(1));
byId("previous", HTMLButtonElement).addEventListener("click", () => turn(-1));
