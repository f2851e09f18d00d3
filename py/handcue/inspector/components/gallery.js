/** Sample cards. A click opens one; its box selects it, and with Shift a whole run. */

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children); // strings become text nodes
  return node;
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  // Redrawing after each tick would take the focus away and undo ticks still on their way.
  const content = JSON.stringify(data.cards);
  const previous = parentElement.querySelector("ul");
  if (previous?.content === content) return;

  const selected = previous?.selected ?? new Set(data.selected);
  const boxes = [];
  let anchor = 0;

  function tick(place, event) {
    const from = event.shiftKey ? anchor : place;
    for (let at = Math.min(from, place); at <= Math.max(from, place); at++) {
      boxes[at].checked = event.target.checked;
      selected[event.target.checked ? "add" : "delete"](data.cards[at].row);
    }
    anchor = place;
    setStateValue("selected", [...selected]);
  }

  const items = data.cards.map((card, place) => {
    const opener = element(
      "button",
      { ariaLabel: `Open ${card.name}`, onclick: () => setTriggerValue("opened", card.row) },
      element("img", { src: card.picture, alt: "" }),
    );
    const badges = card.badges.map((text) => element("span", {}, text));
    const title = element("label", { title: card.label }, element("b", {}, card.label));
    if (data.selected) {
      boxes[place] = element("input", {
        type: "checkbox",
        ariaLabel: `Select ${card.name}`,
        checked: selected.has(card.row),
        onclick: (event) => tick(place, event),
      });
      title.prepend(boxes[place]);
    }
    return element(
      "li",
      { className: card.excluded ? "excluded" : "" },
      opener,
      element("div", { className: "badges" }, ...badges),
      title,
      element("p", { className: "name", title: card.name }, element("bdi", {}, card.name)),
      element("p", { className: "note" }, card.note),
    );
  });
  previous?.remove();
  const className = data.selected ? "" : "small";
  parentElement.append(element("ul", { className, content, selected }, ...items));
}
