/** The rule editor. Code runs only on Run: never from a link, and never on loading the page. */

import { html } from "../../element/dom.js";
import type { Explanation } from "../../index.js";
import { load, save } from "../../shared/storage.js";
import type { ActiveGestures } from "../active-gestures.js";
import { byId, download, onClick, report } from "../elements.js";
import { messageOf } from "../messages.js";
import type { Stage } from "../stage/stage.js";
import { outcomeOf } from "../why/outcome.js";

const DRAFT_KEY = "handcue-rule-draft";

function ruleItems({ rules, candidates }: Explanation, shown: string | undefined): HTMLElement[] {
  const ownNames = new Set(rules.filter(({ own }) => own).map(({ name }) => name));
  return candidates
    .filter(({ name }) => ownNames.has(name))
    .map((candidate) =>
      html(
        "li",
        { class: candidate.name === shown ? "lit" : "" },
        html("strong", {}, candidate.name),
        ` ${outcomeOf(candidate, shown)}`,
      ),
    );
}

export function setUpRuleEditor(stage: Stage, active: ActiveGestures): void {
  const editor = byId("rule-source", HTMLTextAreaElement);
  const numbers = byId("line-numbers", HTMLElement);
  const status = byId("rule-status", HTMLElement);
  const list = byId("own-rules", HTMLElement);

  function numberLines(faulty?: number): void {
    const lines = editor.value.split("\n").map((_, index) => index + 1);
    numbers.replaceChildren(
      ...lines.map((line) => html("div", { class: line === faulty ? "faulty" : "" }, String(line))),
    );
    numbers.scrollTop = editor.scrollTop;
  }

  function showFault(message: string, line: number | undefined): void {
    report(status, message, true);
    numberLines(line);
  }

  async function apply(source: string | null) {
    numberLines();
    report(status, "Working…");
    try {
      await active.attempt({ rules: source });
      list.replaceChildren();
      report(status, source === null ? "Your rules are off." : "Running. Show a hand.");
    } catch (error) {
      showFault(messageOf(error), (error as { line?: number }).line);
    }
  }

  const run = () => apply(editor.value);
  onClick("run-rules", run);
  onClick("stop-rules", () => apply(null));
  onClick("download-rules", () => download("rules.py", editor.value));
  editor.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) run();
  });
  editor.addEventListener("input", () => {
    numberLines();
    if (status.classList.contains("problem")) report(status, "");
    save(DRAFT_KEY, editor.value || null);
  });
  editor.addEventListener("scroll", () => {
    numbers.scrollTop = editor.scrollTop;
  });

  stage.cue.addEventListener("handcue-error", ({ detail }) => {
    if (detail.code !== "rule") return;
    list.replaceChildren();
    showFault(`${detail.message} Your rules are off.`, detail.line);
  });
  stage.cue.addEventListener("handcue-hands", ({ detail: { hands } }) => {
    if (!hands[0]) list.replaceChildren();
    const explanation = hands[0]?.explanation;
    if (explanation) list.replaceChildren(...ruleItems(explanation, hands[0]?.gesture?.name));
  });

  editor.value = load(DRAFT_KEY) ?? editor.value;
  numberLines();
}
